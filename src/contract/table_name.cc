#include "contract/table_name.h"

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

constexpr std::string_view kExtensions =
    "arrow avro bz2 csv dat feather geojson gz json jsonl lz4 ndjson orc parquet psv tab tsv txt "
    "xls xlsx xml xz zip zst";

bool NamesFileOrTopic(const Asset& asset) {
  const std::string kind = AsciiLower(odcs::FindCustom(asset.carried, "physicalType").text());
  const std::string_view name = asset.stored_name();
  const size_t dot = name.rfind('.');
  if (kind == "file" || kind == "topic") return true;
  return kind != "table" && kind != "view" && dot != name.npos &&
         FindName(name.substr(dot + 1), Split(kExtensions, ' '));
}

}  // namespace

std::string TableNameOf(const Asset& asset) {
  if (!NamesFileOrTopic(asset)) return asset.stored_name();
  std::string name;
  for (const char c : asset.stored_name()) {
    if (!std::string_view("./\\:*?").contains(c)) {
      name += c;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  return name;
}

}  // namespace lakepact::contract
