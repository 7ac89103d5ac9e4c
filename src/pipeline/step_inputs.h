#pragma once

// Carries what a file or a record lacks through the transformations.

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "contract/model.h"
#include "rules/row_set.h"
#include "source/source.h"
#include "transform/flow.h"

namespace lakepact::pipeline {

/// Whether the step makes one row of several records.
bool CombinesRecords(const contract::Transformation& step);

/// Which columns of the source each column is made from.
class StepInputs {
 public:
  /// Call it once `flow` has bound the step. `before` are the columns that the step was given.
  void Note(const contract::Transformation& step, const std::vector<transform::Column>& before,
            transform::Flow& flow);

  /// Without the primary key, which every change has. Empty for a constant.
  transform::Names Of(const std::string& column, const contract::Asset& asset) const;

  /// Some step has combined records.
  bool combined() const { return combined_; }

 private:
  transform::Names Behind(const std::vector<std::string>& columns) const;

  std::map<std::string, transform::Names> made_;
  bool combined_ = false;
};

/// A source that remembers which of the columns that were read each record lacks.
class NotedSource final : public source::Source {
 public:
  explicit NotedSource(source::Source& rows);

  const std::vector<source::Input>& inputs() const override { return rows_.inputs(); }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return rows_.Fingerprint(); }

  /// The rows of a transformed batch whose record lacks all of `columns`. If they stand for
  /// `several` records, all the source must. Thread-safe once the scans have ended.
  columnar::Rows Lacking(const source::Batch& batch, const transform::Names& columns,
                         bool several) const;

 private:
  struct Notes {
    rules::RowSet records;
    /// The inputs in which some record has the column.
    std::set<int> given;
  };

  void Note(const std::vector<std::string>& columns, const source::Batch& batch);

  source::Source& rows_;
  std::vector<bool> is_json_;
  std::mutex mutex_;
  std::map<std::string, Notes> notes_;
};

/// Transformed rows, which lack a column if their record lacks all that it is made from. They may
/// hold a default there.
class TracedRows final : public source::Source {
 public:
  /// The references outlive it.
  TracedRows(source::Source& rows, const NotedSource& origin, StepInputs inputs,
             const contract::Asset& asset)
      : rows_(rows), origin_(origin), inputs_(std::move(inputs)), asset_(asset) {}

  const std::vector<source::Input>& inputs() const override { return rows_.inputs(); }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return rows_.Fingerprint(); }

 private:
  source::Source& rows_;
  const NotedSource& origin_;
  StepInputs inputs_;
  const contract::Asset& asset_;
};

}  // namespace lakepact::pipeline
