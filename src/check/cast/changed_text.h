#pragma once

#include <arrow/array/builder_binary.h>
#include <optional>
#include <string>

#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::cast {

/// A plain text array with each of `rows` replaced by what `change` makes of its text, unless that
/// is nullopt. Null if no row changes.
template <typename Change>
columnar::ArrayPtr ChangeText(const columnar::ArrayPtr& text, const columnar::Rows& rows,
                              Change change) {
  const columnar::ValueBytes values(*text);
  arrow::StringBuilder builder;
  const auto copy_until = [&](int64_t end) {
    const int64_t begin = builder.length();
    columnar::Check(builder.AppendArraySlice(*text->data(), begin, end - begin));
  };
  for (const int32_t row : rows) {
    const std::optional<std::string> changed =
        text->IsValid(row) ? change(values[row]) : std::nullopt;
    if (!changed) continue;
    copy_until(row);
    columnar::Check(builder.Append(*changed));
  }
  if (builder.length() == 0) return nullptr;
  copy_until(text->length());
  return columnar::Unwrap(builder.Finish());
}

}  // namespace lakepact::cast
