#include "formats/text/encoding.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "formats/text/text_buffer.h"
#include "support/base/decoder.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

constexpr size_t kChunkSize = 64 << 10;

// Python calls UTF-8 with a byte order mark `utf-8-sig`.
std::string Bare(std::string_view name) {
  std::string bare = AsciiLower(name);
  std::erase_if(bare, [](char c) { return c == '-' || c == '_'; });
  return bare == "utf8sig" ? "utf8" : bare;
}

class Utf8Stream final : public ByteStream {
 public:
  // `head` has been read from `bytes` already. Without a decoder they are UTF-8.
  Utf8Stream(std::string head, std::unique_ptr<ByteStream> bytes, std::optional<Decoder> decoder)
      : bytes_(std::move(bytes)), decoder_(std::move(decoder)) {
    (decoder_ ? undecoded_ : ready_) = std::move(head);
  }

  size_t Read(std::span<char> out) override {
    size_t done = TakeReady(out);
    if (!decoder_) return done + bytes_->Read(out.subspan(done));
    while (done < out.size() && !ended_) {
      const std::string more = ReadBytes(*bytes_, kChunkSize);
      ended_ = more.empty();
      ready_ = decoder_->Decode(undecoded_.append(more), ended_);
      done += TakeReady(out.subspan(done));
    }
    return done;
  }

  double progress() const override { return bytes_->progress(); }

  std::optional<int64_t> position() const override {
    if (decoder_) return std::nullopt;
    return bytes_->position().transform([&](int64_t read) { return read - std::ssize(ready_); });
  }

 private:
  size_t TakeReady(std::span<char> out) {
    const size_t count = ready_.copy(out.data(), out.size());
    ready_.erase(0, count);
    return count;
  }

  std::unique_ptr<ByteStream> bytes_;
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::string ready_;
  bool ended_ = false;
};

}  // namespace

bool IsKnownEncoding(std::string_view name) {
  return Bare(name) == "utf8" || Decoder::For(name).has_value();
}

std::unique_ptr<ByteStream> DecodeText(std::unique_ptr<ByteStream> bytes, std::string_view path,
                                       std::string_view encoding) {
  std::string head = ReadBytes(*bytes, 4);
  if (const std::optional<ByteOrderMark> mark = FindByteOrderMark(head)) {
    // The mark also tells the byte order of a plain `utf-16`.
    if (!Bare(mark->encoding).starts_with(Bare(encoding))) {
      throw Error(codes::kWrongEncoding,
                  fmt::format("{} is to be read as {}, but line 1 has the byte order mark of {}",
                              path, encoding, mark->encoding),
                  fmt::format("pass --encoding {}", mark->encoding));
    }
    encoding = mark->encoding;
    head.erase(0, mark->bytes.size());
  }
  std::optional<Decoder> decoder;
  if (!encoding.empty() && Bare(encoding) != "utf8") {
    decoder = Decoder::For(encoding);
    if (!decoder) {
      throw Error(codes::kUnsupported, fmt::format("cannot read {} as {}", path, encoding));
    }
  }
  return std::make_unique<Utf8Stream>(std::move(head), std::move(bytes), std::move(decoder));
}

bool HasDecoded(std::string_view text) { return simdjson::validate_utf8(text); }

void FailDecoding(std::string_view text, int64_t first_line, std::string_view path,
                  std::string_view encoding) {
  size_t begin = 0;
  for (size_t end = 0; (end = text.find_first_of("\r\n", begin)) != std::string_view::npos &&
                       HasDecoded(text.substr(begin, end - begin));) {
    begin = end + 1;
  }
  throw Error(
      codes::kWrongEncoding,
      fmt::format("{}, line {}: the text is not valid {}", path,
                  first_line + CountLines(text.substr(0, begin)),
                  encoding.empty() ? "UTF-8" : encoding),
      "name the file's encoding, as in --encoding windows-1252 (western Europe), windows-1250 "
      "(central Europe), windows-1251 (Cyrillic), windows-1254 (Turkish), macintosh, shift_jis, "
      "gb18030 or utf-16le; a contract sets it with encoding");
}

}  // namespace lakepact::source
