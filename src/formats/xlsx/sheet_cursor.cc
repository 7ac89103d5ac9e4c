#include "formats/xlsx/sheet_cursor.h"

#include <arrow/array/builder_binary.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "formats/csv/csv_split.h"
#include "formats/input/columns.h"
#include "formats/xlsx/sheet_choice.h"
#include "formats/xlsx/sheet_table.h"
#include "support/base/text.h"
#include "support/columnar/csv_cell.h"
#include "support/columnar/status.h"

namespace lakepact::xlsx {
namespace {

using source::Setting;
using source::TextOptions;

constexpr int kMaxRowsTold = 5;
constexpr std::string_view kErrorValues =
    "#NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM! #N/A #SPILL! #CALC! #GETTING_DATA";

// A workbook, open at the first row below the header of the chosen sheet.
struct ChosenSheet {
  ChosenSheet(Package package, const TextOptions& options)
      : book(ReadWorkbook(std::move(package))),
        strings(book, options.memory_limit),
        table(book, ChooseSheet(book, strings, options), strings, options) {
    table.CheckHeader();
  }

  Workbook book;
  SharedStrings strings;
  SheetTable table;
};

// The cells left and right of the header are the margin. It counts as one more column, without a
// name, as the sheet would have such columns if it were saved as CSV.
bool IsInMargin(const SheetTable& table, const Cell& cell) {
  return !table.Spans(cell) && !Trim(cell.text).empty();
}

// It reads on until it finds one.
bool HasValueInMargin(SheetTable& table) {
  if (!table.MayHaveMargin()) return false;
  const auto is_in_margin = [&](const Cell& cell) { return IsInMargin(table, cell); };
  while (const std::optional<Row> row = table.Next()) {
    if (std::ranges::any_of(row->cells, is_in_margin)) return true;
  }
  return false;
}

// Builds one wanted column. Numbers, booleans and dates have no spelling in a workbook, so they get
// the one that the column's field expects of text.
class ColumnBuilder {
 public:
  ColumnBuilder(const std::string& name, int column, const TextOptions& options)
      : column_(column),
        empty_is_text_(std::ranges::contains(options.empty_is_text, name)),
        is_text_(!std::ranges::contains(options.with_digits, name)) {
    if (const auto own = options.spellings.find(name); own != options.spellings.end()) {
      spelling_ = own->second;
    } else if (!options.decimal_char.empty() && !std::ranges::contains(options.expected, name)) {
      spelling_.point = options.decimal_char;
    }
  }

  void Add(const Row& row) {
    const auto cell = std::ranges::lower_bound(row.cells, column_, {}, &Cell::column);
    if (cell == row.cells.end() || cell->column != column_) {
      return columnar::Check(empty_is_text_ ? values_.AppendEmptyValue() : values_.AppendNull());
    }
    // Only an error that is declared to be a null value gets this far.
    if (cell->kind == Cell::Kind::kError) return AddNull();
    std::string spelt;
    columnar::Check(values_.Append(Spell(*cell, spelt)));
  }

  void AddNull() { columnar::Check(values_.AppendNull()); }
  std::shared_ptr<arrow::Array> Finish() { return columnar::Unwrap(values_.Finish()); }

 private:
  std::string_view Spell(const Cell& cell, std::string& spelt) const {
    const std::string& text = cell.text;
    if (cell.kind == Cell::Kind::kBoolean) return text == "true" ? spelling_.yes : spelling_.no;
    if (cell.kind == Cell::Kind::kMoment && spelling_.marks_dates) {
      return spelt.append(source::kIsoDateMark).append(text);
    }
    if (cell.kind == Cell::Kind::kNumber && spelling_.point != "." && text.contains('.')) {
      return spelt.append(text).replace(text.find('.'), 1, spelling_.point);
    }
    // In text, the point of `1.234` may group thousands. That of `1.2340` cannot.
    const bool looks_grouped = text.size() > 4 && text[text.size() - 4] == '.';
    if (cell.kind == Cell::Kind::kNumber && !is_text_ && looks_grouped && !text.contains('e')) {
      return spelt.append(text).append("0");
    }
    return text;
  }

  int column_;
  bool empty_is_text_;
  bool is_text_;
  source::JsonSpelling spelling_;
  arrow::StringBuilder values_;
};

// A sheet is one stream of XML, so its readers take turns.
class SheetCursor final : public source::Cursor {
 public:
  SheetCursor(Package package, const TextOptions& options, const std::vector<std::string>& wanted)
      : options_(options),
        sheet_(std::move(package), options),
        table_(sheet_.table),
        last_row_(table_.header_row()) {
    std::vector<std::string> names = table_.names();
    if (has_margin_) names.emplace_back();
    columns_.reserve(wanted.size());
    for (const std::string& name : wanted) {
      const std::optional<size_t> index = source::FindColumn(names, name);
      columns_.push_back(index
                             ? std::make_unique<ColumnBuilder>(
                                   name, table_.first_column() + static_cast<int>(*index), options)
                             : nullptr);
    }
    next_ = ReadRow();
  }

  bool Next(source::Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    try {
      Fill(batch);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    return batch.rows > 0;
  }

  double progress() const override { return progress_; }

 private:
  struct Flaw {
    std::string reason;
    Setting remedy = Setting::kNone;
  };

  void Fill(source::Batch& batch) {
    for (size_t bytes = 0; next_ && bytes < options_.block_size;) {
      const Row row = TakeRow();
      if (RepeatsHeader(row)) continue;
      Add(row, batch);
      bytes += (columns_.size() + 1) * sizeof(int64_t);
      for (const Cell& cell : row.cells) bytes += cell.text.size();
    }
    progress_ = table_.progress();
    if (batch.rows == 0) return;
    batch.first_row = batch.row_numbers.front();
    if (batch.row_numbers.back() - batch.first_row + 1 == batch.rows) batch.row_numbers.clear();
    batch.columns.reserve(columns_.size());
    for (const auto& column : columns_)
      batch.columns.push_back(column ? column->Finish() : nullptr);
  }

  // An empty row counts only if such rows are kept, and then only above the last row of data.
  Row TakeRow() {
    while (options_.empty_rows == source::EmptyRows::kKept && ++last_row_ < next_->number) {
      if (!table_.IsComment(last_row_)) return {.number = last_row_};
    }
    return std::exchange(next_, ReadRow()).value();
  }

  // Of the cells beside the header's columns it keeps the first, as text in the column of the
  // margin.
  std::optional<Row> ReadRow() {
    while (std::optional<Row> row = table_.Next()) {
      const auto is_beside = [&](const Cell& cell) { return !table_.Spans(cell); };
      if (!has_margin_ || std::ranges::none_of(row->cells, is_beside)) return row;
      const auto beside = std::ranges::find_if(
          row->cells, [&](const Cell& cell) { return IsInMargin(table_, cell); });
      // Only a rule on unnamed columns looks at it.
      const bool keeps = options_.names_unnamed_columns && beside != row->cells.end();
      Cell margin{.column = table_.end_column(), .text = keeps ? beside->text : ""};
      std::erase_if(row->cells, is_beside);
      if (keeps) row->cells.push_back(std::move(margin));
      if (!row->cells.empty()) return row;
    }
    sheet_.strings.Finish();
    return std::nullopt;
  }

  std::vector<std::string> Texts(const Row& row) const {
    return TextsOf(row, table_.first_column(), table_.names().size());
  }

  // Tables that were pasted one below the other keep their headers.
  bool RepeatsHeader(const Row& row) const {
    const std::vector<std::string>& names = table_.names();
    const auto is_name = [&](const Cell& cell) {
      return cell.kind == Cell::Kind::kText && source::FindColumn(names, cell.text).has_value();
    };
    if (table_.header_row() == 0 || row.cells.size() < 2 ||
        !std::ranges::all_of(row.cells, is_name)) {
      return false;
    }
    const std::vector<std::string> texts = Texts(row);
    if (texts == names) return true;
    if (!options_.suspects_total) return false;
    bool is_in_order = true;
    for (size_t i = 0; i < names.size(); ++i) {
      if (Trim(names[i]).empty()) continue;
      const std::optional<size_t> column = source::FindColumn(texts, names[i]);
      if (!column) return false;
      is_in_order &= *column == i;
    }
    if (is_in_order) return true;
    throw Error(
        codes::kIrregularFile,
        fmt::format("{}, row {}: the row repeats the header with its columns in another order",
                    table_.place(), row.number),
        "move each table to a sheet of its own; if the row is data, set commentRows: [] in "
        "the contract's dialect");
  }

  void Add(const Row& row, source::Batch& batch) {
    std::optional<Flaw> flaw = FindFlaw(row);
    for (const std::unique_ptr<ColumnBuilder>& column : columns_) {
      if (column) flaw ? column->AddNull() : column->Add(row);
    }
    if (flaw) {
      if (options_.notify && rows_told_++ < kMaxRowsTold) {
        options_.notify(codes::kMalformedRecord,
                        fmt::format("{}: {}", table_.place(), flaw->reason), flaw->remedy);
      }
      batch.malformed.push_back({batch.rows, std::move(flaw->reason), AsCsv(row)});
    }
    // Skipped rows keep their numbers, so a row has the same one whatever is skipped.
    batch.row_numbers.push_back(row.number - table_.header_row());
    ++batch.rows;
  }

  std::optional<Flaw> FindFlaw(const Row& row) const {
    for (const Cell& cell : row.cells) {
      if (std::optional<Flaw> flaw = FindFlaw(cell)) {
        flaw->reason = fmt::format("cell {} {}", CellName(cell.column, row.number), flaw->reason);
        return flaw;
      }
    }
    if (!options_.suspects_total) return std::nullopt;
    const std::vector<std::string>& names = table_.names();
    if (table_.header_row() > 0 && names.size() == 1 && Texts(row) == names) {
      return Flaw{fmt::format("row {} repeats the header", row.number), Setting::kTotalRow};
    }
    if (next_ || !source::LooksLikeTotal(Texts(row))) return std::nullopt;
    return Flaw{fmt::format("the last row, {}, looks like a total", row.number),
                Setting::kTotalRow};
  }

  std::optional<Flaw> FindFlaw(const Cell& cell) const {
    if (!table_.Spans(cell) && !has_margin_) return Flaw{"lies outside the table's columns"};
    if (cell.is_total && options_.suspects_total) {
      return Flaw{"is a total of its column", Setting::kTotalRow};
    }
    if (cell.kind == Cell::Kind::kUncalculated) {
      return Flaw{"has a formula that was never calculated; open the file in Excel and save it"};
    }
    if (cell.kind != Cell::Kind::kError || std::ranges::contains(options_.null_values, cell.text)) {
      return std::nullopt;
    }
    return Flaw{IsAmong(cell.text, kErrorValues) ? "holds the error " + cell.text
                                                 : "holds an error"};
  }

  std::string AsCsv(const Row& row) const {
    const int last = std::max(row.cells.back().column + 1 - table_.first_column(),
                              static_cast<int>(table_.names().size()));
    std::string line;
    for (const std::string& text : TextsOf(row, table_.first_column(), last)) {
      if (!text.empty()) columnar::AppendCsvCell(text, line);
      line += ',';
    }
    line.pop_back();
    return line;
  }

  const TextOptions& options_;
  std::atomic<double> progress_ = 0;

  std::mutex mutex_;
  ChosenSheet sheet_;
  SheetTable& table_;
  bool has_margin_ = table_.MayHaveMargin();
  /// Null for a column that the sheet lacks.
  std::vector<std::unique_ptr<ColumnBuilder>> columns_;
  /// Nullopt once the last row has been taken.
  std::optional<Row> next_;
  /// In the sheet, of the row that was taken last. It is kept up only if empty rows are.
  int64_t last_row_;
  int64_t rows_told_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

source::Heading ReadSheetHeading(Package package, const TextOptions& options) {
  ChosenSheet chosen(std::move(package), options);
  SheetTable& table = chosen.table;
  std::vector<std::string> names = table.names();
  if (HasValueInMargin(table)) names.emplace_back();
  return {.columns = std::move(names),
          .numbering = fmt::format("s{}h{}", &table.sheet() - chosen.book.sheets.data(),
                                   table.header_row())};
}

std::unique_ptr<source::Cursor> OpenSheet(Package package, const TextOptions& options,
                                          const std::vector<std::string>& wanted) {
  return std::make_unique<SheetCursor>(std::move(package), options, wanted);
}

}  // namespace lakepact::xlsx
