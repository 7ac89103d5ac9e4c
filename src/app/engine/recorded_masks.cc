#include "app/engine/recorded_masks.h"

#include <fmt/format.h>
#include <algorithm>

#include "app/engine/input_choice.h"
#include "app/engine/strategy.h"
#include "app/engine/table_ref.h"
#include "app/engine/table_source.h"
#include "contract/masks.h"
#include "io/path.h"
#include "table/column_rules.h"
#include "table/columns.h"

namespace lakepact::app {
namespace {

// `owner` is the field's id, with a suffix for the child of a collection.
void Collect(const paimon::Options& options, const paimon::DataType& type, const std::string& path,
             const std::string& owner, MasksByPath& masks) {
  const auto name =
      paimon::FindOption(options, fmt::format("{}{}.mask", table::kNotePrefix, owner));
  const auto* const known = std::ranges::find(contract::kMaskNames, name.value_or(""));
  if (known != contract::kMaskNames.end()) {
    masks[path] = static_cast<contract::Mask>(known - contract::kMaskNames.begin());
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    const paimon::DataField& child = type.children[i];
    Collect(options, child.type, table::ChildPath(path, type, i),
            type.root == paimon::TypeRoot::kRow ? std::to_string(child.id)
                                                : table::ChildPath(owner, type, i),
            masks);
  }
}

std::optional<paimon::TableSchema> SchemaAt(FileSystem& fs, const std::string& location,
                                            const std::string& warehouse) {
  if (location.starts_with(kTableScheme)) {
    return FindTable(fs, Locate({location.substr(kTableScheme.size()), warehouse}));
  }
  const std::string root = io::Absolute(io::StripFileScheme(location));
  const std::optional<FileInfo> folder = fs.Stat(root);
  if (!folder || !folder->is_directory || !fs.Stat(io::Join(root, "schema/schema-0"))) {
    return std::nullopt;
  }
  return paimon::Store(fs, root).LatestSchema();
}

}  // namespace

MasksByPath RecordedMasks(const paimon::TableSchema& schema) {
  MasksByPath masks;
  for (const paimon::DataField& field : schema.fields) {
    Collect(schema.options, field.type, field.name, std::to_string(field.id), masks);
  }
  return masks;
}

MasksByPath MasksOfSource(FileSystem& fs, const contract::Contract& contract,
                          const contract::Asset& asset, std::string_view contract_file,
                          const CheckRequest& request) {
  Diagnostics said_already;
  const auto choice = ChooseInput(contract, asset, contract_file, request, said_already);
  if (!choice || choice->locations.size() != 1) return {};
  const auto schema = SchemaAt(fs, choice->locations.front(), request.warehouse);
  return schema ? RecordedMasks(*schema) : MasksByPath();
}

}  // namespace lakepact::app
