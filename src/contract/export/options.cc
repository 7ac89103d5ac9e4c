#include "contract/export/options.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "support/base/text.h"

namespace lakepact::schema_export {
namespace {

using contract::CustomProperty;
using Names = std::span<const std::string_view>;

std::string HintFor(std::string_view option, Names known, const Format& format) {
  if (std::ranges::contains(format.asset_options, option)) return "set it on the asset";
  if (std::ranges::contains(format.field_options, option)) return "set it on a field";
  return known.empty() ? "remove it" : SuggestOneOf(option, known);
}

// Calls `visit` with each owner of custom properties, those properties, and the options it may set.
template <typename Visit>
void ForEachOwner(const Table& table, const Format& format, const Visit& visit) {
  visit(*table.contract, table.contract->custom_properties, Names());
  visit(table, table.asset->custom_properties, format.asset_options);
  ForEachColumn(table.columns, [&](const Column& column) {
    visit(column, column.field->custom_properties, format.field_options);
  });
}

template <typename Owner>
void CheckOwner(const Owner& owner, const std::vector<CustomProperty>& properties, Names known,
                Reporter& reporter) {
  std::vector<std::string_view> seen;
  for (const CustomProperty& property : properties) {
    const auto option = OptionName(property.name, reporter.format().scope);
    if (!option) continue;
    const Subject subject = About(owner).At(property.value);
    if (!std::ranges::contains(known, *option)) {
      reporter.Refuse(subject, codes::kSchemaOption,
                      fmt::format("has \"{}\", which is not an option here", property.name),
                      HintFor(*option, known, reporter.format()));
    } else if (std::ranges::contains(seen, *option)) {
      reporter.Refuse(subject, codes::kSchemaOption, fmt::format("sets {} twice", *option),
                      "remove one");
    }
    seen.push_back(*option);
  }
}

std::vector<const Column*> ColumnsNamed(const Table& table, const std::string& name) {
  std::vector<const Column*> found;
  for (const Column& column : table.columns) {
    if (column.name == name || column.field->name == name) found.push_back(&column);
  }
  return found;
}

std::string SuggestColumn(const Table& table, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(table.columns.size());
  for (const Column& column : table.columns) names.push_back(column.name);
  return SuggestClosest(name, names);
}

}  // namespace

std::optional<std::string_view> OptionName(std::string_view property, std::string_view scope) {
  for (const std::string_view vendor : {"lakepact.", "packata.", "lakelogic."}) {
    if (!property.starts_with(vendor)) continue;
    const std::string_view rest = property.substr(vendor.size());
    if (rest == scope) return "";
    if (rest.starts_with(scope) && rest[scope.size()] == '.') return rest.substr(scope.size() + 1);
  }
  return std::nullopt;
}

void RefuseReserved(const Table& table, bool (*reserved)(std::string_view), Reporter& reporter) {
  ForEachOwner(table, reporter.format(), [&](const auto& owner, const auto& properties, Names) {
    for (const CustomProperty& property : properties) {
      if (!reserved(property.name)) continue;
      reporter.Refuse(About(owner).At(property.value), codes::kSchemaProfile,
                      fmt::format("has the reserved property \"{}\"", property.name),
                      "set it in the engine when you create the table");
    }
  });
}

void CheckOptions(const Table& table, Reporter& reporter) {
  ForEachOwner(table, reporter.format(),
               [&](const auto& owner, const auto& properties, Names known) {
                 CheckOwner(owner, properties, known, reporter);
               });
}

const CustomProperty* FindOption(const std::vector<CustomProperty>& properties,
                                 const Format& format, std::string_view option) {
  const auto found = std::ranges::find_if(properties, [&](const CustomProperty& property) {
    return OptionName(property.name, format.scope) == option;
  });
  return found == properties.end() ? nullptr : &*found;
}

std::optional<int> ReadInteger(const CustomProperty& option, int least, int most,
                               const Subject& subject, Code code, Reporter& reporter) {
  const std::optional<int64_t> value = ParseInt64(option.value.text());
  if (value && *value >= least && *value <= most) return static_cast<int>(*value);
  const std::string given =
      option.value.is_scalar() ? fmt::format("\"{:.40}\"", option.value.text()) : "no number";
  reporter.Refuse(subject.At(option.value), code, fmt::format("has {} as {}", given, option.name),
                  fmt::format("give a whole number from {} to {}", least, most));
  return std::nullopt;
}

int ReadSchemaId(const Table& table, Reporter& reporter) {
  const CustomProperty* const option =
      FindOption(table.asset->custom_properties, reporter.format(), kSchemaIdOption);
  if (option == nullptr) return 0;
  return ReadInteger(*option, 0, std::numeric_limits<int>::max(), About(table),
                     codes::kSchemaOption, reporter)
      .value_or(0);
}

std::vector<const Column*> ReadColumnList(const Table& table, std::string_view option,
                                          Reporter& reporter) {
  std::vector<const Column*> columns;
  const CustomProperty* const list =
      FindOption(table.asset->custom_properties, reporter.format(), option);
  if (list == nullptr) return columns;
  if (!list->value.is_sequence()) {
    reporter.Refuse(About(table).At(list->value), codes::kSchemaOption,
                    fmt::format("has no list as {}", list->name), "write it like [region, day]");
  }
  for (const Node& item : list->value.items()) {
    const auto refuse = [&](std::string_view why, std::string hint) {
      reporter.Refuse(About(table).At(item), codes::kSchemaOption,
                      fmt::format("lists \"{}\" in {}{}", item.text(), list->name, why),
                      std::move(hint));
    };
    const std::vector<const Column*> found = ColumnsNamed(table, item.text());
    if (found.empty()) {
      refuse(", but has no such top-level field", SuggestColumn(table, item.text()));
    } else if (found.size() > 1) {
      refuse(", which names two fields", "rename one, or use a name that only one has");
    } else if (std::ranges::contains(columns, found.front())) {
      refuse(" twice", "remove one");
    } else {
      columns.push_back(found.front());
    }
  }
  return columns;
}

}  // namespace lakepact::schema_export
