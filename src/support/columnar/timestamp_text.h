#pragma once

#include <arrow/extension/opaque.h>
#include <arrow/type.h>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// The type of timestamps that no one unit holds, kept as ISO 8601 text. They came typed, so a
/// field's spelling does not apply to them. `Plain` gives the text.
inline const TypePtr& TimestampText() {
  static const TypePtr type = arrow::extension::opaque(arrow::utf8(), "timestamp", "lakepact");
  return type;
}

}  // namespace lakepact::columnar
