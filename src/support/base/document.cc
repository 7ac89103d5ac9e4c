#include "support/base/document.h"

#include <fmt/format.h>
#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "support/base/decoder.h"
#include "support/base/text.h"

namespace lakepact {
namespace {

// Landmarks stand at fixed distances, not at line starts, as minified JSON is a single line.
constexpr size_t kLandmarkBytes = 256;

Position Advance(Position position, std::string_view text, size_t begin, size_t end) {
  for (size_t i = begin; i < std::min(end, text.size()); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i + 1).starts_with('\n'))) {
      position = {.line = position.line + 1, .column = 1};
    } else if ((text[i] & 0xC0) != 0x80) {
      ++position.column;
    }
  }
  return position;
}

std::shared_ptr<const std::vector<Position>> Landmarks(const Document& document) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!document.landmarks) {
    std::vector<Position> marks(1);
    for (size_t at = 0; at < document.text.size(); at += kLandmarkBytes) {
      marks.push_back(Advance(marks.back(), document.text, at, at + kLandmarkBytes));
    }
    document.landmarks = std::make_shared<const std::vector<Position>>(std::move(marks));
  }
  return document.landmarks;
}

std::string_view SeverityName(Severity severity) {
  if (severity == Severity::kError) return "error";
  return severity == Severity::kWarning ? "warning" : "info";
}

}  // namespace

Position Locate(const Document& document, size_t offset) {
  const auto marks = Landmarks(document);
  const size_t mark = std::min(offset / kLandmarkBytes, marks->size() - 1);
  return Advance((*marks)[mark], document.text, mark * kLandmarkBytes, offset);
}

std::string DecodeText(std::string bytes) {
  const std::optional<ByteOrderMark> mark = FindByteOrderMark(bytes);
  if (!mark) return bytes;
  bytes.erase(0, mark->bytes.size());
  return Decoder::For(mark->encoding).value().Decode(bytes, /*at_end=*/true);
}

std::string RenderText(const Diagnostic& diagnostic, const Document* document) {
  std::string text;
  if (document != nullptr && diagnostic.span) {
    const Position at = Locate(*document, diagnostic.span->begin);
    text = fmt::format("{}:{}:{}: ", Printable(document->name), at.line, at.column);
  } else if (document != nullptr && !diagnostic.path.empty()) {
    text = Printable(document->name) + ": ";
  }
  text += fmt::format("{}[{}]: {}\n", SeverityName(diagnostic.severity), diagnostic.code.name,
                      Printable(diagnostic.message));
  if (!diagnostic.path.empty()) text += fmt::format("  at {}\n", Printable(diagnostic.path));
  if (!diagnostic.hint.empty()) text += fmt::format("  hint: {}\n", Printable(diagnostic.hint));
  return text;
}

Json RenderJson(const Diagnostic& diagnostic, const Document* document) {
  Json json;
  json["code"] = diagnostic.code.name;
  json["severity"] = SeverityName(diagnostic.severity);
  json["message"] = EscapeInvalidUtf8(diagnostic.message);
  if (document != nullptr && (diagnostic.span || !diagnostic.path.empty())) {
    json["file"] = EscapeInvalidUtf8(document->name);
  }
  if (document != nullptr && diagnostic.span) {
    const Position at = Locate(*document, diagnostic.span->begin);
    json["line"] = at.line;
    json["column"] = at.column;
  }
  if (!diagnostic.path.empty()) json["path"] = EscapeInvalidUtf8(diagnostic.path);
  if (!diagnostic.hint.empty()) json["hint"] = EscapeInvalidUtf8(diagnostic.hint);
  return json;
}

}  // namespace lakepact
