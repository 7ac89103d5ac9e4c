#include "formats/xlsx/xml_reader.h"

#include <expat.h>
#include <fmt/format.h>
#include <new>
#include <utility>

#include "formats/xlsx/package.h"

namespace lakepact::xlsx {
namespace {

constexpr int kPieceSize = 64 << 10;
// Excel allows 32,767 characters in a cell, and nests its elements about ten deep.
constexpr size_t kMaxBytesBetweenTags = 16 << 20;
constexpr int kMaxXmlDepth = 100;

std::string_view WithoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::string_view XmlAttributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    const std::string_view written = pair[0];
    if (WithoutPrefix(written) == name && !written.starts_with("xmlns")) return pair[1];
  }
  return {};
}

bool XmlAttributes::IsTrue(std::string_view name) const {
  const std::string_view value = (*this)[name];
  return value == "1" || value == "true";
}

void XmlReader::FreeParser::operator()(XML_ParserStruct* parser) const { XML_ParserFree(parser); }

template <typename Event>
void XmlReader::Deliver(void* self, const Event& event) {
  XmlReader& reader = *static_cast<XmlReader*>(self);
  if (reader.failure_) return;
  try {
    event(reader);
  } catch (...) {
    reader.failure_ = std::current_exception();
    XML_StopParser(reader.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(std::unique_ptr<source::ByteStream> bytes, std::string place,
                     XmlHandler& handler)
    : bytes_(std::move(bytes)),
      place_(std::move(place)),
      handler_(handler),
      parser_(XML_ParserCreate(nullptr)) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** pairs) {
    Deliver(self, [&](XmlReader& reader) {
      reader.bytes_since_tag_ = 0;
      if (++reader.depth_ > kMaxXmlDepth) reader.Fail("its elements are nested too deeply");
      reader.handler_.Start(WithoutPrefix(name), XmlAttributes(pairs));
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* self, const char* name) {
    Deliver(self, [&](XmlReader& reader) {
      --reader.depth_;
      reader.handler_.End(WithoutPrefix(name));
    });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    Deliver(self, [&](XmlReader& reader) { reader.handler_.Text(std::string_view(text, size)); });
  });
  XML_SetStartDoctypeDeclHandler(
      parser_.get(), [](void* self, const char*, const char*, const char*, int) {
        Deliver(self, [](XmlReader& reader) { reader.Fail("it declares a document type"); });
      });
}

bool XmlReader::Advance() {
  if (ended_) return false;
  auto* const piece = static_cast<char*>(XML_GetBuffer(parser_.get(), kPieceSize));
  if (piece == nullptr) Fail(XML_ErrorString(XML_GetErrorCode(parser_.get())));
  const size_t size = bytes_->Read({piece, kPieceSize});
  ended_ = size < kPieceSize;
  bytes_since_tag_ += size;
  const XML_Status status =
      XML_ParseBuffer(parser_.get(), static_cast<int>(size), ended_ ? XML_TRUE : XML_FALSE);
  if (failure_) std::rethrow_exception(failure_);
  if (status != XML_STATUS_OK) {
    Fail(fmt::format("its XML is broken at byte {}: {}", XML_GetCurrentByteIndex(parser_.get()),
                     XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }
  if (bytes_since_tag_ > kMaxBytesBetweenTags) Fail("it has a tag or a text of more than 16 MiB");
  return true;
}

void XmlReader::ReadAll() {
  while (Advance()) {
  }
}

void XmlReader::Fail(std::string_view problem) const { ThrowDamaged(place_, problem); }

}  // namespace lakepact::xlsx
