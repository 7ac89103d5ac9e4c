#include "formats/xlsx/sheet_reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/xlsx/cell_text.h"
#include "support/base/text.h"

namespace lakepact::xlsx {
namespace {

// Column XFD. Excel's limit on rows is 1,048,576, which some libraries exceed.
constexpr int kSheetColumns = 16'384;
constexpr int64_t kMaxSheetRows = 1 << 24;
constexpr size_t kMaxRowBytes = 16 << 20;

std::string ColumnLetters(int column) {
  std::string letters;
  for (; column >= 0; column = column / 26 - 1) {
    letters.insert(letters.begin(), static_cast<char>('A' + column % 26));
  }
  return letters;
}

// Of a name such as `AB12`. It is outside the sheet if the name is no such one.
int ColumnOf(std::string_view name) {
  int column = 0;
  for (const char letter : name.substr(0, 4)) {
    if (letter < 'A' || letter > 'Z') break;
    column = column * 26 + (letter - 'A' + 1);
  }
  return column - 1;
}

// As `SUM(C2:C9)` or `SUBTOTAL(9,C2:C9)` does in column C, or the totals row of an Excel table.
bool AddsOwnColumn(std::string formula, int column) {
  std::erase(formula, '$');
  const bool is_subtotal = formula.starts_with("SUBTOTAL(");
  if ((!is_subtotal && !formula.starts_with("SUM(")) || formula.find(')') != formula.size() - 1) {
    return false;
  }
  if (is_subtotal && formula.ends_with("])") && !formula.contains("[[")) return true;
  const std::string_view range = std::string_view(formula).substr(formula.find_last_of("(,") + 1);
  const std::vector<std::string_view> ends = Split(range, ':');
  return ends.size() == 2 && !range.contains('!') && ColumnOf(ends[0]) == column &&
         ColumnOf(ends[1]) == column;
}

}  // namespace

std::string CellName(int column, int64_t row) {
  return fmt::format("{}{}", ColumnLetters(column), row);
}

SheetReader::SheetReader(const Workbook& book, const Sheet& sheet, SharedStrings& strings)
    : book_(book),
      strings_(strings),
      place_(fmt::format("{}, sheet \"{}\"", book.package.path, Printable(sheet.name))),
      xml_(book.package.Open(sheet.part), place_, *this) {}

std::optional<Row> SheetReader::Next() {
  Row row;
  while (row.cells.empty()) {
    while (ready_.empty()) {
      if (xml_.Advance()) continue;
      if (!has_data_) xml_.Fail("it is no worksheet");
      return std::nullopt;
    }
    StoredRow stored = std::move(ready_.front());
    ready_.pop_front();
    row.number = stored.number;
    row.cells.reserve(stored.cells.size());
    size_t bytes = 0;
    for (StoredCell& each : stored.cells) {
      const bool is_total = each.formula && AddsOwnColumn(*each.formula, each.column);
      Cell cell = Decode(std::move(each), row.number);
      cell.is_total = is_total;
      CountRowBytes(bytes, cell.text.size(), row.number);
      if (cell.kind != Cell::Kind::kText || !cell.text.empty())
        row.cells.push_back(std::move(cell));
    }
  }
  return row;
}

// A writer that streams its rows may state `A1` whatever follows.
bool SheetReader::Fills(int first, int last) const {
  const std::vector<std::string_view> ends = Split(dimension_, ':');
  return ends.size() == 2 && ColumnOf(ends[0]) == first && ColumnOf(ends[1]) == last;
}

void SheetReader::Start(std::string_view name, const XmlAttributes& attributes) {
  text_ = nullptr;
  if (in_inline_) {
    inline_.Start(name);
  } else if (cell_) {
    if (name == "v") text_ = &cell_->value.emplace();
    if (name == "f") text_ = &cell_->formula.emplace();
    in_inline_ = name == "is";
  } else if (in_row_) {
    if (name == "c") StartCell(attributes);
  } else if (in_data_) {
    if (name == "row") StartRow(attributes["r"]);
  } else if (name == "sheetData") {
    in_data_ = has_data_ = true;
  } else if (name == "dimension" && !has_data_) {
    dimension_ = attributes["ref"];
  }
}

void SheetReader::End(std::string_view name) {
  text_ = nullptr;
  if (in_inline_) {
    inline_.End(name);
    in_inline_ = name != "is";
    if (!in_inline_) {
      cell_->type = "inlineStr";
      cell_->value = inline_.Take();
    }
  } else if (cell_) {
    if (name != "c") return;
    if (cell_->value || cell_->formula) row_.cells.push_back(*std::move(cell_));
    cell_.reset();
  } else if (in_row_) {
    in_row_ = name != "row";
    if (!in_row_) ready_.push_back({row_.number, std::exchange(row_.cells, {})});
  } else if (name == "sheetData") {
    in_data_ = false;
  }
}

void SheetReader::Text(std::string_view text) {
  if (!in_inline_ && text_ == nullptr) return;
  CountRowBytes(row_bytes_, text.size(), row_.number);
  if (in_inline_) return inline_.Add(text);
  *text_ += text;
}

void SheetReader::StartRow(std::string_view number) {
  const int64_t row = number.empty() ? row_.number + 1 : ParseInt64(number).value_or(0);
  if (row <= row_.number || row > kMaxSheetRows) {
    xml_.Fail(fmt::format("the row after row {} has a number out of order", row_.number));
  }
  row_.number = row;
  row_bytes_ = 0;
  last_column_ = -1;
  in_row_ = true;
}

void SheetReader::StartCell(const XmlAttributes& attributes) {
  const std::string_view name = attributes["r"];
  const int column = name.empty() ? last_column_ + 1 : ColumnOf(name);
  if (column <= last_column_ || column >= kSheetColumns) {
    xml_.Fail(fmt::format("row {} has a cell out of order", row_.number));
  }
  last_column_ = column;
  const std::string_view style = attributes["s"];
  cell_ = {.column = column,
           .type = std::string(attributes["t"].substr(0, 15)),
           .style = style.empty() ? 0 : static_cast<size_t>(ParseInt64(style).value_or(-1))};
}

void SheetReader::CountRowBytes(size_t& total, size_t more, int64_t row) const {
  total += more;
  if (total > kMaxRowBytes) xml_.Fail(fmt::format("row {} has more than 16 MiB of text", row));
}

Cell SheetReader::Decode(StoredCell stored, int64_t row) {
  using enum Cell::Kind;
  const int column = stored.column;
  if (IsUncalculated(stored)) return {column, kUncalculated};
  const std::string_view type = stored.type;
  if (type == "inlineStr") return {column, kText, *std::move(stored.value)};
  if (type == "str") return {column, kText, Unescaped(*std::move(stored.value))};
  const std::string_view value = Trim(*stored.value);
  if (value.empty()) return {column};
  if (type.empty() || type == "n") return DecodeNumber(stored, row);
  if (type == "s") {
    std::optional<std::string> text = strings_.Find(ParseInt64(value).value_or(-1));
    if (!text) FailAt(column, row, "refers to a shared string that is missing");
    return {column, kText, *std::move(text)};
  }
  if (type == "b" && (value == "1" || value == "true")) return {column, kBoolean, "true"};
  if (type == "b" && (value == "0" || value == "false")) return {column, kBoolean, "false"};
  if (type == "d") return {column, kMoment, std::string(value)};
  if (type == "e") return {column, kError, std::string(value)};
  FailAt(column, row, "has a value of no known type");
}

Cell SheetReader::DecodeNumber(const StoredCell& stored, int64_t row) const {
  // Without its style, a date would pass for a number.
  if (stored.style > 0 && stored.style >= book_.styles.size()) {
    FailAt(stored.column, row, "refers to a style that is missing");
  }
  const CellStyle style = book_.styles.empty() ? CellStyle() : book_.styles[stored.style];
  const std::string_view value = Trim(*stored.value);
  if (style.is_temporal()) {
    if (std::optional<std::string> text = MomentText(value, style, book_.counts_from_1904)) {
      return {stored.column, Cell::Kind::kMoment, *std::move(text)};
    }
  }
  std::optional<std::string> text = NumberText(value);
  // Some libraries store NaN and the infinities, for which Excel has only this error.
  if (!text) return {stored.column, Cell::Kind::kError, "#NUM!"};
  if (text->size() < style.padded_width && text->find_first_of("-.e") == std::string::npos) {
    text->insert(0, style.padded_width - text->size(), '0');
  }
  return {stored.column, Cell::Kind::kNumber, *std::move(text)};
}

// A library that cannot calculate stores nothing for a formula, as openpyxl does, or a 0 in place
// of its result, as XlsxWriter does.
bool SheetReader::IsUncalculated(const StoredCell& stored) const {
  if (!stored.formula) return false;
  if (!stored.value) return true;
  if (stored.type == "str" || stored.type == "inlineStr") return false;
  return stored.value->empty() ||
         (book_.awaits_calculation && stored.type.empty() && stored.value == "0");
}

void SheetReader::FailAt(int column, int64_t row, std::string_view problem) const {
  xml_.Fail(fmt::format("cell {} {}", CellName(column, row), problem));
}

}  // namespace lakepact::xlsx
