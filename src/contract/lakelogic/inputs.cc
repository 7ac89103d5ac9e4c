#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "contract/lakelogic/parts.h"
#include "formats/format.h"
#include "support/base/text.h"

namespace lakepact::contract::lakelogic {
namespace {

constexpr std::string_view kTablePrefix = "table:";

// `silver.customers` does, and `out.parquet`, `data/orders` and `orders` do not.
bool LooksLikeTable(std::string_view text) {
  const size_t dot = text.rfind('.');
  if (dot == std::string_view::npos || text.starts_with('.')) return false;
  const std::string ending = AsciiLower(text.substr(dot + 1));
  return text.find_first_of("/\\:*") == std::string_view::npos && !formats::FormatOfPath(text) &&
         !IsAmong(ending, "gz zst db duckdb delta");
}

void NotePostIngestion(const Node& parent, std::string_view prefix, Execution& execution,
                       Context& context) {
  const Node& node = parent["post_ingestion"];
  if (context.Open(node, "action", "cleanup_is_blocking archive_path") &&
      context.Word(node["action"], "retain delete archive", "an action") != 0) {
    NoteFeatures(parent, prefix, "post_ingestion", execution);
  }
}

void ReadSource(const Node& node, Execution& execution, Context& context) {
  static constexpr std::string_view kFeatures =
      "partition partition_filters flatten_nested lookback from_date to_date dlt";
  if (!context.Open(node,
                    fmt::format("type path format pattern query options load_mode watermark_field "
                                "cdc_op_field cdc_delete_values cdc_timestamp_field empty_behavior "
                                "post_ingestion {}",
                                kFeatures),
                    "watermark_strategy target_path pipeline_log_table pipeline_name "
                    "manifest_path watermark_date_parts")) {
    return;
  }
  context.Word(node["type"], "landing file table database stream api dlt delta iceberg sftp",
               "a type of source");
  const std::string type = AsciiLower(context.TextOr(node["type"], "landing"));
  execution.source = {
      .type = type,
      .place = ReadPlace(node["path"], node["format"], type == "table", context),
      .pattern = context.Text(node["pattern"]),
      .query = context.Text(node["query"]),
      .options = context.IsMapping(node["options"]) ? node["options"] : Node(),
      .load_mode = static_cast<LoadMode>(
          context.Word(node["load_mode"], "full incremental cdc", "a load mode")),
      .watermark_field = context.Text(node["watermark_field"]),
      .cdc_op_field = context.Text(node["cdc_op_field"]),
      .cdc_delete_values = context.Columns(node["cdc_delete_values"]),
      .cdc_timestamp_field = context.Text(node["cdc_timestamp_field"]),
      .fail_if_empty = context.Word(node["empty_behavior"], "skip fail", "a behavior") == 1,
      .origin = node.origin()};
  NoteFeatures(node, "source.", kFeatures, execution);
  NotePostIngestion(node, "source.", execution, context);
}

void ReadServer(const Node& node, Execution& execution, Context& context) {
  if (!context.Open(node, "type path format mode schema_policy cast_to_string post_ingestion")) {
    return;
  }
  execution.server = {
      .type = AsciiLower(context.Text(node["type"])),
      .place = ReadPlace(node["path"], node["format"], /*may_be_table=*/true, context),
      .ingest = context.Word(node["mode"], "validate ingest", "a mode") == 1,
      .cast_to_string = context.Flag(node["cast_to_string"]),
      .origin = node.origin()};
  NotePostIngestion(node, "server.", execution, context);
}

void ReadLink(const Node& node, Execution& execution, Context& context) {
  context.Open(node, "name path table type columns filter query options", "broadcast description");
  const bool is_table = EqualsIgnoreAsciiCase(node["type"].text(), "table");
  const Node format = is_table ? Node() : node["type"];
  Link link{.name = context.Needed(node, "name"),
            .place = node["table"].has_value()
                         ? ReadTableName(node["table"], format, context)
                         : ReadPlace(context.Require(node, "path"), format, is_table, context),
            .columns = context.Columns(node["columns"]),
            .filter = context.Text(node["filter"]),
            .query = context.Text(node["query"]),
            .options = context.IsMapping(node["options"]) ? node["options"] : Node(),
            .origin = node.origin()};
  const auto same = [&](std::string_view name) { return EqualsIgnoreAsciiCase(name, link.name); };
  if (!link.name.empty() &&
      (same("source") || std::ranges::any_of(execution.links, same, &Link::name))) {
    context.Fail(node["name"], codes::kDuplicateName,
                 fmt::format("the name \"{}\" is taken", link.name), "give the link another");
  }
  execution.links.push_back(std::move(link));
}

SchemaPolicy ReadSchemaPolicy(const Node& node, Context& context) {
  context.Open(node, "evolution unknown_fields");
  return {.evolution = static_cast<SchemaPolicy::Evolution>(context.Word(
              node["evolution"], "allow strict append merge overwrite compatible", "an evolution")),
          .unknown_fields = static_cast<SchemaPolicy::UnknownFields>(
              context.Word(node["unknown_fields"], "allow quarantine drop", "a policy")),
          .origin = node.origin()};
}

}  // namespace

Place ReadTableName(const Node& node, const Node& format, Context& context) {
  std::string text = context.Text(node);
  if (text.starts_with(kTablePrefix)) text.erase(0, kTablePrefix.size());
  std::vector<std::string_view> parts = Split(Trim(text), '.');
  if (node.is_scalar() && std::ranges::contains(parts, "")) {
    context.Fail(node, codes::kInvalidValue, fmt::format("\"{}\" names no table", node.text()),
                 "write database.table");
  }
  const auto take = [&] {
    if (parts.empty()) return std::string();
    std::string last(parts.back());
    parts.pop_back();
    return last;
  };
  Place place{.table = take(), .format = AsciiLower(context.Text(format)), .origin = node.origin()};
  place.database = take();
  place.catalog = fmt::format("{}", fmt::join(parts, "."));
  return place;
}

Place ReadPlace(const Node& node, const Node& format, bool may_be_table, Context& context) {
  if (node.text().starts_with(kTablePrefix) || (may_be_table && LooksLikeTable(node.text()))) {
    return ReadTableName(node, format, context);
  }
  return {.path = context.Text(node),
          .format = AsciiLower(context.Text(format)),
          .origin = Either(node, format).origin()};
}

void NoteFeatures(const Node& parent, std::string_view prefix, std::string_view keys,
                  Execution& execution) {
  for (const std::string_view key : Split(keys, ' ')) {
    const Node& node = parent[key];
    const bool empty = node.text().empty() && node.items().empty() && node.entries().empty();
    if (empty || EqualsIgnoreAsciiCase(Either(node["enabled"], node).text(), "false")) continue;
    execution.features.push_back({fmt::format("{}{}", prefix, key), node.origin()});
  }
}

void ReadInputs(const Node& block, Execution& execution, Context& context) {
  ReadSource(block["source"], execution, context);
  ReadServer(block["server"], execution, context);
  for (const Node& link : context.Mappings(block["links"])) ReadLink(link, execution, context);
  execution.schema_policy =
      ReadSchemaPolicy(Either(block["schema_policy"], block["server"]["schema_policy"]), context);
}

}  // namespace lakepact::contract::lakelogic
