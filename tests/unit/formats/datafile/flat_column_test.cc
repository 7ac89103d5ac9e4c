#include "formats/parquet/flat_column.h"

#include <arrow/array.h>
#include <arrow/compute/api_vector.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gtest/gtest.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>
#include <random>

#include "formats/parquet/input.h"
#include "support/columnar/arrays.h"
#include "support/columnar/status.h"
#include "support/errors.h"
#include "support/memory_file_system.h"

namespace lakepact::datafile {
namespace {

using columnar::ArrayPtr;
using columnar::Check;
using columnar::Unwrap;
using Properties = parquet::WriterProperties::Builder;

constexpr int kRows = 9000;

ArrayPtr ArrayOf(const columnar::TypePtr& type, const std::string& json) {
  return Unwrap(arrow::json::ArrayFromJSONString(type, json));
}

// The first of `samples` is null. Stretches have no nulls, some, or only nulls.
ArrayPtr Mixed(const ArrayPtr& samples, bool has_nulls) {
  std::mt19937 random(samples->length());
  std::vector<int32_t> picks;
  for (int row = 0; row < kRows; ++row) {
    const int stretch = has_nulls ? row / 1500 % 3 : 0;
    const bool is_null = stretch == 2 || (stretch == 1 && random() % 3 == 0);
    picks.push_back(is_null ? 0 : static_cast<int32_t>(1 + random() % (samples->length() - 1)));
  }
  return Unwrap(
      arrow::compute::Take(*samples, arrow::Int32Array(kRows, arrow::Buffer::Wrap(picks))));
}

std::string Write(const arrow::FieldVector& fields, const arrow::ArrayVector& columns,
                  Properties properties) {
  const auto out = Unwrap(arrow::io::BufferOutputStream::Create());
  properties.enable_store_decimal_as_integer()->max_rows_per_page(2500);
  Check(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), columns),
                                   arrow::default_memory_pool(), out, kRows, properties.build()));
  return Unwrap(out->Finish())->ToString();
}

void ExpectReadBack(const ArrayPtr& values, const Properties& properties, bool keep_dictionary) {
  const auto field = arrow::field("a", values->type(), values->null_count() > 0);
  const auto file = parquet::ParquetFileReader::Open(
      arrow::io::BufferReader::FromString(Write({field}, {values}, properties)));
  const auto group = file->RowGroup(0);
  for (const int64_t step : {kRows, 3001, 7}) {
    const auto column = FlatColumn::Open(*group, 0, values->type(), keep_dictionary);
    ASSERT_TRUE(column) << field->ToString();
    for (int64_t row = 0; row < kRows; row += step) {
      const ArrayPtr wanted = values->Slice(row, step);
      const ArrayPtr read = arrow::MakeArray(column->Read(wanted->length()));
      ASSERT_TRUE(read->ValidateFull().ok()) << field->ToString();
      ASSERT_EQ(read->type_id() == arrow::Type::DICTIONARY, keep_dictionary);
      ASSERT_TRUE(columnar::Plain(read)->Equals(wanted)) << field->ToString() << " at " << row;
    }
    EXPECT_THROW(column->Read(1), parquet::ParquetException);
  }
}

TEST(FlatColumn, ReadsNumbersInAnyEncoding) {
  for (const ArrayPtr& samples :
       {ArrayOf(arrow::int32(), "[null, -2147483648, 0, 7]"),
        ArrayOf(arrow::int64(), "[null, 9223372036854775807, -1]"),
        ArrayOf(arrow::float32(), "[null, 1.5, -3]"), ArrayOf(arrow::float64(), "[null, 1e300, 2]"),
        ArrayOf(arrow::date32(), "[null, -5, 20000]"),
        ArrayOf(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"), "[null, -1, 1700000000000000]"),
        ArrayOf(arrow::decimal128(9, 2), R"([null, "-9999999.99", "0.01"])"),
        ArrayOf(arrow::decimal128(18, 0), R"([null, "-999999999999999999", "5"])")}) {
    for (const bool has_nulls : {false, true}) {
      const ArrayPtr values = Mixed(samples, has_nulls);
      ExpectReadBack(values, Properties(), false);
      ExpectReadBack(values, *Properties().disable_dictionary(), false);
      ExpectReadBack(values, *Properties().data_page_version(parquet::ParquetDataPageVersion::V2),
                     false);
    }
  }
}

TEST(FlatColumn, ReadsTextPlainOrEncoded) {
  const std::string lengths = R"([null, "", "é", ")" + std::string(32, 'a') + R"(", ")" +
                              std::string(33, 'b') + R"(", ")" + std::string(900, 'c') + R"("])";
  for (const std::string& json : {lengths, std::string(R"([null, ""])")}) {
    for (const bool has_nulls : {false, true}) {
      const ArrayPtr values = Mixed(ArrayOf(arrow::utf8(), json), has_nulls);
      ExpectReadBack(values, *Properties().disable_dictionary(), false);
      ExpectReadBack(values, Properties(), true);
    }
  }
}

ArrayPtr ReadFirstRows(std::string bytes, const columnar::TypePtr& type, int64_t rows,
                       bool keep_dictionary = false) {
  const auto file =
      parquet::ParquetFileReader::Open(arrow::io::BufferReader::FromString(std::move(bytes)));
  const auto group = file->RowGroup(0);
  return arrow::MakeArray(FlatColumn::Open(*group, 0, type, keep_dictionary)->Read(rows));
}

TEST(FlatColumn, PassesEmptyPages) {
  // The start of a data page's own header, which counts 2,500 values, and the same with none.
  const std::string full = "\x2c\x15\x88\x27";
  const std::string empty("\x2c\x15\x80\x00", full.size());
  const ArrayPtr text = Mixed(ArrayOf(arrow::utf8(), R"([null, "a", "bb"])"), false);
  const ArrayPtr numbers = Mixed(ArrayOf(arrow::int64(), "[null, 1, 2]"), false);
  for (const auto& [values, encoded] : {std::pair(numbers, false), {text, false}, {text, true}}) {
    Properties properties;
    if (!encoded) properties.disable_dictionary();
    std::string bytes = Write({arrow::field("a", values->type(), false)}, {values}, properties);
    for (int page = 0; page < 2; ++page) bytes.replace(bytes.find(full), full.size(), empty);
    const ArrayPtr read = ReadFirstRows(bytes, values->type(), kRows - 5000, encoded);
    EXPECT_TRUE(columnar::Plain(read)->Equals(values->Slice(5000)));
  }
}

TEST(FlatColumn, ALongFirstValueLeavesNoSpareMemory) {
  std::string json = "[\"" + std::string(2 << 20, 'x') + "\"";
  for (int row = 1; row < kRows; ++row) json += R"(, "y")";
  const ArrayPtr values = ArrayOf(arrow::utf8(), json + "]");
  const ArrayPtr read = ReadFirstRows(
      Write({arrow::field("a", arrow::utf8())}, {values}, *Properties().disable_dictionary()),
      arrow::utf8(), kRows);
  EXPECT_TRUE(read->Equals(values));
  EXPECT_LT(read->data()->buffers[2]->capacity(), 3 << 20);
}

class FlatAndOtherColumns : public ::testing::Test {
 protected:
  std::shared_ptr<arrow::RecordBatch> Read(const std::string& bytes, const ParquetColumns& wanted) {
    fs_.Put("/f", bytes);
    const ParquetInput input("/f", fs_.Open("/f"));
    return input.Decode(0, wanted)->Next();
  }

 private:
  testing::MemoryFileSystem fs_;
};

TEST_F(FlatAndOtherColumns, KeepTheirOrder) {
  const auto pair =
      arrow::struct_({arrow::field("x", arrow::int32(), false), arrow::field("y", arrow::utf8())});
  const arrow::ArrayVector columns = {
      ArrayOf(arrow::int64(), "[1, null]"),        ArrayOf(pair, R"([[1, "a"], null])"),
      ArrayOf(arrow::float64(), "[null, 2]"),      ArrayOf(arrow::int8(), "[-3, null]"),
      ArrayOf(arrow::uint32(), "[4294967295, 0]"), ArrayOf(arrow::int32(), "[5, 6]")};
  arrow::FieldVector fields;
  for (const ArrayPtr& column : columns) {
    fields.push_back(arrow::field(std::to_string(fields.size()), column->type()));
  }
  const auto batch = Read(Write(fields, columns, Properties()), {.leaves = {0, 1, 2, 3, 4, 5, 6}});
  ASSERT_EQ(batch->schema()->field_names(), arrow::schema(fields)->field_names());
  for (int i = 0; i < batch->num_columns(); ++i) EXPECT_TRUE(batch->column(i)->Equals(columns[i]));
}

TEST_F(FlatAndOtherColumns, DamageGivesAnErrorOrValidArrays) {
  const ArrayPtr text = Mixed(ArrayOf(arrow::utf8(), R"([null, "a", "bb", "ccc"])"), true);
  const arrow::FieldVector fields = {arrow::field("a", text->type()),
                                     arrow::field("b", text->type())};
  const ArrayPtr part = text->Slice(1450, 100);
  const std::string whole = Write(fields, {part, part}, *Properties().disable_dictionary("b"));
  int errors = 0;
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string bytes = whole;
    bytes[i] = static_cast<char>(bytes[i] ^ 0x17);
    try {
      const auto batch = Read(bytes, {.leaves = {0, 1}, .dictionary_leaves = {0}});
      for (const ArrayPtr& column : batch->columns()) {
        EXPECT_TRUE(columnar::Plain(column)->Validate().ok()) << i;
      }
    } catch (const Error&) {
      ++errors;
    }
  }
  EXPECT_GT(errors, 50);
}

}  // namespace
}  // namespace lakepact::datafile
