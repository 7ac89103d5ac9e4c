#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/xlsx/shared_strings.h"
#include "formats/xlsx/workbook.h"
#include "formats/xlsx/xml_reader.h"

namespace lakepact::xlsx {

struct Cell {
  enum class Kind {
    kText,
    kNumber,
    kBoolean,
    /// A date, a time, a timestamp or a duration.
    kMoment,
    /// Such as `#DIV/0!`.
    kError,
    /// A formula whose result the file does not hold.
    kUncalculated,
  };

  /// Column A is 0.
  int column = 0;
  Kind kind = Kind::kText;
  std::string text;
  /// Its formula adds up cells of its own column.
  bool is_total = false;
};

struct Row {
  /// As Excel shows it, from 1.
  int64_t number = 0;
  /// The cells that are not empty, from left to right.
  std::vector<Cell> cells;
};

/// Such as `AB12`.
std::string CellName(int column, int64_t row);

/// Streams the rows of one sheet that are not empty.
class SheetReader final : private XmlHandler {
 public:
  /// `book` and `strings` must outlive the reader.
  SheetReader(const Workbook& book, const Sheet& sheet, SharedStrings& strings);

  /// Nullopt at the end. Throws Error with kCorrupt or kIo.
  std::optional<Row> Next();
  double progress() const { return xml_.progress(); }
  /// Whether the sheet states that all its cells lie in just these columns. It does so before any
  /// row.
  bool Fills(int first, int last) const;
  /// Names the file and the sheet, for messages.
  const std::string& place() const { return place_; }

 private:
  /// A cell as the file has it. Its shared string is looked up only when its row is taken.
  struct StoredCell {
    int column = 0;
    std::string type;
    size_t style = 0;
    std::optional<std::string> value;
    std::optional<std::string> formula;
  };
  struct StoredRow {
    int64_t number = 0;
    std::vector<StoredCell> cells;
  };

  void Start(std::string_view name, const XmlAttributes& attributes) override;
  void End(std::string_view name) override;
  void Text(std::string_view text) override;
  void StartRow(std::string_view number);
  void StartCell(const XmlAttributes& attributes);
  void CountRowBytes(size_t& total, size_t more, int64_t row) const;

  Cell Decode(StoredCell stored, int64_t row);
  Cell DecodeNumber(const StoredCell& stored, int64_t row) const;
  bool IsUncalculated(const StoredCell& stored) const;
  [[noreturn]] void FailAt(int column, int64_t row, std::string_view problem) const;

  const Workbook& book_;
  SharedStrings& strings_;
  std::string place_;
  XmlReader xml_;

  /// Such as `A1:C9`; empty if the sheet states none.
  std::string dimension_;
  bool in_data_ = false;
  bool has_data_ = false;
  bool in_row_ = false;
  bool in_inline_ = false;
  StoredRow row_;
  size_t row_bytes_ = 0;
  int last_column_ = -1;
  std::optional<StoredCell> cell_;
  /// The value or the formula of `cell_`, while inside its element.
  std::string* text_ = nullptr;
  RichText inline_;
  std::deque<StoredRow> ready_;
};

}  // namespace lakepact::xlsx
