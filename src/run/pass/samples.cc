#include "run/pass/samples.h"

#include <algorithm>
#include <ranges>

#include "check/masking/mask_values.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::pipeline {
namespace {

constexpr size_t kRowsPerRule = 3;
constexpr size_t kLongestValue = 200;

void RedactOpaqueMasks(contract::Field& field) {
  using enum contract::Mask;
  if (field.mask == kHash || field.mask == kEncrypt) field.mask = kRedact;
  std::ranges::for_each(field.type.children, RedactOpaqueMasks);
}

std::optional<std::string> Shortened(const columnar::ArrayPtr& one_value) {
  const columnar::ArrayPtr array = columnar::ToValidText(one_value);
  if (array->IsNull(0)) return std::nullopt;
  const std::string_view text = columnar::ValueBytes(*array)[0];
  if (text.size() <= kLongestValue) return std::string(text);
  size_t end = kLongestValue;
  while ((text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "…";
}

std::optional<std::string> ValueOf(const cast::FieldRef& ref, const cast::Batch& batch,
                                   int32_t row) {
  const cast::Column& column = ref.In(batch);
  std::optional<std::string> raw = Shortened(columnar::Take(column.raw, {row}));
  if (!raw || !ref.IsConfidential()) return raw;
  contract::Field field = ref.field();
  RedactOpaqueMasks(field);
  return Shortened(MaskValues(field, columnar::Take(column.values, {row})))
      .value_or(std::string(kRedacted));
}

Sample Describe(const cast::TypedSource& source, const cast::Batch& batch, const Verdict& verdict,
                int32_t row) {
  Sample sample{.location = {.source = source.inputs()[batch.origin.input].path,
                             .row = batch.origin.RowNumber(row)}};
  for (const Verdict::Failure& failure : verdict.failures) {
    if (std::ranges::binary_search(failure.rows, row)) sample.errors.emplace_back(failure.rule);
  }
  const auto is_row = [&](const auto& record) { return record.index == row; };
  if (std::ranges::any_of(batch.origin.malformed, is_row)) return sample;
  for (const cast::FieldRef& field : source.fields()) {
    std::optional<std::string> value = ValueOf(field, batch, row);
    if (value && verdict.Withholds(sample.values.size(), row)) value = kRedacted;
    sample.values.push_back(std::move(value));
  }
  return sample;
}

}  // namespace

void Sampler::Add(const cast::TypedSource& source, const cast::Batch& batch,
                  const Verdict& verdict) {
  if (verdict.failures.empty()) return;
  const std::lock_guard lock(mutex_);
  if (kept_.columns.empty()) {
    for (const cast::FieldRef& field : source.fields()) kept_.columns.push_back(field.name);
  }
  bool changed = false;
  for (const Verdict::Failure& failure : verdict.failures) {
    std::set<Place>& kept = kept_.by_rule[std::string(failure.rule)];
    for (const int32_t row : failure.rows | std::views::take(kRowsPerRule)) {
      const Place position(batch.origin.input, batch.origin.RowNumber(row),
                           batch.origin.first_row + row);
      if (kept.size() == kRowsPerRule && position >= *kept.rbegin()) break;
      kept.insert(position);
      if (kept.size() > kRowsPerRule) kept.erase(std::prev(kept.end()));
      if (!kept_.rows.contains(position)) {
        kept_.rows.emplace(position, Describe(source, batch, verdict, row));
      }
      changed = true;
    }
  }
  if (changed) DropUnwanted();
}

void Sampler::Merge(Kept other) {
  const std::lock_guard lock(mutex_);
  if (kept_.columns.empty()) kept_.columns = std::move(other.columns);
  for (auto& [rule, positions] : other.by_rule) {
    std::set<Place>& kept = kept_.by_rule[rule];
    kept.merge(positions);
    while (kept.size() > kRowsPerRule) kept.erase(std::prev(kept.end()));
  }
  kept_.rows.merge(other.rows);
  DropUnwanted();
}

void Sampler::DropUnwanted() {
  std::set<Place> wanted;
  for (const auto& [rule, kept] : kept_.by_rule) wanted.insert_range(kept);
  std::erase_if(kept_.rows, [&](const auto& entry) { return !wanted.contains(entry.first); });
}

Samples Sampler::Finish() && {
  Samples samples{.columns = std::move(kept_.columns)};
  for (auto& [position, sample] : kept_.rows) samples.rows.push_back(std::move(sample));
  return samples;
}

}  // namespace lakepact::pipeline
