#pragma once

// A missing or a spare separator moves a masked column's value into a column that has no mask.

#include <string>
#include <string_view>
#include <vector>

#include "check/cast/typed_source.h"
#include "check/rules/value_checks.h"
#include "run/pass/pass.h"

namespace lakepact::pipeline {

/// Whether the text, or a word of it, looks like personal data.
bool MentionsPersonalData(std::string_view text);

/// The field is meant to show such data: its mask is `none`, or its name says so.
bool ExpectsPersonalData(const contract::Field& field);

bool MasksAnything(const cast::TypedSource& source);

/// Finds the cells of rejected rows that may hold such a value. Thread-safe.
class ShiftedValues {
 public:
  /// `source` outlives it.
  ShiftedValues(const cast::TypedSource& source, std::vector<std::string> primary_key);

  /// Adds them to `verdict.withheld`. It finds none if no field has a mask.
  void Withhold(const cast::Batch& batch, Verdict& verdict) const;

 private:
  struct Cells;

  /// The format or the pattern of a masked field.
  struct Shape {
    /// The field's column, or -1 if it is nested.
    int column = -1;
    rules::ValueCheck misfits;
  };

  columnar::Rows ShapedLikeMasked(const cast::FieldRef& field, const Cells& cells) const;
  columnar::Rows PushedRight(const std::vector<Cells>& columns, size_t index) const;
  columnar::Rows Suspects(const cast::FieldRef& ref, const Cells& cells,
                          const columnar::Rows& disturbed) const;

  const std::vector<cast::FieldRef>& fields_;
  std::vector<std::string> primary_key_;
  bool masks_anything_;
  std::vector<Shape> shapes_;
  /// The masked dates and timestamps.
  std::vector<const cast::Caster*> dates_;
};

}  // namespace lakepact::pipeline
