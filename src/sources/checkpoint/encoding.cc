// Every run decodes a checkpoint, so its JSON is terse: a struct is an array of its members, and
// runs refer to their settings, which few of them change, by an index.

#include "sources/checkpoint/encoding.h"

#include <simdjson.h>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

#include "support/base/json.h"
#include "support/base/wire.h"

namespace lakepact::source {
namespace {

using Element = simdjson::dom::element;

template <typename T, typename Struct>
concept Is = std::is_same_v<std::remove_const_t<T>, Struct>;

// Each names all the members, so a new one cannot be forgotten.
auto MembersOf(Is<Unpacked> auto& part) {
  auto& [size, digest, label] = part;
  return std::tie(size, digest, label);
}
auto MembersOf(Is<TakenFile> auto& file) {
  auto& [place, size, time, digest, arrival, snapshot, earlier, stored, numbering, parts] = file;
  return std::tie(place, size, time, digest, arrival, snapshot, earlier, stored, numbering, parts);
}
auto MembersOf(Is<TableVersion> auto& version) {
  auto& [location, snapshot, commit] = version;
  return std::tie(location, snapshot, commit);
}
auto MembersOf(Is<Intake> auto& intake) {
  auto& [mode, files, reread, numberings, version, whole, replaces_all] = intake;
  return std::tie(mode, files, reread, numberings, version, whole, replaces_all);
}
auto MembersOf(Is<ReadSettings> auto& settings) {
  auto& [flags, empty_rows, rules, sheets, op_column, numbers, mark] = settings;
  return std::tie(flags, empty_rows, rules, sheets, op_column, numbers, mark);
}
auto MembersOf(Is<Summary> auto& summary) {
  auto& [mark, owner, has_replays] = summary;
  return std::tie(mark, owner, has_replays);
}
auto MembersOf(Is<table::PackFile> auto& pack) {
  auto& [name, bytes] = pack;
  return std::tie(name, bytes);
}
auto MembersOf(Is<OlderRuns> auto& older) {
  auto& [packs, last_commit, last_overwrite, arrivals_end, last_names] = older;
  return std::tie(packs, last_commit, last_overwrite, arrivals_end, last_names);
}
auto MembersOf(Is<PastRun> auto& run, auto& settings_index) {
  auto& [id, snapshot, fingerprint, has_contract, intake, settings, overwrite] = run;
  return std::tie(id, snapshot, fingerprint, has_contract, intake, settings_index, overwrite);
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Tied = requires { std::tuple_size<T>::value; };
template <typename T>
concept Struct = requires(T value) { MembersOf(value); };

template <typename T>
Json Packed(const T& value) {
  if constexpr (Struct<T>) {
    return Packed(MembersOf(value));
  } else if constexpr (Tied<T>) {
    return std::apply([](const auto&... each) { return Json::array({Packed(each)...}); }, value);
  } else if constexpr (Optional<T>) {
    return value ? Packed(*value) : Json();
  } else if constexpr (wire::kIs<T, std::vector>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(Packed(item));
    return items;
  } else {
    return value;
  }
}

template <typename T>
void Unpack(Element json, T& value) {
  if constexpr (Struct<T>) {
    auto members = MembersOf(value);
    Unpack(json, members);
  } else if constexpr (Tied<T>) {
    const simdjson::dom::array items(json);
    if (items.size() != std::tuple_size_v<T>) {
      throw simdjson::simdjson_error(simdjson::INDEX_OUT_OF_BOUNDS);
    }
    auto item = items.begin();
    std::apply([&](auto&... each) { ((Unpack(*item, each), ++item), ...); }, value);
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) Unpack(json, value.emplace());
  } else if constexpr (wire::kIs<T, std::vector>) {
    for (const Element item : simdjson::dom::array(json)) Unpack(item, value.emplace_back());
  } else if constexpr (wire::kIs<T, std::map>) {
    for (const auto [key, item] : simdjson::dom::object(json))
      Unpack(item, value[std::string(key)]);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = std::string_view(json);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = json.get_bool().value();
  } else {
    value = static_cast<T>(json.get_int64().value());
  }
}

using Settings = std::optional<ReadSettings>;

Json PackedRuns(std::span<const PastRun> runs, std::map<Settings, int64_t>& indexes) {
  Json items = Json::array();
  for (const PastRun& run : runs) {
    const int64_t index = indexes.try_emplace(run.settings, std::ssize(indexes)).first->second;
    items.push_back(Packed(MembersOf(run, index)));
  }
  return items;
}

Json PackedSettings(const std::map<Settings, int64_t>& indexes) {
  Json settings = Json::array();
  for (const auto& [each, index] : indexes) settings[index] = Packed(each);
  return settings;
}

void UnpackRuns(Element json, const char* key, std::vector<PastRun>& runs) {
  std::vector<Settings> settings;
  Unpack(json["settings"], settings);
  for (const Element item : simdjson::dom::array(json[key])) {
    size_t index = 0;
    auto members = MembersOf(runs.emplace_back(), index);
    Unpack(item, members);
    if (index >= settings.size()) throw simdjson::simdjson_error(simdjson::INDEX_OUT_OF_BOUNDS);
    runs.back().settings = settings[index];
  }
}

template <typename Read>
auto Decoded(std::string_view bytes, Read read) {
  try {
    simdjson::dom::parser parser;
    return read(parser.parse(bytes.data(), bytes.size()).value());
  } catch (const simdjson::simdjson_error&) {
    throw Error(codes::kCorrupt, "the target's checkpoint cannot be read",
                "delete its folder `checkpoints`, which the next run makes again");
  }
}

}  // namespace

std::string EncodeCheckpoint(const Checkpoint& checkpoint) {
  std::map<Settings, int64_t> indexes;
  Json json;
  json["recorded"] = checkpoint.recorded;
  json["summary"] = Packed(checkpoint.summary);
  json["runs"] = PackedRuns(checkpoint.runs, indexes);
  json["undone"] = PackedRuns(checkpoint.undone, indexes);
  json["settings"] = PackedSettings(indexes);
  json["older"] = Packed(checkpoint.older);
  return JsonText(json);
}

std::string EncodeRuns(std::span<const PastRun> runs) {
  std::map<Settings, int64_t> indexes;
  Json json;
  json["runs"] = PackedRuns(runs, indexes);
  json["settings"] = PackedSettings(indexes);
  return JsonText(json);
}

std::string EncodeSummary(const Summary& summary) { return JsonText(Packed(summary)); }

Checkpoint DecodeCheckpoint(std::string_view bytes) {
  return Decoded(bytes, [](Element json) {
    Checkpoint checkpoint;
    Unpack(json["recorded"], checkpoint.recorded);
    Unpack(json["summary"], checkpoint.summary);
    Unpack(json["older"], checkpoint.older);
    UnpackRuns(json, "runs", checkpoint.runs);
    UnpackRuns(json, "undone", checkpoint.undone);
    return checkpoint;
  });
}

std::vector<PastRun> DecodeRuns(const std::vector<std::string>& blocks) {
  std::vector<PastRun> runs;
  // With room for the recent runs, which the caller adds.
  if (!blocks.empty()) runs.reserve((blocks.size() + 2) * kRunsPerBlock);
  for (const std::string& block : blocks) {
    Decoded(table::DecompressBlock(block), [&](Element json) { UnpackRuns(json, "runs", runs); });
  }
  return runs;
}

Summary DecodeSummary(std::string_view bytes) {
  return Decoded(bytes, [](Element json) {
    Summary summary;
    Unpack(json, summary);
    return summary;
  });
}

}  // namespace lakepact::source
