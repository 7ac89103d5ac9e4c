#include <fmt/format.h>

#include "contract/diff/parts.h"
#include "contract/reader.h"
#include "support/base/text.h"

namespace lakepact::contract::diff {
namespace {

using Kind = ServiceLevel::Kind;

constexpr std::string_view kKind = "sla-changed";

std::string Identity(const ServiceLevel& level) {
  return fmt::format("{} {} {}", std::to_underlying(level.kind),
                     level.kind == Kind::kOther ? AsciiLower(level.property) : "", level.element);
}

std::string Amount(const ServiceLevel* level) {
  return level == nullptr ? "" : std::string(Trim(Spell(level->value) + " " + level->unit));
}

// Whether a greater value promises more; nullopt if that is unknown.
std::optional<bool> IsLeast(const ServiceLevel& level) {
  static constexpr std::string_view kLeast[] = {"availability", "av", "throughput", "th",
                                                "endOfSupport", "es", "endOfLife",  "el"};
  static constexpr std::string_view kGreatest[] = {"errorRate",    "er", "timeToDetect", "td",
                                                   "timeToNotify", "tn", "timeToRepair", "tr"};
  if (level.kind != Kind::kOther) return level.kind == Kind::kRetention;
  if (FindName(level.property, kLeast)) return true;
  return FindName(level.property, kGreatest) ? std::optional(false) : std::nullopt;
}

std::optional<Number> Rank(const ServiceLevel& level) {
  std::string_view text = level.value.text();
  if (text.ends_with('%')) text.remove_suffix(1);
  if (auto number = Number::Parse(text)) return number;
  const Field moment{.type = {.kind = TypeKind::kTimestamp, .has_timezone = true}};
  Diagnostics ignored;
  return LiteralParser(moment, ignored).Rank(text);
}

Impact Judge(const ServiceLevel& before, const ServiceLevel& after) {
  const std::optional<bool> least = IsLeast(after);
  Impact breaks = kDifferent;
  if (before.milliseconds && after.milliseconds) {
    breaks = CompareAmounts(before.milliseconds, after.milliseconds, least.value_or(false));
  } else if (before.unit == after.unit && Rank(before) && Rank(after)) {
    breaks = CompareAmounts(Rank(before), Rank(after), least.value_or(false));
  }
  return least || breaks == kHarmless ? breaks : kDifferent;
}

template <typename T>
void CompareLimit(std::string_view what, Pair<std::optional<T>> limits, bool least,
                  const Recorder& record) {
  const auto spell = [](const std::optional<T>& limit) {
    return limit ? fmt::to_string(*limit) : "";
  };
  record.Value(kKind, what, spell(limits.before), spell(limits.after),
               CompareAmounts(limits.before, limits.after, least));
}

}  // namespace

void CompareServiceLevels(Pair<Contract> contracts, const Recorder& record) {
  Matcher(contracts.Of(&Contract::service_levels))
      .By([](const ServiceLevel& level) { return Identity(level) + Amount(&level); })
      .By(Identity)
      .ForEach([&](const ServiceLevel* before, const ServiceLevel* after) {
        const ServiceLevel& level = after != nullptr ? *after : *before;
        const std::string title = level.element.empty()
                                      ? level.property
                                      : fmt::format("{} of {}", level.property, level.element);
        if (before == nullptr || after == nullptr) {
          return record.Value(kKind, title, Amount(before), Amount(after),
                              before != nullptr ? kLooser : kTighter);
        }
        record.Value(kKind, title, Amount(before), Amount(after), Judge(*before, *after));
        record.Value("metadata-changed", "details of " + title, Spell(before->carried),
                     Spell(after->carried));
      });
}

void CompareServiceLevels(Pair<ServiceLevels> levels, const Recorder& record) {
  CompareLimit("freshness in seconds", levels.Of(&ServiceLevels::freshness_seconds), false, record);
  CompareLimit("availability", levels.Of(&ServiceLevels::availability), true, record);
  CompareLimit("min_rows", levels.Of(&ServiceLevels::min_rows), true, record);
  CompareLimit("max_rows", levels.Of(&ServiceLevels::max_rows), false, record);
  const auto& [before, after] = levels;
  if (before.freshness_seconds && after.freshness_seconds) {
    record.Value(kKind, "field of freshness", before.freshness_field, after.freshness_field,
                 kDifferent);
  }
  if (before.availability && after.availability) {
    record.Value(kKind, "field of availability", before.availability_field,
                 after.availability_field, kDifferent);
  }
}

}  // namespace lakepact::contract::diff
