#include "formats/csv/csv_repeats.h"

#include <algorithm>
#include <optional>

#include "formats/input/columns.h"
#include "support/base/prefix.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr std::string_view kByteOrderMark = "\ufeff";

// Joined files may differ in their quotes.
bool StartsWithLine(std::string_view text, std::string_view header) {
  while (true) {
    while (text.starts_with('"')) text.remove_prefix(1);
    while (header.starts_with('"')) header.remove_prefix(1);
    if (header.empty()) return text.empty() || text.front() == '\n' || text.front() == '\r';
    if (!text.starts_with(header.front())) return false;
    text.remove_prefix(1);
    header.remove_prefix(1);
  }
}

// The same for both cases of an ASCII letter.
size_t Folded(char c) { return static_cast<unsigned char>(c) | 0x20U; }

// A mark or a space before an opening quote keeps it from being one.
std::string_view NameIn(std::string_view cell) {
  TakePrefix(cell, kByteOrderMark);
  cell = Trim(cell);
  if (TakePrefix(cell, '"') && cell.ends_with('"')) cell.remove_suffix(1);
  return cell;
}

}  // namespace

HeaderRepeats::HeaderRepeats(const CsvHeader& header, bool loosely)
    : written_(header.written), field_ends_(header.syntax.separator + "\r\n") {
  if (loosely && !written_.empty() && header.names.size() > 1) names_ = header.names;
  for (const std::string& written : names_) {
    const std::string_view name = Trim(written);
    if (name.empty()) continue;
    first_bytes_.set(Folded(name.front()));
    sizes_.set(name.size() % sizes_.size());
  }
}

bool HeaderRepeats::IsWrittenAlike(std::string_view text) const {
  TakePrefix(text, kByteOrderMark);
  return std::ranges::any_of(written_,
                             [&](const std::string& row) { return StartsWithLine(text, row); });
}

bool HeaderRepeats::MayMatch(std::string_view text) const {
  if (IsWrittenAlike(text)) return true;
  TakePrefix(text, kByteOrderMark);
  const size_t first = text.starts_with('"') ? 1 : 0;
  if (text.size() <= first || !first_bytes_[Folded(text[first])]) return false;
  const std::string_view name = NameIn(text.substr(0, text.find_first_of(field_ends_)));
  return sizes_[name.size() % sizes_.size()] && FindColumn(names_, name).has_value();
}

HeaderRepeats::Match HeaderRepeats::Of(const CsvSplitter& record) const {
  if (record.kind() != CsvSplitter::Kind::kValues || !MayMatch(record.text())) return Match::kNone;
  if (IsWrittenAlike(record.text())) return Match::kSame;
  if (record.width() < names_.size()) return Match::kNone;
  std::vector<bool> taken(names_.size());
  bool is_in_order = true;
  for (size_t i = 0; i < names_.size(); ++i) {
    const std::optional<size_t> column = FindColumn(names_, NameIn(record.cell(i)));
    if (!column || taken[*column]) return Match::kNone;
    taken[*column] = true;
    is_in_order &= *column == i;
  }
  return is_in_order ? Match::kSame : Match::kOtherOrder;
}

}  // namespace lakepact::source
