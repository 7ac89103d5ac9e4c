#include "run/plan/inputs.h"

#include "formats/input/columns.h"
#include "formats/input/folder_columns.h"
#include "run/plan/input_choice.h"
#include "run/plan/refusal.h"
#include "run/plan/table_source.h"
#include "run/plan/text_options.h"
#include "run/plan/text_source.h"
#include "sources/files/arrow_stream.h"
#include "sources/files/files.h"

namespace lakepact::app {
namespace {

std::unique_ptr<source::Source> OpenChosen(FileSystem& fs, const contract::Asset& asset,
                                           const std::optional<InputChoice>& choice,
                                           const std::string& warehouse, bool ordered,
                                           Diagnostics& findings) {
  if (!choice) return nullptr;
  auto table = OpenChosenTable(fs, *choice, warehouse);
  if (!table) return OpenChosenFiles(fs, asset, *choice, findings);
  if (ordered) table->SortByArrival();
  return table;
}

bool IsMasked(const contract::Field& field, const CheckRequest& check) {
  for (const auto& [column, strategy] : check.masks) {
    if (EqualsIgnoreAsciiCase(column, field.stored_name())) return strategy != "none";
  }
  return field.mask != contract::Mask::kNone;
}

}  // namespace

std::unique_ptr<source::Source> OpenInput(FileSystem& fs, const contract::Contract& contract,
                                          const contract::Asset& asset,
                                          std::string_view contract_file, const CheckRequest& check,
                                          const RunRequest* run, Diagnostics& findings) {
  RefuseSourceSettings(asset, check, findings);
  if (check.stream != nullptr) {
    return findings.has_errors() ? nullptr : source::OpenArrowStream(*check.stream);
  }
  const auto choice = ChooseInput(contract, asset, contract_file, check, findings);
  return UnlessPathsTell(
      OpenChosen(fs, asset, choice, check.warehouse, /*ordered=*/run != nullptr, findings), asset,
      check, findings);
}

std::unique_ptr<source::Source> OpenPlace(FileSystem& fs, const contract::Place& place,
                                          std::string_view contract_file,
                                          const std::string& warehouse, Diagnostics& findings) {
  return OpenChosen(fs, {}, ChoosePlace(place, contract_file, findings), warehouse,
                    /*ordered=*/false, findings);
}

std::unique_ptr<source::Source> OpenLocations(FileSystem& fs, const InputChoice& choice,
                                              const std::string& warehouse, Diagnostics& findings) {
  if (auto table = OpenChosenTable(fs, choice, warehouse)) {
    table->SortByArrival();
    return table;
  }
  Diagnostics refusals;
  const contract::Asset described = Described({}, choice, refusals);
  source::TextOptions text = TextOptionsFor(described, refusals);
  if (refusals.has_errors()) throw Error(refusals.all().front());
  text.notify = nullptr;
  text.memory_limit = choice.memory_limit;
  auto files = source::OpenFiles(fs, choice.locations, findings, {.text = std::move(text)});
  RequireKnownNumbers(described, *files);
  return files;
}

std::unique_ptr<TableSource> OpenChosenTable(FileSystem& fs, const InputChoice& choice,
                                             const std::string& warehouse) {
  for (const std::string& location : choice.locations) {
    auto table = OpenIfTable(fs, location, warehouse);
    if (!table) continue;
    if (choice.locations.size() == 1) return table;
    throw Error(codes::kInvalidArgument,
                fmt::format("{} is a table, and a table must be the only source", location),
                "give it a run of its own");
  }
  return nullptr;
}

std::unique_ptr<source::Source> OpenChosenFiles(FileSystem& fs, const contract::Asset& asset,
                                                const InputChoice& choice, Diagnostics& findings) {
  return OpenAsDeclared(fs, Described(asset, choice, findings), choice.locations,
                        choice.memory_limit, findings);
}

std::unique_ptr<source::Source> UnlessPathsTell(std::unique_ptr<source::Source> source,
                                                const contract::Asset& asset,
                                                const CheckRequest& check, Diagnostics& findings) {
  if (!source) return nullptr;
  for (const contract::Field& field : asset.fields) {
    if (!IsMasked(field, check)) continue;
    const std::string& name = field.stored_name();
    for (const source::Input& input : source->inputs()) {
      if (!source::FindColumn(source::FolderColumns::Of(input.location).names, name)) continue;
      const bool is_table = dynamic_cast<const TableSource*>(source.get()) != nullptr;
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
