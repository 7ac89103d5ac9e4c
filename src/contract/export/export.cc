#include "contract/export/export.h"

#include <nlohmann/json.hpp>

#include "contract/export/losses.h"
#include "contract/export/options.h"
#include "contract/export/resolver.h"

namespace lakepact::schema_export {
namespace {

// Losses are reported only for a document that exists, so that they do not bury a refusal.
std::optional<Json> WriteSchema(Table& table, Reporter& reporter) {
  CheckOptions(table, reporter);
  if (const Profile* const profile = reporter.target().profile) profile->check(table, reporter);
  Json document = reporter.format().write(table, reporter);
  if (reporter.refused()) return std::nullopt;
  ReportLosses(table, reporter);
  return std::make_optional(std::move(document));
}

}  // namespace

std::optional<std::string> Export(const contract::Contract& contract, const contract::Asset& asset,
                                  const Target& target, Diagnostics& findings) {
  Reporter reporter(target, findings);
  Table table = Resolve(contract, asset, reporter);
  const std::optional<Json> document = WriteSchema(table, reporter);
  if (!document) return std::nullopt;
  return document->dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<FieldExport> DescribeField(const contract::Field& field) {
  const contract::Contract contract{.assets = {{.name = "asset", .fields = {field}}}};
  std::vector<FieldExport> exports;
  for (const Target& target : Targets()) {
    FieldExport& result = exports.emplace_back(&target);
    Reporter reporter(target, result.findings);
    Table table = Resolve(contract, contract.assets.front(), reporter);
    if (WriteSchema(table, reporter)) result.type = target.format->type_name(table.columns.front());
  }
  return exports;
}

}  // namespace lakepact::schema_export
