#include "lake/views/publish.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>
#include <utility>

#include "lake/views/view.h"
#include "support/io/path.h"

namespace lakepact::publish {

std::optional<std::string> Published::Of(std::string_view view) const {
  const auto found = locations.find(view);
  return found == locations.end() ? std::nullopt : std::optional(found->second);
}

void ValidateOptions(const std::map<std::string, std::string>& options) {
  for (const View* view : AllViews()) view->ValidateOptions(options);
}

void ValidateTable(FileSystem& fs, const std::string& table_path, std::span<const DataField> fields,
                   const std::map<std::string, std::string>& options) {
  ValidateOptions(options);
  const paimon::Store store(fs, io::Absolute(table_path));
  for (const View* view : AllViews()) view->ValidateTable(store, fields, options);
}

void ValidateChange(FileSystem& fs, const std::string& table_path,
                    const paimon::TableSchema& schema) {
  ValidateTable(fs, table_path, schema.fields, schema.options);
  const paimon::Store store(fs, io::Absolute(table_path));
  for (const View* view : AllViews()) view->ValidateFiles(store, schema);
}

Published Publish(FileSystem& fs, const std::string& table_path) {
  const paimon::Store store(fs, io::Absolute(table_path));
  Published published;
  for (const View* view : AllViews()) {
    if (std::optional<std::string> location = view->Publish(store, {})) {
      published.locations[view->title()] = *std::move(location);
    }
  }
  return published;
}

void PublishUnregistered(FileSystem& fs, const std::string& table_path) {
  const paimon::Store store(fs, io::Absolute(table_path));
  for (const View* view : AllViews()) view->Publish(store, {.registers = false});
}

void RebuildView(const paimon::Store& store) {
  const paimon::Store absolute(store.fs(), io::Absolute(store.root()));
  for (const View* view : AllViews()) view->Rebuild(absolute);
}

Diagnostic DescribeFailure(Code code, const Error& error, std::string_view lead,
                           std::string_view advice) {
  const bool in_catalog = error.code() == codes::kCatalogBehind;
  const std::string hint = in_catalog ? error.diagnostic().hint : "";
  const auto titles = AllViews() | std::views::transform(&View::title);
  const std::string behind =
      in_catalog ? "catalog registration" : fmt::format("{} view", fmt::join(titles, " or "));
  return {
      .code = code,
      .message = fmt::format("{}the {} is behind: {}", lead, behind, error.what()),
      .hint = fmt::format("{}{}{}", hint, hint.empty() || advice.empty() ? "" : "; then ", advice)};
}

}  // namespace lakepact::publish
