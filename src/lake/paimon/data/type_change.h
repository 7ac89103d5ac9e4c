#pragma once

#include "schemas/table/types.h"

namespace lakepact::paimon {

/// How the values of a primitive column get from the type of their file to a later one.
enum class TypeChange {
  /// They keep their physical form, so the file's statistics hold too.
  kNone,
  /// The data file reader converts them.
  kPromotion,
  /// They are read as they were written, and then cast.
  kCast,
  /// Java would round, cut, pad or parse them.
  kUnsupported,
};

TypeChange ClassifyChange(const DataType& from, const DataType& to);

}  // namespace lakepact::paimon
