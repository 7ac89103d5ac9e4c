// There are three ways to find the changes, from the cheapest: the rows and deletes that the source
// has stored since, a comparison with the snapshot that was last read, and a comparison with the
// keys of the target.

#include "run/slice/key_increment.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include <variant>

#include "check/transform/change_column.h"
#include "formats/input/columns.h"
#include "run/slice/carried_columns.h"
#include "run/slice/increment_refusal.h"
#include "run/slice/recall.h"
#include "sources/tables/key_diff.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_reading.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::app {
namespace {

using contract::Strategy;
using source::CompareByKey;
using source::KeyDiff;
using source::KeyedRows;

struct Changes {
  source::TableFiles deletes;
  source::TableFiles upserts;
  /// Some of `upserts` may replace earlier rows.
  bool has_updates = true;
};

bool HasZero(const columnar::ArrayPtr& column) {
  const columnar::ArrayPtr plain = columnar::Plain(column);
  const columnar::ValueBytes values(*plain);
  const char zero = plain->type_id() == arrow::Type::BOOL ? '0' : '\0';
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (values[row].find_first_not_of(zero) == std::string_view::npos) return true;
  }
  return false;
}

// A tombstone keeps only the columns that ordered its own table when it was written. The others are
// null, or zero or empty where they may not be null.
bool HasBlanks(const source::TableSource& table, const source::TableFiles& tombstones,
               const std::vector<size_t>& columns) {
  if (columns.empty()) return false;
  if (HasNulls(table, tombstones, columns)) return true;
  const source::TableSource::Opener open = table.NewOpener(columns);
  for (const source::TableFile& file : tombstones) {
    const scan::FileGroups groups = open(file);
    for (size_t group = 0; group < groups.count; ++group) {
      const auto stream = groups.read(group);
      while (std::optional<datafile::Batch> batch = stream->Next()) {
        if (source::KeepChosenRows(file, *batch) &&
            std::ranges::any_of(batch->rows->columns(), HasZero)) {
          return true;
        }
      }
    }
  }
  return false;
}

class KeyIncrement {
 public:
  KeyIncrement(SliceContext& context, source::TableSource& table,
               const source::TableVersion& earlier)
      : context_(context),
        table_(table),
        earlier_(earlier),
        settings_(context.asset.execution.materialization),
        key_(FindCarriedColumns(context.asset, context.asset.primary_key, table.columns())),
        order_(FindCarriedColumns(context.asset, context.plan.changes.order_columns,
                                  table.columns())) {}

  void Run() {
    const source::RecordedChanges recorded = table_.FindChangesSince(earlier_);
    // Under an ordering column, the rows that the rollback restored would lose to the newer ones
    // that it undid, which the target still holds.
    const bool is_ordered = !context_.plan.changes.order_columns.empty();
    if (recorded.rolled_back_to && (is_ordered || context_.strategy != Strategy::kMerge)) {
      return RefuseIncrement(context_, table_, "was rolled back after its newer rows were loaded",
                             recorded.rolled_back_to);
    }
    context_.rereads_table = recorded.rolled_back_to.has_value();
    std::optional<Changes> changes = Find(recorded);
    if (!changes) {
      return Refuse(fmt::format(
          "has changed in a way that cannot be worked out, since its snapshot {} has expired",
          earlier_.snapshot_id));
    }
    if (context_.strategy == Strategy::kAppend && changes->has_updates) {
      return Refuse("may have replaced rows, which an append cannot follow");
    }
    if (const std::string obstacle = changes->deletes.empty() ? "" : FindObstacle();
        !obstacle.empty()) {
      return Refuse("has deleted keys, which cannot be carried over: " + obstacle);
    }
    if (const std::string obstacle = FindFilterObstacle();
        changes->has_updates && !obstacle.empty()) {
      return Refuse(
          "may have replaced rows by ones that the filter removes, whose keys cannot be deleted: " +
          obstacle);
    }
    Take(*std::move(changes));
  }

 private:
  enum class Keys { kAmong, kNotAmong };

  void Refuse(std::string_view cause) { RefuseIncrement(context_, table_, cause); }

  std::optional<Changes> Find(const source::RecordedChanges& recorded) {
    std::optional<Changes> stored = ReadStored(recorded);
    // A stored delete or update that the target cannot follow may be of a key that it never had. So
    // before refusing, look for the net changes by comparing rows.
    const bool follows_updates =
        context_.strategy != Strategy::kAppend && FindFilterObstacle().empty();
    const bool is_enough = stored && (stored->deletes.empty() || FindObstacle().empty()) &&
                           (follows_updates || !stored->has_updates);
    if (is_enough && !recorded.purged_deletes) return stored;
    if (std::optional<Changes> changes = CompareWithSnapshot()) return changes;
    if (std::optional<Changes> changes = CompareWithTarget(recorded)) return changes;
    if (is_enough) {
      context_.findings.Add(
          {.code = codes::kSourceChanged,
           .severity = Severity::kWarning,
           .message = fmt::format("a purge of {} has erased keys together with their deletes",
                                  table_.version().location),
           .hint = "a purge concerns one table, so purge them from this one too"});
    }
    return stored;
  }

  std::optional<Changes> ReadStored(const source::RecordedChanges& recorded) {
    if (!recorded.known || recorded.dropped_deletes) return std::nullopt;
    std::optional<KeyDiff> diff =
        CompareByKey({table_, recorded.deletes, table_.key()},
                     {table_, recorded.rivals, table_.key()}, /*compare_values=*/false);
    if (!diff) return std::nullopt;
    // A delete needs the values by which the target orders changes. If it has none of its own, the
    // row that it deletes has them.
    if (!diff->gone.empty() && FindObstacle().empty() &&
        (!order_ || HasBlanks(table_, diff->gone, *order_))) {
      std::optional<source::TableFiles> held = BorrowRows(diff->gone, Keys::kAmong);
      if (!held) return std::nullopt;
      diff->gone = *std::move(held);
    }
    return Changes{std::move(diff->gone), recorded.upserts, !recorded.upserts.empty()};
  }

  std::optional<Changes> CompareWithSnapshot() {
    auto files = table_.FindDiffering(earlier_);
    if (!files) return std::nullopt;
    std::optional<KeyDiff> diff =
        CompareByKey({table_, std::move(files->first), table_.key()},
                     {table_, std::move(files->second), table_.key()}, /*compare_values=*/true);
    if (!diff) return std::nullopt;
    // An ordered target may have kept a newer row than the source's last, which would outlive it.
    if (!diff->gone.empty() && !context_.plan.changes.order_columns.empty()) {
      if (auto held = BorrowRows(diff->gone, Keys::kAmong)) diff->gone = *std::move(held);
    }
    return Changes{std::move(diff->gone), std::move(diff->changed), diff->has_updates};
  }

  // If all the target's rows came from the source, then each key that the target has and the source
  // lacks has been deleted.
  std::optional<Changes> CompareWithTarget(const source::RecordedChanges& recorded) {
    std::optional<source::TableFiles> gone = BorrowRows(table_.files(), Keys::kNotAmong);
    if (!gone) return std::nullopt;
    context_.intake.whole_table = !recorded.known;
    return Changes{*std::move(gone), recorded.known ? recorded.upserts : table_.files()};
  }

  // The target's rows whose keys are, or are not, among those of the source's `rows`, as inputs
  // that have only their key and order. Nullopt unless the target is a copy of the source.
  std::optional<source::TableFiles> BorrowRows(const source::TableFiles& rows, Keys keys) {
    if (!FindObstacle().empty() || !key_ || !order_ || !IsCopyOfSource()) return std::nullopt;
    auto target = source::OpenIfTable(context_.fs, {context_.plan.target.Root()}, /*warehouse=*/"");
    if (!target) return std::nullopt;
    std::vector<std::string> names = context_.asset.primary_key;
    names.append_range(context_.plan.changes.order_columns);
    const auto theirs = FindCarriedColumns({}, names, target->columns());
    if (!theirs) return std::nullopt;
    KeyedRows held{*target, target->files(), *theirs};
    held.key.resize(key_->size());
    if (const auto flag = source::FindColumn(target->columns(), settings_.soft_delete_column)) {
      const Node& value = settings_.soft_delete_value;
      held.unless.emplace(*flag, value.has_value() ? value.text() : "true");
    }
    std::optional<KeyDiff> diff =
        CompareByKey(held, {table_, rows, *key_}, /*compare_values=*/false);
    if (diff && keys == Keys::kAmong) {
      diff =
          CompareByKey(held, {*target, std::move(diff->gone), held.key}, /*compare_values=*/false);
    }
    if (!diff) return std::nullopt;
    for (source::TableFile& file : diff->gone) file.borrowed = true;
    std::map<size_t, size_t> places;
    for (size_t i = 0; i < theirs->size(); ++i) {
      places[i < key_->size() ? (*key_)[i] : (*order_)[i - key_->size()]] = (*theirs)[i];
    }
    table_.Borrow(std::move(target), std::move(places));
    return std::move(diff->gone);
  }

  bool IsCopyOfSource() const {
    const auto is_masked = [&](const contract::Field& field) {
      const auto& masks = context_.run.check.masks;
      const auto given = masks.find(field.stored_name());
      return std::ranges::contains(context_.asset.primary_key, field.stored_name()) &&
             (given == masks.end() ? field.mask != contract::Mask::kNone : given->second != "none");
    };
    const auto read_source = [&](const source::PastRun& run) {
      return run.intake.table.location == EscapeInvalidUtf8(table_.version().location);
    };
    RecallAllRuns(context_);
    return std::ranges::none_of(context_.asset.fields, is_masked) &&
           std::ranges::all_of(context_.checkpoint.runs, read_source) &&
           context_.log->HasOnlyRowsOfRuns();
  }

  // The source marks its own deleted rows, in a column that the contract passes on.
  bool HasOwnMarks() const {
    return !settings_.soft_delete_column.empty() && context_.plan.changes.op_column.empty() &&
           FindCarriedColumns(context_.asset, {settings_.soft_delete_column}, table_.columns());
  }

  // Why a delete cannot reach the target; empty if it can.
  std::string FindObstacle() const {
    if (context_.strategy != Strategy::kMerge) return "only a merge can delete";
    const std::string step =
        FindStepThatLosesDeletes(context_.asset, !context_.plan.changes.op_column.empty());
    if (!step.empty()) return fmt::format("the step {} may drop or repeat them", step);
    if (!key_ || !std::ranges::is_permutation(*key_, table_.key())) {
      return "the contract's primary key is not that table's";
    }
    if (HasOwnMarks()) {
      return fmt::format("it has its own values for \"{}\"", settings_.soft_delete_column);
    }
    return "";
  }

  // A merge deletes the key of a row that a filter removes.
  bool FilterDeletes() const {
    const auto is_filter = [](const contract::Transformation& each) {
      return std::holds_alternative<contract::step::Filter>(each.operation);
    };
    return context_.strategy == Strategy::kMerge &&
           std::ranges::any_of(context_.asset.execution.transformations, is_filter);
  }

  std::string FindFilterObstacle() const {
    if (!FilterDeletes()) return "";
    if (!source::FindColumn(table_.columns(), transform::kChangeColumn)) return FindObstacle();
    return fmt::format("it has its own column \"{}\"", transform::kChangeColumn);
  }

  void Take(Changes changes) {
    // Under soft deletes, a key that has come back loses its mark only in a run that has an
    // operation column. So the run gets one even if it has no deletes.
    const bool clears_marks = !settings_.soft_delete_column.empty() && FindObstacle().empty();
    if (FilterDeletes() && FindFilterObstacle().empty()) {
      context_.slice.traits.op_column = transform::kChangeColumn;
      table_.AddOperations({.column = context_.slice.traits.op_column,
                            .deletes = std::string(transform::kFilterDelete),
                            .upserts = std::string(transform::kFilterUpsert)});
    } else if (!changes.deletes.empty() || clears_marks) {
      const rules::Changes& own = context_.plan.changes;
      std::string& column = context_.slice.traits.op_column;
      column = own.op_column.empty() ? std::string(transform::kChangeColumn) : own.op_column;
      const bool has_word = !own.op_column.empty() && !own.delete_values.empty();
      table_.AddOperations(
          {.column = column, .deletes = has_word ? own.delete_values.front() : "D"});
    }
    for (source::TableFile& file : changes.deletes) {
      file.removes = true;
      file.suffix = source::kDeletesSuffix;
    }
    changes.deletes.append_range(changes.upserts);
    table_.SetFiles(std::move(changes.deletes));
  }

  SliceContext& context_;
  source::TableSource& table_;
  const source::TableVersion& earlier_;
  const contract::Materialization& settings_;
  // The source's columns for the target's key, and for what orders its changes.
  std::optional<std::vector<size_t>> key_;
  std::optional<std::vector<size_t>> order_;
};

}  // namespace

void KeepChangedKeys(SliceContext& context, source::TableSource& table,
                     const source::TableVersion& earlier) {
  KeyIncrement(context, table, earlier).Run();
}

}  // namespace lakepact::app
