#include "check/cast/json_numbers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "check/cast/changed_text.h"
#include "check/cast/loose.h"
#include "check/cast/number_marks.h"
#include "formats/input/columns.h"
#include "formats/json/json_cut.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::cast {
namespace {

bool HasPointBetweenDigits(std::string_view text) {
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '.' && IsDigit(text[at - 1]) && IsDigit(text[at + 1])) return true;
  }
  return false;
}

// The number may have a unit or be one of a list. The seconds of a time do not count.
bool MentionsDoubtfulPoint(std::string_view text) {
  if (const NumberReadings whole = ReadLooseNumber(text); whole.with_point || whole.with_comma) {
    return HasDoubtfulPoint(text);
  }
  constexpr std::string_view kEscape = "\\u0000";
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_not_of("0123456789.", at), text.size());
    if (HasDoubtfulPoint(text.substr(at, end - at)) && !text.substr(0, at).ends_with(':')) {
      return true;
    }
    at = end + (text.substr(end).starts_with("\\u") ? kEscape.size() : 1);
  }
  return false;
}

bool HasDoubtfulString(std::string_view json) {
  for (size_t open = json.find('"'); open != std::string_view::npos;) {
    const size_t close = std::min(source::FindJsonStringEnd(json, open), json.size());
    if (MentionsDoubtfulPoint(json.substr(open + 1, close - open - 1))) return true;
    open = json.find('"', close + 1);
  }
  return false;
}

}  // namespace

JsonNumbers::JsonNumbers(const columnar::ArrayPtr& records) {
  if (!records) return;
  records_ = UnpackJsonObjects(*records);
  if (records_.failed.empty()) return;
  throw Error(codes::kUnsupported,
              "transformations read a decimal comma only from JSON records that are objects, "
              "nested at most 128 deep",
              "load the records without transformations first, and transform that table");
}

columnar::Rows JsonNumbers::WithPoints(const columnar::ArrayPtr& values,
                                       const std::string& name) const {
  if (!values || records_.quoted.empty()) return {};
  const columnar::ArrayPtr plain = columnar::Plain(values);
  const columnar::ValueBytes cells(*plain);
  const columnar::ValueBytes keys(*records_.parts.children.front());
  const columnar::ValueBytes members(*records_.parts.children.back());
  const std::vector<int32_t>& offsets = records_.parts.offsets;
  return columnar::SelectRows(*plain, [&](int32_t row) {
    if (!HasPointBetweenDigits(cells[row])) return false;
    for (int32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      if (!records_.quoted[entry] && members[entry] == cells[row] &&
          source::FindColumn({std::string(keys[entry])}, name)) {
        return true;
      }
    }
    return false;
  });
}

columnar::ArrayPtr JsonNumbers::WithCommas(const columnar::ArrayPtr& values,
                                           const std::string& name) const {
  const columnar::Rows rows = WithPoints(values, name);
  if (rows.empty()) return values;
  return ChangeText(columnar::Plain(values), rows, [](std::string_view text) {
    std::string spelt(text);
    if (!text.starts_with('{') && !text.starts_with('[')) std::ranges::replace(spelt, '.', ',');
    return std::optional(std::move(spelt));
  });
}

bool HasOnlyPointsOfJson(source::Source& source) {
  if (!std::ranges::all_of(source.inputs(), &source::Input::is_json)) return false;
  const auto scan = source.StartScan({std::string(source::kWholeRecord)});
  const auto reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch); batch = {}) {
    const columnar::ArrayPtr& records = batch.columns.front();
    if (!records || !columnar::SelectBytes(*records, HasDoubtfulString).empty()) return false;
  }
  return true;
}

}  // namespace lakepact::cast
