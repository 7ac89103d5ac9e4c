#include "lake/paimon/table/order_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>
#include "lake/write/commit.h"
#include "schemas/paimon/list_option.h"

namespace lakepact::table {
namespace {

std::string TakeOption(paimon::Options& options, const char* key) {
  auto node = options.extract(key);
  return node ? std::move(node.mapped()) : std::string();
}

}  // namespace

std::string SettleOrder(Definition& definition, const std::optional<paimon::TableSchema>& stored) {
  if ((stored ? stored->primary_keys : definition.primary_keys).empty()) return "";
  paimon::Options& options = definition.options;
  const bool takes_native =
      stored ? stored->options.contains(kSequenceField)
             : !paimon::IsCrossPartition(
                   definition.primary_keys,
                   NamesOf(PlanPartitions(definition.partition_keys, definition.fields)));
  std::string wanted = TakeOption(options, kOrderBy);
  if (wanted.empty() && !takes_native) wanted = TakeOption(options, kSequenceField);
  if (wanted.empty()) wanted = definition.order_by;
  if (stored || wanted.empty()) return wanted;
  if (std::ranges::contains(OrderColumns(options), wanted)) return "";
  const std::optional<size_t> column = FindField(definition.fields, wanted);
  const bool is_native = takes_native && !options.contains(kSequenceField) && column &&
                         !IsText(definition.fields[*column].type);
  options[is_native ? kSequenceField : kOrderBy] = wanted;
  return "";
}

bool AddOrder(const std::string& columns, const Location& location, paimon::TableSchema& schema) {
  const std::vector<std::string> known = OrderColumns(schema.options);
  const auto is_known = [&](const std::string& name) { return std::ranges::contains(known, name); };
  if (std::ranges::all_of(paimon::ListOption({{kOrderBy, columns}}, kOrderBy), is_known))
    return false;
  if (schema.options.try_emplace(kOrderBy, columns).second) return true;
  const std::string table = fmt::format("{}.{}", location.database, location.name);
  throw Error(
      codes::kSchemaMismatch,
      fmt::format("{} orders its changes by {}, not by {}", table, fmt::join(known, ", "), columns),
      fmt::format("to change that, run: lakepact table alter {} --set {}={}", table, kOrderBy,
                  columns));
}

}  // namespace lakepact::table
