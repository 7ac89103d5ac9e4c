#include "formats/csv/csv_titles.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>

#include "formats/input/columns.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

bool IsFilled(std::string_view cell) { return !Trim(cell).empty(); }

// A word that no writer puts in place of a missing number.
bool IsWord(std::string_view cell) {
  static constexpr std::string_view kNullWords[] = {"",     "na",   "n/a", "#n/a", "nan",
                                                    "null", "none", "-",   "\\n"};
  return cell.find_first_of("0123456789") == std::string_view::npos &&
         !std::ranges::contains(kNullWords, AsciiLower(Trim(cell)));
}

}  // namespace

bool MayBeRecord(const std::vector<std::string>& cells, const std::vector<std::string>& header,
                 bool is_set_off, const TextOptions& options) {
  const auto filled = static_cast<size_t>(std::ranges::count_if(cells, IsFilled));
  if (cells.size() != header.size() || filled == 0) return false;
  const auto count = [&](const std::vector<std::string>& columns, auto condition) {
    return std::ranges::count_if(columns, [&](const std::string& name) {
      const std::optional<size_t> column = FindColumn(header, name);
      return column && condition(cells[*column]);
    });
  };
  // A spreadsheet pads a title with empty cells, to the width of its table.
  if (filled > 1 && filled * 2 > cells.size()) return true;
  return !is_set_off && count(options.with_digits, IsWord) == 0 &&
         count(options.required, std::not_fn(IsFilled)) < 2;
}

}  // namespace lakepact::source
