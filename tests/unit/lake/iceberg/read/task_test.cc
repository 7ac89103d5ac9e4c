#include <arrow/array/array_primitive.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <parquet/arrow/writer.h>

#include "formats/datafile/deletion_vector.h"
#include "lake/iceberg/read/task_scanner.h"
#include "support/columnar/status.h"
#include "support/errors.h"
#include "support/memory_file_system.h"

namespace lakepact::iceberg {
namespace {

using columnar::Unwrap;
using ::testing::ElementsAre;
using testing::Fails;
using FilePtr = std::shared_ptr<DataFile>;

class TaskTest : public ::testing::Test {
 protected:
  TaskTest() {
    table.schemas = {Schema({id, a, b})};
    table.partition_specs = {{}};
    options = {.schema = table.schemas[0], .projection = Schema({id})};
    task.file = data = Write("/data", {id, a, b}, R"([[0, null, "x"], [1, "", "x"], [2, "x", null],
                                           [3, "x", ""], [4, null, null], [5, "x", "x"]])");
    task.length = data->file_size_in_bytes;
  }

  // In row groups of two.
  FilePtr Write(const std::string& path, const std::vector<Field>& fields,
                const std::string& json) {
    const auto type = ToArrowField(Field{.type = Type::Struct(fields)})->type();
    const auto rows = Unwrap(
        arrow::RecordBatch::FromStructArray(Unwrap(arrow::json::ArrayFromJSONString(type, json))));
    const auto out = Unwrap(arrow::io::BufferOutputStream::Create());
    columnar::Check(parquet::arrow::WriteTable(*Unwrap(arrow::Table::FromRecordBatches({rows})),
                                               arrow::default_memory_pool(), out, 2));
    const auto bytes = Unwrap(out->Finish());
    fs.Put(path, std::string_view(*bytes));
    return std::make_shared<DataFile>(DataFile{
        .file_path = path, .record_count = rows->num_rows(), .file_size_in_bytes = bytes->size()});
  }

  FilePtr DeleteEqual(const std::vector<Field>& fields, const std::string& json) {
    const auto file = Write("/equal" + std::to_string(task.equality_deletes.size()), fields, json);
    file->equality_ids.emplace();
    for (const Field& field : fields) file->equality_ids->push_back(field.id);
    task.equality_deletes.push_back(file);
    return file;
  }

  void DeletePositions(const std::string& path, const std::string& json) {
    task.position_deletes.push_back(Write(
        path, {{2147483546, "file_path", {TypeId::kString}}, {2147483545, "pos", {TypeId::kLong}}},
        json));
  }

  // The first column, with -1 for null.
  std::vector<int64_t> Read(const TaskScanner& scanner) const {
    std::vector<int64_t> values;
    const auto rows = scanner.Open(task).ReadAll();
    while (const auto batch = rows->Next()) {
      EXPECT_TRUE(batch->rows->schema()->Equals(scanner.schema()));
      const auto column = std::static_pointer_cast<arrow::Int64Array>(batch->rows->column(0));
      for (const auto value : *column) values.push_back(value.value_or(-1));
    }
    return values;
  }
  std::vector<int64_t> Read() { return Read(TaskScanner(fs, table, options)); }

  Field id{1, "id", {TypeId::kLong}};
  Field a{2, "a", {TypeId::kString}};
  Field b{3, "b", {TypeId::kString}};
  testing::MemoryFileSystem fs;
  TableMetadata table;
  ReadOptions options;
  FilePtr data;
  FileScanTask task;
};

TEST_F(TaskTest, NullKeysMatchOnlyNullAndNeedNotBeProjected) {
  DeleteEqual({a, b}, R"([[null, "x"]])");
  EXPECT_THAT(Read(), ElementsAre(1, 2, 3, 4, 5));
  DeleteEqual({b, a}, R"([["", "x"], ["xx", ""]])");
  EXPECT_THAT(Read(), ElementsAre(1, 2, 4, 5));
  DeleteEqual({b}, "[[null]]");
  EXPECT_THAT(Read(), ElementsAre(1, 5));
}

TEST_F(TaskTest, AKeyMayBeDroppedOrAddedAfterTheData) {
  Field added{4, "c", {TypeId::kInt}};
  added.initial_default = "7";
  table.schemas.push_back(options.schema = Schema({id, added}, 1));
  DeleteEqual({a, added}, R"([["x", 7], ["", null]])");
  EXPECT_THAT(Read(), ElementsAre(0, 1, 4));
}

TEST_F(TaskTest, ADeleteFileMustHoldItsKeys) {
  DeleteEqual({a}, R"([["y"]])")->equality_ids = {{b.id}};
  EXPECT_TRUE(Fails([&] { Read(); }, codes::kCorrupt, "/equal0"));
}

TEST_F(TaskTest, PositionsCountFromTheStartOfTheFile) {
  DeletePositions("/first", R"([["/data", 0], ["/data", 4], ["/other", 5]])");
  DeletePositions("/second", R"([["/data", 2]])");
  options.projection = Schema();
  options.metadata_columns = {MetadataColumn::kPos};
  EXPECT_THAT(Read(), ElementsAre(1, 3, 5));
  task.start = 5;  // Just after the first row group begins.
  task.length -= 5;
  EXPECT_THAT(Read(), ElementsAre(3, 5));
  options.filter = Predicate::Test(Op::kGt, id.id, {int64_t{3}});
  EXPECT_THAT(Read(), ElementsAre(5));
}

TEST_F(TaskTest, AWrongRecordedSizeLosesNoRows) {
  for (const int64_t size : {0, 10, 1 << 30}) {
    task.length = data->file_size_in_bytes = size;
    EXPECT_THAT(Read(), ElementsAre(0, 1, 2, 3, 4, 5));
  }
}

TEST_F(TaskTest, AVectorIsCheckedAgainstItsEntry) {
  const std::string blob =
      datafile::EncodeDeletionVector(datafile::RowPositions::bitmapOfList({1, 4}));
  fs.Put("/vector", "PFA1" + blob);
  const auto vector = std::make_shared<DataFile>(DataFile{.file_path = "/vector",
                                                          .record_count = 2,
                                                          .content_offset = 4,
                                                          .content_size_in_bytes = blob.size()});
  task.deletion_vectors = {vector};
  EXPECT_THAT(Read(), ElementsAre(0, 2, 3, 5));
  vector->record_count = 3;
  EXPECT_TRUE(Fails([&] { Read(); }, codes::kCorrupt, "/vector: a deletion vector has 2"));
  vector->content_size_in_bytes = int64_t{1} << 60;
  EXPECT_TRUE(Fails([&] { Read(); }, codes::kCorrupt, "outside the file"));
}

TEST_F(TaskTest, DeleteFilesAreCachedWithinABudget) {
  DeletePositions("/positions", R"([["/data", 0]])");
  DeleteEqual({a}, R"([["x"]])");
  const TaskScanner roomy(fs, table, options);
  options.delete_cache_bytes = 1;
  const TaskScanner tight(fs, table, options);
  EXPECT_EQ(Read(roomy), Read(tight));
  fs.Delete("/positions");
  fs.Delete("/equal0");
  EXPECT_THAT(Read(roomy), ElementsAre(1, 4));
  EXPECT_TRUE(Fails([&] { Read(tight); }, codes::kNotFound, "/positions"));
}

TEST_F(TaskTest, IdentityPartitionValuesFillMissingColumns) {
  const Field part{9, "part", {TypeId::kLong}};
  table.partition_specs = {{.fields = {{.source_id = part.id}}}};
  options = {.schema = Schema({part})};
  data->partition = {0};
  EXPECT_THAT(Read(), ElementsAre(0, 0, 0, 0, 0, 0));
}

TEST_F(TaskTest, TheCStreamOutlivesItsReaderAndNamesABadFile) {
  FileScanTask bad = task;
  bad.file = Write("/bad", {id}, "[[1]]");
  fs.Put("/bad", "PAR1");
  ArrowArrayStream stream{};
  options.filter = Predicate::Test(Op::kEq, a.id, {std::string()});
  TaskReader(fs, table, options).Read({task, bad, task}, &stream);
  const auto batches = Unwrap(arrow::ImportRecordBatchReader(&stream));
  EXPECT_EQ(Unwrap(batches->Next())->num_rows(), 1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(batches->Next().status().message(), ::testing::HasSubstr("cannot read /bad"));
  }
}

}  // namespace
}  // namespace lakepact::iceberg
