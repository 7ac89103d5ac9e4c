#include "formats/datafile/reader.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/array_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <gmock/gmock.h>
#include <parquet/arrow/writer.h>
#include <algorithm>
#include <numeric>

#include "formats/avro/container.h"
#include "formats/datafile/deletion_vector.h"
#include "formats/datafile/format_reader.h"
#include "support/base/parallel.h"
#include "support/columnar/field_ids.h"
#include "support/columnar/status.h"
#include "support/errors.h"
#include "support/memory_file_system.h"

namespace lakepact::datafile {
namespace {

using arrow::TimeUnit;
using columnar::Check;
using columnar::TypePtr;
using columnar::Unwrap;
using ::testing::ElementsAre;
using testing::Fails;
using Numbers = std::vector<int64_t>;
using TablePtr = std::shared_ptr<arrow::Table>;

std::shared_ptr<arrow::Field> F(int id, const std::string& name, const TypePtr& type) {
  const auto orc_id = arrow::key_value_metadata({"iceberg.id"}, {std::to_string(id)});
  return columnar::WithFieldId(arrow::field(name, type, orc_id), id);
}

// `json` has an array for each row.
TablePtr TableOf(const arrow::FieldVector& fields, const std::string& json) {
  const auto rows = Unwrap(arrow::json::ArrayFromJSONString(arrow::struct_(fields), json));
  return Unwrap(
      arrow::Table::FromRecordBatches({Unwrap(arrow::RecordBatch::FromStructArray(rows))}));
}

std::string Parquet(const TablePtr& table, int64_t group_rows = 100, bool int96 = false) {
  const auto out = Unwrap(arrow::io::BufferOutputStream::Create());
  parquet::ArrowWriterProperties::Builder properties;
  if (int96) properties.enable_deprecated_int96_timestamps();
  Check(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out, group_rows,
                                   parquet::default_writer_properties(), properties.build()));
  return Unwrap(out->Finish())->ToString();
}

std::string Orc(const TablePtr& table, int64_t stripe_bytes = 1) {
  const auto out = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(arrow::adapters::orc::ORCFileWriter::Open(
      out.get(), {.batch_size = 100, .stripe_size = stripe_bytes}));
  Check(writer->Write(*table));
  Check(writer->Close());
  return Unwrap(out->Finish())->ToString();
}

// The column `n` counts from 0, beside a text column of `width` bytes a row.
std::string Counting(formats::Format format, int rows, int width = 1) {
  const std::string text(width, 'x');
  if (format == formats::Format::kAvro) {
    avro::ContainerWriter writer(
        R"({"type": "record", "name": "r", "fields": [{"name": "n", "type": "long", "field-id": 1},
            {"name": "t", "type": "string", "field-id": 2}]})",
        avro::Codec::kNull);
    for (int n = 0; n < rows; ++n) {
      avro::Encoder& out = writer.NextRecord();
      out.Long(n);
      out.Bytes(text);
    }
    return writer.Finish();
  }
  std::string json = "[";
  for (int n = 0; n < rows; ++n) json += "[" + std::to_string(n) + ", \"" + text + "\"],";
  json.back() = ']';
  const auto table = TableOf({F(1, "n", arrow::int64()), F(2, "t", arrow::utf8())}, json);
  return format == formats::Format::kOrc ? Orc(table) : Parquet(table);
}

Numbers Iota(int64_t begin, int64_t end) {
  Numbers numbers(end - begin);
  std::ranges::iota(numbers, begin);
  return numbers;
}

// The column `n` of a counting file, which must equal the positions.
Numbers Drain(BatchStream& stream) {
  Numbers numbers;
  while (const auto batch = stream.Next()) {
    EXPECT_TRUE(batch->Positions()->Equals(batch->rows->column(0)));
    const auto column = std::static_pointer_cast<arrow::Int64Array>(batch->rows->column(0));
    for (const auto value : *column) numbers.push_back(value.value_or(-1));
  }
  return numbers;
}

class ReaderTest : public ::testing::Test {
 protected:
  Reader Open(const arrow::FieldVector& wanted, ReadOptions options = {}) {
    options.schema = arrow::schema(wanted);
    return {fs, "/the-file", format, std::move(options)};
  }
  Reader OpenCounting(ReadOptions options = {}) {
    return Open({F(1, "n", arrow::int64())}, std::move(options));
  }
  void Store(const std::string& bytes) { fs.Put("/the-file", bytes); }

  void ExpectRows(const arrow::FieldVector& wanted, const std::string& json,
                  ReadOptions options = {}) {
    arrow::RecordBatchVector batches;
    const auto stream = Open(wanted, std::move(options)).ReadAll();
    while (const auto batch = stream->Next()) batches.push_back(batch->rows);
    const auto found = Unwrap(arrow::Table::FromRecordBatches(arrow::schema(wanted), batches));
    Check(found->ValidateFull());
    EXPECT_TRUE(found->Equals(*TableOf(wanted, json))) << found->ToString();
  }

  testing::MemoryFileSystem fs;
  formats::Format format = formats::Format::kParquet;
};

TEST_F(ReaderTest, ProjectsByIdAtEveryDepth) {
  const auto point = arrow::struct_({F(3, "x", arrow::int32()), F(4, "y", arrow::utf8())});
  const auto pair = arrow::struct_({F(8, "u", arrow::utf8()), F(9, "v", arrow::float32())});
  const auto stored = TableOf({F(1, "a", arrow::int32()), F(2, "l", arrow::list(point)),
                               F(5, "s", arrow::struct_({F(6, "z", arrow::int32())})),
                               F(7, "m", arrow::map(arrow::utf8(), pair))},
                              R"([[1, [[2, "p"], null], [3], [["k", ["q", 0.5]]]],
                                  [null, null, null, null]])");
  const auto new_point = arrow::struct_({F(10, "x", arrow::utf8()), F(3, "was_x", arrow::int64())});
  const auto new_pair = arrow::struct_({F(9, "v", arrow::float64())});
  for (const formats::Format each : {formats::Format::kParquet, formats::Format::kOrc}) {
    format = each;
    Store(format == formats::Format::kOrc ? Orc(stored) : Parquet(stored));
    ExpectRows({F(7, "m", arrow::map(arrow::utf8(), new_pair)), F(12, "a", arrow::int32()),
                F(5, "s", arrow::struct_({F(11, "z", arrow::int32())})),
                F(2, "l", arrow::list(new_point))},
               R"([[[["k", [0.5]]], null, [7], [[null, 2], null]], [null, null, null, null]])",
               {.defaults = {{11, 7}}});
  }
}

TEST_F(ReaderTest, NamesStandInForIds) {
  const auto inner = arrow::list(arrow::struct_({arrow::field("x", arrow::int32())}));
  Store(Parquet(
      TableOf({arrow::field("a.b", arrow::int32()), arrow::field("l", inner)}, "[[1, [[2]]]]")));
  const arrow::FieldVector wanted = {
      F(1, "a", arrow::int32()),
      F(2, "k", arrow::list(arrow::struct_({F(4, "y", arrow::int32())})))};
  const std::vector<FieldName> names = {{1, {"a", "a.b"}},
                                        {2, {"l"}, {{3, {"element"}, {{4, {"x"}}}}}}};
  ExpectRows(wanted, "[[1, [[2]]]]", {.names = names});
  ExpectRows(wanted, "[[9, [[2]]]]", {.names = names, .constants = {{1, 9}}, .defaults = {{2, 8}}});
  EXPECT_TRUE(Fails([&] { Open(wanted); }, codes::kUnsupported, "no field ids"));

  Store(Parquet(TableOf({F(2, "a", arrow::int32())}, "[[1]]")));
  ExpectRows({wanted[0]}, "[[null]]", {.names = names});
  ExpectRows({wanted[0]}, "[[1]]", {.names = names, .ignore_stored_ids = true});
}

TEST_F(ReaderTest, PromotesTypesAndTimeUnits) {
  const auto micros = arrow::timestamp(TimeUnit::MICRO, "UTC");
  Store(Parquet(
      TableOf({F(1, "a", arrow::timestamp(TimeUnit::MILLI)),
               F(2, "b", arrow::timestamp(TimeUnit::NANO)), F(3, "c", arrow::date32()),
               F(4, "d", arrow::time32(TimeUnit::MILLI)), F(5, "e", arrow::decimal128(4, 2))},
              R"([[-2, -1, -1, 5, "-1.50"], [null, null, null, null, null]])")));
  ExpectRows({F(1, "a", micros), F(2, "b", micros), F(3, "c", micros),
              F(4, "d", arrow::time64(TimeUnit::MICRO)), F(5, "e", arrow::decimal128(30, 2))},
             R"([[-2000, -1, -86400000000, 5000, "-1.50"], [null, null, null, null, null]])");
  EXPECT_TRUE(Fails([&] { Open({F(5, "e", arrow::decimal128(9, 3))}); }, codes::kUnsupported,
                    "/the-file: the field \"e\""));
  EXPECT_TRUE(Fails([&] { Open({F(6, "f", micros)->WithNullable(false)}); }, codes::kCorrupt,
                    "is required"));
}

TEST_F(ReaderTest, Int96KeepsFarYearsOrNanoseconds) {
  for (const auto& [unit, json] :
       {std::pair(TimeUnit::MICRO, R"([["9999-12-31 01:02:03.000004"]])"),
        std::pair(TimeUnit::NANO, "[[123456789]]")}) {
    const arrow::FieldVector fields = {F(1, "t", arrow::timestamp(unit))};
    Store(Parquet(TableOf(fields, json), 100, /*int96=*/true));
    ExpectRows(fields, json);
  }
}

TEST_F(ReaderTest, OrcRefusesATimestampThatTheAdapterCannotHold) {
  format = formats::Format::kOrc;
  const arrow::FieldVector fields = {F(1, "t", arrow::timestamp(TimeUnit::MICRO))};
  Store(Orc(TableOf(fields, R"([["9999-12-31"]])")));
  EXPECT_TRUE(Fails([&] { Open(fields).ReadAll()->Next(); }, codes::kUnsupported, "1678"));
}

TEST_F(ReaderTest, ALargeStripeComesInSeveralBatches) {
  format = formats::Format::kOrc;
  const Numbers numbers = Iota(0, 2 * kBatchRows + 1);
  const arrow::ArrayVector columns = {
      std::make_shared<arrow::Int64Array>(numbers.size(), arrow::Buffer::Wrap(numbers))};
  Store(Orc(arrow::Table::Make(arrow::schema({F(1, "n", arrow::int64())}), columns), 1 << 30));
  const Reader reader = OpenCounting();
  EXPECT_EQ(reader.group_count(), 1);
  EXPECT_EQ(reader.ReadAll()->Next().value().rows->num_rows(), kBatchRows);
  EXPECT_EQ(Drain(*reader.ReadAll()), numbers);
}

TEST_F(ReaderTest, PrunesRowGroupsAndKeepsPositions) {
  Store(Counting(format, 1000));
  const auto read = [&](Predicate filter) {
    return Drain(*Open({F(1, "n", arrow::int64()), F(3, "new", arrow::int32())},
                       {.defaults = {{3, 7}}, .filter = std::move(filter)})
                      .ReadAll());
  };
  EXPECT_EQ(read(Predicate::Test(Op::kEq, 1, {int64_t{299}})), Iota(200, 300));
  EXPECT_EQ(read(Predicate::Test(Op::kGt, 1, {int64_t{899}})), Iota(900, 1000));
  EXPECT_EQ(read(Predicate::Test(Op::kIsNull, 1)), Numbers());
  EXPECT_EQ(read(Predicate::Test(Op::kEq, 3, {8})), Numbers());
  EXPECT_EQ(read(Predicate::Test(Op::kEq, 3, {7})), Iota(0, 1000));
}

TEST_F(ReaderTest, KeepsDictionariesOnRequest) {
  Store(Counting(format, 100));
  for (const bool keep : {false, true}) {
    const auto batch =
        Open({F(2, "t", arrow::utf8())}, {.keep_dictionaries = keep}).ReadAll()->Next().value();
    Check(batch.rows->ValidateFull());
    EXPECT_EQ(batch.rows->column(0)->type_id() == arrow::Type::DICTIONARY, keep);
  }
}

class FormatTest : public ReaderTest, public ::testing::WithParamInterface<formats::Format> {
 protected:
  void SetUp() override { format = GetParam(); }
};

TEST_P(FormatTest, RangesAndThreadsShareTheRowsOut) {
  const std::string bytes = Counting(format, 1000, 3000);
  Store(bytes);
  const auto deleted = std::make_shared<RowPositions>();
  deleted->addRange(90, 210);
  deleted->add(uint64_t{999});
  deleted->add(uint64_t{1} << 40);
  Numbers expected = Iota(0, 999);
  std::erase_if(expected, [](int64_t n) { return n >= 90 && n < 210; });

  const int64_t cut = std::ssize(bytes) / 8;
  Numbers parts = Drain(*OpenCounting({.end = cut, .deleted = deleted}).ReadAll());
  EXPECT_LT(parts.size(), expected.size());
  parts.append_range(Drain(*OpenCounting({.start = cut, .deleted = deleted}).ReadAll()));
  EXPECT_EQ(parts, expected);

  const Reader reader = OpenCounting({.deleted = deleted});
  std::vector<Numbers> groups(reader.group_count());
  ParallelFor(groups.size(), [&](size_t i) { groups[i] = Drain(*reader.ReadGroup(i)); }, 3);
  Numbers all;
  for (const Numbers& group : groups) all.append_range(group);
  EXPECT_EQ(all, expected);

  int64_t count = 0;
  const auto no_columns = Open({}, {.deleted = deleted}).ReadAll();
  while (const auto batch = no_columns->Next()) count += batch->rows->num_rows();
  EXPECT_EQ(count, std::ssize(expected));
}

TEST_P(FormatTest, DamageIsAnErrorThatNamesTheFile) {
  const auto item = arrow::struct_({F(5, "d", arrow::decimal128(9, 2))});
  const arrow::FieldVector fields = {F(1, "n", arrow::int64()), F(2, "t", arrow::utf8()),
                                     F(3, "l", arrow::list(item)),
                                     F(4, "m", arrow::map(arrow::utf8(), arrow::int32()))};
  const auto table = TableOf(fields, R"([[1, "a", [["1.50"], null], [["k", 1], ["j", null]]],
                                         [2, "a", null, null], [null, "bc", [], []]])");
  std::string whole = format == formats::Format::kOrc ? Orc(table) : Parquet(table);
  if (format == formats::Format::kAvro) whole = Counting(format, 20);
  const auto fails = [&](const std::string& bytes) {
    Store(bytes);
    try {
      const auto stream = Open(fields).ReadAll();
      while (const auto batch = stream->Next()) EXPECT_TRUE(batch->rows->Validate().ok());
      return false;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("/the-file"));
      return true;
    }
  };
  size_t accepted_cuts = 0;
  for (size_t i = 0; i < whole.size(); ++i) {
    accepted_cuts += fails(whole.substr(0, i)) ? 0 : 1;
    for (const char byte : {'\x00', '\x7F', '\xFF'})
      fails(std::string(whole).replace(i, 1, 1, byte));
  }
  // An Avro header alone is a valid file.
  EXPECT_EQ(accepted_cuts, format == formats::Format::kAvro ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(All, FormatTest,
                         ::testing::Values(formats::Format::kParquet, formats::Format::kOrc,
                                           formats::Format::kAvro));

TEST_F(ReaderTest, DroppingTwiceKeepsPositions) {
  Store(Counting(format, 8));
  Batch batch = OpenCounting().ReadAll()->Next().value();
  batch.Drop({0, 3, 4});
  batch.Drop({0, 2});
  EXPECT_THAT(batch.dropped, ElementsAre(0, 1, 3, 4, 5));
  EXPECT_TRUE(batch.Positions()->Equals(batch.rows->column(0)));
}

TEST(DeletionVector, EqualsJavasBlobs) {
  const std::string folder = "../shared/corpus/iceberg/iceberg-java/";
  if (!LocalFileSystem().Stat(folder)) GTEST_SKIP() << folder << " is absent";
  for (const std::string name : {"empty", "small-alternating-values", "all-container-types"}) {
    const std::string blob = LocalFileSystem().Read(folder + name + "-position-index.bin");
    const RowPositions mask = DecodeDeletionVector(blob, name);
    EXPECT_EQ(EncodeDeletionVector(mask), blob) << name;
    if (name.starts_with("small")) {
      EXPECT_EQ(mask, RowPositions::bitmapOfList({1, 3, 5, 7, 9}));
    }
  }
}

TEST(DeletionVector, TakesPaimonsShortForm) {
  using std::string_view_literals::operator""sv;
  // The length, the magic number, a bitmap of one array with 1 and 5, and the checksum.
  const auto blob =
      "\0\0\0\x18\x5E\x43\xF2\xD0\x3A\x30\0\0\1\0\0\0\0\0\1\0\x10\0\0\0\1\0\5\0"
      "\x8C\x77\xFE\x55"sv;
  EXPECT_EQ(DecodeDeletionVector(blob, "index"), RowPositions::bitmapOfList({1, 5}));
}

TEST(DeletionVector, RefusesAnyDamage) {
  const RowPositions mask = RowPositions::bitmapOfList({0, 70'000, uint64_t{3} << 32});
  const std::string blob = EncodeDeletionVector(mask);
  EXPECT_EQ(DecodeDeletionVector(blob, "dv"), mask);
  for (size_t i = 0; i < blob.size(); ++i) {
    std::string changed = blob;
    changed[i] ^= 1;
    for (const std::string& bytes : {changed, blob.substr(0, i)}) {
      EXPECT_TRUE(Fails([&] { DecodeDeletionVector(bytes, "dv"); }, codes::kCorrupt, "dv is"));
    }
  }
}

}  // namespace
}  // namespace lakepact::datafile
