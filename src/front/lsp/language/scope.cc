#include "front/lsp/language/scope.h"

#include <algorithm>
#include <ranges>

#include "contract/relative_path.h"
#include "contract/resolver.h"
#include "support/io/path.h"

namespace lakepact::lsp {
namespace {

using contract::Asset;
using contract::Field;

// Larger neighbours are taken for data.
constexpr int64_t kMaxNeighbourBytes = int64_t{2} << 20;

size_t Begin(const Origin& origin) { return origin.span.value_or(Span{}).begin; }

std::vector<Declared> Columns(Analysis& file, const std::vector<Field>& fields, bool stored) {
  std::vector<Declared> columns;
  columns.reserve(fields.size());
  for (const Field& field : fields) {
    columns.push_back({stored ? field.stored_name() : field.name, &file, &field.origin, &field});
  }
  return columns;
}

const Field* FieldDeclaredBy(const Node& property, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (field.origin.path == property.path()) return &field;
    if (const Field* inner = FieldDeclaredBy(property, field.type.children)) return inner;
  }
  return nullptr;
}

// LakeLogic's settings go to one asset of an ODCS contract.
const Asset* AssetWithSettings(const contract::Contract& model) {
  for (const Asset& asset : model.assets) {
    if (asset.execution.declared.has_value()) return &asset;
  }
  return model.assets.empty() ? nullptr : &model.assets.front();
}

std::vector<std::string> NeighbourPaths(Analysis& analysis) {
  std::vector<std::string> paths;
  const std::string_view folder = io::Parent(analysis.document().name);
  if (folder.empty()) return paths;
  try {
    for (const FileInfo& file : analysis.fs().List(folder)) {
      const bool text = file.path.ends_with(".yaml") || file.path.ends_with(".yml") ||
                        file.path.ends_with(".json");
      if (text && file.size <= kMaxNeighbourBytes) paths.push_back(file.path);
    }
  } catch (const Error&) {
    paths.clear();  // A folder that cannot be listed has no contracts to offer.
  }
  return paths;
}

// Calls `visit` with each asset of the contracts in the folder, under each of its names.
template <typename Visit>
void ForEachNeighbour(Analysis& analysis, const OpenFile& open, const Visit& visit) {
  for (const std::string& path : NeighbourPaths(analysis)) {
    Analysis* const file = open(path);
    if (file == nullptr) continue;
    for (const Asset& asset : file->model().assets) {
      visit(asset.name, *file, asset);
      const std::string& dataset = asset.execution.dataset;
      if (!dataset.empty() && dataset != asset.name) visit(dataset, *file, asset);
    }
  }
}

std::vector<Declared> ForeignColumns(Analysis& analysis, const Trail& trail, const OpenFile& open) {
  const Node key = trail.Mapping();
  std::vector<Declared> columns;
  if (key["contract"].has_value()) {
    ForEachNeighbour(analysis, open,
                     [&](std::string_view name, Analysis& file, const Asset& asset) {
                       if (columns.empty() && name == key["contract"].text()) {
                         columns = Columns(file, asset.fields, /*stored=*/true);
                       }
                     });
    return columns;
  }
  Analysis* const file = OpenBeside(analysis, key["package"].text(), open);
  if (file == nullptr) return columns;
  const std::string& resource = key["resource"].text();
  const Asset* const asset = resource.empty() && file == &analysis
                                 ? AssetAround(analysis, trail)
                                 : contract::Resolver(file->model()).FindAsset(resource);
  return asset == nullptr ? columns : Columns(*file, asset->fields, /*stored=*/false);
}

}  // namespace

Grammar GrammarOf(Analysis& analysis, const Node& root) {
  const bool legacy = analysis.model().standard == contract::Standard::kLegacyOdcs;
  return {legacy ? contract::Standard::kLegacyOdcs : *analysis.standard(), root};
}

const Asset* AssetAround(Analysis& analysis, const Trail& trail) {
  const std::vector<Asset>& assets = analysis.model().assets;
  const size_t offset = Begin(trail.token.origin());
  for (const Asset& asset : std::views::reverse(assets)) {
    if (Begin(asset.origin) <= offset) return &asset;
  }
  return assets.empty() ? nullptr : &assets.front();
}

Analysis* OpenBeside(Analysis& analysis, std::string_view path, const OpenFile& open) {
  if (path.empty()) return &analysis;
  const std::string_view folder = io::Parent(analysis.document().name);
  if (folder.empty() || contract::IsUrl(path) || path.starts_with('/')) return nullptr;
  return open(io::Absolute(io::Join(folder, path)));
}

std::vector<Declared> InScope(Analysis& analysis, const Trail& trail, Referent referent,
                              const OpenFile& open) {
  const contract::Contract& model = analysis.model();
  const Asset* const around = AssetAround(analysis, trail);
  std::vector<Declared> found;
  if (around == nullptr) return found;
  switch (referent) {
    case Referent::kColumn:
      return Columns(analysis, around->fields, /*stored=*/false);
    case Referent::kStoredColumn:
      return Columns(analysis, AssetWithSettings(model)->fields, /*stored=*/true);
    case Referent::kMember:
      if (const Field* owner = FieldDeclaredBy(trail.Mapping(1), around->fields)) {
        found = Columns(analysis, owner->type.children, /*stored=*/false);
      }
      break;
    case Referent::kAsset:
      if (Analysis* file = OpenBeside(analysis, trail.Mapping()["package"].text(), open)) {
        for (const Asset& asset : file->model().assets) {
          found.push_back({asset.name, file, &asset.origin});
        }
      }
      break;
    case Referent::kLink:
      for (const contract::Link& link : AssetWithSettings(model)->execution.links) {
        found.push_back({link.name, &analysis, &link.origin});
      }
      break;
    case Referent::kContract:
      ForEachNeighbour(analysis, open,
                       [&](std::string_view name, Analysis& file, const Asset& asset) {
                         found.push_back({name, &file, &asset.origin});
                       });
      break;
    case Referent::kForeignColumn:
      return ForeignColumns(analysis, trail, open);
    case Referent::kNothing:
    case Referent::kReference:
    case Referent::kFile:
      break;
  }
  return found;
}

}  // namespace lakepact::lsp
