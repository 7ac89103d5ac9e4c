#include "run/pass/repeated_keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <set>

#include "check/masking/mask_values.h"
#include "run/pass/judge.h"
#include "run/pass/shifted_values.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::pipeline {
namespace {

std::vector<std::string> SpellKey(const rules::KeyTest& test, const cast::Batch& batch,
                                  int32_t position, bool masks_anything) {
  std::vector<std::string> parts;
  for (const cast::FieldRef& field : test.key) {
    const auto text = columnar::ToValidText(field.In(batch).values->Slice(position, 1));
    const std::string_view part = columnar::ValueBytes(*text)[0];
    const bool may_be_shifted =
        masks_anything && !ExpectsPersonalData(field.field()) && MentionsPersonalData(part);
    parts.emplace_back(field.IsConfidential() || may_be_shifted ? kRedacted : part);
  }
  return parts;
}

}  // namespace

std::vector<columnar::ArrayPtr> KeyColumns(const rules::KeyTest& test, const cast::Batch& batch) {
  std::vector<columnar::ArrayPtr> columns;
  columns.reserve(test.key.size() + 1);
  for (const cast::FieldRef& field : test.key) columns.push_back(field.In(batch).values);
  if (test.per_input) {
    const int64_t count = columns.front()->length();
    columns.push_back(std::make_shared<arrow::Int32Array>(
        count, arrow::Buffer::FromVector(std::vector<int32_t>(count, batch.origin.input))));
  }
  return columns;
}

std::map<size_t, rules::KeyCounter> NewKeyCounters(const std::vector<rules::Rule>& rules,
                                                   int64_t memory_limit, uint64_t seed) {
  const auto count = std::ranges::count_if(rules, [](const rules::Rule& rule) {
    return std::holds_alternative<rules::KeyTest>(rule.test);
  });
  std::map<size_t, rules::KeyCounter> counters;
  for (size_t i = 0; i < rules.size(); ++i) {
    if (const auto* test = std::get_if<rules::KeyTest>(&rules[i].test)) {
      counters.try_emplace(i, memory_limit / count,
                           std::ranges::any_of(test->key, &cast::FieldRef::IsConfidential), seed);
    }
  }
  return counters;
}

std::vector<NamedKey> FindKeys(const cast::TypedSource& source, const rules::KeyTest& test,
                               const rules::KeyCounter& counter,
                               std::vector<rules::KeyCounter::Digest> wanted) {
  std::set<int> columns;
  for (const cast::FieldRef& field : test.key) columns.insert(field.path.front());
  const auto read = source.StartScan({columns.begin(), columns.end()}).new_reader();
  std::vector<NamedKey> found;
  for (cast::Batch batch; !wanted.empty() && read(batch);) {
    const auto digests = counter.Digests(KeyColumns(test, batch));
    for (int32_t i = 0; i < std::ssize(digests); ++i) {
      if (!digests[i] || std::erase(wanted, *digests[i]) == 0) continue;
      found.push_back({*digests[i], SpellKey(test, batch, i, MasksAnything(source))});
    }
  }
  return found;
}

RuleResult JudgeRepeats(const rules::Rule& rule, const rules::KeyCounter::Repeats& repeats,
                        int64_t rows, const std::function<std::vector<NamedKey>()>& find) {
  RuleResult result = JudgeCount(rule, repeats.surplus_rows, rows);
  if (result.status == Status::kPassed || repeats.examples.empty()) return result;
  std::vector<std::string> spelled;
  for (NamedKey& key : find()) {
    spelled.push_back(fmt::format("({})", fmt::join(key.parts, ", ")));
    result.repeated_keys.push_back(std::move(key.parts));
  }
  const int64_t unnamed = repeats.keys - std::ssize(spelled);
  result.reason = fmt::format("repeated: {}{}", fmt::join(spelled, ", "),
                              unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
  return result;
}

}  // namespace lakepact::pipeline
