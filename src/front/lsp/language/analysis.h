#pragma once

#include <optional>
#include <unordered_map>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "support/base/document.h"
#include "support/base/node.h"

namespace lakepact::lsp {

/// What is known of one version of a text. The model is read when it is first asked for.
/// Not thread-safe. Throws Error with kIo if a lint cannot load the module for patterns.
class Analysis {
 public:
  /// `fs`, which must outlive this, has the files that the document includes. `before` is the
  /// standard of the previous version: a contract stays one while it does not parse.
  Analysis(Document document, FileSystem& fs, std::optional<contract::Standard> before = {});

  const Document& document() const { return document_; }
  FileSystem& fs() const { return fs_; }
  /// Nullopt if the text is no contract.
  std::optional<contract::Standard> standard() const { return standard_; }
  /// Salvaged if the text does not parse.
  const Node& tree() const { return tree_; }
  bool parses() const { return parses_; }
  /// Whether new text has to be spelt as JSON.
  bool is_json() const;

  /// What the readers understand of the tree. Empty if it is no contract.
  const contract::Contract& model();
  /// Those of `lakepact lint`; none if it is no contract.
  const Diagnostics& findings();

  /// The mapping of the tree that stands at `origin`, or an absent node.
  const Node& MappingAt(const Origin& origin);
  /// Where the thing at `origin` is named: under `key`, or else at its start.
  Span NameOf(const Origin& origin, std::string_view key = "name");

 private:
  void Index(const Node& node);

  Document document_;
  FileSystem& fs_;
  Node tree_;
  bool parses_ = false;
  std::optional<contract::Standard> standard_;
  std::optional<contract::Contract> model_;
  std::optional<Diagnostics> findings_;
  /// By the offset at which each begins.
  std::unordered_map<size_t, Node> mappings_;
};

}  // namespace lakepact::lsp
