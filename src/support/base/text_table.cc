#include "support/base/text_table.h"

#include <utf8proc.h>
#include <algorithm>
#include <utility>

#include "support/base/text.h"
#include "support/base/unicode.h"

namespace lakepact {
namespace {

// One long value should not pad every other line.
constexpr size_t kMaxWidth = 60;

size_t Width(std::string_view text) {
  size_t width = 0;
  for (const char32_t point : CodePoints(text)) {
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(point));
  }
  return width;
}

}  // namespace

TextTable::TextTable(Row header) : right_(header.size()) { Add(std::move(header)); }

void TextTable::Add(Row row) {
  for (std::string& cell : row) cell = Printable(cell);
  rows_.push_back(std::move(row));
}

std::string TextTable::Take() {
  if (widths_.empty()) {
    Row rule;
    for (size_t column = 0; column < right_.size(); ++column) {
      size_t width = 0;
      for (const Row& row : rows_) width = std::max(width, Width(row[column]));
      rule.emplace_back(widths_.emplace_back(std::min(width, kMaxWidth)), '-');
    }
    rows_.insert(rows_.begin() + 1, std::move(rule));
  }
  std::string out;
  for (const Row& row : std::exchange(rows_, {})) Print(row, out);
  return out;
}

void TextTable::Print(const Row& row, std::string& out) const {
  size_t spaces = 0;
  for (size_t column = 0; column < row.size(); ++column) {
    const size_t padding = widths_[column] - std::min(widths_[column], Width(row[column]));
    if (right_[column]) spaces += padding;
    if (!row[column].empty()) out.append(std::exchange(spaces, 0), ' ').append(row[column]);
    spaces += 2 + (right_[column] ? 0 : padding);
  }
  out += '\n';
}

}  // namespace lakepact
