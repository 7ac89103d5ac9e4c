#pragma once

// Carries what a file or a record lacks through the transformations.

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "check/rules/row_set.h"
#include "check/transform/flow.h"
#include "contract/model.h"
#include "run/pass/column_lineage.h"
#include "sources/source.h"
#include "support/sql/combining.h"

namespace lakepact::pipeline {

/// What the step does with several records at once. Call it before `flow` binds the step.
sql::Combining CombiningOf(const contract::Transformation& step, transform::Flow& flow);

/// Which columns of the source each column is made from.
class StepInputs {
 public:
  /// Call it once `flow` has bound the step. `before` are the columns that the step was given.
  void Note(const contract::Transformation& step, const std::vector<transform::Column>& before,
            transform::Flow& flow);

  /// Without the primary key, which every change has. Empty for a constant.
  transform::Names Of(const std::string& column, const contract::Asset& asset) const;

  /// Those of them that a step computes the column from together with others, and that no field of
  /// `asset` keeps for a later change.
  transform::Names UnkeptOf(const std::string& column, const contract::Asset& asset) const;

  /// The fields of `asset` that hold some, but not all, of what the column is made from.
  std::vector<std::string> FieldsBehind(const std::string& column,
                                        const contract::Asset& asset) const;

  /// Whether a step gives the column values that it has worked out.
  bool IsRewritten(const std::string& column) const;

  ColumnLineage LineageOf(const std::string& column) const { return lineage_.Of(column); }

  /// Some step has made one row of several records.
  bool combined() const { return combined_; }
  void NoteCombined() { combined_ = true; }

 private:
  transform::Names Behind(const std::vector<std::string>& columns) const;

  std::map<std::string, transform::Names> made_;
  transform::Names computed_;
  transform::Names rewritten_;
  LineageTracer lineage_;
  bool combined_ = false;
};

/// A source that remembers which of the columns that were read each record lacks.
class NotedSource final : public source::Source {
 public:
  explicit NotedSource(source::Source& rows);

  const std::vector<source::Input>& inputs() const override { return rows_.inputs(); }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return rows_.Fingerprint(); }

  /// The rows of a transformed batch whose record lacks all of `columns`. If each row stands for
  /// `several` records, every record of the source must lack them. Thread-safe once the scans have
  /// ended.
  columnar::Rows Lacking(const source::Batch& batch, const transform::Names& columns,
                         bool several) const;

  /// Whether the record at this position of the flow lacks all of `columns`. Thread-safe.
  bool Lacks(int64_t position, const transform::Names& columns);

 private:
  struct Notes {
    rules::RowSet records;
    /// The inputs in which some record has the column.
    std::set<int> given;
  };

  void Note(const std::vector<std::string>& columns, const source::Batch& batch);

  source::Source& rows_;
  std::vector<bool> by_record_;
  std::mutex mutex_;
  std::map<std::string, Notes> notes_;
};

/// Transformed rows, which lack a column if their record lacks all that it is made from. They may
/// hold a default there.
class TracedRows final : public source::Source {
 public:
  /// The references outlive it. In a merge, a null that is computed from a lacking column is
  /// lacking too.
  TracedRows(source::Source& rows, const NotedSource& origin, StepInputs inputs,
             const contract::Asset& asset, bool merges)
      : rows_(rows), origin_(origin), inputs_(std::move(inputs)), asset_(asset), merges_(merges) {}

  const std::vector<source::Input>& inputs() const override { return rows_.inputs(); }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return rows_.Fingerprint(); }

 private:
  source::Source& rows_;
  const NotedSource& origin_;
  StepInputs inputs_;
  const contract::Asset& asset_;
  bool merges_;
};

}  // namespace lakepact::pipeline
