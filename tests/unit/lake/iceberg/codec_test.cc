#include "lakepact/iceberg/codec.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <limits>
#include <random>
#include <thread>

#include "lake/iceberg/codec_plan.h"
#include "support/errors.h"

namespace lakepact::iceberg {
namespace {

using namespace std::string_literals;
using codes::kCorrupt;
using codes::kInvalidArgument;
using testing::Fails;

Schema Columns() {
  return Schema({{.id = 1, .name = "id", .type = {.id = TypeId::kLong}},
                 {.id = 2, .name = "region", .type = {.id = TypeId::kString}},
                 {.id = 3, .name = "price", .type = Type::Decimal(9, 2)}});
}

PartitionSpec Spec(int id = 1) { return {id, {{2, 1000, "region"}, {3, 1001, "price"}}}; }

DataFile Plain() { return {.file_path = "a", .record_count = 1, .file_size_in_bytes = 100}; }

DataFile File(std::string path, FileContent content = FileContent::kData) {
  DataFile file = Plain();
  file.content = content;
  file.file_path = std::move(path);
  file.spec_id = 1;
  file.partition = {"eu"s, Int128{-1}};
  file.column_sizes = {{{2, 70}, {1, 1 << 20}}};
  file.nan_value_counts.emplace();
  file.lower_bounds = {{{2, ""}, {1, "\0\xff"s}}};
  file.split_offsets = {{4, 50}};
  file.sort_order_id = 0;
  return file;
}

DataFilePtr Share(DataFile file) { return std::make_shared<DataFile>(std::move(file)); }

DataFile Vector(std::string data_path) {
  DataFile file = File("vectors", FileContent::kPositionDeletes);
  file.file_format = FileFormat::kPuffin;
  file.referenced_data_file = std::move(data_path);
  file.content_offset = 4;
  file.content_size_in_bytes = 40;
  return file;
}

FileScanTask Task(int version) {
  FileScanTask task = {.file = Share(File("data")), .start = 4, .length = 96};
  if (version == 1) return task;
  task.position_deletes = {Share(File("p1", FileContent::kPositionDeletes)),
                           Share(File("p2", FileContent::kPositionDeletes))};
  DataFile equality = File("e1", FileContent::kEqualityDeletes);
  equality.equality_ids = {{1, 2}};
  task.equality_deletes = {Share(equality)};
  if (version == 2) return task;
  task.deletion_vectors = {Share(Vector("data"))};
  task.first_row_id = 0;
  task.data_sequence_number = 7;
  return task;
}

bool Same(const FileScanTask& a, const FileScanTask& b) {
  const auto same = [](const std::vector<DataFilePtr>& x, const std::vector<DataFilePtr>& y) {
    return std::ranges::equal(x, y, [](const auto& f, const auto& g) { return *f == *g; });
  };
  return *a.file == *b.file && same(a.position_deletes, b.position_deletes) &&
         same(a.equality_deletes, b.equality_deletes) &&
         same(a.deletion_vectors, b.deletion_vectors) && a.start == b.start &&
         a.length == b.length && a.first_row_id == b.first_row_id &&
         a.data_sequence_number == b.data_sequence_number;
}

std::string Encode(const FileScanTask& task, int version = 3, std::string_view residual = {}) {
  return EncodeFileScanTask(task, Spec(), Columns(), version, residual);
}

FileScanTask Decode(std::string_view bytes, int version = 3, std::string* residual = nullptr) {
  static const Schema schema = Columns();
  // An exact allocation lets a sanitizer see any read past the end.
  const std::vector<char> exact(bytes.begin(), bytes.end());
  return DecodeFileScanTask({exact.data(), exact.size()}, Spec(), schema, version, residual);
}

/// `Plain()` in version 2, and a task for it up to its range.
std::string PlainBytes() { return "\2\0\0\0\0\2a\x0ePARQUET\2\xc8\1"s + std::string(10, '\0'); }
std::string PlainTaskStart() { return '\x38' + PlainBytes() + "\0\0\0"s; }

TEST(Codec, WritesTheDocumentedBytes) {
  EXPECT_EQ(EncodeDataFile(Plain(), {}, {}, 1),
            "\2\0\2a\x0ePARQUET\2\xc8\1"s + std::string(10, '\0'));
  EXPECT_EQ(EncodeDataFile(Plain(), {}, {}, 2), PlainBytes());
  EXPECT_EQ(EncodeDataFile(Plain(), {}, {}, 3), PlainBytes() + "\0\0\0\0"s);
  EXPECT_EQ(EncodeFileScanTask({.file = Share(Plain()), .length = 100}, {}, {}, 2),
            PlainTaskStart() + "\0\xc8\1\0\0"s);
}

TEST(Codec, DecimalsHaveTheirDeclaredWidthAndSign) {
  DataFile file = File("a");
  EXPECT_TRUE(EncodeDataFile(file, Spec(), Columns(), 2).ends_with("\2\4eu\2\xff\xff\xff\xff"));
  file.partition[1] = Int128{1} << 31;
  EXPECT_TRUE(Fails([&] { EncodeDataFile(file, Spec(), Columns(), 2); }, kInvalidArgument,
                    R"("a": the partition value of "price")"));
}

TEST(Codec, Version2DropsOnlyTheReferenceOfAPositionDeleteFile) {
  DataFile file = File("p", FileContent::kPositionDeletes);
  file.referenced_data_file = "data";
  const auto sent = [&](int version) {
    const std::string bytes = EncodeDataFile(file, Spec(), Columns(), version);
    return DecodeDataFile(bytes, Spec(), Columns(), version);
  };
  EXPECT_EQ(sent(3), file);
  EXPECT_EQ(sent(2), File("p", FileContent::kPositionDeletes));
}

TEST(Codec, RefusesWhatAVersionCannotCarry) {
  EXPECT_TRUE(Fails([] { Encode(Task(2), 1); }, kInvalidArgument, R"(delete file "p1")"));
  EXPECT_TRUE(Fails([] { Encode(Task(3), 2); }, kInvalidArgument, R"(vector "vectors")"));
  for (const int version : {0, 4, 257}) {
    EXPECT_TRUE(Fails([&] { Encode(Task(1), version); }, kInvalidArgument, "no format version"));
    EXPECT_TRUE(Fails([&] { Decode("", version); }, kInvalidArgument, "no format version"));
  }
}

TEST(Codec, RefusesFilesThatDoNotBelong) {
  const auto refuses = [](auto member, auto value, std::string_view words) {
    FileScanTask task = Task(3);
    task.*member = std::move(value);
    return Fails([&] { Encode(task); }, kInvalidArgument, words);
  };
  DataFile other = File("other", FileContent::kEqualityDeletes);
  other.spec_id = 0;
  EXPECT_TRUE(refuses(&FileScanTask::equality_deletes, std::vector{Share(other)}, "spec 0, not 1"));
  EXPECT_TRUE(
      refuses(&FileScanTask::position_deletes, std::vector{Share(other)}, "not a position"));
  EXPECT_TRUE(refuses(&FileScanTask::position_deletes, std::vector{DataFilePtr()}, "null"));
  EXPECT_TRUE(refuses(&FileScanTask::deletion_vectors, std::vector{Share(Vector("b"))}, "refer"));
  EXPECT_TRUE(refuses(&FileScanTask::file, Share(other), "is a delete file"));
  EXPECT_TRUE(refuses(&FileScanTask::file, nullptr, "null"));
  EXPECT_TRUE(refuses(&FileScanTask::start, -1, "negative"));
  EXPECT_TRUE(refuses(&FileScanTask::length, -1, "negative"));
  EXPECT_TRUE(refuses(&FileScanTask::length, 97, "runs past"));
  EXPECT_TRUE(refuses(&FileScanTask::length, std::numeric_limits<int64_t>::max(), "runs past"));
  EXPECT_TRUE(Fails([] { EncodeFileScanTask(Task(1), Spec(2), Columns(), 1); }, kInvalidArgument,
                    R"("data" belongs to partition spec 1, not 2)"));
}

TEST(Codec, DecodesARangePastTheEndButNotANegativeOne) {
  const auto decode = [](const std::string& range) {
    return DecodeFileScanTask(PlainTaskStart() + range + "\0\0"s, {}, {}, 2);
  };
  EXPECT_EQ(decode("\2\xc8\1").start, 1);
  EXPECT_TRUE(Fails([&] { decode("\1\2"); }, kCorrupt, R"(for "a": the range)"));
  EXPECT_TRUE(Fails([&] { decode("\2\1"); }, kCorrupt, "negative"));
}

TEST(Codec, TakesArraysInSeveralBlocksAndWithSizes) {
  DataFile deletes = Plain();
  deletes.content = FileContent::kPositionDeletes;
  const std::string item = '\x38' + EncodeDataFile(deletes, {}, {}, 2);
  const std::string bytes =
      '\x38' + PlainBytes() + '\2' + item + "\1\x3a" + item + std::string(7, '\0');
  EXPECT_EQ(DecodeFileScanTask(bytes, {}, {}, 2).position_deletes.size(), 2);
}

TEST(Codec, CarriesAResidualAndRefusesOtherTrailers) {
  const std::string plain = Encode(Task(3));
  const std::string json = '"' + std::string(199, 'x') + '"';
  const std::string framed = plain + "\xf5res\1\xc9\1" + json;
  EXPECT_EQ(Encode(Task(3), 3, json), framed);
  std::string residual;
  EXPECT_TRUE(Same(Decode(framed, 3, &residual), Task(3)));
  EXPECT_EQ(residual, json);
  Decode(plain, 3, &residual);
  EXPECT_EQ(residual, "");
  for (const std::string& bytes : {plain + '\0', framed + '\0', plain + "\xf5res\2\4true"}) {
    EXPECT_TRUE(Fails([&] { Decode(bytes); }, kCorrupt, "residual"));
  }
}

TEST(Codec, NoticesBytesOfAnotherVersion) {
  EXPECT_TRUE(Fails([] { DecodeDataFile(EncodeDataFile(Plain(), {}, {}, 3), {}, {}, 2); }, kCorrupt,
                    "4 bytes follow"));
}

TEST(Codec, AllocatesNothingByAClaimedLength) {
  const std::string huge = "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f";
  for (const std::string& bytes : {huge, '\x38' + PlainBytes() + huge}) {
    EXPECT_TRUE(Fails([&] { DecodeFileScanTask(bytes, {}, {}, 2); }, kCorrupt));
  }
  const std::string column_sizes = PlainBytes().substr(0, 18) + '\2' + huge;
  EXPECT_TRUE(Fails([&] { DecodeDataFile(column_sizes, {}, {}, 2); }, kCorrupt, "more items"));
}

using EachVersion = ::testing::TestWithParam<int>;

TEST_P(EachVersion, RoundTrips) {
  const int version = GetParam();
  EXPECT_TRUE(Same(Decode(Encode(Task(version), version), version), Task(version)));
}

TEST_P(EachVersion, EveryTruncationIsAnError) {
  const int version = GetParam();
  const size_t without_residual = Encode(Task(version), version).size();
  const std::string task = Encode(Task(version), version, "true");
  for (size_t size = 0; size < task.size(); ++size) {
    if (size == without_residual) continue;
    EXPECT_TRUE(Fails([&] { Decode(task.substr(0, size), version); }, kCorrupt)) << size;
  }
  const std::string file = EncodeDataFile(File("data"), Spec(), Columns(), version);
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_TRUE(Fails([&] { DecodeDataFile(file.substr(0, size), Spec(), Columns(), version); },
                      kCorrupt, size >= 10 ? "\"data\"" : ""))
        << size;
  }
}

void Mutate(std::string& bytes, std::mt19937& random) {
  const size_t at = random() % bytes.size();
  switch (random() % 4) {
    case 0:
      bytes.erase(at, 1);
      break;
    case 1:
      bytes.insert(at, 1 + (random() % 10), '\xff');
      break;
    default:
      bytes[at] = static_cast<char>(random());
  }
}

TEST_P(EachVersion, AMutationIsAnErrorOrATaskThatRoundTrips) {
  constexpr int kRuns = 10'000;
  const int version = GetParam();
  const std::string original = Encode(Task(version), version, "true");
  std::mt19937 random(static_cast<unsigned>(version));
  int refused = 0;
  for (int run = 0; run < kRuns; ++run) {
    std::string bytes = original;
    for (int edit = 0; edit <= run % 3; ++edit) Mutate(bytes, random);
    FileScanTask task;
    try {
      task = Decode(bytes, version);
    } catch (const Error& error) {
      ASSERT_TRUE(error.code() == kCorrupt) << error.what();
      ++refused;
      continue;
    }
    // Only the encoder checks the range against the file's size.
    if (task.file->file_size_in_bytes < 0) continue;
    task.start = task.length = 0;
    ASSERT_TRUE(Same(Decode(Encode(task, version), version), task)) << run;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kRuns);
}

INSTANTIATE_TEST_SUITE_P(Codec, EachVersion, ::testing::Values(1, 2, 3));

TEST(CodecPlan, IsSharedByPartitionTypeAndVersion) {
  const CodecPlan* plan = &CodecPlan::Find(Spec(), Columns(), 2);
  EXPECT_NE(&CodecPlan::Find(Spec(), Columns(), 3), plan);
  std::vector<Field> promoted = Columns().columns();
  promoted[2].type = Type::Decimal(20, 2);
  EXPECT_NE(&CodecPlan::Find(Spec(), Schema(promoted), 2), plan);
  std::jthread([&] { EXPECT_EQ(&CodecPlan::Find(Spec(9), Columns(), 2), plan); });
}

TEST(CodecPlan, ThreadsAgreeWhileTheCacheOverflows) {
  constexpr int kThreads = 4;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([thread, task = Task(3)] {
      for (int i = thread; i < static_cast<int>(CodecPlan::kMaxCached) + 100; i += kThreads) {
        const Schema schema({{.id = 1, .name = "f", .type = Type::Fixed(i + 1)}});
        const PartitionSpec spec = {0, {{1, 1000, "f"}}};
        DataFile file = Plain();
        file.partition = {std::string(static_cast<size_t>(i) + 1, 'x')};
        EXPECT_EQ(DecodeDataFile(EncodeDataFile(file, spec, schema, 2), spec, schema, 2), file);
        EXPECT_TRUE(Same(Decode(Encode(task)), task));
      }
    });
  }
}

FileScanTask TaskOfThreeSpecs() {
  FileScanTask task = Task(3);
  DataFile global = Plain();
  global.content = FileContent::kEqualityDeletes;
  DataFile later = File("later", FileContent::kEqualityDeletes);
  later.spec_id = 2;
  task.equality_deletes.insert(task.equality_deletes.end(),
                               {Share(global), Share(global), Share(later)});
  return task;
}

std::vector<PartitionSpec> Specs() { return {{}, Spec(1), Spec(2)}; }

TEST(TaskGroups, TravelApartAndRejoin) {
  const FileScanTask task = TaskOfThreeSpecs();
  std::vector<FileScanTask> received;
  for (const FileScanTask& group : SplitTaskBySpec(task, Specs())) {
    const PartitionSpec spec = Specs()[static_cast<size_t>(group.file->spec_id)];
    const std::string bytes = EncodeFileScanTask(group, spec, Columns(), 3);
    received.push_back(DecodeFileScanTask(bytes, spec, Columns(), 3));
  }
  ASSERT_EQ(received.size(), 3);
  EXPECT_TRUE(Same(RejoinTask(received), task));

  std::ranges::reverse(received);
  EXPECT_EQ(*RejoinTask(received).file, *task.file);
  EXPECT_EQ(RejoinTask(received).length, task.length);
  EXPECT_EQ(RejoinTask(received).equality_deletes.size(), 4);
}

TEST(TaskGroups, OneSpecIsOneGroup) {
  const std::vector<FileScanTask> groups = SplitTaskBySpec(Task(3), Specs());
  ASSERT_EQ(groups.size(), 1);
  EXPECT_TRUE(Same(groups[0], Task(3)));
}

TEST(TaskGroups, RefusesGroupsThatAreNotOneTask) {
  const std::vector<FileScanTask> groups = SplitTaskBySpec(TaskOfThreeSpecs(), Specs());
  const auto refuses = [](const std::vector<FileScanTask>& given, std::string_view words) {
    return Fails([&] { RejoinTask(given); }, kInvalidArgument, words);
  };
  EXPECT_TRUE(refuses({}, "none of the groups"));
  EXPECT_TRUE(refuses({groups[1], groups[2]}, "none of the groups"));
  EXPECT_TRUE(refuses({groups[0], groups[1], groups[1]}, "two groups"));
  EXPECT_TRUE(refuses({{.file = Share(File("b"))}, groups[1]}, "for both"));
  DataFile same_path = File("data");
  same_path.spec_id = 2;
  EXPECT_TRUE(refuses({groups[0], {.file = Share(same_path), .length = 4}}, "different ranges"));
  EXPECT_TRUE(Fails([] { SplitTaskBySpec(TaskOfThreeSpecs(), {}); }, kInvalidArgument, "spec 0"));
}

}  // namespace
}  // namespace lakepact::iceberg
