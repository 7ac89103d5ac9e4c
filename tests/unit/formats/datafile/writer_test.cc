#include "formats/datafile/writer.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <gtest/gtest.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>
#include <sys/resource.h>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <numeric>

#include "support/base/parallel.h"
#include "support/columnar/status.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::datafile {
namespace {

using columnar::Unwrap;
using testing::Fails;
using Array = std::shared_ptr<arrow::Array>;
using Batch = std::shared_ptr<arrow::RecordBatch>;

Array Values(const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
  return Unwrap(arrow::json::ArrayFromJSONString(type, json));
}

Array Encoded(const std::string& indexes, const std::string& entries) {
  return Unwrap(arrow::DictionaryArray::FromArrays(Values(arrow::int32(), indexes),
                                                   Values(arrow::utf8(), entries)));
}

Batch BatchOf(const arrow::ArrayVector& columns) {
  arrow::FieldVector fields;
  for (const Array& column : columns) {
    fields.push_back(arrow::field("c" + std::to_string(fields.size()), column->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns[0]->length(), columns);
}

// The numbers from `first`, and their remainders by `modulus`.
Batch NumberBatch(int64_t first, int64_t count, int64_t modulus) {
  arrow::Int64Builder numbers;
  arrow::Int64Builder remainders;
  for (int64_t n = first; n < first + count; ++n) {
    columnar::Check(numbers.Append(n));
    columnar::Check(remainders.Append(n % modulus));
  }
  return BatchOf({Unwrap(numbers.Finish()), Unwrap(remainders.Finish())});
}

std::shared_ptr<arrow::Table> Read(const WrittenFile& file) {
  const auto input = Unwrap(arrow::io::ReadableFile::Open(file.path));
  return Unwrap(Unwrap(parquet::arrow::OpenFile(input, arrow::default_memory_pool()))->ReadTable());
}

std::shared_ptr<parquet::FileMetaData> Footer(const WrittenFile& file) {
  return parquet::ParquetFileReader::OpenFile(file.path)->metadata();
}

std::vector<int64_t> Integers(const arrow::ChunkedArray& column) {
  std::vector<int64_t> values;
  for (const Array& chunk : column.chunks()) {
    for (const auto value : static_cast<const arrow::Int64Array&>(*chunk)) values.push_back(*value);
  }
  return values;
}

class WriterTest : public ::testing::Test {
 protected:
  PartitionedWriter Start(std::shared_ptr<arrow::Schema> schema) {
    options.schema = std::move(schema);
    options.new_path = [this](const auto&) { return dir / std::to_string(next_name++); };
    return {LocalFileSystem(), options};
  }

  std::vector<WrittenFile> WriteAll(const std::vector<Batch>& batches,
                                    const std::shared_ptr<arrow::Schema>& schema = nullptr) {
    PartitionedWriter writer = Start(schema ? schema : batches[0]->schema());
    for (const Batch& batch : batches) writer.Write(batch);
    return writer.Finish();
  }

  // `files` hold each of `NumberBatch(0, count, ...)` once, in its partition if there are any.
  void ExpectNumbers(const std::vector<WrittenFile>& files, int64_t count) {
    std::vector<int64_t> found;
    for (const WrittenFile& file : files) {
      const auto table = Read(file);
      const std::vector<int64_t> numbers = Integers(*table->column(0));
      EXPECT_EQ(file.rows, std::ssize(numbers));
      EXPECT_EQ(file.size, LocalFileSystem().Stat(file.path)->size);
      EXPECT_TRUE(file.columns[0].min == Datum(std::ranges::min(numbers)));
      EXPECT_TRUE(file.columns[0].max == Datum(std::ranges::max(numbers)));
      for (const Datum& value : file.partition) {
        EXPECT_EQ(Integers(*table->column(1)), std::vector(file.rows, std::get<int64_t>(value)));
      }
      found.append_range(numbers);
    }
    std::vector<int64_t> expected(count);
    std::ranges::iota(expected, 0);
    std::ranges::sort(found);
    EXPECT_TRUE(found == expected);
    EXPECT_EQ(FilesOnDisk(), files.size());
  }

  size_t FilesOnDisk() { return LocalFileSystem().ListNames(dir.path()).size(); }

  testing::TempDir dir;
  WriterOptions options;
  std::atomic<int> next_name = 0;
};

TEST_F(WriterTest, StoresEachPrimitiveTypeWithExactBounds) {
  struct Case {
    std::shared_ptr<arrow::DataType> type;
    std::string json;
    parquet::Type::type physical;
    Datum min;
    Datum max;
  };
  using enum parquet::Type::type;
  const Int128 huge = Int128{1'000'000'000'000'000'000} * 1000;
  const std::vector<Case> cases = {
      {arrow::boolean(), "true, false", BOOLEAN, false, true},
      {arrow::int8(), "-128, 5", INT32, -128, 5},
      {arrow::int16(), "7, -300", INT32, -300, 7},
      {arrow::date32(), "-1, 20000", INT32, -1, 20000},
      {arrow::int64(), "-5000000000, 1", INT64, int64_t{-5000000000}, int64_t{1}},
      {arrow::float32(), "1.5, -2", FLOAT, -2.0F, 1.5F},
      {arrow::decimal128(9, 2), R"("-1.25", "3.00")", INT32, Int128{-125}, Int128{300}},
      {arrow::decimal128(18, 0), R"("-1", "-7")", INT64, Int128{-7}, Int128{-1}},
      {arrow::decimal128(22, 0), R"("-1000000000000000000000", "255")", FIXED_LEN_BYTE_ARRAY, -huge,
       Int128{255}},
      {arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"), "-1, 9", INT64, int64_t{-1}, int64_t{9}},
      {arrow::timestamp(arrow::TimeUnit::MILLI), "-1, 9", INT64, int64_t{-1000}, int64_t{9000}},
      {arrow::utf8(), R"("é", "")", BYTE_ARRAY, "", "é"},
      {arrow::binary(), R"("z", "a")", BYTE_ARRAY, "a", "z"},
  };
  for (const Case& test : cases) {
    SCOPED_TRACE(test.type->ToString());
    const Batch batch = BatchOf({Values(test.type, "[null, " + test.json + "]")});
    options.partition_columns = {};
    const WrittenFile file = WriteAll({batch}).at(0);
    EXPECT_TRUE(Read(file)->column(0)->chunk(0)->Equals(batch->column(0)));
    EXPECT_EQ(Footer(file)->schema()->Column(0)->physical_type(), test.physical);
    EXPECT_TRUE(file.columns[0].min == test.min && file.columns[0].max == test.max);
    EXPECT_EQ(file.columns[0].null_count, 1);

    options.partition_columns = {0};
    std::vector<Datum> partitions;
    for (const WrittenFile& part : WriteAll({batch})) partitions.push_back(part.partition.at(0));
    std::ranges::sort(partitions);
    EXPECT_TRUE(partitions == std::vector({Datum(), test.min, test.max}));
  }
}

TEST_F(WriterTest, NamesAndNumbersNestedFields) {
  const auto field = [](const char* name, std::shared_ptr<arrow::DataType> type, int id) {
    return arrow::field(name, std::move(type), std::string_view(name) != "key",
                        arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(id)}));
  };
  const auto map = std::make_shared<arrow::MapType>(field("key", arrow::utf8(), 3),
                                                    field("value", arrow::int32(), 4));
  const auto schema = arrow::schema({field("a", arrow::list(field("element", map, 2)), 1)});
  const Batch batch = BatchOf({Values(arrow::list(arrow::map(arrow::utf8(), arrow::int32())),
                                      R"([[[["k", 1], ["l", null]], null], null, []])")});
  const WrittenFile file = WriteAll({batch}, schema).at(0);
  const auto footer = Footer(file);
  const parquet::ColumnDescriptor& value = *footer->schema()->Column(1);
  EXPECT_EQ(value.path()->ToDotString(), "a.list.element.key_value.value");
  EXPECT_EQ(value.schema_node()->field_id(), 4);
  EXPECT_EQ(value.schema_node()->parent()->parent()->field_id(), 2);
  EXPECT_EQ(footer->schema()->GetColumnRoot(1)->field_id(), 1);
  EXPECT_EQ(footer->key_value_metadata(), nullptr);
  EXPECT_EQ(Read(file)->column(0)->chunk(0)->ToString(), batch->column(0)->ToString());
  EXPECT_TRUE(IsNull(file.columns[0].min));
  EXPECT_EQ(file.columns[0].null_count, 1);
}

TEST_F(WriterTest, KeepsNanOutOfBoundsAndBothZerosInside) {
  const WrittenFile file = WriteAll({BatchOf({Values(arrow::float64(), "[NaN, 2, 1]"),
                                              Values(arrow::float64(), "[NaN, null, NaN]"),
                                              Values(arrow::float64(), "[0, 0, null]")})})
                               .at(0);
  EXPECT_TRUE(file.columns[0].has_nan && file.columns[1].has_nan && !file.columns[2].has_nan);
  EXPECT_TRUE(file.columns[0].min == Datum(1.0) && file.columns[0].max == Datum(2.0));
  EXPECT_TRUE(IsNull(file.columns[1].min) && IsNull(file.columns[1].max));
  EXPECT_TRUE(std::signbit(std::get<double>(file.columns[2].min)));
  EXPECT_FALSE(std::signbit(std::get<double>(file.columns[2].max)));
  const auto footer = Footer(file);
  EXPECT_FALSE(footer->RowGroup(0)->ColumnChunk(0)->encoded_statistics()->has_max);
  EXPECT_TRUE(footer->RowGroup(0)->ColumnChunk(2)->encoded_statistics()->has_max);
}

TEST_F(WriterTest, ReportsLongBoundsWithoutStoringThem) {
  const std::string text(100'000, 'x');
  const WrittenFile file =
      WriteAll({BatchOf({Values(arrow::utf8(), R"(["a", ")" + text + "\"]")})}).at(0);
  EXPECT_TRUE(file.columns[0].max == Datum(text));
  EXPECT_LT(file.size, 1000);
}

TEST_F(WriterTest, NeverStoresUnusedDictionaryEntries) {
  options.compression = "none";
  const Batch first = BatchOf({Encoded("[1, 1, null, 1, 2, 1]", R"(["a-secret", "m", "n"])")});
  const Batch second = BatchOf({Encoded("[0, 2, 0, 0, 0, 0]", R"(["n", "z-secret", "k"])")});
  const Batch with_null = BatchOf({Encoded("[0, 2, 0, 0, 0, 0]", R"(["n", "z-secret", null])")});
  const Batch plain = BatchOf({Values(arrow::utf8(), R"(["k"])")});
  const auto check = [&](const std::vector<Batch>& batches, const std::string& more_rows) {
    const WrittenFile file = WriteAll(batches, plain->schema()).at(0);
    const Array expected =
        Values(arrow::utf8(), R"(["m", "m", null, "m", "n", "m", )" + more_rows + "]");
    EXPECT_TRUE(Read(file)->column(0)->chunk(0)->Equals(expected));
    EXPECT_FALSE(LocalFileSystem().Read(file.path).contains("secret"));
    EXPECT_TRUE(file.columns[0].min == Datum("k") && file.columns[0].max == Datum("n"));
    EXPECT_EQ(file.columns[0].null_count, expected->null_count());
  };
  check({first, second}, R"("n", "k", "n", "n", "n", "n")");
  check({first, plain}, R"("k")");
  check({first, with_null, plain}, R"("n", null, "n", "n", "n", "n", "k")");
}

TEST_F(WriterTest, UsesDictionariesOnlyForValuesThatRepeat) {
  const auto footer = Footer(WriteAll({NumberBatch(0, 100'000, 500)}).at(0));
  EXPECT_FALSE(footer->RowGroup(0)->ColumnChunk(0)->has_dictionary_page());
  EXPECT_TRUE(footer->RowGroup(0)->ColumnChunk(1)->has_dictionary_page());
}

TEST_F(WriterTest, PartitionsBySeveralColumns) {
  options.partition_columns = {1, 0};
  const Array numbers = Values(arrow::int32(), "[1, 2, 1, 1, null, 1]");
  const Batch encoded = BatchOf({Encoded("[0, 0, 1, 2, null, 0]", R"(["a", "b", "a"])"), numbers});
  const Batch plain = BatchOf({Values(arrow::utf8(), R"(["b"])"), numbers->Slice(2, 1)});
  std::map<std::vector<Datum>, int64_t> rows;
  for (const WrittenFile& file : WriteAll({plain, encoded})) rows[file.partition] = file.rows;
  const decltype(rows) expected = {
      {{1, "a"}, 3}, {{2, "a"}, 1}, {{1, "b"}, 2}, {{Datum(), Datum()}, 1}};
  EXPECT_TRUE(rows == expected);
}

TEST_F(WriterTest, ThreadsShareOneFilePerPartitionWithinTheMemoryLimit) {
  options.partition_columns = {1};
  options.memory_limit = 200'000;
  PartitionedWriter writer = Start(NumberBatch(0, 1, 7)->schema());
  ParallelFor(60, [&](size_t i) { writer.Write(NumberBatch(i * 1000, 1000, 7)); }, 4);
  EXPECT_EQ(FilesOnDisk(), 7);
  const auto files = writer.Finish();
  ASSERT_EQ(files.size(), 7);
  EXPECT_GT(Footer(files[0])->num_row_groups(), 1);
  ExpectNumbers(files, 60'000);
}

TEST_F(WriterTest, RollsAtTheTargetSize) {
  options.target_file_size = 50'000;
  options.compression = "none";
  const auto files = WriteAll({NumberBatch(0, 50'000, 3)});
  EXPECT_GT(files.size(), 4);
  for (const WrittenFile& file : files) EXPECT_LT(file.size, 2 * options.target_file_size);
  ExpectNumbers(files, 50'000);
}

TEST_F(WriterTest, ClosesFilesEarlyToBoundTheOpenOnes) {
  options.partition_columns = {1};
  options.memory_limit = 20'000;
  options.max_open_files = 3;
  const auto descriptors = [] { return LocalFileSystem().ListNames("/dev/fd").size(); };
  const size_t before = descriptors();
  PartitionedWriter writer = Start(NumberBatch(0, 1, 20)->schema());
  ParallelFor(8, [&](size_t i) { writer.Write(NumberBatch(i * 500, 500, 20)); }, 2);
  EXPECT_LE(descriptors(), before + 3);
  ExpectNumbers(writer.Finish(), 4000);
}

TEST_F(WriterTest, WritesNoFileForNoRows) { EXPECT_TRUE(WriteAll({NumberBatch(0, 0, 1)}).empty()); }

TEST_F(WriterTest, RemovesItsFilesUnlessFinished) {
  options.target_file_size = 10'000;
  {
    PartitionedWriter writer = Start(NumberBatch(0, 1, 3)->schema());
    writer.Write(NumberBatch(0, 50'000, 3));
    EXPECT_GT(FilesOnDisk(), 1);
  }
  EXPECT_EQ(FilesOnDisk(), 0);
}

TEST_F(WriterTest, ReportsARefusedWriteAsTheFileSystemDoesAndStaysFailed) {
  options.memory_limit = 100'000;
  {
    PartitionedWriter writer = Start(NumberBatch(0, 1, 3)->schema());
    rlimit usual{};
    ::getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{.rlim_cur = 5000, .rlim_max = usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &small);
    const auto failed =
        Fails([&] { writer.Write(NumberBatch(0, 50'000, 3)); }, codes::kIo, "cannot write");
    ::setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(failed);
    EXPECT_TRUE(Fails([&] { writer.Finish(); }, codes::kIo, "cannot write"));
  }
  EXPECT_EQ(FilesOnDisk(), 0);
}

TEST_F(WriterTest, RefusesNullInARequiredColumn) {
  const auto schema = arrow::schema({arrow::field("id", arrow::int32(), /*nullable=*/false)});
  EXPECT_TRUE(Fails([&] { WriteAll({BatchOf({Values(arrow::int32(), "[1, null]")})}, schema); },
                    codes::kInvalidArgument, "id"));
}

TEST_F(WriterTest, KnowsEachCompressionByName) {
  using enum arrow::Compression::type;
  for (const auto& [name, codec] :
       std::map<std::string, arrow::Compression::type>{{"ZSTD", ZSTD},
                                                       {"snappy", SNAPPY},
                                                       {"gzip", GZIP},
                                                       {"lz4", LZ4},
                                                       {"none", UNCOMPRESSED}}) {
    options.compression = name;
    const WrittenFile file = WriteAll({NumberBatch(0, 100, 3)}).at(0);
    EXPECT_EQ(Footer(file)->RowGroup(0)->ColumnChunk(0)->compression(), codec);
    EXPECT_EQ(Read(file)->num_rows(), 100);
  }
  options.compression = "lzo";
  EXPECT_TRUE(Fails([&] { WriteAll({NumberBatch(0, 1, 1)}); }, codes::kUnsupported, "lzo"));
}

}  // namespace
}  // namespace lakepact::datafile
