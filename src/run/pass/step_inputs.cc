#include "run/pass/step_inputs.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <utility>

#include "check/transform/source_table.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

namespace step = contract::step;
using transform::Names;
using Columns = std::vector<std::string>;
using Made = LineageTracer::Made;

Columns NamedIn(const std::string& expression, transform::Flow& flow) {
  Columns names;
  for (const std::string& name : flow.Parse(expression).names) {
    if (flow.Find(name) != nullptr) names.push_back(name);
  }
  return names;
}

template <typename Step>
Made MadeBy(const Step& each, const Names& before, transform::Flow& flow) {
  Made made;
  if constexpr (std::is_same_v<Step, step::Derive>) {
    made[each.output] = NamedIn(each.expression, flow);
  } else if constexpr (std::is_same_v<Step, step::Rename>) {
    for (const auto& [from, to] : each.names) {
      if (!before.contains(AsciiLower(from))) continue;
      made[to].push_back(from);
      if (before.contains(AsciiLower(to))) made[to].push_back(to);
    }
  } else if constexpr (std::is_same_v<Step, step::Lookup>) {
    made[each.output] = {each.match.column};
  } else if constexpr (std::is_same_v<Step, step::Join>) {
    for (const std::string& name : each.link_columns)
      made[each.prefix + name] = {each.match.column};
  } else if constexpr (std::is_same_v<Step, step::Coalesce>) {
    made[each.output] = each.inputs;
  } else if constexpr (std::is_same_v<Step, step::DateDiff>) {
    made[each.output] = {each.from, each.to};
  } else if constexpr (std::is_same_v<Step, step::DateRangeExplode>) {
    made[each.output] = {each.start};
  } else if constexpr (requires {
                         each.input;
                         each.output;
                       }) {
    made[each.output] = {each.input};
  } else if constexpr (std::is_same_v<Step, step::Sql> || std::is_same_v<Step, step::Rollup> ||
                       std::is_same_v<Step, step::Pivot> || std::is_same_v<Step, step::Unpivot>) {
    for (const transform::Column& column : flow.columns()) {
      Columns& inputs = made[column.name];
      for (const std::string& name : column.origins) {
        if (before.contains(name) || flow.IsUsed(name)) inputs.push_back(name);
      }
    }
  }
  return made;
}

// Shows each batch to a function, which may change it.
class VisitedScan final : public source::Scan {
 public:
  VisitedScan(std::unique_ptr<source::Scan> scan, std::function<void(source::Batch&)> visit)
      : scan_(std::move(scan)), visit_(std::move(visit)) {}

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<VisitedReader>(*this); }
  double progress() const override { return scan_->progress(); }

 private:
  class VisitedReader final : public Reader {
   public:
    explicit VisitedReader(VisitedScan& scan) : scan_(scan), reader_(scan.scan_->NewReader()) {}

    bool Next(source::Batch& batch) override {
      if (!reader_->Next(batch)) return false;
      scan_.visit_(batch);
      return true;
    }

   private:
    VisitedScan& scan_;
    std::unique_ptr<Reader> reader_;
  };

  std::unique_ptr<source::Scan> scan_;
  std::function<void(source::Batch&)> visit_;
};

int64_t RecordOf(const source::Batch& batch, int64_t row) {
  return (int64_t{batch.input} << transform::kInputShift) + batch.RowNumber(row);
}

}  // namespace

sql::Combining CombiningOf(const contract::Transformation& step, transform::Flow& flow) {
  if (std::holds_alternative<step::Rollup>(step.operation) ||
      std::holds_alternative<step::Pivot>(step.operation)) {
    return sql::Combining::kGroups;
  }
  std::string text;
  if (const auto* const query = std::get_if<step::Sql>(&step.operation)) text = query->query;
  if (const auto* const value = std::get_if<step::Derive>(&step.operation))
    text = value->expression;
  if (const auto* const test = std::get_if<step::Filter>(&step.operation)) text = test->predicate;
  if (text.empty()) return sql::Combining::kNone;
  const sql::RestrictedSql parsed = flow.Parse(text);
  if (parsed.is_query) return sql::FindCombining(flow.connection(), parsed.text, flow.own_names());
  if (!parsed.looks_at_other_rows) return sql::Combining::kNone;
  const bool filters = std::holds_alternative<step::Filter>(step.operation);
  return sql::FindCombining(flow.connection(),
                            filters ? fmt::format("FROM source QUALIFY ({})", parsed.text)
                                    : fmt::format("SELECT ({}) FROM source", parsed.text),
                            flow.own_names());
}

void StepInputs::Note(const contract::Transformation& step,
                      const std::vector<transform::Column>& before, transform::Flow& flow) {
  Names names;
  for (const transform::Column& column : before) names.insert(AsciiLower(column.name));
  const Made made =
      std::visit([&](const auto& kind) { return MadeBy(kind, names, flow); }, step.operation);
  lineage_.Note(step, made, names, flow);
  std::map<std::string, Names> next = made_;
  // The other steps that read several columns take one of them, or can do without some.
  const bool computes = std::holds_alternative<step::Derive>(step.operation) ||
                        std::holds_alternative<step::DateDiff>(step.operation) ||
                        std::holds_alternative<step::Sql>(step.operation);
  const auto is_computed = [&](const std::string& name) {
    return computed_.contains(AsciiLower(name));
  };
  for (const auto& [output, inputs] : made) {
    next[AsciiLower(output)] = Behind(inputs);
    if (!std::holds_alternative<step::Rename>(step.operation))
      rewritten_.insert(AsciiLower(output));
    if ((computes && inputs.size() > 1) || std::ranges::any_of(inputs, is_computed)) {
      computed_.insert(AsciiLower(output));
    }
  }
  made_ = std::move(next);
}

bool StepInputs::IsRewritten(const std::string& column) const {
  return rewritten_.contains(AsciiLower(column));
}

Names StepInputs::Behind(const Columns& columns) const {
  Names names;
  for (const std::string& column : columns) {
    const auto found = made_.find(AsciiLower(column));
    names.insert_range(found != made_.end() ? found->second : Names{AsciiLower(column)});
  }
  return names;
}

Names StepInputs::Of(const std::string& column, const contract::Asset& asset) const {
  Names names = Behind({column});
  for (const std::string& name : Behind(asset.primary_key)) names.erase(name);
  return names;
}

Columns StepInputs::FieldsBehind(const std::string& column, const contract::Asset& asset) const {
  const Names read = Of(column, asset);
  Columns fields;
  for (const contract::Field& field : asset.fields) {
    const Names own = Of(field.stored_name(), asset);
    if (own.empty() || own == read || !std::ranges::includes(read, own)) continue;
    fields.push_back(field.stored_name());
  }
  return fields;
}

Names StepInputs::UnkeptOf(const std::string& column, const contract::Asset& asset) const {
  Names names = Of(column, asset);
  if (names.size() < 2 || !computed_.contains(AsciiLower(column))) return {};
  for (const std::string& field : FieldsBehind(column, asset)) {
    for (const std::string& name : Of(field, asset)) names.erase(name);
  }
  return names;
}

NotedSource::NotedSource(source::Source& rows) : rows_(rows) {
  by_record_.reserve(rows.inputs().size());
  for (const source::Input& input : rows.inputs()) by_record_.push_back(input.records_may_lack());
}

std::unique_ptr<source::Scan> NotedSource::StartScan(Columns columns) {
  std::unique_ptr<source::Scan> scan = rows_.StartScan(columns);
  return std::make_unique<VisitedScan>(
      std::move(scan),
      [this, columns = std::move(columns)](const source::Batch& batch) { Note(columns, batch); });
}

void NotedSource::Note(const Columns& columns, const source::Batch& batch) {
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < columns.size(); ++i) {
    Notes& notes = notes_[AsciiLower(columns[i])];
    const columnar::ArrayPtr& values = batch.columns[i];
    if (!values && !by_record_[batch.input]) continue;
    int64_t count = 0;
    const auto add = [&](int64_t row) {
      // A folder's name may have given the column a value.
      if (values && values->IsValid(row)) return;
      notes.records.Add(RecordOf(batch, row));
      ++count;
    };
    if (!values) {
      for (int64_t row = 0; row < batch.rows; ++row) add(row);
    } else if (i < batch.lacking.size()) {
      std::ranges::for_each(batch.lacking[i], add);
    }
    if (count < batch.rows) notes.given.insert(batch.input);
  }
}

columnar::Rows NotedSource::Lacking(const source::Batch& batch, const Names& columns,
                                    bool several) const {
  if (columns.empty()) return {};
  bool given_anywhere = false;
  std::vector<const rules::RowSet*> given_here;
  for (const std::string& column : columns) {
    const auto found = notes_.find(column);
    if (found == notes_.end() || found->second.given.empty()) continue;
    given_anywhere = true;
    if (!found->second.given.contains(batch.input)) continue;
    if (found->second.records.size() == 0) return {};
    given_here.push_back(&found->second.records);
  }
  columnar::Rows rows;
  for (int32_t row = 0; row < batch.rows; ++row) {
    // A row numbered 0 comes from no one record.
    if (given_anywhere && (several || batch.RowNumber(row) == 0)) continue;
    const auto lacks = [&](const rules::RowSet* set) {
      return set->Contains(RecordOf(batch, row));
    };
    if (std::ranges::all_of(given_here, lacks)) rows.push_back(row);
  }
  return rows;
}

bool NotedSource::Lacks(int64_t position, const Names& columns) {
  const std::lock_guard lock(mutex_);
  return !columns.empty() && std::ranges::all_of(columns, [&](const std::string& column) {
    const auto found = notes_.find(column);
    return found == notes_.end() || found->second.records.Contains(position);
  });
}

std::unique_ptr<source::Scan> TracedRows::StartScan(Columns columns) {
  std::vector<std::pair<Names, Names>> inputs;
  inputs.reserve(columns.size());
  for (const std::string& column : columns) {
    inputs.emplace_back(inputs_.Of(column, asset_),
                        merges_ ? inputs_.UnkeptOf(column, asset_) : Names());
  }
  const auto trace = [this, inputs = std::move(inputs)](source::Batch& batch) {
    batch.lacking.clear();
    batch.incomplete.clear();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto& [all, unkept] = inputs[i];
      const columnar::Rows whole = origin_.Lacking(batch, all, inputs_.combined());
      columnar::Rows partly;
      for (const std::string& name : unkept) {
        partly = columnar::Union(partly, origin_.Lacking(batch, {name}, inputs_.combined()));
      }
      if (const columnar::ArrayPtr& values = batch.columns[i]) {
        std::erase_if(partly, [&](int32_t row) { return values->IsValid(row); });
      }
      batch.incomplete.push_back(columnar::Difference(partly, whole));
      batch.lacking.push_back(columnar::Union(whole, partly));
    }
  };
  return std::make_unique<VisitedScan>(rows_.StartScan(std::move(columns)), trace);
}

}  // namespace lakepact::pipeline
