#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace lakepact {

/// Lines up cells in columns for a terminal. Control characters are escaped, and nothing is cut.
class TextTable {
 public:
  using Row = std::vector<std::string>;

  explicit TextTable(Row header);

  void AlignRight(size_t column) { right_[column] = true; }

  /// `row` has a cell for each column.
  void Add(Row row);

  /// The rows added since the last call. The first call puts the header before them and settles
  /// the widths; a later cell that is wider pushes the rest of its line along.
  std::string Take();

 private:
  void Print(const Row& row, std::string& out) const;

  std::vector<Row> rows_;
  std::vector<bool> right_;
  std::vector<size_t> widths_;
};

}  // namespace lakepact
