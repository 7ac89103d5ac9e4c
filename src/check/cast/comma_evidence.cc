#include "check/cast/comma_evidence.h"

#include <algorithm>
#include <ranges>

#include "check/cast/number_marks.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::cast {
namespace {

bool IsIpAddress(std::string_view text) {
  return std::ranges::count(text, '.') == 3 &&
         std::ranges::all_of(Split(Trim(text), '.'), [](std::string_view part) {
           return !part.starts_with('-') && ParseInt64(part).value_or(256) < 256;
         });
}

}  // namespace

void CommaEvidence::Add(const arrow::Array& text) {
  const columnar::ValueBytes values(text);
  for (int64_t row = 0; row < text.length(); ++row) {
    if (text.IsNull(row)) continue;
    const std::string_view value = values[row];
    if (value.find_first_not_of("0123456789.,+-eE '\u2212\u00a0\u202f") != std::string_view::npos) {
      ++words_;
    } else if (HasDoubtfulPoint(value)) {
      has_doubtful_point_ = true;
    } else if (NeedsDecimalComma(value)) {
      commas_ += IsIpAddress(value) ? 0 : 1;
    } else if (!has_fraction_) {
      has_fraction_ = NeedsDecimalPoint(value);
    }
  }
}

std::vector<CommaEvidence> GatherCommaEvidence(source::Source& source,
                                               const std::vector<std::string>& columns,
                                               int64_t enough_rows) {
  std::vector<CommaEvidence> evidence(columns.size());
  if (columns.empty()) return evidence;
  const auto scan = source.StartScan(columns);
  const auto reader = scan->NewReader();
  for (source::Batch batch; enough_rows > 0 && reader->Next(batch); batch = {}) {
    enough_rows -= batch.rows;
    for (auto [values, own] : std::views::zip(batch.columns, evidence)) {
      if (values) own.Add(*columnar::Plain(columnar::ToText(values)));
    }
  }
  return evidence;
}

bool HoldsOnlyAddresses(const arrow::Array& text) {
  const columnar::ValueBytes values(text);
  for (int64_t row = 0; row < text.length(); ++row) {
    if (text.IsValid(row) && !Trim(values[row]).empty() && !IsIpAddress(values[row])) return false;
  }
  return true;
}

}  // namespace lakepact::cast
