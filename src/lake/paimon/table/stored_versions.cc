#include "lake/paimon/table/stored_versions.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <tuple>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/data/data_files.h"
#include "lake/paimon/lsm/bucket.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "support/base/parallel.h"
#include "support/columnar/values.h"

namespace lakepact::table {
namespace {

// One stored version of a sought key.
struct Match {
  int32_t sought = 0;
  // Numbers the buckets of all partitions.
  int place = 0;
  int32_t row = 0;
};

// Tombstones keep their keys, so a file outside these bounds has no version of any of them.
Predicate BoundsOf(const KeyPlan& plan, const arrow::RecordBatch& sought) {
  std::vector<Predicate> tests;
  for (const int column : plan.whole_key) {
    const DataField& field = plan.binding.schema.fields[column];
    if (field.type.root == TypeRoot::kFloat || field.type.root == TypeRoot::kDouble) continue;
    const lsm::Keys values(sought, std::span(&column, 1));
    int64_t least = 0;
    int64_t greatest = 0;
    for (int64_t row = 1; row < values.size(); ++row) {
      if (std::is_lt(values.Compare(row, values, least))) least = row;
      if (std::is_gt(values.Compare(row, values, greatest))) greatest = row;
    }
    const auto at = [&](int64_t row) { return columnar::DatumAt(*sought.column(column), row); };
    tests.push_back(Predicate::Test(Op::kGtEq, field.id, {at(least)}));
    tests.push_back(Predicate::Test(Op::kLtEq, field.id, {at(greatest)}));
  }
  return Predicate::Join(Op::kAnd, std::move(tests));
}

// Calls `visit(row of a, row of b)` for each key that both have, with its first row in each.
template <typename Visit>
void Intersect(const lsm::Keys& a, const lsm::Keys& b, Visit visit) {
  for (int64_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const std::strong_ordering order = a.Compare(i, b, j);
    if (std::is_lt(order)) {
      i = a.Seek(i, b, j);
    } else if (std::is_gt(order)) {
      j = b.Seek(j, a, i);
    } else {
      visit(static_cast<int32_t>(i++), static_cast<int32_t>(j++));
    }
  }
}

class Search {
 public:
  Search(const KeyPlan& plan, const arrow::RecordBatch& sought, std::vector<int> columns)
      : plan_(plan),
        data_(plan.binding.store, plan.binding.schema),
        keys_(sought, plan.whole_key),
        columns_(std::move(columns)) {
    const paimon::TableSchema& schema = plan.binding.schema;
    columns_.append_range(plan.whole_key);
    columns_.append_range(ColumnIndexes(schema.fields, schema.partition_keys));
    columns_.append_range(plan.changes.columns());
    columns_.insert(columns_.end(), {plan.layout.sequence_column(), plan.layout.kind_column()});
    std::ranges::sort(columns_);
    columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
    for (const int column : columns_) options_.fields.push_back(plan.layout.row_fields()[column]);
    options_.filter = BoundsOf(plan, sought);
    key_columns_ = ColumnIndexes(options_.fields, schema.primary_keys);
  }

  StoredVersions Run(std::span<const paimon::ManifestEntry> files) && {
    std::vector<std::pair<const paimon::ManifestEntry*, int>> candidates;
    int place = 0;
    for (const auto& [bucket, entries] : lsm::GroupByBucket(files)) {
      for (const paimon::ManifestEntry* entry : entries) {
        if (data_.FileMightMatch(*entry, options_.filter)) candidates.emplace_back(entry, place);
      }
      ++place;
    }
    ParallelFor(candidates.size(),
                [&](size_t i) { Read(*candidates[i].first, candidates[i].second); });
    found_.current.assign(keys_.size(), StoredVersions::kNone);
    found_.highest_number.assign(keys_.size(), -1);
    if (!pieces_.empty()) {
      found_.rows = Widened(*datafile::Join(std::move(pieces_)));
      ChooseCurrent();
    }
    return std::move(found_);
  }

 private:
  // A file has one partition, so its rows ascend by the whole key too.
  void Read(const paimon::ManifestEntry& entry, int place) {
    const auto stream = data_.Open(entry, options_).ReadAll();
    while (const std::optional<datafile::Batch> batch = stream->Next()) {
      std::vector<int32_t> rows;
      std::vector<int32_t> sought;
      Intersect(lsm::Keys(*batch->rows, key_columns_), keys_, [&](int32_t row, int32_t key) {
        rows.push_back(row);
        sought.push_back(key);
      });
      if (rows.empty()) continue;
      BatchPtr piece = TakeRows(*batch->rows, rows);
      const std::scoped_lock lock(mutex_);
      pieces_.push_back(std::move(piece));
      for (const int32_t key : sought) {
        matches_.push_back({key, place, static_cast<int32_t>(matches_.size())});
        found_.buckets.push_back(entry.bucket);
      }
    }
  }

  BatchPtr Widened(const arrow::RecordBatch& read) const {
    const size_t width = plan_.layout.row_fields().size();
    arrow::FieldVector fields(width, arrow::field("", arrow::null()));
    arrow::ArrayVector columns(width, std::make_shared<arrow::NullArray>(read.num_rows()));
    for (int i = 0; i < read.num_columns(); ++i) {
      fields[columns_[i]] = read.schema()->field(i);
      columns[columns_[i]] = read.column(i);
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), read.num_rows(),
                                    std::move(columns));
  }

  // Each bucket's newest version counts as readers see it. A key is live in at most one bucket.
  void ChooseCurrent() {
    const lsm::Versions versions(*found_.rows, plan_.layout.order());
    const std::span<const int8_t> kinds = KindsOf(plan_.layout, *found_.rows);
    const std::span<const int64_t> numbers = NumbersOf(plan_.layout, *found_.rows);
    const auto standing = [&](int32_t row) {
      return std::pair(!lsm::IsRetraction(kinds[row]), numbers[row]);
    };
    const auto place_of = [](const Match& match) { return std::pair(match.sought, match.place); };
    std::ranges::sort(matches_, {}, place_of);
    for (auto match = matches_.begin(); match != matches_.end();) {
      const Match& first = *match;
      int32_t newest = first.row;
      for (; match != matches_.end() && place_of(*match) == place_of(first); ++match) {
        if (std::is_gt(versions.Compare(match->row, versions, newest))) newest = match->row;
        int64_t& highest = found_.highest_number[first.sought];
        highest = std::max(highest, numbers[match->row]);
      }
      int32_t& current = found_.current[first.sought];
      if (current == StoredVersions::kNone || standing(newest) > standing(current))
        current = newest;
    }
  }

  const KeyPlan& plan_;
  paimon::DataFiles data_;
  lsm::Keys keys_;
  // Those that are read, as indexes into versioned rows.
  std::vector<int> columns_;
  paimon::FileReadOptions options_;
  std::vector<int> key_columns_;
  std::mutex mutex_;
  arrow::RecordBatchVector pieces_;
  std::vector<Match> matches_;
  StoredVersions found_;
};

}  // namespace

StoredVersions FindStoredVersions(const KeyPlan& plan, std::span<const paimon::ManifestEntry> files,
                                  const arrow::RecordBatch& sought, std::vector<int> columns) {
  return Search(plan, sought, std::move(columns)).Run(files);
}

}  // namespace lakepact::table
