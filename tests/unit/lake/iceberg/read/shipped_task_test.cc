// Plans a table, sends its tasks through the codec, and reads what arrives.

#include <arrow/array/array_base.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <gmock/gmock.h>

#include "formats/datafile/writer.h"
#include "lakepact/iceberg/codec.h"
#include "lakepact/iceberg/manifest.h"
#include "lakepact/iceberg/scan.h"
#include "lakepact/iceberg/task_reader.h"
#include "support/columnar/status.h"
#include "support/memory_file_system.h"

namespace lakepact::iceberg {
namespace {

using columnar::Unwrap;
using ::testing::UnorderedElementsAre;

constexpr int kVersion = 2;

std::shared_ptr<arrow::Field> Column(const std::string& name, int id,
                                     const std::shared_ptr<arrow::DataType>& type) {
  return arrow::field(name, type, true,
                      arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(id)}));
}

/// A table that began unpartitioned (spec 0) and was then partitioned by region (spec 1). No file
/// stores the region, so it can only come from a task's partition.
class ShippedTasks : public ::testing::Test {
 protected:
  ShippedTasks() {
    metadata_.table_uuid = "f79c3e09-677c-4bbd-a479-3f349cb785e7";
    metadata_.location = "/t";
    metadata_.last_column_id = 2;
    metadata_.schemas = {schema_};
    metadata_.partition_specs = {{}, {1, {{2, 1000, "region"}}}};
    metadata_.default_spec_id = 1;
    metadata_.last_partition_id = 1000;

    const arrow::FieldVector ids = {Column("id", 1, arrow::int64())};
    const arrow::FieldVector positions = {Column("file_path", 2147483546, arrow::utf8()),
                                          Column("pos", 2147483545, arrow::int64())};
    Commit({.file_path = "/t/old"}, ids, "[[1], [2], [3]]");
    Commit({.file_path = "/t/a", .spec_id = 1}, ids, "[[4], [5], [6]]");
    Commit({.file_path = "/t/b", .spec_id = 1}, ids, "[[7], [8], [9]]");
    Commit({.content = FileContent::kEqualityDeletes,
            .file_path = "/t/global",
            .equality_ids = std::vector{1}},
           ids, "[[2], [5], [10]]");
    Commit({.content = FileContent::kPositionDeletes,
            .file_path = "/t/only-a",
            .spec_id = 1,
            .referenced_data_file = "/t/a"},
           positions, R"([["/t/a", 0]])");
    Commit({.content = FileContent::kPositionDeletes, .file_path = "/t/a-and-b", .spec_id = 1},
           positions, R"([["/t/a", 0], ["/t/b", 2]])");
    Commit({.file_path = "/t/late", .spec_id = 1}, ids, "[[10]]");
  }

  std::vector<FileScanTask> Plan() {
    const int64_t last = std::ssize(manifests_);
    WriteManifestList(fs_, "/t/list", manifests_, {.snapshot_id = last, .sequence_number = last});
    metadata_.snapshots = {{.snapshot_id = last,
                            .sequence_number = last,
                            .manifest_list = "/t/list",
                            .summary = {{"operation", "overwrite"}}}};
    metadata_.current_snapshot_id = metadata_.last_sequence_number = last;
    fs_.Put("/t/metadata/v1.metadata.json", metadata_.ToJson());
    return PlanScan(Table::Open(fs_, "/t/metadata/v1.metadata.json")).tasks;
  }

  /// The task's groups, as a worker decodes them.
  std::vector<FileScanTask> Ship(const FileScanTask& task) const {
    std::vector<FileScanTask> groups;
    for (const FileScanTask& group : SplitTaskBySpec(task, metadata_.partition_specs)) {
      const PartitionSpec& spec = *metadata_.FindSpec(group.file->spec_id);
      const std::string bytes = EncodeFileScanTask(group, spec, schema_, kVersion);
      groups.push_back(DecodeFileScanTask(bytes, spec, schema_, kVersion));
    }
    return groups;
  }

  /// Each row as its id and region.
  std::vector<std::string> Rows(const std::vector<FileScanTask>& tasks) {
    ArrowArrayStream stream;
    TaskReader(fs_, metadata_, {.schema = schema_}).Read(tasks, &stream);
    std::vector<std::string> rows;
    for (const auto& batch :
         Unwrap(Unwrap(arrow::ImportRecordBatchReader(&stream))->ToRecordBatches())) {
      for (int64_t row = 0; row < batch->num_rows(); ++row) {
        rows.push_back(Unwrap(batch->column(0)->GetScalar(row))->ToString() + " " +
                       Unwrap(batch->column(1)->GetScalar(row))->ToString());
      }
    }
    return rows;
  }

 private:
  /// Writes the file and a manifest for it, with the next sequence number.
  void Commit(DataFile file, const arrow::FieldVector& columns, const std::string& rows) {
    datafile::PartitionedWriter writer(
        fs_, {.schema = arrow::schema(columns),
              .new_path = [&](const std::vector<Datum>&) { return file.file_path; }});
    writer.Write(Unwrap(arrow::RecordBatch::FromStructArray(
        Unwrap(arrow::json::ArrayFromJSONString(arrow::struct_(columns), rows)))));
    const datafile::WrittenFile written = writer.Finish().at(0);
    file.record_count = written.rows;
    file.file_size_in_bytes = written.size;
    if (file.spec_id == 1) file.partition = {std::string("eu")};

    const int64_t number = std::ssize(manifests_) + 1;
    const bool is_data = file.content == FileContent::kData;
    ManifestWriter manifest(
        {.content = is_data ? ManifestContent::kData : ManifestContent::kDeletes,
         .schema = schema_,
         .spec = *metadata_.FindSpec(file.spec_id),
         .snapshot_id = number,
         .sequence_number = number});
    manifest.Add({.data_file = file});
    manifests_.push_back(manifest.Finish(fs_, file.file_path + ".manifest"));
  }

  testing::MemoryFileSystem fs_;
  Schema schema_{{{.id = 1, .name = "id", .type = {.id = TypeId::kLong}},
                  {.id = 2, .name = "region", .type = {.id = TypeId::kString}}}};
  TableMetadata metadata_;
  std::vector<ManifestFile> manifests_;
};

TEST_F(ShippedTasks, AGlobalEqualityDeleteAppliesOnceTheGroupsAreRejoined) {
  std::vector<FileScanTask> rejoined;
  std::vector<FileScanTask> first_groups;
  for (const FileScanTask& task : Plan()) {
    const std::vector<FileScanTask> groups = Ship(task);
    rejoined.push_back(RejoinTask(groups));
    first_groups.push_back(groups.front());
  }
  EXPECT_THAT(Rows(rejoined),
              UnorderedElementsAre("1 null", "3 null", "6 eu", "7 eu", "8 eu", "10 eu"));
  EXPECT_THAT(Rows(first_groups), ::testing::Contains("5 eu"));
}

}  // namespace
}  // namespace lakepact::iceberg
