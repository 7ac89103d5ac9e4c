#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "check/cast/caster.h"
#include "sources/source.h"
#include "support/base/row_position.h"

namespace lakepact::cast {

struct Batch {
  /// Where the rows come from. Its columns have moved to `columns`.
  source::Batch origin;
  /// One per field of the asset; empty for a field that the scan did not ask for.
  std::vector<Column> columns;

  int64_t rows() const { return origin.rows; }
  /// Names the first row among those of all the inputs; the others follow it.
  int64_t first_position() const { return (int64_t{origin.input} << kRowBits) + origin.first_row; }
};

/// Names a field at any depth.
struct FieldRef {
  const Caster* caster = nullptr;
  /// The top-level column, then the child at each level.
  std::vector<int> path;
  /// Such as `stops[].berth`.
  std::string name;
  /// It, or a field that holds it, has a mask.
  bool masked = false;

  const contract::Field& field() const { return caster->field(); }
  /// It is masked, or it holds a field that is.
  bool IsConfidential() const;
  std::vector<FieldRef> Children() const;
  const Column& In(const Batch& batch) const;
  /// The batch's rows that hold the field's values at `positions`.
  columnar::Rows ToBatchRows(const Batch& batch, columnar::Rows positions) const;
};

/// A source whose columns are cast to an asset's fields.
class TypedSource {
 public:
  /// Fills the batch, or returns false at the end. Throws Error with kCancelled once asked to.
  using Reader = std::function<bool(Batch&)>;

  struct Scan {
    /// Makes a reader for one thread.
    std::function<Reader()> new_reader;
    std::function<double()> progress;
  };

  /// The arguments outlive it. `cancelled` may be null.
  TypedSource(source::Source& source, const std::vector<contract::Field>& fields,
              const std::atomic<bool>* cancelled, Diagnostics& findings);

  const std::vector<FieldRef>& fields() const { return fields_; }
  source::Source& untyped() const { return source_; }
  const std::vector<source::Input>& inputs() const { return source_.inputs(); }

  /// Reads the top-level fields at these distinct positions.
  Scan StartScan(const std::vector<int>& columns) const;

  void ThrowIfCancelled() const;

 private:
  source::Source& source_;
  const std::atomic<bool>* cancelled_;
  std::vector<Caster> casters_;
  std::vector<FieldRef> fields_;
};

}  // namespace lakepact::cast
