#include "front/lsp/workspace.h"

#include <fmt/format.h>
#include <utility>

#include "contract/load.h"
#include "front/lsp/message.h"
#include "front/lsp/uri.h"

namespace lakepact::lsp {

File::File(std::string uri, TextBuffer buffer, FileSystem& fs)
    : uri_(std::move(uri)), path_(PathOf(uri_)), buffer_(std::move(buffer)), fs_(fs) {}

Analysis& File::analysis() {
  if (!analysis_) {
    analysis_.emplace(Document{path_, std::string(buffer_.body())}, fs_, last_standard_);
    last_standard_ = analysis_->standard();
  }
  return *analysis_;
}

void File::Forget() { analysis_.reset(); }

TextBuffer& File::Edit() {
  Forget();
  return buffer_;
}

Json File::RangeOf(Span span) const {
  const auto position = [&](size_t offset) -> Json {
    const TextPosition at = buffer_.PositionOf(offset);
    return {{"line", at.line}, {"character", at.character}};
  };
  return {{"start", position(span.begin)}, {"end", position(span.end)}};
}

size_t File::OffsetAt(const Json& params, std::string_view path) const {
  return buffer_.OffsetOf(PositionAt(params, path));
}

TextPosition PositionAt(const Json& params, std::string_view path) {
  return {CountAt(params, fmt::format("{}.line", path)),
          CountAt(params, fmt::format("{}.character", path))};
}

File& Workspace::Named(const Json& params) {
  const std::string& uri = TextAt(params, "textDocument.uri");
  const auto found = files.find(uri);
  if (found == files.end()) throw Error(codes::kInvalidArgument, uri + " is not open");
  return found->second;
}

OpenFile Neighbours::opener() {
  return [this](const std::string& path) {
    File* const file = Find(path);
    return file == nullptr ? nullptr : &file->analysis();
  };
}

File* Neighbours::Find(const std::string& path) {
  for (auto& [uri, file] : workspace_.files) {
    if (file.path() == path) return &file;
  }
  if (const auto found = stored_.find(path); found != stored_.end()) return &found->second;
  try {
    // A pipe or a device has no size, and reading it might never end.
    if (workspace_.fs.Stat(path).value_or(FileInfo{}).size == 0) return nullptr;
    TextBuffer buffer(contract::ReadDocument(workspace_.fs, path).text, workspace_.encoding);
    return &stored_.try_emplace(path, UriOf(path), std::move(buffer), workspace_.fs).first->second;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace lakepact::lsp
