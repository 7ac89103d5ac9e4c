#pragma once

#include <arrow/type_fwd.h>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/columnar/arrays.h"

namespace lakepact::source {

/// The names of the top-level fields. Throws Error with kCorrupt, naming `path`, if one is
/// repeated.
std::vector<std::string> ColumnNames(const arrow::Schema& schema, std::string_view path);

/// The wanted columns among those of a typed file.
class ColumnChoice {
 public:
  /// Throws Error with kUnsupported if a wanted column holds a union, which no contract can type.
  ColumnChoice(const arrow::Schema& schema, std::string_view path,
               const std::vector<std::string>& wanted);

  /// The file's columns to decode, ascending.
  const std::vector<int>& indexes() const { return indexes_; }

  /// From one array for each of `indexes`, one for each wanted column: null if the file lacks it.
  std::vector<columnar::ArrayPtr> Arrange(const std::vector<columnar::ArrayPtr>& decoded) const;

 private:
  std::vector<int> indexes_;
  /// Where each wanted column is in `indexes_`.
  std::vector<std::optional<size_t>> places_;
};

}  // namespace lakepact::source
