#pragma once

// The answer to each request, from its parameters. Each is in the file that is named above it, and
// throws Error with kInvalidArgument for parameters that cannot be used.

#include <string_view>

#include "front/lsp/workspace.h"
#include "support/base/json.h"

namespace lakepact::lsp {

// diagnostics.cc
/// The protocol's Diagnostic.
Json DiagnosticOf(const File& file, const Diagnostic& finding,
                  std::string_view source = "lakepact");
Json CodeActions(Workspace& workspace, const Json& params);

// language_requests.cc
Json CompletionList(Workspace& workspace, const Json& params);
Json HoverContents(Workspace& workspace, const Json& params);
Json DocumentSymbols(Workspace& workspace, const Json& params);
Json DefinitionLocation(Workspace& workspace, const Json& params);

// export_requests.cc
Json ListFormats(Workspace& workspace, const Json& params);
Json ListAssets(Workspace& workspace, const Json& params);
Json ExportSchema(Workspace& workspace, const Json& params);

}  // namespace lakepact::lsp
