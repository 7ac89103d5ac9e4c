#include "sources/checkpoint/intake.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "lake/journal/run.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

Json FileEntry(const TakenFile& file) {
  Json entry;
  entry["location"] = file.location;
  entry["size"] = file.size;
  entry["modifiedMillis"] = file.modified_ms;
  entry["digest"] = file.digest;
  if (file.arrival != 0) entry["arrival"] = file.arrival;
  if (file.arrival_snapshot_id != 0) entry["arrivalSnapshotId"] = file.arrival_snapshot_id;
  if (file.earlier_rows != 0) entry["earlierRows"] = file.earlier_rows;
  if (file.stored_size != 0) entry["storedSize"] = file.stored_size;
  if (!file.numbering.empty()) entry["numbering"] = file.numbering;
  for (const auto& [size, digest, label] : file.unpacked) {
    entry["unpacked"].push_back(Json::array({size, digest, label}));
  }
  return entry;
}

// The library would cast a floating-point number unchecked.
int64_t IntegerIn(const Json& value) {
  return (value.is_number_float() ? Json() : value).get<int64_t>();
}

std::vector<Unpacked> UnpackedIn(const Json& items) {
  std::vector<Unpacked> parts;
  parts.reserve(items.size());
  for (const Json& item : items) {
    parts.push_back({.size = IntegerIn(item.at(0)),
                     .digest = item.at(1).get<std::string>(),
                     .label = item.at(2).get<std::string>()});
  }
  return parts;
}

TakenFile FileOfEntry(const Json& entry) {
  const auto unless_zero = [&](const char* key) { return IntegerIn(entry.value(key, Json(0))); };
  return {.location = entry.at("location").get<std::string>(),
          .size = IntegerIn(entry.at("size")),
          .modified_ms = IntegerIn(entry.at("modifiedMillis")),
          .digest = entry.at("digest").get<std::string>(),
          .arrival = unless_zero("arrival"),
          .arrival_snapshot_id = unless_zero("arrivalSnapshotId"),
          .earlier_rows = unless_zero("earlierRows"),
          .stored_size = unless_zero("storedSize"),
          .numbering = entry.value("numbering", ""),
          .unpacked = UnpackedIn(entry.value("unpacked", Json::array()))};
}

Intake IntakeOfJson(const Json& json) {
  const Json& table = json.at("table");
  Intake intake{.mode = static_cast<Intake::Mode>(IntegerIn(json.at("mode"))),
                .table = {table.at("location").get<std::string>(),
                          IntegerIn(table.at("snapshotId")), table.at("commit").get<std::string>()},
                .whole_table = table.at("whole").get<bool>(),
                .replaces_all = json.at("replacesAll").get<bool>()};
  for (const Json& entry : json.at("files")) intake.files.push_back(FileOfEntry(entry));
  if (json.contains("reread")) json.at("reread").get_to(intake.reread);
  if (json.contains("rereadNumberings")) {
    json.at("rereadNumberings").get_to(intake.reread_numberings);
  }
  return intake;
}

}  // namespace

// A file's size in bytes is nearly always enough, and reserving that many does not put the clock
// ahead of the time that reading the file takes.
int64_t SpanOf(const TakenFile& file) {
  // An input without a digest may be only part of a table's file. Its rows keep the numbers that
  // they have in the whole file, so it needs more room.
  const int64_t least = file.digest.empty() ? 1 << 26 : 1 << 16;
  constexpr int64_t kMost = int64_t{1} << 32;
  return file.size > 0 ? std::min(file.size + least, kMost) : kMost;
}

std::string SeriesOf(std::string_view location) {
  std::string series;
  for (const char c : location) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit || !series.ends_with('0')) series.push_back(is_digit ? '0' : c);
  }
  return series;
}

std::string Serialize(const Intake& intake) {
  Json json;
  json["mode"] = std::to_underlying(intake.mode);
  Json& files = json["files"] = Json::array();
  for (const TakenFile& file : intake.files) files.push_back(FileEntry(file));
  if (!intake.reread.empty()) json["reread"] = intake.reread;
  if (!intake.reread_numberings.empty()) json["rereadNumberings"] = intake.reread_numberings;
  Json& table = json["table"];
  table["location"] = intake.table.location;
  table["snapshotId"] = intake.table.snapshot_id;
  table["commit"] = intake.table.commit;
  table["whole"] = intake.whole_table;
  json["replacesAll"] = intake.replaces_all;
  return JsonText(json);
}

Intake ParseIntake(std::string_view text) {
  try {
    return IntakeOfJson(ReadJson(text));
  } catch (const Json::exception& error) {
    throw Error(codes::kCorrupt, fmt::format("the record of a run is damaged: {}", error.what()));
  }
}

void NoteUnpacked(const std::vector<Input>& inputs,
                  std::map<std::string, std::string>& properties) {
  std::map<std::string, const Input*> packed;
  for (const Input& input : inputs) {
    if (!input.unpacked.empty()) packed[LocationOf(input)] = &input;
  }
  const auto text = properties.find(table::kIntakeProperty);
  if (packed.empty() || text == properties.end()) return;
  Intake intake = ParseIntake(text->second);
  for (TakenFile& file : intake.files) {
    // A replay records a file as it was loaded, though it may have grown since.
    const auto found = packed.find(file.location);
    if (found != packed.end() && found->second->digest == file.digest) {
      file.unpacked = found->second->unpacked;
    }
  }
  text->second = Serialize(intake);
}

std::string LocationOf(const Input& input) { return EscapeInvalidUtf8(input.location); }

}  // namespace lakepact::source
