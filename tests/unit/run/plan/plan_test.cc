#include "run/plan/plan.h"

#include <gtest/gtest.h>
#include <string>
#include <utility>
#include <vector>

#include "lake/write/transaction.h"
#include "sinks/all/connectors.h"
#include "sources/stream/arrow_stream.h"
#include "support/errors.h"
#include "support/faulty_file_system.h"
#include "support/memory_file_system.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using Names = std::vector<std::string>;
using testing::Fails;

constexpr const char* kOrders = R"(
apiVersion: v3.0.2
kind: DataContract
id: orders
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, physicalType: bigint, primaryKey: true}
      - {name: revision, logicalType: integer, physicalType: bigint}
      - {name: email, logicalType: string}
)";

// No test has the source's file, since a plan is made before any source is opened.
class PlanTest : public ::testing::Test {
 protected:
  static sink::Destination Table() { return sink::TableAt({"/lake", "default", "orders"}); }

  void CreateTable(table::Definition definition) {
    const DataType number{.root = TypeRoot::kBigInt};
    definition.fields = {{.name = "id", .type = number},
                         {.name = "revision", .type = number},
                         {.name = "email", .type = {.root = TypeRoot::kVarChar}}};
    Diagnostics findings;
    const auto table =
        sink::Open(memory_, Table(), {.definition = std::move(definition)}, findings);
    table::Write::Begin(table->NewCommitter({}, 1), {})->Commit({});
  }

  Plan Make(bool writes = true) {
    pipeline::Report report;
    Diagnostics findings;
    return MakePlan(counted_, {.name = "/orders.yaml", .text = kOrders}, request_, writes, report,
                    findings)
        .value();
  }

  testing::MemoryFileSystem memory_;
  testing::FaultyFileSystem counted_{memory_};
  RunRequest request_{.check = {.sources = {"/orders.csv"}, .warehouse = "/lake"}};
};

TEST_F(PlanTest, TakesWhatTheTableRemembers) {
  CreateTable({.primary_keys = {"id"},
               .notes = table::FieldNotes{{"email", {{table::kMaskNote, "redact"}}}},
               .order_by = "revision",
               .remembered = {{table::kOpColumn, "op"}}});
  const Plan plan = Make();
  EXPECT_EQ(plan.strategy, Strategy::kMerge);
  EXPECT_EQ(plan.changes.order_columns, Names{"revision"});
  EXPECT_EQ(plan.changes.earlier_op_column, "op");
  EXPECT_EQ(plan.input.fields.at(2).mask, contract::Mask::kRedact);
}

TEST_F(PlanTest, AFlagComesBeforeTheTable) {
  CreateTable({.primary_keys = {"id"},
               .notes = table::FieldNotes{{"email", {{table::kMaskNote, "redact"}}}}});
  request_.check.masks = {{"email", "none"}};
  EXPECT_EQ(Make().input.fields.at(2).mask, contract::Mask::kNone);
}

TEST_F(PlanTest, ReadsTheTargetOnce) {
  CreateTable({.primary_keys = {"id"}});
  sink::Inspect(counted_, Table());
  const int once = counted_.operations();
  Make();
  EXPECT_EQ(counted_.operations(), 2 * once);
}

TEST_F(PlanTest, ACheckLooksAtNoTarget) {
  CreateTable({.primary_keys = {"id"}, .order_by = "revision"});
  EXPECT_EQ(Make(/*writes=*/false).changes.order_columns, Names{});
  EXPECT_EQ(counted_.operations(), 0);
}

TEST_F(PlanTest, AnOverwriteReplacesAllOnlyWithoutPartitions) {
  request_.strategy = "overwrite";
  EXPECT_TRUE(Make().replaces_all);
  CreateTable({.partition_keys = {"revision"}});
  EXPECT_FALSE(Make().replaces_all);
}

TEST_F(PlanTest, RefusesAStrategyThatDoesNotSuitTheTable) {
  CreateTable({});
  EXPECT_TRUE(Fails([&] { Make(); }, codes::kSchemaMismatch, "cannot merge into default.orders"));
}

TEST_F(PlanTest, AReplayNeedsNoSourceAndCannotOverwrite) {
  request_.check.sources.clear();
  request_.replay = true;
  EXPECT_EQ(Make().mode, LoadMode::kReplay);
  request_.strategy = "overwrite";
  EXPECT_TRUE(Fails([&] { Make(); }, codes::kInvalidArgument, "a replay cannot overwrite"));
}

// The choice of the slice refuses it. To leave it out would replay other rows than those given.
TEST_F(PlanTest, AReplayKeepsTheCallersStream) {
  const source::ArrowStream stream{};
  request_.check.sources.clear();
  request_.check.stream = &stream;
  request_.replay = true;
  EXPECT_EQ(Make().choice.stream, &stream);
}

}  // namespace
}  // namespace lakepact::app
