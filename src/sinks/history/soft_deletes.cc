#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "sinks/history.h"
#include "sinks/history/derived_write.h"
#include "sinks/merge/cells.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::sink {
namespace {

// The settings in terms of the target's columns.
struct MarkLayout {
  MarkLayout(const table::Schema& schema, const std::vector<DataField>& given,
             const SoftDeletes& marks, const std::string& order_by)
      : fields(schema.fields), marks(marks), order(schema, order_by) {
    for (int i = 0; i < std::ssize(fields); ++i) {
      const std::string& name = fields[i].name;
      if (table::IsDerived(schema.partitions, name)) continue;
      const std::optional<size_t> source = FindField(given, name);
      if (!source) left_out.push_back(i);
      if (name == marks.flag_column) flag = i;
      if (std::ranges::contains(schema.primary_keys, name) ||
          std::ranges::contains(order.columns(), i) || (source && *source >= marks.input_columns)) {
        continue;
      }
      values.push_back(i);
      if (!fields[i].type.nullable) required.push_back(i);
    }
  }

  std::vector<DataField> fields;
  SoftDeletes marks;
  table::ChangeOrder order;
  int flag = 0;
  // The columns that a delete need not bring, and those of them that cannot be null.
  std::vector<int> values;
  std::vector<int> required;
  // The columns that the contract has dropped.
  std::vector<int> left_out;
  Moment now;
};

// A key's row after some of its changes.
struct State {
  // Its own row is that of the newest change.
  Cells cells;
  // It is deleted, and no change has brought its required values. So it can only be remembered.
  bool incomplete = false;
};

// Gives each key of one batch its newest row, as if the inputs were loaded one by one.
class Marker {
 public:
  Marker(const MarkLayout& layout, const KeyRows& input, ArrivalOrder& arrivals)
      : layout_(layout),
        input_(input),
        arrivals_(arrivals),
        order_(layout.order, input),
        mark_(ParseConstant(layout.fields[layout.flag], layout.marks.flag_value)) {}

  std::vector<DerivedRows> Run() {
    for (size_t key = 0; key + 1 < input_.starts.size(); ++key) AddKey(key);
    std::vector<DerivedRows> result;
    for (const bool incomplete : {false, true}) {
      Output& out = incomplete ? remembered_ : stored_;
      if (out.rows.empty()) continue;
      std::vector<ArrayPtr> columns = WithMarks(out.rows);
      for (size_t i = 0; incomplete && i < layout_.required.size(); ++i) {
        const int column = layout_.required[i];
        columns[column] = BlankColumn(layout_.fields[column], std::ssize(out.rows));
      }
      result.push_back({incomplete ? DerivedRows::Effect::kRemember : DerivedRows::Effect::kStore,
                        BatchOf(columns), std::move(out.causes)});
    }
    return result;
  }

 private:
  struct Output {
    std::vector<Cells> rows;
    std::vector<int32_t> causes;
  };

  void AddKey(size_t key) {
    std::optional<State> state;
    std::vector<int32_t> incoming;
    for (int32_t row = input_.starts[key]; row < input_.starts[key + 1]; ++row) {
      if (input_.is_incoming(row)) {
        incoming.push_back(row);
      } else if (!state || input_.positions[row] == kStored ||
                 input_.numbers[row] > input_.numbers[state->cells.row()]) {
        state = {Cells(row), input_.positions[row] == kRemembered};
      }
    }
    if (layout_.order.columns().empty()) arrivals_.Sift(input_, key, incoming);
    order_.SortEachInput(incoming);
    std::optional<int32_t> cause;
    for (const int32_t row : incoming) {
      if (!state || !Loses(row, state->cells.row())) {
        state = Changed(state, row);
        cause = row;
      } else if (!Deletes(row) && AwaitsValues(*state)) {
        Complete(*state, row);
        cause = row;
      }
    }
    if (!cause) return;
    Output& out = state->incomplete ? remembered_ : stored_;
    out.rows.push_back(std::move(state->cells));
    out.causes.push_back(*cause);
  }

  bool Deletes(int32_t row) const {
    return input_.traits(row).deletes || input_.positions[row] == kRemembered;
  }

  bool IsNull(int column, int32_t row) const { return input_.rows->columns()[column]->IsNull(row); }

  bool Loses(int32_t row, int32_t newest) const {
    if (order_.Loses(row, newest)) return true;
    return !input_.is_incoming(newest) && !order_.IsOlder(newest, row) &&
           arrivals_.LeavesOut(input_, row, input_.numbers[newest]);
  }

  State Changed(const std::optional<State>& before, int32_t row) const {
    State state{Cells(row)};
    const auto is_null = [&](int column) { return IsNull(column, row); };
    state.incomplete = Deletes(row) && (!before || before->incomplete) &&
                       std::ranges::any_of(layout_.required, is_null);
    if (!before) return state;
    state.cells.Take(layout_.left_out, before->cells);
    state.cells.Take(input_.traits(row).lacks, before->cells);
    if (!Deletes(row)) return state;
    for (const int column : layout_.values) {
      if (is_null(column)) state.cells.Set(column, before->cells.At(column));
    }
    return state;
  }

  // Whether it is a delete that came before the row that it deletes.
  bool AwaitsValues(const State& state) const {
    if (state.incomplete) return true;
    const int32_t row = state.cells.row();
    if (!Deletes(row) && !input_.rows->columns()[layout_.flag]->RangeEquals(row, row + 1, 0, mark_))
      return false;
    return std::ranges::all_of(layout_.values,
                               [&](int column) { return IsNull(column, state.cells.At(column)); });
  }

  void Complete(State& state, int32_t row) const {
    for (const int column : layout_.values) {
      if (!layout_.fields[column].type.nullable || IsNull(column, state.cells.At(column))) {
        state.cells.Set(column, row);
      }
    }
    state.incomplete = false;
  }

  std::vector<ArrayPtr> WithMarks(const std::vector<Cells>& rows) const {
    std::vector<ArrayPtr> columns = Gather(*input_.rows, rows);
    const auto count = static_cast<int32_t>(rows.size());
    std::vector<int32_t> sources(count);
    for (int32_t i = 0; i < count; ++i) sources[i] = Deletes(rows[i].row()) ? count + i : i;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ArrayPtr marks = MarksOf(layout_.fields[i], columns);
      if (!marks) continue;
      columns[i] = Pick(columnar::Unwrap(arrow::Concatenate({columns[i], marks})), sources);
    }
    return columns;
  }

  // The value that the marking column `field` gets in each of these rows if that row is deleted.
  // Null if `field` is not a marking column.
  ArrayPtr MarksOf(const DataField& field, const std::vector<ArrayPtr>& columns) const {
    const int64_t count = columns.front()->length();
    if (field.name == layout_.marks.flag_column) return Repeat(mark_, count);
    if (field.name == layout_.marks.reason_column) {
      return Repeat(ParseConstant(field, "cdc_delete_signal"), count);
    }
    if (field.name != layout_.marks.time_column) return nullptr;
    Moments times(count, layout_.now);
    for (const int column : layout_.order.columns()) {
      const DataType& type = layout_.fields[column].type;
      if (type.root != TypeRoot::kDate && !IsTimestamp(type) && !IsText(type)) {
        continue;
      }
      const ArrayPtr text = columnar::ToText(columns[column]);
      const columnar::ValueBytes bytes(*text);
      for (int64_t row = 0; row < count; ++row) {
        if (text->IsValid(row)) times[row] = ParseMoment(bytes[row]).value_or(*times[row]);
      }
    }
    return MomentColumn(field.type, times);
  }

  const MarkLayout& layout_;
  const KeyRows& input_;
  ArrivalOrder& arrivals_;
  ColumnOrder order_;
  ArrayPtr mark_;
  Output stored_;
  Output remembered_;
};

class Marking final : public Derivation {
 public:
  explicit Marking(MarkLayout layout) : layout_(std::move(layout)) {}

  bool IsOrdered() const override { return !layout_.order.columns().empty(); }
  void Begin() override { layout_.now = Now(); }

  std::vector<DerivedRows> Derive(const KeyRows& input, ArrivalOrder& arrivals) const override {
    return Marker(layout_, input, arrivals).Run();
  }

 private:
  MarkLayout layout_;
};

}  // namespace

std::unique_ptr<table::Writer> NewSoftDeleteWriter(const table::Schema& schema,
                                                   const History& history,
                                                   const table::WriteOptions& options,
                                                   NewStoreWriter store) {
  MarkLayout layout(schema, history.given, history.soft_deletes.value(), options.order_by);
  return NewDerivedWriter(schema, history.given, schema.primary_keys, options,
                          std::make_unique<Marking>(std::move(layout)), std::move(store));
}

}  // namespace lakepact::sink
