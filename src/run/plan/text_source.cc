#include "run/plan/text_source.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/reader.h"
#include "contract/relative_path.h"
#include "formats/input/columns.h"
#include "run/pass/columns.h"
#include "run/plan/text_options.h"
#include "support/base/node_writer.h"
#include "support/base/origin.h"

namespace lakepact::app {
namespace {

using contract::Asset;
using contract::FieldsMatch;
using contract::TextFormat;

// After the contract's own path, it stands for the rows that the contract holds.
constexpr std::string_view kInlineData = "#data";

// Names no column of the file, since a file without a header has values in their place.
std::string Mismatch(const Asset& asset, const std::vector<std::string>& columns) {
  const FieldsMatch match = asset.text_format.fields_match;
  const bool needs_all = match != FieldsMatch::kSuperset;
  size_t matched = 0;
  for (size_t i = 0; i < asset.fields.size(); ++i) {
    const std::string& name = asset.fields[i].stored_name();
    const std::optional<size_t> found = source::FindColumn(columns, name);
    if (!found && needs_all) return fmt::format("has no column \"{}\"", name);
    if (found != i && match == FieldsMatch::kExact) {
      return fmt::format("does not have \"{}\" as column {}", name, i + 1);
    }
    matched += found ? 1 : 0;
  }
  const bool has_more = matched < columns.size() && match != FieldsMatch::kSubset;
  return has_more ? "has columns that the contract does not list" : "";
}

void MatchFields(const Asset& asset, const std::vector<source::Input>& inputs,
                 Diagnostics& findings) {
  const FieldsMatch match = asset.text_format.fields_match;
  if (match == FieldsMatch::kUnset || match == FieldsMatch::kPartial || asset.fields.empty())
    return;
  for (const source::Input& input : inputs) {
    const std::string problem = input.columns_known ? Mismatch(asset, input.columns) : "";
    if (problem.empty()) continue;
    findings.Add(
        At(asset.origin, {.code = codes::kMissingColumn,
                          .message = fmt::format("{} {}", input.path, problem),
                          .hint = "fieldsMatch is exact by default; equal allows any order, subset "
                                  "more columns, superset fewer, and partial both"}));
    return;
  }
}

void AddInlineData(const TextFormat& format, source::Request& request) {
  const Node& data = format.data.node;
  const formats::Format kind = data.is_scalar()
                                   ? request.decoding.fallback.value_or(formats::Format::kCsv)
                                   : formats::Format::kJson;
  if (!Takes(kind, formats::Option::kEncoding)) {
    throw Error(codes::kUnsupported, fmt::format("inline data cannot be {}", InfoOf(kind).title),
                "name a file with path");
  }
  request.inline_text = data.is_scalar() ? std::string(data.text()) : WriteJson(data);
  request.decoding.fallback = kind;
  request.decoding.text.encoding = "utf-8";
}

}  // namespace

std::vector<std::string> DeclaredFiles(const Asset& asset, std::string_view contract_file,
                                       Diagnostics& findings) {
  const TextFormat& format = asset.text_format;
  const auto refuse = [&](std::string_view key, Code code, std::string message) {
    contract::Reader(findings).Fail(format.written.node[key], code, std::move(message),
                                    "name a local CSV, JSON or Parquet file with --source");
  };
  const bool is_inline = format.data.node.has_value();
  if ((is_inline ? format.data.node.is_scalar() : !format.paths.empty()) &&
      !format.format.empty() && !formats::FormatNamed(format.format)) {
    refuse("format", codes::kUnsupported,
           fmt::format("the format \"{}\" is not supported", format.format));
  }
  if (is_inline) return {fmt::format("{}{}", contract_file, kInlineData)};
  std::vector<std::string> files;
  for (const std::string& path : format.paths) {
    try {
      files.push_back(contract::ResolveBeside(contract_file, path));
    } catch (const Error& error) {
      refuse("path", error.code(), error.diagnostic().message);
    }
  }
  return files;
}

std::unique_ptr<source::Source> OpenAsDeclared(FileSystem& fs, const Asset& asset,
                                               const std::vector<std::string>& locations,
                                               int64_t memory_limit, Diagnostics& findings) {
  return OpenAsDeclared(fs, asset, source::FilesConnector(),
                        {.locations = locations, .memory_limit = memory_limit}, findings);
}

std::unique_ptr<source::Source> OpenAsDeclared(FileSystem& fs, const Asset& asset,
                                               const source::Connector& connector,
                                               source::Request request, Diagnostics& findings) {
  const TextFormat& format = asset.text_format;
  request.decoding = {.fallback = formats::FormatNamed(format.format),
                      .text = TextOptionsFor(asset, findings)};
  request.decoding.text.memory_limit = request.memory_limit;
  if (findings.has_errors()) return nullptr;
  if (format.data.node.has_value() && request.locations.size() == 1 &&
      request.locations.front().ends_with(kInlineData)) {
    AddInlineData(format, request);
  }
  auto source = connector.open(fs, request, findings);
  MatchFields(asset, source->inputs(), findings);
  return findings.has_errors() ? nullptr : std::move(source);
}

}  // namespace lakepact::app
