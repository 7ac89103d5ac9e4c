#include "contract/odcs/odcs.h"
#include "contract/resolver.h"
#include "front/lsp/language/features.h"
#include "front/lsp/language/scope.h"

namespace lakepact::lsp {
namespace {

std::optional<Definition> Follow(Analysis& analysis, const Trail& trail, const OpenFile& open) {
  contract::Relationship::Reference reference =
      contract::odcs::ParseReference({trail.token.text()});
  Analysis* const file = OpenBeside(analysis, reference.file, open);
  if (file == nullptr || file->model().assets.empty()) return std::nullopt;
  reference.file.clear();
  contract::Resolver resolver(file->model());
  contract::Target target = resolver.Resolve(
      reference, file == &analysis ? *AssetAround(analysis, trail) : file->model().assets.front());
  if (target.path.size() < reference.path.size()) {
    // One word that is no column may be an asset.
    const bool one_word = reference.asset.empty() && reference.path.size() == 1;
    target = {one_word ? resolver.FindAsset(reference.path.front()) : nullptr};
  }
  if (target.asset == nullptr) return std::nullopt;
  if (target.path.empty()) return Definition{file, file->NameOf(target.asset->origin)};
  return Definition{file, file->NameOf(target.path.back()->origin), target.path.back()};
}

}  // namespace

std::optional<Definition> DefinitionAt(Analysis& analysis, size_t cursor, const OpenFile& open) {
  if (!analysis.standard()) return std::nullopt;
  const Trail trail = TrailToCursor(analysis.tree(), cursor);
  const std::string& name = trail.token.text();
  if (name.empty() || trail.on_key) return std::nullopt;
  const Referent referent = GrammarOf(analysis, analysis.tree()).At(trail.steps).referent;
  if (referent == Referent::kReference) return Follow(analysis, trail, open);
  if (referent == Referent::kFile) {
    Analysis* const file = OpenBeside(analysis, name, open);
    return file == nullptr ? std::nullopt : std::optional(Definition{file});
  }
  for (const Declared& each : InScope(analysis, trail, referent, open)) {
    if (each.name == name || (each.field != nullptr && each.field->stored_name() == name)) {
      return Definition{each.file, each.file->NameOf(*each.origin), each.field};
    }
  }
  return std::nullopt;
}

}  // namespace lakepact::lsp
