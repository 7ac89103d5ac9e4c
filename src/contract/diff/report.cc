#include "contract/diff/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/base/text.h"

namespace lakepact::contract::diff {
namespace {

std::string Place(const Change& change) {
  if (change.asset.empty()) return "contract";
  return change.field.empty() ? change.asset : change.asset + "." + change.field;
}

std::vector<std::string_view> Effects(const Change& change) {
  std::vector<std::string_view> effects;
  if (change.breaks.readers) effects.emplace_back("breaks readers");
  if (change.breaks.writers) effects.emplace_back("breaks writers");
  if (change.table == TableEffect::kCanFollow) effects.emplace_back("a table can follow");
  if (change.table == TableEffect::kCannotFollow) effects.emplace_back("a table cannot follow");
  return effects;
}

Json ToJson(const Change& change) {
  // In the order of TableEffect.
  static constexpr std::string_view kTableEffects[] = {"unaffected", "can-follow", "cannot-follow"};
  const auto name = [](const std::string& text) {
    return text.empty() ? Json() : Json(EscapeInvalidUtf8(text));
  };
  return {{"kind", change.kind},
          {"asset", name(change.asset)},
          {"field", name(change.field)},
          {"message", EscapeInvalidUtf8(change.message)},
          {"breaking", change.is_breaking()},
          {"readers", change.breaks.readers ? "breaking" : "compatible"},
          {"writers", change.breaks.writers ? "breaking" : "compatible"},
          {"table", kTableEffects[std::to_underlying(change.table)]}};
}

}  // namespace

std::string RenderText(std::span<const Change> changes) {
  if (changes.empty()) return "no changes\n";
  std::string text;
  for (const Change& change : changes) {
    text += fmt::format("{:<12}{}: {}\n", change.is_breaking() ? "breaking" : "compatible",
                        Printable(Place(change)), Printable(change.message));
    if (const auto effects = Effects(change); !effects.empty()) {
      text += fmt::format("{:<14}{}\n", "", fmt::join(effects, "; "));
    }
  }
  return text + fmt::format("{} change{}, {} breaking\n", changes.size(),
                            changes.size() == 1 ? "" : "s",
                            std::ranges::count_if(changes, &Change::is_breaking));
}

Json RenderJson(std::span<const Change> changes) {
  Json list = Json::array();
  Impact breaks;
  for (const Change& change : changes) {
    list.push_back(ToJson(change));
    breaks.readers |= change.breaks.readers;
    breaks.writers |= change.breaks.writers;
  }
  return {{"breaking", std::ranges::any_of(changes, &Change::is_breaking)},
          {"breaks_readers", breaks.readers},
          {"breaks_writers", breaks.writers},
          {"table_can_follow",
           !std::ranges::contains(changes, TableEffect::kCannotFollow, &Change::table)},
          {"changes", std::move(list)}};
}

}  // namespace lakepact::contract::diff
