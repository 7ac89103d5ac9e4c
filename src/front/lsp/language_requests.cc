#include <fmt/format.h>
#include <utility>

#include "front/lsp/message.h"
#include "front/lsp/requests.h"

namespace lakepact::lsp {
namespace {

// In the order of Completion::Kind: Property, EnumMember and Field.
constexpr int kCompletionKinds[] = {10, 20, 5};
// In the order of Symbol::Kind: Struct, Field, Module, Object and Function.
constexpr int kSymbolKinds[] = {23, 8, 2, 19, 12};

Json NestedSymbols(const File& file, const std::vector<Symbol>& symbols) {
  Json list = Json::array();
  for (const Symbol& symbol : symbols) {
    list.push_back({{"name", symbol.name},
                    {"detail", symbol.detail},
                    {"kind", kSymbolKinds[std::to_underlying(symbol.kind)]},
                    {"range", file.RangeOf(symbol.span)},
                    {"selectionRange", file.RangeOf(symbol.name_span)},
                    {"children", NestedSymbols(file, symbol.children)}});
  }
  return list;
}

void AddFlatSymbols(const File& file, const std::vector<Symbol>& symbols,
                    std::string_view container, Json& list) {
  for (const Symbol& symbol : symbols) {
    list.push_back({{"name", symbol.name},
                    {"kind", kSymbolKinds[std::to_underlying(symbol.kind)]},
                    {"location", {{"uri", file.uri()}, {"range", file.RangeOf(symbol.span)}}},
                    {"containerName", container}});
    AddFlatSymbols(file, symbol.children, symbol.name, list);
  }
}

}  // namespace

Json CompletionList(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  Neighbours neighbours(workspace);
  const Completions found =
      Complete(file.analysis(), file.OffsetAt(params, "position"), neighbours.opener());
  const Json range = file.RangeOf(found.replaced);
  Json items = Json::array();
  for (const Completion& each : found.items) {
    Json item{{"label", each.label},
              {"kind", kCompletionKinds[std::to_underlying(each.kind)]},
              {"sortText", fmt::format("{:06}", items.size())},
              {"filterText", each.filter},
              {"textEdit", {{"range", range}, {"newText", each.text}}}};
    if (!each.detail.empty()) item["detail"] = each.detail;
    items.push_back(std::move(item));
  }
  return {{"isIncomplete", false}, {"items", std::move(items)}};
}

Json HoverContents(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  Neighbours neighbours(workspace);
  const std::optional<Hover> hover = HoverAt(file.analysis(), file.OffsetAt(params, "position"),
                                             workspace.markdown, neighbours.opener());
  if (!hover) return nullptr;
  return {{"contents",
           {{"kind", workspace.markdown ? "markdown" : "plaintext"}, {"value", hover->text}}},
          {"range", file.RangeOf(hover->span)}};
}

Json DocumentSymbols(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  const std::vector<Symbol> symbols = Outline(file.analysis());
  if (workspace.nested_symbols) return NestedSymbols(file, symbols);
  Json list = Json::array();
  AddFlatSymbols(file, symbols, "", list);
  return list;
}

Json DefinitionLocation(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  Neighbours neighbours(workspace);
  const std::optional<Definition> found =
      DefinitionAt(file.analysis(), file.OffsetAt(params, "position"), neighbours.opener());
  if (!found) return nullptr;
  const File* const target =
      found->file == &file.analysis() ? &file : neighbours.Find(found->file->document().name);
  if (target == nullptr) return nullptr;
  return {{"uri", target->uri()}, {"range", target->RangeOf(found->span)}};
}

}  // namespace lakepact::lsp
