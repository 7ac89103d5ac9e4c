#include "check/infer/epoch_counts.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

#include "check/infer/fields.h"
#include "contract/epoch.h"
#include "contract/personal_data.h"
#include "contract/physical_type.h"
#include "support/base/text.h"

namespace lakepact::infer {
namespace {

// In the order of Epoch::Unit. With one digit fewer, a count goes back to about 1973.
constexpr int kDigitsOfToday[] = {5, 10, 13, 16, 19};

// By the last word of a name. A `response_time` of 50 is a span, and no moment in 1970.
constexpr std::string_view kMoments = "at ts timestamp date datetime epoch";
constexpr std::string_view kMomentsOrSpans =
    "on time day created updated modified deleted expires start end since until";
constexpr std::string_view kNotTimes = "id key no number code phone ean gtin isbn zip";

// The words of `created_at` and of `createdAt` are `created` and `at`.
std::vector<std::string> LettersOf(std::string_view name) {
  std::vector<std::string> words = contract::WordsOf(name);
  std::erase_if(words, [](const std::string& word) { return IsDigit(word.front()); });
  return words;
}

// The word that says what a column holds: the last, apart from a unit or a zone.
std::string HeadOf(std::string_view name) {
  std::vector<std::string> words = LettersOf(name);
  std::erase_if(words, [](const std::string& word) {
    return IsAmong(word, "utc unix s sec secs seconds ms millis us micros ns nanos");
  });
  return words.empty() ? "" : words.back();
}

bool IsNamedLikeATime(std::string_view name) {
  return HeadOf(name) != "id" && std::ranges::any_of(LettersOf(name), [](std::string_view word) {
           return IsAmong(
               word,
               "at on ts time timestamp date datetime day epoch created updated modified "
               "deleted expires start end since until when");
         });
}

bool CountsRecentTimes(const CountedField& number, contract::Epoch epoch) {
  const int digits = kDigitsOfToday[std::to_underlying(epoch.unit)];
  return number.least_digits >= digits - 1 && number.most_digits <= digits;
}

void TakeForTime(const CountedField& number, contract::Epoch epoch, std::string hint,
                 Diagnostics& findings) {
  const bool is_date = epoch.unit == contract::Epoch::Unit::kDays;
  number.field->type =
      contract::DefaultType(is_date ? contract::TypeKind::kDate : contract::TypeKind::kTimestamp);
  number.field->physical_type.clear();
  findings.Add({.code = codes::kInferred,
                .severity = Severity::kWarning,
                .message = fmt::format("\"{}\" is taken for a time in {}", number.path,
                                       contract::kEpochFormats[std::to_underlying(epoch.unit)]),
                .hint = std::move(hint)});
}

}  // namespace

void TypeEpochCounts(contract::Epoch epoch, std::vector<CountedField> numbers,
                     Diagnostics& findings) {
  const std::string_view format = contract::kEpochFormats[std::to_underlying(epoch.unit)];
  const auto warn = [&](std::string message, std::string hint) {
    findings.Add({.code = codes::kInferred,
                  .severity = Severity::kWarning,
                  .message = std::move(message),
                  .hint = std::move(hint)});
  };
  std::erase_if(numbers, [&](const CountedField& each) { return !CountsRecentTimes(each, epoch); });
  if (numbers.empty()) {
    warn(fmt::format("no column has only numbers that are recent times in {}", format),
         "check the unit; or give such a column the type timestamp, which then reads its counts");
  }
  const bool is_date = epoch.unit == contract::Epoch::Unit::kDays;
  for (const CountedField& number : numbers) {
    // Many ordinary columns have numbers as short as a count of days, so a date always needs a name
    // that suggests a time.
    if (IsNamedLikeATime(number.field->name) || (numbers.size() == 1 && !is_date)) {
      TakeForTime(number, epoch, "if it is a plain number, change its type", findings);
    } else {
      warn(fmt::format("\"{}\" is left as a number, but may be a time in {}", number.path, format),
           "if it is, change its type");
    }
  }
}

void SettleEpochCounts(contract::Epoch epoch, const std::vector<CountedField>& numbers,
                       bool is_new_table, Diagnostics& findings) {
  const auto may_be_time = [&](const CountedField& number) {
    const std::string head = HeadOf(number.field->name);
    return CountsRecentTimes(number, epoch) ? !IsAmong(head, kNotTimes) : IsAmong(head, kMoments);
  };
  const bool flag_names_one = is_new_table && epoch.unit != contract::Epoch::Unit::kDays &&
                              std::ranges::count_if(numbers, may_be_time) == 1;
  const std::string_view way = is_new_table ? "table create --columns" : "table alter --add-column";
  for (const CountedField& number : numbers | std::views::filter(may_be_time)) {
    const std::string head = HeadOf(number.field->name);
    const bool is_named = IsAmong(head, kMoments) || IsAmong(head, kMomentsOrSpans);
    if (!CountsRecentTimes(number, epoch) || !(is_named || flag_names_one)) {
      throw Error(codes::kAmbiguousTimes,
                  fmt::format("\"{}\" may hold times in {}, or plain numbers", number.path,
                              contract::kEpochFormats[std::to_underlying(epoch.unit)]),
                  fmt::format("give the columns their types first, with lakepact {}", way));
    }
    TakeForTime(number, epoch, fmt::format("to choose the types yourself, use lakepact {}", way),
                findings);
  }
}

}  // namespace lakepact::infer
