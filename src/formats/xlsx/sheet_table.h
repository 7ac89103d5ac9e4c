#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/input/text_options.h"
#include "formats/xlsx/sheet_reader.h"

namespace lakepact::xlsx {

/// The table in one sheet: its header, and the rows below that.
class SheetTable {
 public:
  /// Reads the first rows and finds the header among them. All arguments must outlive the table.
  SheetTable(const Workbook& book, const Sheet& sheet, SharedStrings& strings,
             const source::TextOptions& options);

  const Sheet& sheet() const { return sheet_; }
  const std::string& place() const { return reader_.place(); }
  bool is_empty() const { return is_empty_; }
  /// From the first named column to the last.
  const std::vector<std::string>& names() const { return names_; }
  /// Where the first of `names` lies. Column A is 0.
  int first_column() const { return first_column_; }
  /// The last row of the header, or 0 if there is none.
  int64_t header_row() const { return header_row_; }
  /// Whether the cell lies in the columns of `names`.
  bool Spans(const Cell& cell) const {
    return cell.column >= first_column_ && cell.column < end_column();
  }
  int end_column() const { return first_column_ + static_cast<int>(names_.size()); }
  /// False if the sheet has no header, or states that it has no cell left or right of that.
  bool MayHaveMargin() const {
    return header_row_ > 0 && !reader_.Fills(first_column_, end_column() - 1);
  }

  /// For the sheet that is to be read: warns of skipped titles. Throws Error with kDataAboveHeader,
  /// or with kCorrupt if the header is missing or repeats a name.
  void CheckHeader() const;

  /// The next row that is not empty and is no comment.
  std::optional<Row> Next();
  /// Whether `Next` has passed over this row as a comment.
  bool IsComment(int64_t row) const;
  double progress() const { return reader_.progress(); }

 private:
  std::optional<Row> Read();
  void Search();
  size_t ByNames() const;
  size_t ByShape() const;
  size_t CountExpected(const Row& row) const;
  void JoinDeclaredRows();
  void Accept(const Row& row);
  void CheckTitles() const;

  const Sheet& sheet_;
  const source::TextOptions& options_;
  SheetReader reader_;
  bool is_empty_ = true;
  /// Rows that have been read but not taken.
  std::deque<Row> ahead_;
  std::vector<Row> titles_;
  /// The rows that start with the comment text, ascending.
  std::vector<int64_t> comments_;
  std::vector<std::string> names_;
  int first_column_ = 0;
  int64_t header_row_ = 0;
};

/// The text of `width` cells of `row`, from the column `first` on.
std::vector<std::string> TextsOf(const Row& row, int first, size_t width);

}  // namespace lakepact::xlsx
