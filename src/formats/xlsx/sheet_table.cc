#include "formats/xlsx/sheet_table.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/csv/csv_titles.h"
#include "formats/input/columns.h"
#include "support/base/text.h"

namespace lakepact::xlsx {
namespace {

constexpr size_t kMaxRowsAboveHeader = 50;
constexpr size_t kMaxBytesAboveHeader = 4 << 20;

bool IsBlankCell(const Cell& cell) {
  return cell.kind == Cell::Kind::kText && Trim(cell.text).empty();
}

size_t CountFilled(const Row& row) {
  return row.cells.size() - std::ranges::count_if(row.cells, IsBlankCell);
}

}  // namespace

std::vector<std::string> TextsOf(const Row& row, int first, size_t width) {
  std::vector<std::string> texts(width);
  for (const Cell& cell : row.cells) {
    if (cell.column >= first && std::cmp_less(cell.column - first, width)) {
      texts[cell.column - first] = cell.text;
    }
  }
  return texts;
}

SheetTable::SheetTable(const Workbook& book, const Sheet& sheet, SharedStrings& strings,
                       const source::TextOptions& options)
    : sheet_(sheet), options_(options), reader_(book, sheet, strings) {
  std::optional<Row> first = Read();
  if (!first) return;
  is_empty_ = false;
  ahead_.push_back(*std::move(first));
  if (!options.columns.empty()) {
    names_ = options.columns;
  } else if (options.header_rows.empty()) {
    Search();
  } else {
    JoinDeclaredRows();
  }
}

std::optional<Row> SheetTable::Next() {
  if (ahead_.empty()) return Read();
  Row row = std::move(ahead_.front());
  ahead_.pop_front();
  return row;
}

std::optional<Row> SheetTable::Read() {
  const std::string& comment = options_.syntax.comment;
  while (std::optional<Row> row = reader_.Next()) {
    const Cell& first = row->cells.front();
    const bool is_comment = !comment.empty() && first.kind == Cell::Kind::kText &&
                            (names_.empty() || first.column <= first_column_) &&
                            first.text.starts_with(comment);
    if (!is_comment && !std::ranges::contains(options_.comment_rows, row->number) &&
        !std::ranges::all_of(row->cells, IsBlankCell)) {
      return row;
    }
    if (is_comment) comments_.push_back(row->number);
  }
  return std::nullopt;
}

bool SheetTable::IsComment(int64_t row) const {
  return std::ranges::binary_search(comments_, row) ||
         std::ranges::contains(options_.comment_rows, row);
}

void SheetTable::Search() {
  const size_t expected = options_.expected.size();
  const bool is_plain = CountExpected(ahead_.front()) * 2 > expected;
  for (size_t bytes = 0;
       !is_plain && ahead_.size() <= kMaxRowsAboveHeader && bytes < kMaxBytesAboveHeader;) {
    std::optional<Row> row = Read();
    if (!row) break;
    for (const Cell& cell : row->cells) bytes += sizeof(cell) + cell.text.size();
    ahead_.push_back(*std::move(row));
  }
  size_t index = ByNames();
  if (index == 0 && CountExpected(ahead_.front()) == 0) index = ByShape();
  titles_.reserve(index);
  while (titles_.size() < index) titles_.push_back(Next().value());
  Accept(Next().value());
}

size_t SheetTable::CountExpected(const Row& row) const {
  const std::vector<std::string> texts(std::from_range,
                                       row.cells | std::views::transform(&Cell::text));
  return std::ranges::count_if(options_.expected, [&](const std::string& name) {
    return source::FindColumn(texts, name).has_value();
  });
}

size_t SheetTable::ByNames() const {
  const auto best =
      std::ranges::max_element(ahead_, {}, [&](const Row& row) { return CountExpected(row); });
  // A value that happens to be a column's name makes no header.
  const size_t matches = CountExpected(*best);
  const size_t expected = options_.expected.size();
  const bool is_convincing = matches >= std::min<size_t>(expected, 2) &&
                             matches * 2 >= std::min(expected, CountFilled(*best));
  return is_convincing ? best - ahead_.begin() : 0;
}

// Titles fill at most half of the table's width. The header is the first row that is wider, if it
// holds only text, and either lies below an empty row or has another wide row below it.
size_t SheetTable::ByShape() const {
  const size_t width = std::ranges::max(ahead_ | std::views::transform(CountFilled));
  const auto is_wide = [&](const Row& row) { return CountFilled(row) * 2 > width; };
  const auto header = std::ranges::find_if(ahead_, is_wide);
  if (header == ahead_.begin()) return 0;
  const auto is_text = [](const Cell& cell) { return cell.kind == Cell::Kind::kText; };
  const bool is_set_off = header->number > (header - 1)->number + 1;
  const bool has_rows = header + 1 != ahead_.end() && is_wide(header[1]);
  return std::ranges::all_of(header->cells, is_text) && (is_set_off || has_rows)
             ? header - ahead_.begin()
             : 0;
}

// An upper row's name spans the empty cells to its right, as a merged cell does.
void SheetTable::JoinDeclaredRows() {
  const int64_t last = std::ranges::max(options_.header_rows);
  std::vector<Row> rows;
  std::optional<Row> row = Next();
  for (; row && row->number <= last; row = Next()) {
    if (std::ranges::contains(options_.header_rows, row->number)) rows.push_back(*std::move(row));
  }
  if (row) ahead_.push_back(*std::move(row));
  if (rows.empty() || rows.back().number != last) return;
  Row whole{.number = last};
  for (const Row& each : rows) whole.cells.append_range(each.cells);
  std::ranges::sort(whole.cells, {}, &Cell::column);
  Accept(whole);
  names_ = TextsOf(rows.back(), first_column_, names_.size());
  for (const Row& above : rows | std::views::reverse | std::views::drop(1)) {
    const std::vector<std::string> groups = TextsOf(above, first_column_, names_.size());
    std::string_view group;
    for (auto&& [name, own] : std::views::zip(names_, groups)) {
      if (!Trim(own).empty()) group = Trim(own);
      if (group.empty()) continue;
      name = fmt::format("{}{}{}", group, name.empty() ? "" : options_.header_join, name);
    }
  }
}

void SheetTable::Accept(const Row& row) {
  header_row_ = row.number;
  first_column_ = std::ranges::find_if_not(row.cells, IsBlankCell)->column;
  const int last = std::ranges::find_last_if_not(row.cells, IsBlankCell).front().column;
  names_ = TextsOf(row, first_column_, last - first_column_ + 1);
}

void SheetTable::CheckHeader() const {
  if (is_empty_) return;
  if (names_.empty()) {
    throw Error(
        codes::kCorrupt,
        fmt::format("{} has no header in row {}", place(), std::ranges::max(options_.header_rows)),
        "check which row --header-row, or the contract, names as the header");
  }
  // A sheet without a header has a row in its place, so the name is not printed.
  if (const std::optional<std::string_view> name = source::FindRepeatedColumn(names_)) {
    const auto first = std::ranges::find(names_, *name);
    const auto second = std::find(first + 1, names_.end(), *name);
    const auto cell = [&](auto at) {
      return CellName(first_column_ + static_cast<int>(at - names_.begin()), header_row_);
    };
    throw Error(
        codes::kCorrupt,
        fmt::format("{} has the same name in cells {} and {}", place(), cell(first), cell(second)),
        "give each column a name of its own, or name the header's row with --header-row");
  }
  if (!titles_.empty()) CheckTitles();
}

// A sheet that was sorted together with its header has rows above that.
void SheetTable::CheckTitles() const {
  bool is_set_off = false;
  int64_t below = header_row_;
  for (const Row& above : titles_ | std::views::reverse) {
    is_set_off |= std::exchange(below, above.number) > above.number + 1;
    // Without a contract, `ByShape` is all that there is to go by.
    if (options_.expected.empty() ||
        !source::MayBeRecord(TextsOf(above, first_column_, names_.size()), names_, is_set_off,
                             options_)) {
      continue;
    }
    throw Error(codes::kDataAboveHeader,
                fmt::format("{} has its header in row {}, and row {} may be a row of data", place(),
                            header_row_, above.number),
                fmt::format("move the header to the top; if the rows above it are no data, pass "
                            "--header-row {} (in a contract: headerRows)",
                            header_row_));
  }
  if (!options_.notify) return;
  options_.notify(
      codes::kIrregularFile,
      fmt::format("{} has its header in row {}; the rows above are skipped", place(), header_row_),
      source::Setting::kHeaderRow);
}

}  // namespace lakepact::xlsx
