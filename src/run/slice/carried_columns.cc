#include "run/slice/carried_columns.h"

#include <algorithm>
#include <ranges>
#include <variant>

#include "formats/input/columns.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

namespace step = contract::step;

template <typename Step, typename... Kinds>
constexpr bool kIsAmong = (std::is_same_v<Step, Kinds> || ...);

template <typename Step>
constexpr bool kReshapes = kIsAmong<Step, step::Sql, step::Rollup, step::Pivot, step::Unpivot>;

// What the column `name` was called before the step; nullopt if the step makes its values.
template <typename Step>
std::optional<std::string> NameBefore(const Step& each, const std::string& name) {
  const auto is_it = [&](const std::string& other) { return EqualsIgnoreAsciiCase(other, name); };
  bool makes = kReshapes<Step>;
  if constexpr (kIsAmong<Step, step::Rename>) {
    for (const auto& [from, to] : each.names) {
      if (is_it(to)) return from;
    }
  } else if constexpr (kIsAmong<Step, step::Trim, step::ChangeCase>) {
    makes = std::ranges::any_of(each.columns, is_it);
  } else if constexpr (kIsAmong<Step, step::Join>) {
    makes = std::ranges::any_of(each.link_columns,
                                [&](const std::string& own) { return is_it(each.prefix + own); });
  } else if constexpr (requires { each.output; }) {
    makes = is_it(each.output);
  }
  return makes ? std::nullopt : std::optional(name);
}

}  // namespace

std::optional<std::vector<size_t>> FindCarriedColumns(const contract::Asset& asset,
                                                      const std::vector<std::string>& names,
                                                      const std::vector<std::string>& columns) {
  std::vector<size_t> carried;
  for (std::string name : names) {
    for (const auto& each : std::views::reverse(asset.execution.transformations)) {
      const std::optional<std::string> before =
          std::visit([&](const auto& kind) { return NameBefore(kind, name); }, each.operation);
      if (!before) return std::nullopt;
      name = *before;
    }
    const std::optional<size_t> column = source::FindColumn(columns, name);
    if (!column) return std::nullopt;
    carried.push_back(*column);
  }
  return carried;
}

std::string FindStepThatLosesDeletes(const contract::Asset& asset, bool own_operations) {
  const auto loses = [&]<typename Step>(const Step& each) {
    if constexpr (kIsAmong<Step, step::Join>) {
      return each.kind != step::Join::Kind::kLeft;
    } else if constexpr (kIsAmong<Step, step::Deduplicate>) {
      return !std::ranges::all_of(asset.primary_key, [&](const std::string& name) {
        return source::FindColumn(each.key, name).has_value();
      });
    } else if constexpr (kIsAmong<Step, step::Filter>) {
      return own_operations;
    } else {
      return kReshapes<Step> || kIsAmong<Step, step::Explode, step::DateRangeExplode>;
    }
  };
  for (const contract::Transformation& each : asset.execution.transformations) {
    if (std::visit(loses, each.operation)) return each.keyword;
  }
  return "";
}

}  // namespace lakepact::app
