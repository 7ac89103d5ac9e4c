#include "sinks/files/formula_cells.h"

#include <arrow/array/builder_binary.h>
#include <algorithm>
#include <string>

#include "support/base/yaml.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::sink {
namespace {

using columnar::ArrayPtr;

// Spreadsheets in East Asian locales take the full-width signs too.
constexpr std::string_view kSigns[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};

std::string_view After(std::string_view text, std::string_view skipped) {
  return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

bool IsFormula(std::string_view text) {
  text = After(text, "'");
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = After(text, " \t\r\n");
  return std::ranges::any_of(kSigns, [&](auto sign) { return text.starts_with(sign); }) &&
         !IsDecimalNumber(text);
}

template <typename Condition, typename Change>
ArrayPtr ChangeCells(const ArrayPtr& cells, Condition condition, Change change) {
  const ArrayPtr plain = columnar::Plain(cells);
  if (plain->type_id() != arrow::Type::STRING) return cells;
  const columnar::Rows rows = columnar::SelectBytes(*plain, condition);
  if (rows.empty()) return cells;
  const columnar::ValueBytes texts(*plain);
  arrow::StringBuilder changed;
  for (int32_t row = 0; row < plain->length(); ++row) {
    if (std::ranges::binary_search(rows, row)) {
      columnar::Check(changed.Append(change(texts[row])));
    } else {
      columnar::Check(plain->IsNull(row) ? changed.AppendNull() : changed.Append(texts[row]));
    }
  }
  return columnar::Unwrap(changed.Finish());
}

}  // namespace

ArrayPtr GuardFormulas(const ArrayPtr& cells) {
  return ChangeCells(cells, IsFormula,
                     [](std::string_view text) { return "'" + std::string(text); });
}

ArrayPtr UnguardFormulas(const ArrayPtr& cells) {
  return ChangeCells(
      cells, [](std::string_view text) { return text.starts_with('\'') && IsFormula(text); },
      [](std::string_view text) { return text.substr(1); });
}

}  // namespace lakepact::sink
