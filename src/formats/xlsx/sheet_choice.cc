#include "formats/xlsx/sheet_choice.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <vector>

#include "formats/input/columns.h"
#include "formats/xlsx/sheet_table.h"
#include "support/base/text.h"

namespace lakepact::xlsx {
namespace {

using Sheets = std::vector<const Sheet*>;

constexpr size_t kMaxSheetsNamed = 10;
// Each look at a sheet goes through the archive's directory.
constexpr size_t kMaxSheetsSearched = 1000;

// How well a sheet suits the contract, from the worst to the best.
enum class Fit { kEmpty, kHidden, kNoColumn, kSomeColumns, kRequiredColumns, kAllColumns };

Fit FitOf(const SheetTable& table, const source::TextOptions& options) {
  if (table.is_empty()) return Fit::kEmpty;
  const auto has = [&](const std::string& name) {
    return source::FindColumn(table.names(), name).has_value();
  };
  const size_t found = options.columns.empty() ? std::ranges::count_if(options.expected, has) : 0;
  if (found == 0) return table.sheet().is_hidden ? Fit::kHidden : Fit::kNoColumn;
  if (found == options.expected.size()) return Fit::kAllColumns;
  return found * 2 > options.expected.size() && std::ranges::all_of(options.required, has)
             ? Fit::kRequiredColumns
             : Fit::kSomeColumns;
}

std::string ListNames(const Sheets& sheets) {
  std::string names;
  for (const Sheet* const sheet : sheets | std::views::take(kMaxSheetsNamed)) {
    names += fmt::format("{}\"{}\"{}", names.empty() ? "" : ", ", Printable(sheet->name),
                         sheet->is_hidden ? " (hidden)" : "");
  }
  return sheets.size() > kMaxSheetsNamed ? names + " and others" : names;
}

std::string HowToChoose(const Sheets& sheets) {
  return fmt::format("pass --sheet (in a contract: dialect.sheetName) with one of {}",
                     ListNames(sheets));
}

const Sheet& FindNamed(const Workbook& book, const Sheets& sheets,
                       const source::TextOptions& options) {
  // Excel allows no two names that differ only in case.
  const auto found = std::ranges::find_if(sheets, [&](const Sheet* sheet) {
    return options.sheet.empty() ? sheet - book.sheets.data() + 1 == options.sheet_number
                                 : EqualsIgnoreAsciiCase(sheet->name, options.sheet);
  });
  if (found != sheets.end()) return **found;
  const std::string wanted = options.sheet.empty() ? fmt::format("number {}", options.sheet_number)
                                                   : fmt::format("\"{}\"", options.sheet);
  throw Error(codes::kNotFound, fmt::format("{} has no worksheet {}", book.package.path, wanted),
              HowToChoose(sheets));
}

[[noreturn]] void RefuseToChoose(const Workbook& book, const Sheets& sheets,
                                 std::string_view what) {
  throw Error(codes::kAmbiguousSheet,
              fmt::format("{} has {} sheets{}", book.package.path, sheets.size(), what),
              HowToChoose(sheets));
}

}  // namespace

const Sheet& ChooseSheet(const Workbook& book, SharedStrings& strings,
                         const source::TextOptions& options) {
  Sheets sheets;
  for (const Sheet& sheet : book.sheets) {
    if (!sheet.part.empty()) sheets.push_back(&sheet);
  }
  if (sheets.empty()) ThrowDamaged(book.package.path, "it holds no worksheet");
  if (!options.sheet.empty() || options.sheet_number > 0) return FindNamed(book, sheets, options);
  if (sheets.size() == 1) return *sheets.front();
  if (sheets.size() > kMaxSheetsSearched) RefuseToChoose(book, sheets, "");

  std::map<Fit, Sheets> by_fit;
  for (const Sheet* const sheet : sheets) {
    by_fit[FitOf(SheetTable(book, *sheet, strings, options), options)].push_back(sheet);
  }
  const auto& [fit, best] = *by_fit.rbegin();
  if (best.size() > 1 && fit != Fit::kEmpty) {
    RefuseToChoose(book, best,
                   fit >= Fit::kRequiredColumns ? " with the contract's columns" : " with data");
  }
  const auto rivals = by_fit.find(Fit::kRequiredColumns);
  if (fit == Fit::kAllColumns && rivals != by_fit.end() && options.notify) {
    options.notify(codes::kIrregularFile,
                   fmt::format("{}: only the sheet {} has all of the contract's columns, so {} is "
                               "not read; --sheet chooses",
                               book.package.path, ListNames(best), ListNames(rivals->second)),
                   source::Setting::kNone);
  }
  return *best.front();
}

}  // namespace lakepact::xlsx
