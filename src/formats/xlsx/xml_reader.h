#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"

struct XML_ParserStruct;

namespace lakepact::xlsx {

/// The attributes of one element. It is valid only during `XmlHandler::Start`.
class XmlAttributes {
 public:
  explicit XmlAttributes(const char** pairs) : pairs_(pairs) {}

  /// Empty if the element has no such attribute. `name` has no namespace prefix.
  std::string_view operator[](std::string_view name) const;
  bool IsTrue(std::string_view name) const;

 private:
  const char** pairs_;
};

/// Hears of a document's elements, by their names without a prefix. It may throw Error.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void Start(std::string_view name, const XmlAttributes& attributes) = 0;
  virtual void End(std::string_view /*name*/) {}
  /// One text may come in several pieces.
  virtual void Text(std::string_view /*text*/) {}
};

/// Parses an XML document a piece at a time. A document type is refused, so no entity expands.
class XmlReader {
 public:
  /// `place` names the document in messages. `handler` must outlive the reader.
  XmlReader(std::unique_ptr<source::ByteStream> bytes, std::string place, XmlHandler& handler);
  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;

  /// Parses the next piece; false if none was left. Throws Error with kCorrupt or kIo.
  bool Advance();
  void ReadAll();
  double progress() const { return bytes_->progress(); }

  /// Throws Error with kCorrupt.
  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  struct FreeParser {
    void operator()(XML_ParserStruct* parser) const;
  };

  /// Runs `event` for the reader at `self`, and keeps its exception from passing through expat.
  template <typename Event>
  static void Deliver(void* self, const Event& event);

  std::unique_ptr<source::ByteStream> bytes_;
  std::string place_;
  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, FreeParser> parser_;
  std::exception_ptr failure_;
  size_t bytes_since_tag_ = 0;
  int depth_ = 0;
  bool ended_ = false;
};

}  // namespace lakepact::xlsx
