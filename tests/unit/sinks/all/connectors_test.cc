// What every sink must do. A new row in the table of connectors is tested here too.

#include "sinks/all/connectors.h"

#include <arrow/array/array_primitive.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>
#include <algorithm>
#include <mutex>
#include <utility>

#include "lake/write/transaction.h"
#include "schemas/arrow/types.h"
#include "support/columnar/status.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::sink {
namespace {

using Batches = std::vector<std::shared_ptr<arrow::RecordBatch>>;
using Pairs = std::vector<std::pair<int, int>>;
using testing::Fails;

DataField Integer(std::string name) {
  return {.name = std::move(name), .type = {.root = TypeRoot::kInt}};
}

// Stands for a cluster: each batch has a task, and every order and description crosses as bytes.
class Tasks final : public table::Writers {
 public:
  Tasks(const table::Committer& committer, Batches batches)
      : committer_(committer), batches_(std::move(batches)) {
    Scan();
  }

  std::vector<table::WrittenFiles> Finish(bool reroute) override {
    if (reroute) Scan();
    const table::WriteOrder order = Order();
    if (order.lanes > 0) writers_.clear();
    for (int lane = 0; lane < order.lanes; ++lane) {
      writers_.push_back(OpenWriter(LocalFileSystem(), order, lane));
      for (const std::string& parcel : parcels_[lane]) writers_.back()->Receive(parcel);
    }
    std::vector<table::WrittenFiles> files;
    files.reserve(writers_.size());
    for (const auto& writer : writers_) {
      files.push_back(Decode<table::WrittenFiles>(Encode(writer->Finish())));
    }
    return files;
  }

  void KeepFiles(bool keep) override {
    for (const auto& writer : writers_) writer->KeepFiles(keep);
  }

 private:
  table::WriteOrder Order() const { return Decode<table::WriteOrder>(Encode(committer_.order())); }

  void Scan() {
    const table::WriteOrder order = Order();
    parcels_.clear();
    const auto post = [this](int lane, std::string parcel) {
      parcels_[lane].push_back(std::move(parcel));
    };
    int64_t position = 1;
    for (const auto& batch : batches_) {
      if (order.lanes == 0) {
        writers_.push_back(OpenWriter(LocalFileSystem(), order, 0));
        writers_.back()->Add(batch, {.position = position});
      } else {
        const auto router = OpenRouter(LocalFileSystem(), order, post);
        router->Add(batch, {.position = position});
        router->Flush();
      }
      position += batch->num_rows();
    }
  }

  const table::Committer& committer_;
  Batches batches_;
  std::map<int, std::vector<std::string>> parcels_;
  std::vector<std::unique_ptr<table::Writer>> writers_;
};

struct Case {
  const Connector* connector = nullptr;
  bool on_tasks = false;
};

std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (const Connector& connector : Connectors()) {
    cases.push_back({&connector, false});
    if (connector.abilities.spreads) cases.push_back({&connector, true});
  }
  return cases;
}

class EverySink : public ::testing::TestWithParam<Case> {
 protected:
  std::unique_ptr<Sink> OpenIt() const {
    Diagnostics findings;
    const Destination destination{
        .connector = GetParam().connector, .table = {dir_ / "lake", "db", "t"}, .path = dir_ / "t"};
    return Open(LocalFileSystem(), destination, {.definition = definition_}, findings);
  }

  // Each text is one batch, such as `[[1, 10], [2, 20]]`.
  std::unique_ptr<table::Transaction> Begin(Sink& sink, const std::vector<std::string>& texts,
                                            const table::WriteOptions& options = {}) const {
    const auto type = ToArrowType({.root = TypeRoot::kRow, .children = definition_.fields});
    Batches batches;
    for (const std::string& text : texts) {
      batches.push_back(columnar::Unwrap(arrow::RecordBatch::FromStructArray(
          columnar::Unwrap(arrow::json::ArrayFromJSONString(type, text)))));
    }
    auto committer = NewCommitter(sink, history_, options, GetParam().on_tasks ? 3 : 1);
    if (GetParam().on_tasks) {
      auto tasks = std::make_unique<Tasks>(*committer, std::move(batches));
      return std::make_unique<table::Transaction>(std::move(committer), std::move(tasks));
    }
    std::unique_ptr<table::Write> write = table::Write::Begin(std::move(committer), options);
    int64_t position = 1;
    for (const auto& batch : batches) {
      write->Add(batch, {.position = position});
      position += batch->num_rows();
    }
    return write;
  }

  void Put(const std::vector<std::string>& texts, const table::WriteOptions& options = {}) {
    Begin(*OpenIt(), texts, options)->Commit({.run = {.id = std::to_string(++runs_)}});
  }

  // By the value of the partition column.
  Pairs CountRows() const {
    const std::unique_ptr<Sink> sink = OpenIt();
    Pairs counts;
    for (const auto& [key, partition] : sink->ListPartitions()) {
      int64_t rows = 0;
      for (const auto& count : partition.counters) rows += count();
      counts.emplace_back(std::get<int32_t>(partition.values.at(0)), rows);
    }
    std::ranges::sort(counts);
    return counts;
  }

  // The first two columns of a sink with a key.
  Pairs ReadRows() const {
    const std::unique_ptr<Sink> sink = OpenIt();
    const table::WriteOptions options{.derived = true};
    const auto committer = sink->NewCommitter(options, 1);
    std::mutex mutex;
    Pairs rows;
    committer->NewWriter(options)->ReadStored([&](const auto& batch) {
      const std::scoped_lock lock(mutex);
      const arrow::Int32Array ids(batch->column_data(0));
      const arrow::Int32Array values(batch->column_data(1));
      for (int64_t row = 0; row < ids.length(); ++row)
        rows.emplace_back(ids.Value(row), values.Value(row));
    });
    std::ranges::sort(rows);
    return rows;
  }

  void KeepSoftDeletes() {
    definition_.primary_keys = {"id"};
    definition_.fields.push_back(Integer("gone"));
    history_ = {
        .soft_deletes = SoftDeletes{.flag_column = "gone", .flag_value = "1", .input_columns = 2},
        .given = definition_.fields};
  }

  testing::TempDir dir_;
  table::Definition definition_{.fields = {Integer("id"), Integer("n")}};
  History history_;
  int runs_ = 0;
};

TEST_P(EverySink, AppendsAndReplacesPartitions) {
  definition_.partition_keys = {"n"};
  Put({"[[1, 10], [2, 20]]", "[[3, 10]]"});
  Put({"[[4, 30]]"});
  EXPECT_EQ(CountRows(), (Pairs{{10, 2}, {20, 1}, {30, 1}}));
  Put({"[[5, 10]]", "[[6, 20], [7, 20]]"}, {.overwrite = true});
  EXPECT_EQ(CountRows(), (Pairs{{10, 1}, {20, 2}, {30, 1}}));
}

TEST_P(EverySink, KeepsTheLastRowOfEachKey) {
  definition_.primary_keys = {"id"};
  Put({"[[1, 10], [2, 20], [3, 30]]", "[[1, 11]]"});
  Put({"[[2, 21], [4, 40]]"});
  EXPECT_EQ(ReadRows(), (Pairs{{1, 11}, {2, 21}, {3, 30}, {4, 40}}));
}

TEST_P(EverySink, StoresTheRunWithItsRows) {
  EXPECT_FALSE(OpenIt()->HasCommits());
  Begin(*OpenIt(), {"[[1, 10]]"})->Commit({.run = {.id = "r", .fingerprint = "f"}, .note = "said"});
  const std::unique_ptr<Sink> sink = OpenIt();
  EXPECT_TRUE(sink->HasCommits());
  EXPECT_FALSE(sink->FindRun("other"));
  const table::CommittedRun run = sink->FindRun("r").value();
  EXPECT_EQ(run.run.fingerprint, "f");
  EXPECT_EQ(run.note, "said");
}

TEST_P(EverySink, LeavesNothingWithoutACommit) {
  Begin(*OpenIt(), {"[[1, 10]]", "[[2, 20]]"})->Prepare();
  EXPECT_TRUE(LocalFileSystem().ListNames(dir_.path()).empty());
}

TEST_P(EverySink, DerivesRowsFromTheStoredOnes) {
  KeepSoftDeletes();
  Put({"[[1, 10, 0], [2, 20, 0]]", "[[1, 11, 0]]"});
  Put({"[[2, 21, 0]]"});
  EXPECT_EQ(ReadRows(), (Pairs{{1, 11}, {2, 21}}));
}

TEST_P(EverySink, WritesItsFilesAgainAfterALostRace) {
  if (GetParam().connector->abilities.locks) GTEST_SKIP() << "its writers take turns";
  definition_.primary_keys = {"id"};
  Put({"[[1, 10]]"});
  const std::unique_ptr<Sink> sink = OpenIt();
  const auto slow = Begin(*sink, {"[[1, 11], [2, 21]]", "[[3, 31]]"});
  slow->Prepare();
  Put({"[[2, 20], [4, 40]]"});
  slow->Commit({.run = {.id = "slow"}});
  EXPECT_EQ(ReadRows(), (Pairs{{1, 11}, {2, 21}, {3, 31}, {4, 40}}));
}

TEST_P(EverySink, DoesNotRewriteRowsWithoutAColumnThatCameMeanwhile) {
  if (GetParam().connector->abilities.locks) GTEST_SKIP() << "its writers take turns";
  KeepSoftDeletes();
  Put({"[[1, 10, 0]]"});
  const std::unique_ptr<Sink> sink = OpenIt();
  const auto slow = Begin(*sink, {"[[1, 11, 0]]"});
  definition_.evolves = true;
  definition_.fields.push_back(Integer("more"));
  history_.given = definition_.fields;
  Put({"[[1, 12, 0, 7]]"});
  EXPECT_TRUE(Fails([&] { slow->Commit({.run = {.id = "slow"}}); }, codes::kConflict, "columns"));
  EXPECT_EQ(ReadRows(), (Pairs{{1, 12}}));
}

INSTANTIATE_TEST_SUITE_P(All, EverySink, ::testing::ValuesIn(AllCases()), [](const auto& test) {
  return std::string(test.param.connector->name) + (test.param.on_tasks ? "_tasks" : "_threads");
});

TEST(Connectors, HaveWhatTheirAbilitiesPromise) {
  for (const Connector& connector : Connectors()) {
    const Abilities& can = connector.abilities;
    EXPECT_EQ(FindConnector(connector.name), &connector);
    EXPECT_EQ(can.is_table, connector.extension.empty()) << connector.name;
    EXPECT_EQ(can.is_table, connector.root != nullptr && connector.publish != nullptr)
        << connector.name;
    EXPECT_EQ(can.spreads, connector.open_writer != nullptr && connector.open_router != nullptr)
        << connector.name;
  }
  EXPECT_EQ(FindConnector(""), nullptr);
}

}  // namespace
}  // namespace lakepact::sink
