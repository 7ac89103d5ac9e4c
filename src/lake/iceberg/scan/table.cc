#include "lakepact/iceberg/table.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/iceberg/scan/metadata_file.h"
#include "lake/iceberg/scan/relocation.h"
#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::iceberg {
namespace {

std::optional<int64_t> IdOfRef(const TableMetadata& table, const std::string& name) {
  if (const auto ref = table.refs.find(name); ref != table.refs.end()) {
    return ref->second.snapshot_id;
  }
  if (name == "main") return table.current_snapshot_id;
  std::vector<std::string_view> names;
  names.reserve(table.refs.size());
  for (const auto& [known, ref] : table.refs) names.emplace_back(known);
  throw Error(codes::kNotFound, fmt::format("the table has no tag or branch {:?}", name),
              names.empty() ? "" : SuggestOneOf(name, names));
}

/// Without a log, the current snapshot's ancestors stand in for it.
std::vector<SnapshotLogEntry> History(const TableMetadata& table) {
  if (!table.snapshot_log.empty()) return table.snapshot_log;
  std::vector<SnapshotLogEntry> log;
  for (const Snapshot* at = table.CurrentSnapshot();
       at != nullptr && log.size() < table.snapshots.size();
       at = at->parent_snapshot_id ? table.FindSnapshot(*at->parent_snapshot_id) : nullptr) {
    log.push_back({at->timestamp_ms, at->snapshot_id});
  }
  std::ranges::reverse(log);
  return log;
}

int64_t IdAsOf(const TableMetadata& table, int64_t time_ms) {
  const std::vector<SnapshotLogEntry> log = History(table);
  const auto last = std::ranges::find_last_if(
      log, [&](const SnapshotLogEntry& entry) { return entry.timestamp_ms <= time_ms; });
  if (!last.empty()) return last.front().snapshot_id;
  const auto format = [](int64_t ms) { return FormatTimestamp(ms, 1000) + 'Z'; };
  throw Error(codes::kNotFound, fmt::format("the table has no snapshot as of {}", format(time_ms)),
              log.empty() ? "" : "its history starts at " + format(log.front().timestamp_ms));
}

}  // namespace

struct Table::Data {
  FileSystem* fs = nullptr;
  std::string path;
  TableMetadata metadata;
  std::optional<RelocatedFileSystem> relocated;
};

Table::Table(std::shared_ptr<Data> data) : data_(std::move(data)) {}

Table Table::Open(FileSystem& fs, std::string_view path, const OpenOptions& options) {
  auto data = std::make_shared<Data>();
  data->fs = &fs;
  data->path = FindMetadataFile(fs, path);
  data->metadata = TableMetadata::FromJson(ReadMetadataText(fs, data->path), data->path);
  if (options.relocate) {
    data->fs = &data->relocated.emplace(fs, data->metadata,
                                        io::Parent(io::Parent(io::Absolute(data->path))));
  }
  return Table(std::move(data));
}

const TableMetadata& Table::metadata() const { return data_->metadata; }
const std::string& Table::metadata_path() const { return data_->path; }
FileSystem& Table::fs() const { return *data_->fs; }

std::string Table::Locate(std::string_view stored_path) const {
  return data_->relocated ? data_->relocated->Locate(stored_path) : std::string(stored_path);
}

const Snapshot* Table::SelectSnapshot(const SnapshotSelector& selector) const {
  if ((selector.id && selector.ref) || (selector.as_of_ms && (selector.id || selector.ref))) {
    throw Error(codes::kInvalidArgument, "the snapshot is named in more than one way",
                "give only its id, a tag or branch, or a time");
  }
  std::optional<int64_t> id = selector.id ? selector.id : metadata().current_snapshot_id;
  if (selector.ref) id = IdOfRef(metadata(), *selector.ref);
  if (selector.as_of_ms) id = IdAsOf(metadata(), *selector.as_of_ms);
  if (!id) return nullptr;
  if (const Snapshot* snapshot = metadata().FindSnapshot(*id)) return snapshot;
  throw Error(codes::kNotFound, fmt::format("{} has no snapshot {}", metadata_path(), *id),
              "it may have expired");
}

const Schema& Table::SelectSchema(const SnapshotSelector& selector) const {
  const TableMetadata& table = metadata();
  const Snapshot* snapshot = SelectSnapshot(selector);
  const auto ref = selector.ref ? table.refs.find(*selector.ref) : table.refs.end();
  const bool pinned =
      selector.id || selector.as_of_ms || (ref != table.refs.end() && ref->second.is_tag);
  const int id =
      pinned ? snapshot->schema_id.value_or(table.current_schema_id) : table.current_schema_id;
  if (const Schema* schema = table.FindSchema(id)) return *schema;
  throw Error(codes::kCorrupt,
              fmt::format("{} is corrupt: a snapshot has the schema {}, which is not listed",
                          metadata_path(), id));
}

}  // namespace lakepact::iceberg
