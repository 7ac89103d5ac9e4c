#include "run/pass/decimal_mark.h"

#include <algorithm>
#include <utility>

#include "run/pass/load.h"

namespace lakepact::pipeline {

void NoteDecimalMark(const Job& job, std::map<std::string, std::string>& properties,
                     Diagnostics& findings) {
  constexpr std::string_view kAssumedPoint = "assumed .";
  const cast::NumberMarks::Seen seen = job.marks().seen();
  const cast::NumberMarks::Place& comma = seen.against_points();
  const auto found = properties.find(table::kDecimalProperty);
  const std::string earlier = found == properties.end() ? "" : found->second;
  if (const std::string& declared = job.asset().text_format.decimal_char; !declared.empty()) {
    properties[table::kDecimalProperty] = declared;
  } else if (comma && earlier == kAssumedPoint) {
    Diagnostic finding =
        cast::AmbiguousNumbers(comma->second, "numbers that an earlier run loaded");
    finding.hint.insert(
        0, "those were read with a decimal point, so load them again if that was wrong; ");
    findings.Add(std::move(finding));
  } else if (comma) {
    properties[table::kDecimalProperty] = ",";
  } else if (seen.point && !seen.has_fraction && earlier.empty() &&
             std::ranges::none_of(job.source().inputs(), &source::Input::is_json)) {
    properties[table::kDecimalProperty] = kAssumedPoint;
  }
}

}  // namespace lakepact::pipeline
