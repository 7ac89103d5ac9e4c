#include "lake/paimon/upkeep/copy_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>

#include <arrow/type.h>
#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "formats/datafile/deletion_vector.h"
#include "formats/datafile/partitioner.h"
#include "lake/paimon/data/data_files.h"
#include "lake/paimon/table/append_files.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/key_change.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/stored_rows.h"
#include "lake/rows/columns.h"
#include "lake/rows/keys.h"
#include "lake/rows/sorter.h"
#include "lake/scan/table_scan.h"
#include "schemas/arrow/periods.h"
#include "support/base/parallel.h"
#include "support/base/row_position.h"
#include "support/columnar/status.h"

namespace lakepact::upkeep {
namespace {

using table::BatchPtr;

// The rows of an append table, each with its place in the order of arrival.
class ArrivedRows {
 public:
  /// Takes rows of one origin. The role's position counts the origins as inputs.
  using Consume = std::function<void(const BatchPtr&, const table::BatchRole&, int64_t commit)>;

  ArrivedRows(const CopySource& source, const CopyOptions& options)
      : data_(source.store, source.schema), options_(options) {
    const std::vector<paimon::ManifestEntry> live = source.store.LiveEntries(*source.snapshot);
    origins_ = table::FindAllOrigins({source.store, source.schema, source.snapshot->id, live});
    if (options.sort_origins) options.sort_origins(origins_.files);
  }

  bool lack_columns() const {
    return std::ranges::any_of(origins_.files, [](const auto& each) { return !each.gaps.empty(); });
  }

  /// Reads on all cores, and each file once.
  void ForEach(const Consume& consume) const {
    std::vector<Parts> by_holder(origins_.holders.size());
    for (size_t input = 0; input < origins_.files.size(); ++input) {
      for (const table::Piece& piece : origins_.files[input].pieces) {
        by_holder[piece.holder].emplace(piece.start, std::pair(input, piece));
      }
    }
    ParallelFor(by_holder.size(), [&](size_t i) {
      if (!by_holder[i].empty()) ReadHolder(origins_.holders[i], by_holder[i], consume);
    });
  }

 private:
  // The pieces of one file by their starts, each with the index of its origin.
  using Parts = std::map<int64_t, std::pair<size_t, table::Piece>>;

  void ReadHolder(const paimon::ManifestEntry& holder, const Parts& parts,
                  const Consume& consume) const {
    const auto stream = data_.Open(holder, {.fields = data_.schema().fields}).ReadAll();
    auto part = parts.begin();
    while (const std::optional<datafile::Batch> batch = stream->Next()) {
      ThrowIfCopyCancelled(options_);
      const int64_t first = batch->first_position;
      const int64_t end = first + batch->rows->num_rows();
      for (; part != parts.end() && part->first < end; ++part) {
        const auto& [input, piece] = part->second;
        const int64_t from = std::max(first, piece.start);
        const int64_t count = std::min(end, piece.start + piece.rows) - from;
        consume(batch->rows->Slice(from - first, count),
                RoleOf(input, piece.first + from - piece.start, count),
                origins_.files[input].commit);
        if (piece.start + piece.rows > end) break;
      }
    }
  }

  table::BatchRole RoleOf(size_t input, int64_t first, int64_t count) const {
    const table::Origin& origin = origins_.files[input];
    table::BatchRole role{.position = (static_cast<int64_t>(input) << kRowBits) + first + 1};
    const std::vector<DataField>& fields = data_.schema().fields;
    for (int column = 0; column < std::ssize(fields); ++column) {
      const auto gap = origin.gaps.find(fields[column].id);
      if (gap == origin.gaps.end()) continue;
      const datafile::RowPositions lacking =
          datafile::DecodeDeletionVector(gap->second, origin.name);
      for (int32_t row = 0; row < count; ++row) {
        if (lacking.contains(static_cast<uint64_t>(first + row)))
          role.absent[column].push_back(row);
      }
    }
    return role;
  }

  paimon::DataFiles data_;
  const CopyOptions& options_;
  table::Origins origins_;
};

CopiedRows RewriteWithoutKey(const CopySource& source, const table::Binding& binding,
                             const CopyOptions& options, paimon::CommitRequest& request) {
  std::optional<ArrivedRows> arrived;
  if (source.schema.primary_keys.empty()) arrived.emplace(source, options);
  table::AppendFiles files(binding, {.memory_limit = options.memory_limit / 4,
                                     .may_lack_columns = arrived && arrived->lack_columns()});
  if (arrived) {
    arrived->ForEach([&](const BatchPtr& rows, const table::BatchRole& role, int64_t /*commit*/) {
      files.Add(*rows, role);
    });
  } else {
    scan::TableScan(source.store, source.schema, source.snapshot)
        .Start({.fields = source.schema.fields})
        .ForEach([&](scan::ScanBatch& found) {
          ThrowIfCopyCancelled(options);
          files.Add(*found.batch.rows);
        });
  }
  files.Finish();
  files.KeepFiles(true);
  request = files.Request(/*overwrite=*/false);
  table::AttachDeliveries(binding.store, files.FindDeliveries(), request);

  CopiedRows copied;
  for (paimon::ManifestEntry& entry : request.added) {
    entry.file.min_sequence_number = copied.rows;
    copied.rows += entry.file.row_count;
    entry.file.max_sequence_number = copied.rows - 1;
  }
  return copied;
}

// Sorts records by the new key, and keeps one of each. They are versioned rows (see `lsm::Layout`)
// with one more column, a serial number that keeps the sorter from dropping any.
class KeyedRecords {
 public:
  KeyedRecords(const table::KeyPlan& plan, const paimon::TableSchema& original)
      : plan_(plan),
        sorter_(OrderOf(plan, original), plan.memory_limit),
        input_(plan.memory_limit, [this](arrow::RecordBatchVector chunk) {
          sorter_.Add("", datafile::Join(std::move(chunk)), {});
        }) {}

  /// Thread-safe. `rows` are versioned, and their serial numbers count from `first`.
  void Add(const BatchPtr& rows, int64_t first) {
    without_key_ += CountWithoutKey(*rows);
    if (without_key_ > 0) return;
    const auto serials = std::make_shared<arrow::Int64Array>(
        rows->num_rows(), arrow::Buffer::FromVector(table::CountFrom(first, rows->num_rows())));
    input_.Add(columnar::Unwrap(rows->AddColumn(rows->num_columns(), "_SERIAL", serials)));
  }

  /// Hands on the best record of each key, as a versioned row, for as long as the rows fit.
  CopiedRows Drain(const CopyOptions& options, const table::Consumer& consume) {
    CopiedRows copied{.without_key = without_key_};
    input_.Flush();
    if (copied.without_key > 0 || sorter_.places().empty()) return copied;
    const auto emit = [&](const BatchPtr& rows) {
      copied.rows += std::ranges::count_if(table::KindsOf(plan_.layout, *rows),
                                           std::not_fn(lsm::IsRetraction));
      if (copied.fit(options)) consume(columnar::Unwrap(rows->RemoveColumn(serial_column())));
    };
    // The last key of a batch may go on in the next.
    BatchPtr last;
    const lsm::RunStream sorted = sorter_.Read({});
    while (BatchPtr rows = sorted()) {
      ThrowIfCopyCancelled(options);
      if (last) rows = datafile::Join({last, rows});
      std::vector<int32_t> best = BestOfEachKey(*rows, copied.repeated);
      last = table::TakeRows(*rows, std::span(best).last(1));
      best.pop_back();
      if (!best.empty()) emit(table::TakeRows(*rows, best));
    }
    if (last) emit(last);
    return copied;
  }

 private:
  // Of two rows that are equally new, the later in this order wins. The old key comes before the
  // serial number, which for a key table depends on the threads.
  static lsm::RowOrder OrderOf(const table::KeyPlan& plan, const paimon::TableSchema& original) {
    lsm::RowOrder order{.key_columns = plan.whole_key,
                        .counter_columns = {plan.layout.sequence_column()}};
    for (const int column :
         table::ColumnIndexes(plan.binding.schema.fields, original.primary_keys)) {
      if (!std::ranges::contains(plan.whole_key, column)) order.key_columns.push_back(column);
    }
    order.key_columns.push_back(plan.layout.kind_column() + 1);
    return order;
  }

  int serial_column() const { return plan_.layout.kind_column() + 1; }

  int64_t CountWithoutKey(const arrow::RecordBatch& rows) const {
    arrow::ArrayVector with_nulls;
    for (const int column : plan_.whole_key) {
      if (rows.column(column)->null_count() > 0) with_nulls.push_back(rows.column(column));
    }
    int64_t count = 0;
    for (int64_t row = 0; row < rows.num_rows() && !with_nulls.empty(); ++row) {
      if (std::ranges::any_of(with_nulls, [&](const auto& each) { return each->IsNull(row); })) {
        ++count;
      }
    }
    return count;
  }

  // A key that has moved between partitions has left a tombstone beside its live row, so a live row
  // beats any retraction.
  std::vector<int32_t> BestOfEachKey(const arrow::RecordBatch& rows, int64_t& repeated) const {
    const lsm::Keys keys(rows, plan_.whole_key);
    const std::span<const int8_t> kinds = table::KindsOf(plan_.layout, rows);
    const std::span<const int64_t> numbers = table::NumbersOf(plan_.layout, rows);
    const table::ChangeOrder::Values values = plan_.changes.ValuesOf(rows);
    const auto beats = [&](int32_t row, int32_t other) {
      const bool is_live = !lsm::IsRetraction(kinds[row]);
      if (is_live == lsm::IsRetraction(kinds[other])) return is_live;
      if (is_live) ++repeated;
      const std::weak_ordering order = plan_.changes.Compare(values, row, values, other);
      if (std::is_neq(order)) return std::is_gt(order);
      if (numbers[row] != numbers[other]) return numbers[row] > numbers[other];
      return is_live || kinds[row] < kinds[other];
    };
    std::vector<int32_t> best;
    best.reserve(keys.size());
    for (int32_t row = 0; row < keys.size(); ++row) {
      if (best.empty() || std::is_neq(keys.Compare(best.back(), keys, row))) {
        best.push_back(row);
      } else if (beats(row, best.back())) {
        best.back() = row;
      }
    }
    return best;
  }

  const table::KeyPlan& plan_;
  table::Sorter sorter_;
  table::Chunker input_;
  std::atomic<int64_t> without_key_ = 0;
};

// Gives rows of `original` the columns of the copy, which may derive others. Any further columns
// stay behind those.
BatchPtr WithColumnsOfCopy(const paimon::TableSchema& original, const table::Binding& copy,
                           const arrow::RecordBatch& rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const auto& field : copy.conformer.file_schema()->fields()) {
    const std::optional<size_t> from = FindField(original.fields, field->name());
    fields.push_back(from ? rows.schema()->fields()[*from] : field);
    columns.push_back(from ? rows.columns()[*from]
                           : columnar::Nulls(field->type(), rows.num_rows()));
  }
  fields.append_range(std::span(rows.schema()->fields()).subspan(original.fields.size()));
  columns.append_range(std::span(rows.columns()).subspan(original.fields.size()));
  return copy.conformer.periods().Fill(arrow::RecordBatch::Make(
      arrow::schema(std::move(fields)), rows.num_rows(), std::move(columns)));
}

void ReadRecordsToKey(const CopySource& source, const table::KeyPlan& plan,
                      const CopyOptions& options, KeyedRecords& records) {
  if (source.schema.primary_keys.empty()) {
    return ArrivedRows(source, options)
        .ForEach([&](const BatchPtr& rows, const table::BatchRole& role, int64_t commit) {
          records.Add(table::WithVersions(plan.layout,
                                          *WithColumnsOfCopy(source.schema, plan.binding, *rows),
                                          std::vector(rows->num_rows(), ArrivalOfCommit(commit)),
                                          lsm::RowKind::kInsert),
                      role.position);
        });
  }
  std::atomic<int64_t> serial = 0;
  const auto add = [&](const BatchPtr& rows) {
    ThrowIfCopyCancelled(options);
    records.Add(WithColumnsOfCopy(source.schema, plan.binding, *rows),
                serial.fetch_add(rows->num_rows()));
  };
  if (std::ranges::is_permutation(source.schema.primary_keys, plan.binding.schema.primary_keys)) {
    return table::ReadNewestRecords(source.store, source.schema, *source.snapshot, add);
  }
  // A tombstone has no values for another key.
  scan::TableScan(source.store, source.schema, source.snapshot)
      .Start({.fields = lsm::Layout(source.schema).row_fields()})
      .ForEach([&](scan::ScanBatch& found) { add(found.batch.rows); });
}

// Gives versioned rows the types of the new schema, in which the key is never null.
BatchPtr InNewSchema(const table::KeyPlan& plan, const arrow::RecordBatch& rows) {
  const int numbers = plan.layout.sequence_column();
  arrow::ArrayVector values = rows.columns();
  values.resize(numbers);
  const BatchPtr typed = arrow::RecordBatch::Make(plan.binding.conformer.file_schema(),
                                                  rows.num_rows(), std::move(values));
  return plan.layout.Versioned(*typed, rows.column(numbers),
                               rows.column(plan.layout.kind_column()));
}

CopiedRows RewriteWithKey(const CopySource& source, const table::Binding& binding,
                          const CopyOptions& options, paimon::CommitRequest& request) {
  table::KeyPlan plan(binding, {.memory_limit = options.memory_limit / 4});
  // As in a replay, the rows keep their sequence numbers.
  plan.replays = true;
  KeyedRecords records(plan, source.schema);
  ReadRecordsToKey(source, plan, options, records);

  table::KeyChange change(plan, /*overwrite=*/false, std::nullopt);
  table::Chunker chunks(
      plan.memory_limit, [&](arrow::RecordBatchVector chunk) { change.Add(std::move(chunk)); },
      /*threads=*/1);
  const CopiedRows copied = records.Drain(options, [&](const BatchPtr& best) {
    const BatchPtr rows = InNewSchema(plan, *best);
    chunks.Add(plan.moves_keys()
                   ? table::WithBuckets(*rows, std::vector(rows->num_rows(), table::kNewKey))
                   : rows);
  });
  if (!copied.fit(options)) return copied;
  chunks.Flush();
  request = change.Finish();
  change.KeepFiles(true);
  return copied;
}

}  // namespace

CopiedRows RewriteRows(const CopySource& source, const paimon::Store& to,
                       const paimon::TableSchema& schema, const CopyOptions& options,
                       paimon::CommitRequest& request) {
  table::Binding binding = table::Binding::Of(to, schema);
  binding.Give(source.schema.fields);
  return schema.primary_keys.empty() ? RewriteWithoutKey(source, binding, options, request)
                                     : RewriteWithKey(source, binding, options, request);
}

void ThrowIfCopyCancelled(const CopyOptions& options) {
  if (options.cancelled == nullptr || !*options.cancelled) return;
  throw Error(codes::kCancelled, "the copy was interrupted");
}

}  // namespace lakepact::upkeep
