#pragma once

#include <map>
#include <optional>
#include <string>

#include "front/lsp/language/analysis.h"
#include "front/lsp/language/features.h"
#include "front/lsp/text_buffer.h"
#include "lakepact/file_system.h"
#include "support/base/json.h"

namespace lakepact::lsp {

/// A text and its analysis.
class File {
 public:
  File(std::string uri, TextBuffer buffer, FileSystem& fs);

  const std::string& uri() const { return uri_; }
  const std::string& path() const { return path_; }
  const TextBuffer& buffer() const { return buffer_; }
  Analysis& analysis();

  /// Both end the life of the analysis. `Forget` is for when a file that it includes has changed.
  TextBuffer& Edit();
  void Forget();

  /// The protocol's Range.
  Json RangeOf(Span span) const;
  /// The offset of the protocol's Position at `path` in `params`.
  size_t OffsetAt(const Json& params, std::string_view path) const;

 private:
  std::string uri_;
  std::string path_;
  TextBuffer buffer_;
  FileSystem& fs_;
  std::optional<Analysis> analysis_;
  std::optional<contract::Standard> last_standard_;
};

/// Throws Error with kInvalidArgument unless a Position is at `path` in `params`.
TextPosition PositionAt(const Json& params, std::string_view path);

/// The editor's open documents, and what it can show.
struct Workspace {
  FileSystem& fs;
  Encoding encoding = Encoding::kUtf16;
  bool markdown = false;
  bool nested_symbols = false;
  /// By URI.
  std::map<std::string, File> files;

  /// The file that `params` name under `textDocument`.
  /// Throws Error with kInvalidArgument if it is not open.
  File& Named(const Json& params);
};

/// The files that one request looks at: an open one as it is in the editor, others as stored.
class Neighbours {
 public:
  explicit Neighbours(Workspace& workspace) : workspace_(workspace) {}

  OpenFile opener();
  /// Null if there is none that can be read.
  File* Find(const std::string& path);

 private:
  Workspace& workspace_;
  std::map<std::string, File> stored_;
};

}  // namespace lakepact::lsp
