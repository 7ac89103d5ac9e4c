#include "check/infer/comma_evidence.h"

#include "check/cast/number_marks.h"
#include "support/columnar/select.h"

namespace lakepact::infer {

void CommaEvidence::Add(const arrow::Array& text) {
  const columnar::ValueBytes values(text);
  for (int64_t row = 0; row < text.length(); ++row) {
    if (text.IsNull(row)) continue;
    const std::string_view value = values[row];
    if (value.find_first_not_of("0123456789.,+-eE '\u2212\u00a0\u202f") != std::string_view::npos) {
      ++words_;
    } else if (cast::HasDoubtfulPoint(value)) {
      has_doubtful_point_ = true;
    } else if (cast::NeedsDecimalComma(value)) {
      ++commas_;
    }
  }
}

}  // namespace lakepact::infer
