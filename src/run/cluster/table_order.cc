#include "run/cluster/table_order.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

namespace lakepact::distributed {
namespace {

table::Binding Bind(FileSystem& fs, const TableOrder& order) {
  table::Binding binding =
      table::Binding::Of({fs, order.root}, paimon::ParseSchema(order.schema, order.root));
  binding.write_options = order.write_options;
  binding.settings = table::WriteSettings(order.write_options);
  binding.conformer =
      table::Conformer(paimon::ParseSchema(order.given, order.root).fields, binding.schema.fields);
  return binding;
}

}  // namespace

TableOrder OrderFor(const table::Binding& binding, const table::WriteOptions& options,
                    const Ledger& ledger) {
  paimon::TableSchema given{.fields = binding.conformer.given()};
  given.highest_field_id = paimon::AssignFieldIds(given.fields, 1);
  return {.root = binding.store.root(),
          .schema = paimon::SerializeSchema(binding.schema),
          .given = paimon::SerializeSchema(given),
          .write_options = binding.write_options,
          .options = options,
          .ledger = ledger.id()};
}

OrderedTable::OrderedTable(FileSystem& fs, const TableOrder& order)
    : order_(order), fs_(fs, order.root, order.ledger), binding_(Bind(fs_, order)) {}

std::optional<paimon::Snapshot> OrderedTable::ReadBase() const {
  if (!order_.base) return std::nullopt;
  if (auto base = binding_.store.FindSnapshot(*order_.base)) return base;
  throw Error(codes::kConflict,
              fmt::format("snapshot {} of {} was rolled back or has expired during the run",
                          *order_.base, order_.root),
              "run again");
}

NewFiles OrderedTable::HandOver(paimon::CommitRequest request) {
  NewFiles files{.data = std::move(request.added), .index = std::move(request.index_added)};
  for (const paimon::PartitionPattern& pattern :
       request.replaced.value_or(std::vector<paimon::PartitionPattern>())) {
    std::vector<Datum> values;
    for (const std::optional<Datum>& value : pattern) {
      if (value) values.push_back(*value);
    }
    // Any other is what the user named, which the driver knows.
    if (values.size() != pattern.size()) continue;
    files.replaced.push_back(paimon::SerializeRow(values, binding_.paths.partition_types()));
  }
  fs_.HandOver();
  return files;
}

}  // namespace lakepact::distributed
