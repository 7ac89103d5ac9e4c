#include "formats/input/columns.h"

#include <fmt/format.h>
#include <utf8proc.h>
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <unordered_set>

#include "lakepact/diagnostic.h"
#include "support/base/ascii.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr std::string_view kUnnamedPrefix = "(unnamed ";

std::string FoldCase(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype([](void* bytes) { std::free(bytes); })> owner(folded);
  return size < 0 ? AsciiLower(text) : std::string(reinterpret_cast<const char*>(folded), size);
}

// Takes the spaces, no-break spaces and underscores that `text` starts with.
bool TakeGap(std::string_view& text) {
  const size_t size = text.size();
  while (!text.empty()) {
    const bool is_no_break = text.starts_with("\u00a0");
    if (!is_no_break && !std::string_view(" _\t\r\n").contains(text.front())) break;
    text.remove_prefix(is_no_break ? 2 : 1);
  }
  return text.size() < size;
}

// `_id` is not `id`, so a gap may differ but not vanish.
bool HasSameWords(std::string_view a, std::string_view b) {
  while (TakeGap(a) == TakeGap(b)) {
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (!EqualsIgnoreAsciiCase(a.substr(0, 1), b.substr(0, 1))) break;
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return false;
}

}  // namespace

std::optional<size_t> FindColumn(const std::vector<std::string>& file_columns,
                                 std::string_view wanted) {
  if (const auto exact = std::ranges::find(file_columns, wanted); exact != file_columns.end()) {
    return exact - file_columns.begin();
  }
  if (wanted.starts_with(kUnnamedPrefix)) {
    std::vector<std::string> named = file_columns;
    NameUnnamedColumns(named);
    const auto found = std::ranges::find(named, wanted);
    return found == named.end() ? std::nullopt : std::optional<size_t>(found - named.begin());
  }
  wanted = Trim(wanted);
  const bool ascii = IsAscii(wanted);
  const std::string folded = ascii ? "" : FoldCase(wanted);
  for (const auto same : {EqualsIgnoreAsciiCase, HasSameWords}) {
    std::optional<size_t> found;
    for (size_t i = 0; i < file_columns.size(); ++i) {
      const std::string_view name = Trim(file_columns[i]);
      if (ascii ? !same(name, wanted) : !same(FoldCase(name), folded)) continue;
      if (found) return std::nullopt;
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

void NameUnnamedColumns(std::vector<std::string>& columns) {
  for (int count = 0; std::string& name : columns) {
    if (Trim(name).empty()) name = fmt::format("{}{})", kUnnamedPrefix, ++count);
  }
}

std::optional<std::string_view> FindRepeatedColumn(const std::vector<std::string>& columns) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : columns) {
    if (!Trim(name).empty() && !seen.insert(name).second) return name;
  }
  return std::nullopt;
}

void RequireDistinctColumns(const std::vector<std::string>& columns, std::string_view path) {
  if (const auto name = FindRepeatedColumn(columns)) {
    throw Error(codes::kCorrupt,
                fmt::format("{} has more than one column named \"{}\"", path, Printable(*name)),
                "columns are matched by name, so give each its own");
  }
}

}  // namespace lakepact::source
