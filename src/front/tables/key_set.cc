#include "front/tables/key_set.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "schemas/arrow/types.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"
#include "support/columnar/values.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;

constexpr size_t kMaxLiterals = 10'000;

// Skips the bytes 0 and 0xFF, which extend a sign, so that an integer has the same hash at any
// width.
uint16_t Hash(std::string_view bytes) {
  uint32_t hash = 0;
  for (const char c : bytes) {
    if (c != 0 && c != '\xff') hash = (hash + static_cast<uint8_t>(c)) * 0x9E3779B1U;
  }
  return static_cast<uint16_t>(hash >> 16U);
}

bool HasPlainBounds(const DataType& type) {
  using enum TypeRoot;
  return type.root == kInt || type.root == kBigInt || IsText(type);
}

}  // namespace

KeySet::KeySet(std::vector<DataField> fields)
    : fields_(std::move(fields)), maybe_(fields_.size()) {}

KeySet KeySet::For(std::vector<DataField> fields) const {
  KeySet keys = *this;
  keys.fields_ = std::move(fields);
  return keys;
}

std::vector<ArrayPtr> KeySet::Take(const arrow::RecordBatch& rows, const Rows& chosen) const {
  std::vector<ArrayPtr> columns;
  columns.reserve(fields_.size());
  for (const DataField& field : fields_) {
    columns.push_back(columnar::Take(columnar::Plain(rows.GetColumnByName(field.name)), chosen));
  }
  return columns;
}

std::vector<std::string> KeySet::NamesOf(const arrow::RecordBatch& rows, const Rows& chosen) const {
  std::vector<std::string> names(chosen.size());
  if (chosen.empty()) return names;
  for (const ArrayPtr& column : Take(rows, chosen)) {
    const columnar::ValueBytes bytes(*column);
    const bool is_whole = arrow::is_integer(column->type_id());
    const ArrayPtr text = is_whole ? columnar::ToText(column) : nullptr;
    for (int64_t row = 0; row < std::ssize(names); ++row) {
      const std::string_view value = is_whole ? columnar::ValueBytes(*text)[row] : bytes[row];
      fmt::format_to(std::back_inserter(names[row]), "{}:{}", value.size(), value);
    }
  }
  return names;
}

void KeySet::Add(const arrow::RecordBatch& rows, const Rows& chosen) {
  if (fields_.empty() || chosen.empty()) return;
  const std::vector<ArrayPtr> columns = Take(rows, chosen);
  const std::vector texts(std::from_range, std::views::transform(columns, [](const ArrayPtr& each) {
                            return columnar::ToText(each);
                          }));
  const std::vector<std::string> names = NamesOf(rows, chosen);
  for (int64_t row = 0; row < std::ssize(names); ++row) {
    const auto is_null = [&](const ArrayPtr& column) { return column->IsNull(row); };
    if (keys_.contains(names[row]) || std::ranges::any_of(columns, is_null)) continue;
    Key& key = keys_[names[row]];
    for (size_t i = 0; i < columns.size(); ++i) {
      key.texts.emplace_back(columnar::ValueBytes(*texts[i])[row]);
      key.values.push_back(columnar::DatumAt(*columns[i], row));
      maybe_[i].set(Hash(columnar::ValueBytes(*columns[i])[row]));
    }
  }
}

Rows KeySet::Find(const arrow::RecordBatch& rows) const {
  if (empty()) return {};
  Rows likely;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Rows here =
        columnar::SelectBytes(*rows.GetColumnByName(fields_[i].name),
                              [&](std::string_view value) { return maybe_[i][Hash(value)]; });
    likely = i == 0 ? here : columnar::Difference(likely, columnar::Difference(likely, here));
    if (likely.empty()) return {};
  }
  Rows found;
  for (const auto& [row, name] : std::views::zip(likely, NamesOf(rows, likely))) {
    if (keys_.contains(name)) found.push_back(row);
  }
  return found;
}

Predicate KeySet::Pruning() const {
  if (empty()) return {.op = Op::kFalse};
  std::vector<Predicate> tests;
  for (size_t i = 0; i < fields_.size() && size() <= kMaxLiterals; ++i) {
    if (!HasPlainBounds(fields_[i].type)) continue;
    std::vector<Datum> values;
    values.reserve(size());
    for (const Key& key : std::views::values(keys_)) values.push_back(key.values[i]);
    tests.push_back(Predicate::Test(Op::kIn, fields_[i].id, std::move(values)));
  }
  return tests.empty() ? Predicate() : Predicate::Join(Op::kAnd, std::move(tests));
}

std::vector<ArrayPtr> KeySet::Texts() const {
  std::vector<ArrayPtr> columns;
  columns.reserve(fields_.size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    std::vector<std::string_view> texts;
    texts.reserve(size());
    for (const Key& key : std::views::values(keys_)) texts.emplace_back(key.texts[i]);
    columns.push_back(columnar::TextArray(texts));
  }
  return columns;
}

}  // namespace lakepact::app
