// For any table and filter, pruning keeps every file that holds a matching row.

#include <gtest/gtest.h>
#include <algorithm>
#include <limits>
#include <random>
#include <set>

#include "lakepact/iceberg/bounds.h"
#include "lakepact/iceberg/transform.h"
#include "unit/lake/iceberg/scan/test_table.h"

namespace lakepact::iceberg {
namespace {

using enum TypeId;
using Row = std::vector<Datum>;

struct Column {
  Type type;
  std::vector<std::string> literals;
  std::vector<std::string> transforms;
};

const std::vector<Column>& Columns() {
  static const std::vector<std::string> kMoments = {
      "1968-12-31T23:59:59.999999", "1969-12-01",
      "1969-12-31T23:59:59.999999", "1970-01-01",
      "1970-01-01T00:59:59.999999", "1970-01-01T01:00:00",
      "2024-02-29T23:59:59.999999", "2024-03-01"};
  static const std::vector<Column> kColumns = {
      {{kInt},
       {"-2147483648", "-2147483641", "-11", "-10", "-1", "0", "9", "10", "2147483647"},
       {"truncate[10]", "bucket[3]"}},
      {Type::Decimal(9, 2),
       {"-1.01", "-1", "-0.01", "0", "0.99", "1"},
       {"truncate[100]", "bucket[2]"}},
      {{kDouble}, {"-inf", "-1", "-0.0", "0.0", "2.5", "inf"}, {"identity"}},
      {{kString},
       {"", "a", "ab", "abc", "abd", "ac", "b", "aé", "aéz", "\U0010FFFF"},
       {"truncate[2]", "truncate[1]", "bucket[3]"}},
      {{kDate},
       {"1968-12-31", "1969-01-01", "1969-12-31", "1970-01-01", "1970-01-31", "1970-02-01"},
       {"year", "month", "day", "bucket[3]"}},
      {{kTimestamp}, kMoments, {"year", "month", "day", "hour", "bucket[3]"}},
      {{kTimestampTzNs}, kMoments, {"month", "hour", "bucket[3]"}}};
  return kColumns;
}

/// Evaluates a filter on a row, without the code under test.
bool Passes(const Predicate& filter, const Row& row) {
  const auto passes = [&](const Predicate& child) { return Passes(child, row); };
  if (filter.op == Op::kTrue || filter.op == Op::kFalse) return filter.op == Op::kTrue;
  if (filter.op == Op::kAnd) return std::ranges::all_of(filter.children, passes);
  if (filter.op == Op::kOr) return std::ranges::any_of(filter.children, passes);
  const Datum& value = row.at(filter.field_id - 1);
  if (IsNull(value)) return filter.op == Op::kIsNull || filter.op == Op::kNotNan;
  const auto holds = [&](Op op) {
    if (op == Op::kIsNull || op == Op::kIsNan) return op == Op::kIsNan && IsNan(value);
    if (op == Op::kLt) return value < filter.literals[0];
    if (op == Op::kGt) return IsNan(value) || value > filter.literals[0];
    if (op != Op::kStartsWith) return std::ranges::contains(filter.literals, value);
    return std::get<std::string>(value).starts_with(std::get<std::string>(filter.literals[0]));
  };
  return filter.op < Opposite(filter.op) ? holds(filter.op) : !holds(Opposite(filter.op));
}

class RandomTable {
 public:
  explicit RandomTable(int seed) : random_(seed), schema_(MakeSchema()), table_(schema_, {}) {
    for (int id = 0; id < 3; ++id) {
      PartitionSpec& spec = table_.metadata.partition_specs.emplace_back(id);
      for (int n = Below(3); n > 0; --n) {
        const int source = Below(Columns().size());
        const std::string transform = Below(4) > 0   ? Pick(Columns()[source].transforms)
                                      : Below(4) > 0 ? "identity"
                                                     : "void";
        spec.fields.push_back(By(source + 1, transform, 1000 + 10 * id + n));
      }
      for (int n = 0; n < 3; ++n) {
        table_.Add(1, std::vector<ManifestEntry>{MakeEntry(spec), MakeEntry(spec)});
      }
    }
  }

  Table Commit() { return table_.Commit(); }
  const std::vector<std::vector<Row>>& files() const { return files_; }

  Expression Filter(int depth) {
    if (depth > 0 && Below(2) == 0) {
      const Expression join{.op = Below(2) == 0 ? Op::kAnd : Op::kOr,
                            .children = {Filter(depth - 1), Filter(depth - 1)}};
      return Below(2) == 0 ? join : Negate(join);
    }
    const int index = Below(Columns().size());
    const Column& column = Columns()[index];
    Expression test{static_cast<Op>(static_cast<int>(Op::kIsNull) + Below(14)),
                    std::to_string(index)};
    if ((test.op >= Op::kStartsWith && column.type.id != kString) ||
        ((test.op == Op::kIsNan || test.op == Op::kNotNan) && column.type.id != kDouble)) {
      return Filter(0);
    }
    const int count = test.op == Op::kIn || test.op == Op::kNotIn ? 1 + Below(3) : 1;
    for (int n = 0; n < count && test.op >= Op::kLt; ++n) {
      test.literals.push_back({.text = Pick(column.literals)});
    }
    return test;
  }

 private:
  static Schema MakeSchema() {
    std::vector<Field> fields;
    for (const Column& column : Columns()) {
      const auto index = static_cast<int>(fields.size());
      fields.push_back({index + 1, std::to_string(index), column.type});
    }
    return Schema(fields);
  }

  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  const std::string& Pick(const std::vector<std::string>& items) {
    return items[Below(items.size())];
  }

  Datum Value(const Field& field) {
    if (Below(6) == 0) return {};
    if (field.type.id == kDouble && Below(4) == 0) return std::numeric_limits<double>::quiet_NaN();
    const Literal literal{.text = Pick(Columns()[field.id - 1].literals)};
    return Bind({Op::kEq, field.name, {literal}}, schema_).literals.at(0);
  }

  /// Each statistic is left out now and then.
  void AddStats(const std::vector<Row>& rows, int id, DataFile& file) {
    const auto add = [&](auto& map, const auto& value) {
      if (Below(5) == 0) return;
      (map ? *map : map.emplace()).emplace_back(id, value);
    };
    std::vector<Datum> values;
    values.reserve(rows.size());
    for (const Row& row : rows) values.push_back(row[id - 1]);
    add(file.value_counts, values.size());
    add(file.null_value_counts, std::erase_if(values, IsNull));
    add(file.nan_value_counts, std::erase_if(values, IsNan));
    if (values.empty()) return;
    add(file.lower_bounds, SerializeBound(std::ranges::min(values, BoundLess)));
    add(file.upper_bounds, SerializeBound(std::ranges::max(values, BoundLess)));
  }

  ManifestEntry MakeEntry(const PartitionSpec& spec) {
    DataFile file{.file_path = std::to_string(files_.size()), .spec_id = spec.spec_id};
    std::vector<Row>& rows = files_.emplace_back();
    for (int n = Below(5); n >= 0; --n) {
      Row row;
      for (const Field& field : schema_.columns()) row.push_back(Value(field));
      Row partition;
      for (const PartitionField& field : spec.fields) {
        const int index = field.source_id - 1;
        partition.push_back(ApplyTransform(field.transform, Columns()[index].type, row[index]));
      }
      if (rows.empty()) file.partition = partition;
      if (rows.empty() || file.partition == partition) rows.push_back(row);
    }
    file.record_count = static_cast<int64_t>(rows.size());
    for (const Field& field : schema_.columns()) AddStats(rows, field.id, file);
    return {.data_file = file};
  }

  std::mt19937 random_;
  Schema schema_;
  TestTable table_;
  std::vector<std::vector<Row>> files_;
};

TEST(Pruning, NeverLosesARow) {
  PruningCounts total;
  for (int seed = 0; seed < 60; ++seed) {
    RandomTable model(seed);
    const Table table = model.Commit();
    for (int n = 0; n < 50; ++n) {
      const Expression filter = model.Filter(2);
      SCOPED_TRACE("seed " + std::to_string(seed) + ", filter " + filter.ToJson());
      const ScanPlan plan = PlanScan(table, {.filter = filter, .threads = 1});
      std::set<size_t> planned;
      for (const FileScanTask& task : plan.tasks) planned.insert(std::stoul(task.file->file_path));
      for (size_t file = 0; file < model.files().size(); ++file) {
        for (const Row& row : model.files()[file]) {
          const bool wanted = Passes(plan.filter, row);
          ASSERT_EQ(Matches(plan.filter, [&](int id) { return row[id - 1]; }), wanted);
          ASSERT_TRUE(!wanted || planned.contains(file)) << "file " << file;
        }
      }
      ASSERT_EQ(plan.data.files, model.files().size());
      ASSERT_EQ(plan.data.files_kept(), plan.tasks.size());
      total.files_pruned_by_manifest += plan.data.files_pruned_by_manifest;
      total.files_pruned_by_partition += plan.data.files_pruned_by_partition;
      total.files_pruned_by_bounds += plan.data.files_pruned_by_bounds;
    }
  }
  EXPECT_GT(total.files_pruned_by_manifest, 200);
  EXPECT_GT(total.files_pruned_by_partition, 200);
  EXPECT_GT(total.files_pruned_by_bounds, 200);
}

}  // namespace
}  // namespace lakepact::iceberg
