#include "lake/iceberg/snapshot_json.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "lakepact/diagnostic.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"

namespace lakepact::iceberg {
namespace {

using JsonKind = simdjson::ondemand::json_type;
using Object = simdjson::ondemand::object;
using Value = simdjson::ondemand::value;

// Reading. A value of the wrong type goes to the functions for trees, which word the error.

Json Tree(Value value) { return ParseJson(value.raw_json().value()); }

int64_t Long(Value value, std::string_view key) {
  int64_t number = 0;
  return value.get(number) == simdjson::SUCCESS ? number : JsonLong(Tree(value), key);
}

std::string String(Value value, std::string_view key) {
  if (value.type() != JsonKind::string) return JsonString(Tree(value), key);
  return std::string(value.get_string().value());
}

template <typename T>
T Required(std::optional<T> value, std::string_view key) {
  if (!value) ThrowMissing(key);
  return *std::move(value);
}

Object ObjectOf(Value value) {
  if (value.type() != JsonKind::object) RequireObject(Tree(value));
  return value.get_object();
}

/// A null member counts as absent.
template <typename Visit>
void ForEachMember(Object object, Visit visit) {
  for (simdjson::ondemand::field member : object) {
    const std::string_view key = member.unescaped_key().value();
    if (!member.value().is_null()) visit(key, member.value());
  }
}

template <typename Read>
auto ReadArray(Value array, std::string_view key, Read read) {
  if (array.type() != JsonKind::array) ThrowWrongType(key, "an array");
  std::vector<decltype(read(array))> items;
  for (auto item : array.get_array()) items.push_back(read(item.value()));
  return items;
}

std::map<std::string, std::string> ReadSummary(Value object) {
  if (object.type() != JsonKind::object) ThrowWrongType("summary", "an object");
  std::map<std::string, std::string> summary;
  for (simdjson::ondemand::field member : object.get_object()) {
    std::string key(member.unescaped_key().value());
    Value value = member.value();
    std::string text =
        value.type() == JsonKind::string ? String(value, key) : ExactJsonText(Tree(value));
    summary.insert_or_assign(summary.end(), std::move(key), std::move(text));
  }
  return summary;
}

Snapshot ReadSnapshot(Object object) {
  Snapshot snapshot;
  std::optional<int64_t> id;
  std::optional<int64_t> time;
  std::optional<std::string> list;
  std::optional<std::vector<std::string>> manifests;
  ForEachMember(object, [&](std::string_view key, Value value) {
    if (key == "snapshot-id") id = Long(value, key);
    if (key == "parent-snapshot-id") snapshot.parent_snapshot_id = Long(value, key);
    if (key == "sequence-number") snapshot.sequence_number = Long(value, key);
    if (key == "timestamp-ms") time = Long(value, key);
    if (key == "summary") snapshot.summary = ReadSummary(value);
    if (key == "manifest-list") list = String(value, key);
    if (key == "manifests") {
      manifests = ReadArray(value, key, [&](Value path) { return String(path, key); });
    }
    if (key == "schema-id") snapshot.schema_id = JsonInt(Long(value, key), key);
    if (key == "first-row-id") snapshot.first_row_id = Long(value, key);
    if (key == "added-rows") snapshot.added_rows = Long(value, key);
    if (key == "key-id") snapshot.key_id = String(value, key);
  });
  snapshot.snapshot_id = Required(id, "snapshot-id");
  snapshot.timestamp_ms = Required(time, "timestamp-ms");
  if (manifests && !list) {
    snapshot.manifests = *std::move(manifests);
  } else {
    snapshot.manifest_list = Required(std::move(list), "manifest-list");
  }
  return snapshot;
}

std::vector<Snapshot> ReadSnapshotWithId(Value array, int64_t id) {
  if (array.type() != JsonKind::array) ThrowWrongType("snapshots", "an array");
  std::vector<Snapshot> found;
  for (auto item : array.get_array()) {
    Object object = ObjectOf(item.value());
    Value stored;
    if (object["snapshot-id"].get(stored) != simdjson::SUCCESS) ThrowMissing("snapshot-id");
    if (Long(stored, "snapshot-id") != id) continue;
    object.reset().value();
    found.push_back(ReadSnapshot(object));
  }
  return found;
}

SnapshotLogEntry ReadLogEntry(Value object) {
  std::optional<int64_t> time;
  std::optional<int64_t> id;
  ForEachMember(ObjectOf(object), [&](std::string_view key, Value value) {
    if (key == "timestamp-ms") time = Long(value, key);
    if (key == "snapshot-id") id = Long(value, key);
  });
  return {Required(time, "timestamp-ms"), Required(id, "snapshot-id")};
}

// Writing

void AppendString(std::string_view text, std::string& out) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).push_back('"');
  } else {
    out += JsonText(text);
  }
}

void AppendKey(std::string_view key, std::string& out) {
  if (out.back() != '{') out += ',';
  AppendString(key, out);
  out += ':';
}

void AppendNumber(std::string_view key, std::optional<int64_t> number, std::string& out) {
  if (!number) return;
  AppendKey(key, out);
  out += fmt::format_int(*number).c_str();
}

void AppendText(std::string_view key, std::string_view text, std::string& out) {
  AppendKey(key, out);
  AppendString(text, out);
}

template <typename T, typename Append>
void AppendArray(std::string_view key, const std::vector<T>& items, std::string& out,
                 Append append) {
  AppendKey(key, out);
  out += '[';
  for (const T& item : items) {
    if (&item != items.data()) out += ',';
    append(item);
  }
  out += ']';
}

void AppendSnapshot(const Snapshot& snapshot, int version, std::string& out) {
  out += '{';
  AppendNumber("snapshot-id", snapshot.snapshot_id, out);
  AppendNumber("parent-snapshot-id", snapshot.parent_snapshot_id, out);
  if (version > 1) AppendNumber("sequence-number", snapshot.sequence_number, out);
  AppendNumber("timestamp-ms", snapshot.timestamp_ms, out);
  if (!snapshot.summary.empty()) {
    AppendKey("summary", out);
    out += '{';
    for (const auto& [key, text] : snapshot.summary) AppendText(key, text, out);
    out += '}';
  }
  if (snapshot.manifest_list.empty()) {
    AppendArray("manifests", snapshot.manifests, out,
                [&](const std::string& path) { AppendString(path, out); });
  } else {
    AppendText("manifest-list", snapshot.manifest_list, out);
  }
  AppendNumber("schema-id", snapshot.schema_id, out);
  AppendNumber("first-row-id", snapshot.first_row_id, out);
  AppendNumber("added-rows", snapshot.added_rows, out);
  if (snapshot.key_id) AppendText("key-id", *snapshot.key_id, out);
  out += '}';
}

}  // namespace

Json TakeSnapshots(std::string_view text, TableMetadata& table, History history) {
  Json others = Json::object();
  try {
    const simdjson::padded_string padded(text);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(padded);
    if (document.type() != JsonKind::object) RequireObject(ParseJson(text));
    ForEachMember(document.get_object(), [&](std::string_view key, Value value) {
      if (key == "snapshots") {
        // Writers put the id first. Where one does not, all snapshots are read.
        const auto id = history == History::kAll
                            ? std::nullopt
                            : JsonObject(others).OptionalLong("current-snapshot-id");
        table.snapshots =
            id ? ReadSnapshotWithId(value, *id)
               : ReadArray(value, key, [](Value item) { return ReadSnapshot(ObjectOf(item)); });
      } else if (key == "snapshot-log") {
        if (history == History::kAll) table.snapshot_log = ReadArray(value, key, ReadLogEntry);
      } else {
        others[std::string(key)] = Tree(value);
      }
    });
    if (!document.at_end()) ThrowNotJson();
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    ThrowNotJson();
  }
  return others;
}

void AppendSnapshots(const TableMetadata& table, std::string& out) {
  AppendArray("snapshots", table.snapshots, out, [&](const Snapshot& snapshot) {
    AppendSnapshot(snapshot, table.format_version, out);
  });
  AppendArray("snapshot-log", table.snapshot_log, out, [&](const SnapshotLogEntry& entry) {
    out += '{';
    AppendNumber("timestamp-ms", entry.timestamp_ms, out);
    AppendNumber("snapshot-id", entry.snapshot_id, out);
    out += '}';
  });
}

Json SnapshotToJson(const Snapshot& snapshot, int version) {
  std::string text;
  AppendSnapshot(snapshot, version, text);
  return ParseJson(text);
}

}  // namespace lakepact::iceberg
