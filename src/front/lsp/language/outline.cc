#include <algorithm>

#include "contract/storage_type.h"
#include "front/lsp/language/features.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

using SymbolKind = Symbol::Kind;

Symbol MakeSymbol(Analysis& analysis, SymbolKind kind, std::string_view name, std::string detail,
                  const Origin& origin) {
  return {.kind = kind,
          .name = Trim(name).empty() ? "(no name)" : std::string(name),
          .detail = std::move(detail),
          .span = origin.span.value_or(Span{}),
          .name_span = analysis.NameOf(origin, kind == SymbolKind::kServer ? "server" : "name")};
}

void AddFields(Analysis& analysis, const std::vector<contract::Field>& fields, Symbol& parent) {
  for (const contract::Field& field : fields) {
    // Parts that only a type's name declares have no place of their own.
    if (!field.origin.span || field.origin.span == parent.span) continue;
    Symbol symbol = MakeSymbol(analysis, SymbolKind::kField, field.name,
                               contract::Describe(field.type), field.origin);
    AddFields(analysis, field.type.children, symbol);
    parent.children.push_back(std::move(symbol));
  }
}

}  // namespace

std::vector<Symbol> Outline(Analysis& analysis) {
  std::vector<Symbol> symbols;
  const contract::Contract& model = analysis.model();
  symbols.reserve(model.servers.size() + model.assets.size());
  for (const contract::Server& server : model.servers) {
    symbols.push_back(
        MakeSymbol(analysis, SymbolKind::kServer, server.name, server.type, server.origin));
  }
  for (const contract::Asset& asset : model.assets) {
    symbols.push_back(
        MakeSymbol(analysis, SymbolKind::kAsset, asset.name, asset.physical_name, asset.origin));
    AddFields(analysis, asset.fields, symbols.back());
    for (const contract::Link& link : asset.execution.links) {
      symbols.push_back(MakeSymbol(analysis, SymbolKind::kLink, link.name, "link", link.origin));
    }
    for (const auto& step : asset.execution.transformations) {
      symbols.push_back(
          MakeSymbol(analysis, SymbolKind::kStep, step.keyword, "transformation", step.origin));
    }
  }
  std::ranges::stable_sort(symbols, {}, [](const Symbol& symbol) { return symbol.span.begin; });
  return symbols;
}

}  // namespace lakepact::lsp
