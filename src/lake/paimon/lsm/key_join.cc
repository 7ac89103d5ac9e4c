#include "lake/paimon/lsm/key_join.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <algorithm>
#include <mutex>
#include <numeric>
#include <ranges>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "lake/paimon/lsm/file_stream.h"
#include "lake/rows/gather.h"
#include "lake/rows/keys.h"
#include "support/base/parallel.h"
#include "support/columnar/values.h"

namespace lakepact::lsm {
namespace {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr int64_t kStretchBytes = int64_t{32} << 20;
constexpr size_t kMaxJoinedRuns = 128;
// Up to this many keys are tested one by one against a row group's bounds.
constexpr int64_t kMaxListedKeys = 1024;
constexpr size_t kFilesOpenAtOnce = 32;
// An address is a file's rank and then this many bits of a position in it.
constexpr int kPositionBits = 40;

columnar::ArrayPtr Int64Column(std::vector<int64_t> values) {
  const int64_t length = std::ssize(values);
  return std::make_shared<arrow::Int64Array>(length, arrow::Buffer::FromVector(std::move(values)));
}

// Rows with the columns: key, sequence fields, sequence number and address.
struct Rows {
  Rows(BatchPtr rows, const RowOrder& order)
      : batch(std::move(rows)),
        versions(*batch, order),
        addresses(batch->column_data(order.counter_columns.back())->GetValues<int64_t>(1)) {}

  BatchPtr batch;
  Versions versions;
  const int64_t* addresses;
};

// Consecutive rows of the merged probes.
struct Stretch : Rows {
  Stretch(BatchPtr rows, const RowOrder& order)
      : Rows(std::move(rows), order), keys(*batch, order.key_columns) {}

  Keys keys;
};

// The rows of a batch and of a stretch that have equal keys.
struct Hits {
  columnar::Rows rows;
  std::vector<int64_t> probe_rows;
};

Hits Intersect(const Keys& keys, const Keys& probes) {
  Hits hits;
  int64_t row = 0;
  int64_t probe = 0;
  while (row < keys.size() && (probe = probes.Seek(probe, keys, row)) < probes.size()) {
    row = keys.Seek(row, probes, probe);
    if (row == keys.size() || std::is_neq(keys.Compare(row, probes, probe))) continue;
    hits.rows.push_back(static_cast<int32_t>(row++));
    hits.probe_rows.push_back(probe++);
  }
  return hits;
}

bool SequencesOverlap(const paimon::DataFileMeta& a, const paimon::DataFileMeta& b) {
  return a.min_sequence_number <= b.max_sequence_number &&
         b.min_sequence_number <= a.max_sequence_number;
}

class Joiner {
 public:
  Joiner(const paimon::DataFiles& data, const Layout& layout, const KeyedFiles& probes,
         const KeyedFiles& targets, int workers)
      : data_(data), workers_(workers), files_(probes) {
    PlanColumns(layout);
    files_.append_range(targets);
    // Concurrent Java writers can give two versions one number. The higher rank then wins.
    std::ranges::sort(files_, {}, [](const KeyedFile* file) {
      return std::tie(file->meta().max_sequence_number, file->meta().file_name);
    });
    for (int64_t rank = 0; const KeyedFile* file : files_) states_[file].rank = rank++;
    for (const KeyedFile* probe : probes) FindMixedSequences(*probe);
    vectors_.resize(files_.size());
  }

  void Join(std::span<const KeyedFiles> runs, const KeyedFiles& targets) {
    std::vector<RunStream> streams;
    for (const KeyedFiles& run : runs) streams.push_back(ReadRun(run));
    const RunStream merged =
        Merge(std::move(streams),
              {.order = order_, .on_superseded = [&](const arrow::RecordBatch& batch, int64_t row) {
                 Supersede(batch.column_data().back()->GetValues<int64_t>(1)[row]);
               }});
    while (BatchPtr rows = NextStretch(merged)) {
      const Stretch stretch(std::move(rows), order_);
      for (size_t i = 0; i < targets.size(); i += kFilesOpenAtOnce) {
        Search(stretch,
               std::span(targets).subspan(i, std::min(kFilesOpenAtOnce, targets.size() - i)));
      }
    }
  }

  DeleteVectors Finish() {
    DeleteVectors vectors;
    for (size_t rank = 0; rank < files_.size(); ++rank) {
      if (!vectors_[rank].isEmpty())
        vectors[files_[rank]->meta().file_name] = std::move(vectors_[rank]);
    }
    return vectors;
  }

 private:
  struct FileState {
    int64_t rank = 0;
    // If false, any number in the file's range orders its rows as well as their own numbers would,
    // so that column is not read.
    bool needs_sequence_numbers = false;
  };

  void PlanColumns(const Layout& layout) {
    const auto place = [&](int column) {
      const DataField& field = layout.row_fields()[column];
      const auto index = std::ranges::find(fields_, field.id, &DataField::id) - fields_.begin();
      if (index == std::ssize(fields_)) fields_.push_back(field);
      return static_cast<int>(index);
    };
    order_ = layout.order();
    std::ranges::transform(order_.key_columns, order_.key_columns.begin(), place);
    std::ranges::transform(order_.version_columns, order_.version_columns.begin(), place);
    const auto count = static_cast<int>(fields_.size());
    order_.counter_columns = {count, count + 1};
  }

  void FindMixedSequences(const KeyedFile& probe) {
    for (const KeyedFile* other : files_) {
      if (other != &probe && SequencesOverlap(probe.meta(), other->meta()) &&
          probe.Overlaps(*other)) {
        states_[&probe].needs_sequence_numbers = states_[other].needs_sequence_numbers = true;
      }
    }
  }

  paimon::FileReadOptions ReadOptions(const KeyedFile& file) const {
    paimon::FileReadOptions options{.fields = fields_};
    if (states_.at(&file).needs_sequence_numbers) {
      options.fields.push_back(paimon::SequenceNumberField());
    }
    return options;
  }

  // Adds to what was read of `file` the columns that `Rows` has too.
  BatchPtr Complete(const KeyedFile& file, arrow::ArrayVector columns,
                    std::vector<int64_t> positions) const {
    const int64_t rows = std::ssize(positions);
    if (columns.size() == fields_.size()) {
      columns.push_back(Int64Column(std::vector(rows, file.meta().min_sequence_number)));
    }
    const int64_t first_address = states_.at(&file).rank << kPositionBits;
    for (int64_t& position : positions) position += first_address;
    columns.push_back(Int64Column(std::move(positions)));
    arrow::FieldVector fields;
    for (const auto& column : columns) {
      const size_t index = fields.size();
      fields.push_back(
          arrow::field(index < fields_.size() ? fields_[index].name : "", column->type()));
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows, std::move(columns));
  }

  RunStream ReadRun(const KeyedFiles& run) const {
    FileChain chain{.files = EntriesOf(run),
                    .options = [this, &run](size_t index) { return ReadOptions(*run[index]); },
                    .convert =
                        [this, &run](size_t index, const datafile::Batch& batch) {
                          std::vector<int64_t> positions(batch.rows->num_rows());
                          std::ranges::iota(positions, batch.first_position);
                          return Complete(*run[index], batch.rows->columns(), std::move(positions));
                        }};
    return ReadChain(data_, std::move(chain));
  }

  static BatchPtr NextStretch(const RunStream& merged) {
    arrow::RecordBatchVector batches;
    for (int64_t bytes = 0; bytes < kStretchBytes;) {
      BatchPtr batch = merged();
      if (!batch) break;
      bytes += arrow::util::TotalBufferSize(*batch);
      batches.push_back(std::move(batch));
    }
    return batches.empty() ? nullptr : Concatenate(batches);
  }

  // Passes the row groups of `file` that may hold a key of the stretch; kFalse if none can.
  Predicate Reach(const Stretch& stretch, const KeyedFile& file) const {
    const auto first_row_where_not = [&](const Key& bound, auto holds) {
      const auto rows = std::views::iota(int64_t{0}, stretch.keys.size());
      return std::ranges::partition_point(
                 rows,
                 [&](int64_t row) {
                   return holds(CompareKeys(KeyAt(*stretch.batch, order_.key_columns, row), bound));
                 }) -
             rows.begin();
    };
    const auto begin = static_cast<int64_t>(
        first_row_where_not(file.min, [](auto order) { return std::is_lt(order); }));
    const auto end = static_cast<int64_t>(
        first_row_where_not(file.max, [](auto order) { return std::is_lteq(order); }));
    if (begin >= end) return {.op = Op::kFalse};
    const DataField& field = fields_[0];
    if (field.type.root == TypeRoot::kFloat || field.type.root == TypeRoot::kDouble) {
      return {};  // A predicate cannot name NaN.
    }
    const auto value = [&](int64_t row) {
      return columnar::DatumAt(*stretch.batch->column(0), row);
    };
    if (end - begin > kMaxListedKeys) {
      return Predicate::Join(Op::kAnd, {Predicate::Test(Op::kGtEq, field.id, {value(begin)}),
                                        Predicate::Test(Op::kLtEq, field.id, {value(end - 1)})});
    }
    std::vector<Datum> values;
    for (int64_t row = begin; row < end; ++row) values.push_back(value(row));
    return Predicate::Test(Op::kIn, field.id, std::move(values));
  }

  void Search(const Stretch& stretch, std::span<const KeyedFile* const> targets) {
    struct Group {
      const KeyedFile* file;
      paimon::FileReader reader;
      size_t index;
    };
    std::vector<Group> groups;
    for (const KeyedFile* file : targets) {
      paimon::FileReadOptions options = ReadOptions(*file);
      options.filter = Reach(stretch, *file);
      if (options.filter.op == Op::kFalse) continue;
      const paimon::FileReader reader = data_.Open(*file->entry, std::move(options));
      for (size_t i = 0; i < reader.group_count(); ++i) groups.push_back({file, reader, i});
    }
    ParallelFor(
        groups.size(),
        [&](size_t i) {
          const auto stream = groups[i].reader.ReadGroup(groups[i].index);
          while (const auto batch = stream->Next()) SearchBatch(stretch, *groups[i].file, *batch);
        },
        workers_);
  }

  void SearchBatch(const Stretch& stretch, const KeyedFile& file, const datafile::Batch& batch) {
    const Hits hits = Intersect(Keys(*batch.rows, order_.key_columns), stretch.keys);
    if (hits.rows.empty()) return;
    arrow::ArrayVector columns = batch.rows->columns();
    for (auto& column : columns) column = columnar::Take(column, hits.rows);
    std::vector<int64_t> positions(hits.rows.begin(), hits.rows.end());
    for (int64_t& position : positions) position += batch.first_position;
    const Rows found(Complete(file, std::move(columns), std::move(positions)), order_);
    const std::scoped_lock lock(mutex_);
    for (int64_t row = 0; const int64_t probe : hits.probe_rows) {
      const bool probe_loses = std::is_gt(found.versions.Compare(row, stretch.versions, probe));
      Supersede(probe_loses ? stretch.addresses[probe] : found.addresses[row]);
      ++row;
    }
  }

  void Supersede(int64_t address) {
    vectors_[address >> kPositionBits].add(
        static_cast<uint64_t>(address & ((int64_t{1} << kPositionBits) - 1)));
  }

  const paimon::DataFiles& data_;
  int workers_;
  // The key's and the sequence fields' columns, which `order_` indexes.
  std::vector<DataField> fields_;
  RowOrder order_;
  // By rank.
  KeyedFiles files_;
  std::unordered_map<const KeyedFile*, FileState> states_;
  // Guards `vectors_` during a search.
  std::mutex mutex_;
  std::vector<roaring::Roaring64Map> vectors_;
};

}  // namespace

DeleteVectors FindSuperseded(const paimon::DataFiles& data, const Layout& layout,
                             const KeyedFiles& probes, const KeyedFiles& targets, int workers) {
  Joiner joiner(data, layout, probes, targets, workers);
  const std::vector<KeyedFiles> runs = SplitIntoRuns(probes);
  // If there are too many runs to merge at once, they are taken in groups, and each group is also
  // compared with the groups before it.
  KeyedFiles searched = targets;
  for (size_t i = 0; i < runs.size(); i += kMaxJoinedRuns) {
    const auto merged = std::span(runs).subspan(i, std::min(kMaxJoinedRuns, runs.size() - i));
    joiner.Join(merged, searched);
    for (const KeyedFiles& run : merged) searched.append_range(run);
  }
  return joiner.Finish();
}

}  // namespace lakepact::lsm
