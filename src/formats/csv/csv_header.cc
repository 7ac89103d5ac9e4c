#include "formats/csv/csv_header.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "formats/csv/csv_split.h"
#include "formats/csv/csv_titles.h"
#include "formats/input/columns.h"
#include "formats/text/encoding.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::source {
namespace {

using Kind = CsvSplitter::Kind;

constexpr size_t kMaxHeaderSize = 4 << 20;
constexpr size_t kMaxTitleRows = 50;

// One record near the top of the file, as one syntax splits it.
struct HeaderRow {
  CsvSyntax syntax;
  Kind kind = Kind::kMisquoted;
  std::vector<std::string> cells;
  size_t begin = 0;
  size_t end = 0;
  // How many of the expected names it holds.
  size_t matches = 0;
  bool all_quoted = true;

  size_t filled() const {
    return std::ranges::count_if(cells, [](const std::string& c) { return !Trim(c).empty(); });
  }
};

class HeaderReader {
 public:
  HeaderReader(TextBuffer& buffer, char separator, const TextOptions& options)
      : buffer_(buffer), options_(options), syntax_(options.syntax), usual_(1, separator) {}

  CsvHeader Take() && {
    TakeSeparatorLine();
    if (!options_.columns.empty()) {
      header_.syntax = syntax_;
      if (syntax_.separator.empty()) header_.syntax.separator = usual_;
      header_.names = options_.columns;
    } else if (options_.header_rows.empty()) {
      Search();
    } else {
      JoinDeclaredRows();
    }
    if (header_.syntax.separator.empty()) header_.syntax.separator = usual_;
    RequireDistinctNames();
    header_.width = header_.names.size();
    if (MayBeUnquoted()) header_.syntax.unquoted_width = header_.width;
    DropEmptyLastColumns();
    return std::move(header_);
  }

 private:
  // TSV has no quoting, but spreadsheets and many libraries write it with that of CSV.
  bool MayBeUnquoted() const {
    const CsvSyntax& syntax = header_.syntax;
    const auto has_quote = [](const std::string& row) { return row.contains('"'); };
    return syntax.separator == "\t" && syntax.quote == '"' && !options_.quote_is_stated &&
           !syntax.escape && header_.width > 1 && std::ranges::none_of(header_.written, has_quote);
  }

  // A file without a header has a row in its place, so only an expected name is printed.
  void RequireDistinctNames() const {
    const std::vector<std::string>& names = header_.names;
    const std::optional<std::string_view> name = FindRepeatedColumn(names);
    if (!name) return;
    if (FindColumn(options_.expected, *name)) RequireDistinctColumns(names, buffer_.path());
    const auto first = std::ranges::find(names, *name);
    const auto second = std::find(first + 1, names.end(), *name);
    throw Error(codes::kCorrupt,
                fmt::format("columns {} and {} of {} have the same name", first - names.begin() + 1,
                            second - names.begin() + 1, buffer_.path()),
                "the first line must name the columns, and give each a name of its own");
  }

  bool HasTextAt(size_t at) {
    while (at >= buffer_.text().size() && !buffer_.at_end()) buffer_.Grow();
    return at < buffer_.text().size();
  }

  void RequireDecoded(size_t size) const {
    const std::string_view text = buffer_.text().substr(0, size);
    if (!HasDecoded(text)) FailDecoding(text, header_.lines + 1, buffer_.path(), options_.encoding);
  }

  int64_t LineOf(const HeaderRow& row) const {
    return header_.lines + CountLines(buffer_.text().substr(0, row.begin)) + 1;
  }

  void NoteWritten(const HeaderRow& row) {
    const std::string_view text = buffer_.text().substr(row.begin, row.end - row.begin);
    header_.written.emplace_back(text.substr(0, text.find_last_not_of("\r\n") + 1));
  }

  void Consume(size_t size, int64_t rows) {
    RequireDecoded(size);
    header_.lines += CountLines(buffer_.Take(size));
    header_.rows += rows;
  }

  // Excel's way to name the separator.
  void TakeSeparatorLine() {
    if (!HasTextAt(0)) return;
    const std::string_view text = buffer_.text();
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    const size_t size = line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1);
    if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
    if (line.size() != 5 || !EqualsIgnoreAsciiCase(line.substr(0, 4), "sep=")) return;
    if (syntax_.separator.empty()) syntax_.separator = line.substr(4);
    Consume(size, 1);
  }

  HeaderRow Split(size_t at, CsvSyntax syntax) {
    CsvSplitter record(syntax);
    while (!record.Split(buffer_.text().substr(at), buffer_.at_end())) {
      if (buffer_.at_end() || buffer_.text().size() - at >= kMaxHeaderSize) {
        return {.begin = at, .end = buffer_.text().size()};
      }
      buffer_.Grow();
    }
    HeaderRow row{.syntax = std::move(syntax), .begin = at, .end = at + record.size()};
    if (!record.text().contains('\0')) row.kind = record.kind();
    if (row.kind == Kind::kMisquoted || row.kind == Kind::kTooWide) return row;
    for (size_t i = 0; i < record.width(); ++i) {
      row.cells.emplace_back(record.cell(i));
      row.all_quoted &= record.is_quoted(i);
    }
    return row;
  }

  // A space after every separator is layout, and no part of the values.
  HeaderRow SplitBy(size_t at, std::string separator) {
    CsvSyntax syntax = syntax_;
    syntax.separator = std::move(separator);
    HeaderRow row = Split(at, syntax);
    if (!syntax.skip_initial_space && row.cells.size() > 1 &&
        std::ranges::all_of(row.cells | std::views::drop(1),
                            [](const std::string& cell) { return cell.starts_with(' '); })) {
      syntax.skip_initial_space = true;
      row = Split(at, syntax);
    }
    row.matches = std::ranges::count_if(options_.expected, [&](const std::string& name) {
      return FindColumn(row.cells, name).has_value();
    });
    return row;
  }

  // The record at `at`, split by the separator that finds the most expected names. Failing that
  // by the usual one, or if it finds one column, by the one that finds the most.
  HeaderRow Read(size_t at) {
    if (!syntax_.separator.empty()) return SplitBy(at, syntax_.separator);
    HeaderRow best = SplitBy(at, usual_);
    const bool splits = best.cells.size() > 1;
    if (splits && best.matches * 2 >= options_.expected.size()) return best;
    for (const char* candidate : {",", ";", "\t", "|"}) {
      HeaderRow other = SplitBy(at, candidate);
      const bool wider = !splits && other.cells.size() > std::max<size_t>(best.cells.size(), 1);
      if (other.matches > best.matches || (other.matches == best.matches && wider)) {
        best = std::move(other);
      }
    }
    return best;
  }

  bool IsComment(const HeaderRow& row, size_t index) const {
    return row.kind == Kind::kComment ||
           std::ranges::contains(options_.comment_rows, header_.rows + index + 1);
  }

  void Search() {
    std::vector<HeaderRow> rows;
    while (rows.empty() && HasTextAt(0)) {
      HeaderRow row = Read(0);
      if (row.kind == Kind::kBlank || IsComment(row, 0)) {
        Consume(row.end, 1);
      } else {
        rows.push_back(std::move(row));
      }
    }
    if (rows.empty()) return;
    const bool is_plain = options_.expected.empty()
                              ? !MayBeTitle(rows.front())
                              : rows.front().matches * 2 > options_.expected.size();
    while (!is_plain && rows.size() <= kMaxTitleRows && rows.back().end < kMaxHeaderSize &&
           HasTextAt(rows.back().end)) {
      HeaderRow& row = rows.emplace_back(Read(rows.back().end));
      if (IsComment(row, rows.size() - 1)) row = {.kind = Kind::kBlank, .end = row.end};
    }
    size_t index = ByNames(rows);
    if (index == 0 && rows.front().matches == 0) index = ByShape(rows);
    if (index > 0) SkipTitles(rows, index);
    Accept(rows[index], index + 1);
  }

  // A file that went through `sort` has rows above its header.
  void SkipTitles(const std::vector<HeaderRow>& rows, size_t index) {
    const HeaderRow& header = rows[index];
    bool is_set_off = false;
    for (const HeaderRow& above : std::span(rows).first(index) | std::views::reverse) {
      is_set_off |= above.kind == Kind::kBlank;
      if (above.kind == Kind::kBlank || IsRemark(above) ||
          !MayBeRecord(Split(above.begin, header.syntax).cells, header.cells, is_set_off,
                       options_)) {
        continue;
      }
      throw Error(codes::kDataAboveHeader,
                  fmt::format("{} has its header on line {}, and line {} may be a row of data",
                              buffer_.path(), LineOf(header), LineOf(above)),
                  fmt::format("move the header to the top; if the lines above it are no data, pass "
                              "--header-row {} (in a contract: headerRows)",
                              header_.rows + index + 1));
    }
    if (!options_.notify) return;
    options_.notify(codes::kIrregularFile,
                    fmt::format("{} has its header on line {}; the lines above are skipped",
                                buffer_.path(), LineOf(header)),
                    Setting::kHeaderRow);
  }

  size_t ByNames(const std::vector<HeaderRow>& rows) const {
    const auto best = std::ranges::max_element(rows, {}, &HeaderRow::matches);
    // A value that happens to be a column's name makes no header.
    const size_t expected = options_.expected.size();
    const bool convincing = best->matches >= std::min<size_t>(expected, 2) &&
                            best->matches * 2 >= std::min(expected, best->filled());
    return convincing ? best - rows.begin() : 0;
  }

  static bool IsRemark(const HeaderRow& row) {
    return !row.cells.empty() && row.cells.front().starts_with("# ");
  }

  static bool MayBeTitle(const HeaderRow& row) { return row.filled() == 1 || IsRemark(row); }

  // Titles are set off by a blank row, or are remarks, and the table below them is wider.
  static size_t ByShape(const std::vector<HeaderRow>& rows) {
    for (size_t i = 1; i + 1 < rows.size(); ++i) {
      const HeaderRow& above = rows[i - 1];
      if (above.kind != Kind::kBlank && !MayBeTitle(above)) break;
      const HeaderRow& row = rows[i];
      const bool is_set_off = above.kind == Kind::kBlank || IsRemark(above);
      if (is_set_off && !MayBeTitle(row) && row.filled() > 1 && row.filled() == row.cells.size() &&
          row.cells.size() == rows[i + 1].cells.size() &&
          row.syntax.separator == rows[i + 1].syntax.separator) {
        return i;
      }
    }
    return 0;
  }

  // An upper row's name spans the empty cells to its right, as a merged cell does.
  void JoinDeclaredRows() {
    const int64_t last = std::ranges::max(options_.header_rows);
    std::vector<std::string> above;
    for (; header_.rows + 1 < last && HasTextAt(0);) {
      const HeaderRow row = Read(0);
      if (std::ranges::contains(options_.header_rows, header_.rows + 1)) {
        above.emplace_back(buffer_.text().substr(0, row.end));
        NoteWritten(row);
      }
      Consume(row.end, 1);
    }
    if (!HasTextAt(0) && header_.rows == 0) return;
    if (!HasTextAt(0) || header_.rows >= last) {
      throw Error(codes::kCorrupt, fmt::format("{} has no header in row {}", buffer_.path(), last),
                  "check which row --header-row, or the contract, names as the header");
    }
    Accept(Read(0), 1);
    CsvSplitter record(header_.syntax);
    for (const std::string& text : above | std::views::reverse) {
      record.Split(text, /*at_end=*/true);
      std::string_view group;
      for (size_t i = 0; i < header_.names.size(); ++i) {
        if (i < record.width() && !Trim(record.cell(i)).empty()) group = Trim(record.cell(i));
        std::string& name = header_.names[i];
        if (group.empty()) continue;
        name = fmt::format("{}{}{}", group, name.empty() ? "" : options_.header_join, name);
      }
    }
  }

  void Accept(const HeaderRow& row, int64_t rows) {
    if (row.kind == Kind::kTooWide) {
      throw Error(
          codes::kCorrupt,
          fmt::format("the header of {} has more than {} fields", buffer_.path(), kMaxFields),
          "check that the file is CSV, with one record a line");
    }
    if (row.kind == Kind::kMisquoted || row.cells.empty()) {
      throw Error(
          codes::kCorrupt, fmt::format("cannot read the header of {}", buffer_.path()),
          buffer_.text().substr(0, row.end).contains('\0')
              ? "it holds zero bytes; if the file is UTF-16 without a byte order mark, pass "
                "--encoding utf-16le or utf-16be"
              : "the first line must be text that names the columns, with every quote "
                "closed");
    }
    header_.syntax = row.syntax;
    header_.names = row.cells;
    NoteWritten(row);
    Consume(row.end, rows);
    if (!row.all_quoted || !HasTextAt(0)) return;
    const HeaderRow first = Split(0, row.syntax);
    header_.quotes_all = first.all_quoted && std::ranges::any_of(first.cells, IsDecimalNumber);
  }

  void DropEmptyLastColumns() {
    std::vector<std::string>& names = header_.names;
    if (names.size() < 2 || !Trim(names.back()).empty()) return;
    const HeaderRow first = HasTextAt(0) ? Split(0, header_.syntax) : HeaderRow{};
    while (names.size() > 1 && Trim(names.back()).empty() &&
           (first.cells.size() < names.size() || Trim(first.cells[names.size() - 1]).empty())) {
      names.pop_back();
    }
  }

  TextBuffer& buffer_;
  const TextOptions& options_;
  CsvSyntax syntax_;
  std::string usual_;
  CsvHeader header_;
};

}  // namespace

CsvHeader TakeCsvHeader(TextBuffer& buffer, char separator, const TextOptions& options) {
  return HeaderReader(buffer, separator, options).Take();
}

}  // namespace lakepact::source
