#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "check/cast/typed_source.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// Values fail their type, but a setting such as a date format would make them readable.
inline constexpr Code kUnclearValue{"unclear-value"};
}  // namespace lakepact::codes

namespace lakepact::cast {

/// Tells why casts failed, where the contract can settle it. It quotes no value. Not thread-safe.
struct Advice {
  /// Looks at the first failures of each field.
  void Note(const TypedSource& source, const Batch& batch);
  /// Takes in what was noted of other rows.
  void Merge(const Advice& other);
  /// Adds one warning for each field and cause, with the first row that was seen to have it.
  void Report(const TypedSource& source, Diagnostics& findings) const;

  /// By field and cause: the input and the row's number.
  std::map<std::pair<std::string, int>, std::pair<int, int64_t>> sightings;
};

}  // namespace lakepact::cast
