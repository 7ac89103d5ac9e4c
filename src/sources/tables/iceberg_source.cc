// An Iceberg table as a source.

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/input/fingerprint.h"
#include "lake/iceberg/read/task_scanner.h"
#include "lakepact/iceberg/codec.h"
#include "lakepact/iceberg/scan.h"
#include "sources/files/table_folders.h"
#include "sources/tables/table_formats.h"
#include "support/base/wire.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

std::string Operation(const iceberg::Snapshot& snapshot) {
  const auto found = snapshot.summary.find("operation");
  return found == snapshot.summary.end() ? "" : found->second;
}

// Its identifier fields. The view of a Paimon table has none, so it has that table's key.
std::vector<std::string> KeyOf(const iceberg::Table& table) {
  const iceberg::Schema& schema = table.SelectSchema({});
  std::vector<std::string> key;
  for (const iceberg::Field& field : schema.columns()) {
    if (std::ranges::contains(schema.identifier_field_ids(), field.id)) key.push_back(field.name);
  }
  if (key.size() < schema.identifier_field_ids().size()) return {};
  const std::string root = io::Absolute(table.metadata().location);
  if (!key.empty() || FindTableFormat(table.fs(), root) != TableFormat::kPaimon) {
    return key;
  }
  const std::optional<paimon::TableSchema> paimon = paimon::Store(table.fs(), root).LatestSchema();
  return paimon ? paimon->primary_keys : key;
}

// Tells a file from the same one with other rows deleted.
std::string WithDeletes(const TableFile& file) { return file.path + file.deletes; }

TableFiles Without(TableFiles files, const TableFiles& others,
                   const std::function<std::string(const TableFile&)>& name) {
  const std::set<std::string> names(std::from_range, std::views::transform(others, name));
  std::erase_if(files, [&](const TableFile& file) { return names.contains(name(file)); });
  return files;
}

// A scan task as the codec's bytes, for each partition spec among its files.
using EncodedTask = std::vector<std::pair<int, std::string>>;

struct IcebergHandle {
  std::string metadata_path;
  // By `WithDeletes`.
  std::map<std::string, EncodedTask> tasks;
};
LAKEPACT_WIRE(IcebergHandle, metadata_path, tasks);

const iceberg::PartitionSpec& SpecOf(const iceberg::Table& table, int id) {
  if (const iceberg::PartitionSpec* const spec = table.metadata().FindSpec(id)) return *spec;
  throw Error(codes::kCorrupt,
              fmt::format("{} has no partition spec {}", table.metadata_path(), id));
}

EncodedTask EncodeTask(const iceberg::FileScanTask& task, const iceberg::Table& table) {
  EncodedTask encoded;
  for (const iceberg::FileScanTask& group :
       SplitTaskBySpec(task, table.metadata().partition_specs)) {
    const int id = group.file->spec_id;
    encoded.emplace_back(id, EncodeFileScanTask(group, SpecOf(table, id), table.SelectSchema({}),
                                                table.metadata().format_version));
  }
  return encoded;
}

iceberg::FileScanTask DecodeTask(const EncodedTask& task, const iceberg::Table& table) {
  std::vector<iceberg::FileScanTask> groups;
  groups.reserve(task.size());
  for (const auto& [id, bytes] : task) {
    groups.push_back(DecodeFileScanTask(bytes, SpecOf(table, id), table.SelectSchema({}),
                                        table.metadata().format_version));
  }
  return iceberg::RejoinTask(groups);
}

class IcebergSource final : public TableSource {
 public:
  explicit IcebergSource(iceberg::Table table, std::optional<int64_t> snapshot_id = std::nullopt)
      : TableSource(table.fs()), table_(std::move(table)) {
    const iceberg::Snapshot* const current = table_.SelectSnapshot({.id = snapshot_id});
    Describe(
        {io::Absolute(table_.metadata().location), current != nullptr ? current->snapshot_id : 0},
        {std::from_range,
         std::views::transform(table_.SelectSchema({}).columns(), &iceberg::Field::name)},
        KeyOf(table_));
  }

  void TakeLiveFiles() { SetFiles(RememberAll(PlanScan(table_).tasks)); }

  void TakeTasks(const std::map<std::string, EncodedTask>& tasks) {
    for (const auto& [identity, task] : tasks) tasks_.emplace(identity, DecodeTask(task, table_));
  }

  std::unique_ptr<TableSource> AsOf(int64_t snapshot_id) const override {
    if (Find(snapshot_id) == nullptr) return nullptr;
    auto source = std::make_unique<IcebergSource>(table_, snapshot_id);
    source->SetFiles(source->FilesAt(snapshot_id));
    return source;
  }

  int64_t TimeOfCommitAfter(int64_t snapshot_id) const override {
    int64_t time_ms = 0;
    for (const iceberg::Snapshot* each = Find(version().snapshot_id);
         each != nullptr && each->snapshot_id != snapshot_id;
         each = Find(each->parent_snapshot_id.value_or(0))) {
      time_ms = each->timestamp_ms;
    }
    return time_ms;
  }

  // A compacted file has the sequence number of its compaction, so while the table has all of its
  // history, the files that were appended say more.
  void SortByArrival() override {
    if (key().empty() && HasCompacted() &&
        KeepAppendedSince({}, {}).continuity == table::Continuity::kAppended) {
      return;
    }
    SetFiles(OldestFirst(files()));
  }

  Increment KeepAppendedSince(const TableVersion& earlier,
                              const std::function<std::set<std::string>()>& /*taken*/) override {
    std::vector<const iceberg::Snapshot*> appends;
    for (int64_t id = version().snapshot_id; id != earlier.snapshot_id;) {
      const iceberg::Snapshot* const snapshot = Find(id);
      if (snapshot == nullptr) return {table::Continuity::kUnknown};
      id = snapshot->parent_snapshot_id.value_or(0);
      if (Operation(*snapshot) == "replace") continue;
      if (Operation(*snapshot) != "append" || (id != 0 && Find(id) == nullptr)) {
        return KeepIfAllReplaced(earlier);
      }
      appends.push_back(snapshot);
    }
    TableFiles added;
    for (const iceberg::Snapshot* const snapshot : std::views::reverse(appends)) {
      added.append_range(Without(FilesAt(snapshot->snapshot_id),
                                 FilesAt(snapshot->parent_snapshot_id.value_or(0)),
                                 &TableFile::path));
    }
    SetFiles(std::move(added));
    return {};
  }

  std::set<std::string> KeepNamed(const SoughtFiles& paths) override {
    TableFiles all = files();
    for (const iceberg::Snapshot* snapshot = Find(version().snapshot_id); snapshot != nullptr;) {
      const std::string operation = Operation(*snapshot);
      if (operation != "append" && operation != "replace") break;
      snapshot = Find(snapshot->parent_snapshot_id.value_or(0));
      if (snapshot == nullptr || operation == "append") continue;
      all.append_range(Without(FilesAt(snapshot->snapshot_id), all, &TableFile::path));
    }
    std::erase_if(all, [&](const auto& file) { return !paths.contains(io::Absolute(file.path)); });
    std::set<std::string> lost(std::from_range, std::views::keys(paths));
    for (const TableFile& file : all) lost.erase(io::Absolute(file.path));
    SetFiles(OldestFirst(std::move(all)));
    return lost;
  }

  RecordedChanges FindChangesSince(const TableVersion& /*earlier*/) override { return {}; }

  std::optional<std::pair<TableFiles, TableFiles>> FindDiffering(
      const TableVersion& earlier) override {
    if (Find(earlier.snapshot_id) == nullptr) return std::nullopt;
    const TableFiles before = FilesAt(earlier.snapshot_id);
    const TableFiles now = FilesAt(version().snapshot_id);
    return std::pair(Without(before, now, WithDeletes),
                     OldestFirst(Without(now, before, WithDeletes)));
  }

  Opener NewOpener(const std::vector<size_t>& columns) const override {
    const iceberg::Schema& schema = table_.SelectSchema({});
    std::vector<iceberg::Field> fields;
    fields.reserve(columns.size());
    for (const size_t column : columns) fields.push_back(schema.columns()[column]);
    const auto scanner = std::make_shared<iceberg::TaskScanner>(
        table_.fs(), table_.metadata(),
        iceberg::ReadOptions{.schema = schema, .projection = iceberg::Schema(std::move(fields))},
        /*keep_dictionaries=*/true);
    return [this, scanner](const TableFile& file) {
      return scan::FileGroups::Of(scanner->Open(tasks_.at(WithDeletes(file))));
    };
  }

 private:
  TableHandle HandleFor(const TableFiles& files) const override {
    IcebergHandle handle{.metadata_path = io::Absolute(table_.metadata_path())};
    for (const TableFile& file : files) {
      handle.tasks.emplace(WithDeletes(file), EncodeTask(tasks_.at(WithDeletes(file)), table_));
    }
    return {TableFormat::kIceberg, Encode(handle)};
  }

  const iceberg::Snapshot* Find(int64_t id) const { return table_.metadata().FindSnapshot(id); }

  bool HasCompacted() const {
    return std::ranges::contains(table_.metadata().snapshots, "replace", Operation);
  }

  // An overwrite that left none of the earlier files may be a delete that rewrote them all. Only
  // one that first emptied the table is known to have brought new rows.
  Increment KeepIfAllReplaced(const TableVersion& earlier) {
    for (const iceberg::Snapshot* snapshot = Find(version().snapshot_id);
         snapshot != nullptr && snapshot->snapshot_id != earlier.snapshot_id;
         snapshot = Find(snapshot->parent_snapshot_id.value_or(0))) {
      if (Operation(*snapshot) != "delete" || !FilesAt(snapshot->snapshot_id).empty()) continue;
      SetFiles(OldestFirst(files()));
      return {table::Continuity::kOverwritten};
    }
    return {table::Continuity::kUnknown};
  }

  TableFiles FilesAt(int64_t snapshot_id) {
    if (snapshot_id == 0) return {};
    return RememberAll(PlanScan(table_, {.snapshot = {.id = snapshot_id}}).tasks);
  }

  TableFiles OldestFirst(TableFiles files) const {
    std::ranges::stable_sort(files, {}, [&](const TableFile& file) {
      return tasks_.at(WithDeletes(file)).data_sequence_number;
    });
    return files;
  }

  TableFiles RememberAll(const std::vector<iceberg::FileScanTask>& tasks) {
    TableFiles files;
    files.reserve(tasks.size());
    for (const iceberg::FileScanTask& task : tasks) {
      TableFile& file = files.emplace_back(task.file->file_path, task.file->file_size_in_bytes,
                                           task.file->record_count);
      for (const auto* list :
           {&task.position_deletes, &task.equality_deletes, &task.deletion_vectors}) {
        for (const auto& each : *list) file.deletes += DigestText(each->file_path);
      }
      tasks_.emplace(WithDeletes(file), task);
    }
    return files;
  }

  iceberg::Table table_;
  std::map<std::string, iceberg::FileScanTask> tasks_;
};

}  // namespace

std::unique_ptr<TableSource> OpenIcebergSource(FileSystem& fs, const std::string& location) {
  auto source = std::make_unique<IcebergSource>(iceberg::Table::Open(fs, location));
  source->TakeLiveFiles();
  return source;
}

std::string MarkOfIcebergTable(FileSystem& fs, const std::string& location) {
  const iceberg::Table table = iceberg::Table::Open(fs, location);
  const iceberg::Snapshot* const current = table.SelectSnapshot({});
  return std::to_string(current != nullptr ? current->snapshot_id : 0);
}

std::unique_ptr<TableSource> ReopenIcebergSource(FileSystem& fs, std::string_view state) {
  const auto handle = Decode<IcebergHandle>(state);
  auto source = std::make_unique<IcebergSource>(iceberg::Table::Open(fs, handle.metadata_path));
  source->TakeTasks(handle.tasks);
  return source;
}

}  // namespace lakepact::source
