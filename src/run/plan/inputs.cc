#include "run/plan/inputs.h"

#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "formats/input/folder_columns.h"
#include "run/plan/input_choice.h"
#include "run/plan/refusal.h"
#include "run/plan/text_options.h"
#include "run/plan/text_source.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

source::Request RequestFor(const InputChoice& choice, const std::string& warehouse, bool ordered) {
  return {.locations = choice.locations,
          .stream = choice.stream,
          .warehouse = warehouse,
          .in_arrival_order = ordered,
          .memory_limit = choice.memory_limit};
}

std::unique_ptr<source::Source> OpenChosen(FileSystem& fs, const contract::Asset& asset,
                                           const std::optional<InputChoice>& choice,
                                           const std::string& warehouse, Diagnostics& findings) {
  if (!choice) return nullptr;
  source::Request request = RequestFor(*choice, warehouse, /*ordered=*/false);
  const source::Connector& connector = source::ChooseConnector(fs, request);
  if (!connector.decodes) return connector.open(fs, request, findings);
  return OpenAsDeclared(fs, Described(asset, *choice, findings), connector, std::move(request),
                        findings);
}

// For files that are about to be opened.
const contract::Asset& DescriptionOf(const Plan& plan, Diagnostics& findings) {
  for (const Diagnostic& finding : plan.reader_findings.all()) findings.Add(finding);
  return plan.described;
}

bool IsMasked(const contract::Field& field, const CheckRequest& check) {
  for (const auto& [column, strategy] : check.masks) {
    if (EqualsIgnoreAsciiCase(column, field.stored_name())) return strategy != "none";
  }
  return field.mask != contract::Mask::kNone;
}

// Whether folders with these columns show the field's values, or the periods in which they lie.
// Those that are `derived` are known to hold periods, whatever type the contract gives the field.
bool NameFolders(const contract::Field& field, const std::vector<std::string>& columns,
                 const std::vector<std::string>& derived = {}) {
  const auto is_period = [&](const std::string& column) {
    return (contract::IsTemporal(field.type) || std::ranges::contains(derived, column)) &&
           table::NamesPeriodOf(column, field.stored_name());
  };
  return source::FindColumn(columns, field.stored_name()) ||
         std::ranges::any_of(columns, is_period);
}

// Whether the folders of the stored table that is checked hold no real value of a masked column.
bool FoldersAreMasked(const Plan& plan) {
  const sink::Memory& memory = plan.stored->memory();
  const table::StoredMasks masks = memory.BindingMasks();
  return std::ranges::none_of(plan.asset.fields, [&](const contract::Field& field) {
    return IsMasked(field, plan.request.check) && !masks.contains(field.stored_name()) &&
           NameFolders(field, memory.table.value().partition_keys);
  });
}

}  // namespace

source::Request RequestOf(const Plan& plan) {
  return RequestFor(plan.choice, plan.request.check.warehouse, /*ordered=*/false);
}

const source::Connector& ConnectorOf(FileSystem& fs, const Plan& plan) {
  return source::ChooseConnector(fs, RequestOf(plan));
}

std::unique_ptr<source::Source> OpenInput(FileSystem& fs, const Plan& plan,
                                          const source::Connector& connector,
                                          Diagnostics& findings) {
  const CheckRequest& check = plan.request.check;
  const source::Request request = RequestFor(plan.choice, check.warehouse, /*ordered=*/plan.writes);
  auto rows = connector.decodes
                  ? OpenAsDeclared(fs, DescriptionOf(plan, findings), connector, request, findings)
                  : connector.open(fs, request, findings);
  if (plan.layout && FoldersAreMasked(plan)) return rows;
  return UnlessPathsTell(std::move(rows), plan.asset, check, findings);
}

std::unique_ptr<source::Source> OpenChosenFiles(FileSystem& fs, const Plan& plan,
                                                const std::vector<std::string>& paths,
                                                Diagnostics& findings) {
  return OpenAsDeclared(fs, DescriptionOf(plan, findings), paths, plan.request.check.memory_limit,
                        findings);
}

std::unique_ptr<source::Source> OpenAssetData(FileSystem& fs, const contract::Contract& contract,
                                              const contract::Asset& asset,
                                              std::string_view contract_file,
                                              const CheckRequest& check, Diagnostics& findings) {
  RefuseSourceSettings(asset, check, findings);
  const auto choice = ChooseInput(contract, asset, contract_file, check, findings);
  return UnlessPathsTell(OpenChosen(fs, asset, choice, check.warehouse, findings), asset, check,
                         findings);
}

std::unique_ptr<source::Source> OpenPlace(FileSystem& fs, const contract::Place& place,
                                          const contract::TextFormat& format,
                                          std::string_view contract_file,
                                          const std::string& warehouse, Diagnostics& findings) {
  return OpenChosen(fs, {.text_format = format}, ChoosePlace(place, contract_file, findings),
                    warehouse, findings);
}

std::unique_ptr<source::Source> OpenLocations(FileSystem& fs, const InputChoice& choice,
                                              const std::string& warehouse, Diagnostics& findings) {
  source::Request request = RequestFor(choice, warehouse, /*ordered=*/true);
  const source::Connector& connector = source::ChooseConnector(fs, request);
  if (!connector.decodes) return connector.open(fs, request, findings);
  Diagnostics refusals;
  const contract::Asset described = Described({}, choice, refusals);
  source::TextOptions& text = request.decoding.text;
  text = TextOptionsFor(described, refusals);
  if (refusals.has_errors()) throw Error(refusals.all().front());
  // Of the readers' warnings, only that of a doubted row is needed to explain a refusal.
  text.notify = [warn = TextOptionsFor(described, findings).notify](Code code, std::string message,
                                                                    source::Setting remedy) {
    if (remedy == source::Setting::kEmptyRow) warn(code, std::move(message), remedy);
  };
  text.memory_limit = choice.memory_limit;
  return connector.open(fs, request, findings);
}

std::unique_ptr<source::Source> UnlessPathsTell(std::unique_ptr<source::Source> source,
                                                const contract::Asset& asset,
                                                const CheckRequest& check, Diagnostics& findings) {
  if (!source) return nullptr;
  for (const contract::Field& field : asset.fields) {
    if (!IsMasked(field, check)) continue;
    const std::string& name = field.stored_name();
    for (const source::Input& input : source->inputs()) {
      if (!NameFolders(field, source::FolderColumns::Of(input.location).names,
                       input.derived_columns))
        continue;
      const bool is_table = source->table_version().has_value();
      Refuse(findings, field.origin,
             fmt::format("masking \"{}\", whose values name the source's folders,", name),
             fmt::format("reports and the quarantine show paths: {}, or pass --mask {}=none",
                         is_table ? "load from a copy without partitions, which `lakepact table "
                                    "write COPY --source table:NAME` makes"
                                  : "move the column into the files",
                         name));
      return nullptr;
    }
  }
  return source;
}

}  // namespace lakepact::app
