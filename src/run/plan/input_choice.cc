#include "run/plan/input_choice.h"

#include <cstdlib>

#include "check/cast/input_spelling.h"
#include "contract/odcs/odcs.h"
#include "contract/reader_options.h"
#include "formats/format.h"
#include "run/plan/asset_sources.h"
#include "run/plan/refusal.h"
#include "run/plan/text_source.h"
#include "run/plan/variables.h"
#include "schemas/table/table_ref.h"
#include "sources/connectors/connectors.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Execution;
using contract::Place;
using contract::Server;

constexpr std::string_view kPassSource = "name the data to read with --source";
constexpr std::string_view kPipeIt =
    "export its rows as CSV or JSON Lines and pipe them into --source -; see \"Databases\" in "
    "docs/reference/sources.md";

std::string BesideContract(std::string_view written, std::string_view contract_file) {
  const std::string_view path = io::StripFileScheme(written);
  if (path.starts_with('/') || !io::RemoteScheme(path).empty()) return std::string(path);
  const std::string_view folder = io::Parent(contract_file);
  // Only a flag can name standard input.
  return io::Join(folder.empty() && path == "-" ? "." : folder, path);
}

const Server& FindServer(const contract::Contract& contract, std::string_view name) {
  const auto found = std::ranges::find(contract.servers, name, &Server::name);
  if (found != contract.servers.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(contract.servers.size());
  for (const Server& server : contract.servers) names.push_back(server.name);
  throw Error(codes::kInvalidArgument, fmt::format("the contract has no server \"{}\"", name),
              names.empty() ? std::string(kPassSource) : SuggestOneOf(name, names));
}

std::optional<InputChoice> ChooseServer(const Server& server, const contract::Asset& asset,
                                        std::string_view contract_file, Diagnostics& findings) {
  const std::string format = AsciiLower(server.format);
  if (server.kind != Server::Kind::kLanding) {
    Refuse(findings, server.origin,
           fmt::format("reading from the {} server \"{}\"", server.type, server.name), kPipeIt);
    return std::nullopt;
  }
  if (server.path.empty()) {
    findings.Add(
        At(server.origin, {.code = codes::kNotFound,
                           .message = fmt::format("the server \"{}\" has no path", server.name),
                           .hint = "give it a path or a location"}));
    return std::nullopt;
  }
  // A contract does not decide where signed requests go.
  if (io::RemoteScheme(server.path).starts_with("s3") &&
      !contract::odcs::FindCustom(server.carried, "endpointUrl").text().empty() &&
      std::getenv("AWS_ENDPOINT_URL") == nullptr && std::getenv("AWS_ENDPOINT_URL_S3") == nullptr) {
    Refuse(findings, server.origin,
           fmt::format("the endpointUrl of the server \"{}\"", server.name),
           "set AWS_ENDPOINT_URL to it");
    return std::nullopt;
  }
  auto choice = ChoosePlace(
      {.path = FillAssetName(server.path, asset), .format = format, .origin = server.origin},
      contract_file, findings);
  if (choice) choice->text.encoding = contract::odcs::FindCustom(server.carried, "encoding").text();
  return choice;
}

std::optional<InputChoice> ChooseDeclared(const Execution& execution,
                                          const contract::SourceSettings& source,
                                          std::string_view contract_file, Diagnostics& findings) {
  for (const contract::Feature& feature : execution.features) {
    if (IsAmong(feature.name, "source.partition source.dlt")) {
      Refuse(findings, feature.origin, feature.name, kRemove);
    }
  }
  if (!source::SomeConnectorLists(&source::Connector::contract_types, source.type)) {
    Refuse(findings, source.origin, fmt::format("a source of type \"{}\"", source.type), kPipeIt);
  } else if (!source.query.empty()) {
    Refuse(findings, source.origin, "source.query", kPipeIt);
  }
  if (findings.has_errors() || source.place.empty()) return std::nullopt;
  Place place = source.place;
  if (place.table.empty() && !source.pattern.empty()) {
    place.path = io::Join(place.path, source.pattern);
  } else if (source.type == "table" && !place.path.empty() && !place.path.contains('/')) {
    place.table = std::exchange(place.path, "");
  }
  return ChoosePlace(place, contract_file, findings);
}

std::optional<InputChoice> ChooseLocations(const contract::Contract& contract,
                                           const contract::Asset& asset,
                                           std::string_view contract_file,
                                           const CheckRequest& check, Diagnostics& findings) {
  if (check.stream != nullptr) return InputChoice{.stream = check.stream};
  const Server* server = check.server.empty() ? nullptr : &FindServer(contract, check.server);
  if (!check.sources.empty()) return InputChoice{.locations = check.sources};
  if (server != nullptr) return ChooseServer(*server, asset, contract_file, findings);
  if (const auto& source = asset.execution.source) {
    auto choice = ChooseDeclared(asset.execution, *source, contract_file, findings);
    if (choice || findings.has_errors()) return choice;
  }
  InputChoice declared{.locations = DeclaredFiles(asset, contract_file, findings)};
  if (!declared.locations.empty() || findings.has_errors()) return declared;
  server = contract::odcs::DefaultServer(contract);
  if (server != nullptr) return ChooseServer(*server, asset, contract_file, findings);
  throw Error(codes::kInvalidArgument, "there is no data to read",
              "name a file, a folder or a glob with --source");
}

}  // namespace

void RefuseSourceSettings(const contract::Asset& asset, const CheckRequest& check,
                          Diagnostics& findings) {
  if (!check.source_format.empty() && !formats::FormatNamed(check.source_format)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("\"{}\" is not a format of files", check.source_format),
                "the formats are " + formats::JoinNames(", "));
  }
  const auto& source = asset.execution.source;
  if (source && source->load_mode == contract::LoadMode::kCdc && source->cdc_op_field.empty() &&
      check.op_column.empty()) {
    Refuse(findings, source->origin, "load_mode: cdc without an operation column",
           "name it with cdc_op_field, or pass --op-column");
  }
}

std::optional<InputChoice> ChooseInput(const contract::Contract& contract,
                                       const contract::Asset& asset, std::string_view contract_file,
                                       const CheckRequest& check, Diagnostics& findings) {
  auto choice = ChooseLocations(contract, asset, contract_file, check, findings);
  if (!choice || findings.has_errors()) return std::nullopt;
  if (!check.source_format.empty()) choice->format = check.source_format;
  choice->text = Overlay(check.text, choice->text);
  choice->memory_limit = check.memory_limit;
  return choice;
}

contract::Asset Described(contract::Asset asset, const InputChoice& choice, Diagnostics& findings) {
  contract::ApplyReaderOptions(asset, findings);
  if (asset.execution.source) asset.execution.source->options = {};
  if (!choice.format.empty()) asset.text_format.format = choice.format;
  ApplyTextFlags(choice.text, asset);
  for (contract::Field& field : asset.fields) cast::Inherit(asset.text_format, field);
  return asset;
}

std::optional<InputChoice> ChoosePlace(const Place& place, std::string_view contract_file,
                                       Diagnostics& findings) {
  const bool is_files = formats::FormatNamed(place.format).has_value();
  if (place.table.empty() && !is_files && !place.format.empty() &&
      !source::SomeConnectorLists(&source::Connector::contract_formats, place.format)) {
    Refuse(findings, place.origin, fmt::format("the source format \"{}\"", place.format),
           kPassSource);
    return std::nullopt;
  }
  const std::string name =
      place.database.empty() ? place.table : place.database + "." + place.table;
  if (!RequireResolved(name + place.path, place.origin, findings)) return std::nullopt;
  if (!name.empty()) return InputChoice{.locations = {std::string(kTableScheme) + name}};
  return InputChoice{.locations = {BesideContract(place.path, contract_file)},
                     .format = is_files ? place.format : ""};
}

}  // namespace lakepact::app
