#pragma once

// Takes JSON text apart, one level at a time. Strings come out unescaped; numbers and nested
// values keep their text, so nothing passes through a double.

#include "support/columnar/arrays.h"

namespace lakepact::cast {

struct Unpacked {
  /// The children are text: an array's elements, or an object's keys and values.
  columnar::NestedParts parts;
  /// The rows that are not valid JSON of the kind asked for. They and blank rows become null.
  columnar::Rows failed;
  /// For each element or value, whether it was a JSON string.
  std::vector<bool> quoted;
};

Unpacked UnpackJsonArrays(const arrow::Array& text);
Unpacked UnpackJsonObjects(const arrow::Array& text);

/// Whether `text` is a JSON object or, without `as_object`, an array that the above take.
bool IsJson(std::string_view text, bool as_object);

}  // namespace lakepact::cast
