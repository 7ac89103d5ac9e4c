#pragma once

// If no decimal mark is declared, `12,5` and `2.5` each have one meaning, and `1.250` is read with
// a decimal point. That reading is refused if anything else in the input shows decimal commas.

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "check/cast/typed_source.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// An input has decimal commas, and also numbers whose point may group thousands.
inline constexpr Code kAmbiguousNumbers{"ambiguous-numbers"};
}  // namespace lakepact::codes

namespace lakepact::cast {

/// Such as `1.250`, which is 1250 among decimal commas.
bool HasDoubtfulPoint(std::string_view text);

/// Such as `12,5` or `1.234.567`, which is no number with a decimal point.
bool NeedsDecimalComma(std::string_view text);

/// Such as `2.5` or `1,234.5`, which is no number with a decimal comma.
bool NeedsDecimalPoint(std::string_view text);

/// The error for an input that has both decimal commas and a doubtful point. Each place names a
/// column, and perhaps a row.
Diagnostic AmbiguousNumbers(std::string_view comma_place, std::string_view point_place);

/// Watches the number fields of one input for both. It keeps no value. Thread-safe.
class NumberMarks {
 public:
  /// A position, and the place in words.
  using Place = std::optional<std::pair<int64_t, std::string>>;

  /// The first of each kind.
  struct Seen {
    /// `12,5`.
    Place comma;
    /// `1.250` that was read as a fraction, and that failed in a field of whole numbers.
    Place point;
    Place point_in_whole;
    /// `2.5`, whose point can only be a decimal one.
    bool has_fraction = false;
    /// In some batch, most values of a string or undeclared column had decimal commas.
    bool has_commas_in_text = false;

    /// The first place that suggests a decimal comma, if there is one.
    const Place& against_points() const { return comma || has_fraction ? comma : point_in_whole; }
  };

  /// In a Data Package, each field has marks of its own, which say nothing of the others'.
  explicit NumberMarks(bool marks_are_by_field) : marks_are_by_field_(marks_are_by_field) {}

  void Note(const TypedSource& source, const Batch& batch);
  /// For values whose rows are not known.
  void Note(const Caster& caster, const Column& column);
  /// After the pass. If that has not shown the mark, reads the first block of the undeclared
  /// columns.
  void NoteUndeclared(const TypedSource& source);
  /// Takes in what was seen in other rows.
  void Merge(const Seen& other);

  Seen seen() const;
  /// Adds an error if a number was read that may be a thousand times too small. `had_commas` says
  /// that earlier runs have found decimal commas in the same source. Where the number fields leave
  /// that open, it reads `source` again, and commas in its other columns then count as seen.
  void Report(const TypedSource& source, bool had_commas, Diagnostics& findings);

 private:
  using Locate = std::function<std::pair<int64_t, std::string>(int32_t row)>;

  void Note(const Caster& caster, const Column& column, bool has_literals, const Locate& locate);
  void NoteText(const TypedSource& source, const Batch& batch);
  bool IsOpen(const TypedSource& source) const;

  bool marks_are_by_field_;
  mutable std::mutex mutex_;
  Seen seen_;
};

}  // namespace lakepact::cast
