#include <arrow/array/array_nested.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>

#include "fixture.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

using columnar::Check;
using columnar::Unwrap;

// Columns: id, pair (a struct), kind (three values), name (distinct) and at (INT96).
std::string MakeFile(int64_t rows, int64_t group_rows) {
  arrow::Int64Builder id;
  arrow::LargeStringBuilder kind;
  arrow::StringBuilder name;
  arrow::TimestampBuilder at(arrow::timestamp(arrow::TimeUnit::SECOND),
                             arrow::default_memory_pool());
  for (int64_t i = 0; i < rows; ++i) {
    Check(id.Append(i));
    Check(i % 4 == 3 ? kind.AppendNull() : kind.Append(fmt::format("k{}", i % 4)));
    Check(name.Append(fmt::format("secret{}", i)));
    Check(at.Append(253402214400));  // 9999-12-31, which nanoseconds cannot hold.
  }
  const auto ids = Unwrap(id.Finish());
  const arrow::ArrayVector columns = {
      ids, Unwrap(arrow::StructArray::Make({ids, ids}, Strings{"x", "y"})), Unwrap(kind.Finish()),
      Unwrap(name.Finish()), Unwrap(at.Finish())};
  arrow::FieldVector fields;
  for (const char* label : {"id", "pair", "kind", "name", "at"}) {
    fields.push_back(arrow::field(label, columns[fields.size()]->type()));
  }
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  parquet::ArrowWriterProperties::Builder properties;
  Check(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), columns), arrow::default_memory_pool(), sink,
      group_rows, parquet::default_writer_properties(),
      properties.enable_deprecated_int96_timestamps()->store_schema()->build()));
  return Unwrap(sink->Finish())->ToString();
}

using Parquet = SourceTest;

TEST_F(Parquet, ReadsWantedColumnsInAnyOrder) {
  const auto source = Open("t.pq", MakeFile(2, 1));
  EXPECT_THAT(source->inputs()[0].columns, ElementsAre("id", "pair", "kind", "name", "at"));
  EXPECT_THAT(ReadRows(*source, {"NAME", "none", "pair", "name"}),
              ElementsAre("secret0|-|{x:int64 = 0, y:int64 = 0}|secret0",
                          "secret1|-|{x:int64 = 1, y:int64 = 1}|secret1"));
  EXPECT_EQ(ReadRows(*source, {"at"}), Strings(2, "9999-12-31 00:00:00.000000"));
  EXPECT_EQ(ReadRows(*source, {"none"}), Strings(2, "-"));
  EXPECT_THAT(Rows("t.parquet", MakeFile(0, 1), {"id"}), IsEmpty());
}

TEST_F(Parquet, StreamsLargeGroupsAndKeepsSmallDictionaries) {
  const auto source = Open("t.parquet", MakeFile(150'000, 140'000));
  Strings expected;
  for (int i = 0; i < 150'000; ++i) {
    expected.push_back(fmt::format("{}|secret{}", i % 4 == 3 ? "~" : fmt::format("k{}", i % 4), i));
  }
  EXPECT_TRUE(ReadRows(*source, {"kind", "name"}) == expected);
  EXPECT_EQ(ReadRows(*source, {}).size(), 150'000);

  const auto scan = source->StartScan({"kind", "name"});
  const auto one = scan->NewReader();
  const auto two = scan->NewReader();
  Batch first;
  Batch second;
  ASSERT_TRUE(one->Next(first) && two->Next(second));
  EXPECT_LE(first.rows, 65'536);
  EXPECT_EQ(second.first_row, first.rows + 1);
  EXPECT_EQ(second.columns[0]->type()->ToString(),
            arrow::dictionary(arrow::int32(), arrow::utf8())->ToString());
  EXPECT_EQ(second.columns[1]->type_id(), arrow::Type::STRING);
}

TEST_F(Parquet, IsRecognisedByContentAndMayBeCompressed) {
  const std::string file = MakeFile(2, 2);
  EXPECT_THAT(Rows("part-0", file, {"id"}), ElementsAre("0", "1"));
  EXPECT_THAT(Rows("part-1", Zstd(file), {"id"}), ElementsAre("0", "1"));
  EXPECT_THAT(Rows("t.parquet.gz", Gzip(file), {"id"}), ElementsAre("0", "1"));
}

TEST_F(Parquet, DamageNamesTheFileAndNoValue) {
  const std::string file = MakeFile(40, 40);
  for (const std::string& bytes : Strings{"", "a,b\n", file.substr(0, file.size() - 1)}) {
    EXPECT_TRUE(Fails([&] { Open("t.parquet", bytes); }, codes::kCorrupt, "t.parquet"));
  }
  int failures = 0;
  for (size_t at = 4; at < file.size(); at += 7) {
    std::string bytes = file;
    bytes[at] ^= 0x2f;
    try {
      Rows("t.parquet", bytes, {"id", "kind", "name"});
    } catch (const Error& error) {
      ++failures;
      EXPECT_THAT(error.what(), ::testing::HasSubstr("t.parquet"));
      EXPECT_THAT(error.what(), ::testing::Not(::testing::HasSubstr("secret")));
    }
  }
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace lakepact::source
