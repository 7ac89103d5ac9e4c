#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lakepact/file_system.h"

namespace lakepact::source {

/// Bytes that are read front to back, by one thread at a time.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Fills `out` and returns the count, which is short only at the end. Throws Error with
  /// kCorrupt or kIo, naming the file.
  virtual size_t Read(std::span<char> out) = 0;
  /// The share of the stored bytes that has been read, from 0 to 1.
  virtual double progress() const = 0;
  /// Where the next byte lies in the file, as long as the bytes come as they are stored.
  virtual std::optional<int64_t> position() const { return std::nullopt; }
};

/// An open file, with the path that messages call it by.
struct OpenFile {
  std::string path;
  std::shared_ptr<const InputFile> file;
  /// If set, it gets the size and the digest of the content once that has been decompressed whole.
  std::function<void(int64_t size, std::string digest)> on_decompressed = nullptr;
};

std::shared_ptr<const InputFile> FileInMemory(std::string bytes);

/// The file's content, decompressed if need be.
std::unique_ptr<ByteStream> OpenContent(const OpenFile& source);

/// The stored bytes from `begin` up to `end`.
std::unique_ptr<ByteStream> OpenRange(const OpenFile& source, int64_t begin, int64_t end);

/// `OpenContent` for random access. A compressed file is unpacked into a nameless temporary file.
std::shared_ptr<const InputFile> Seekable(const OpenFile& source);

/// Up to `size` bytes from the stream.
std::string ReadBytes(ByteStream& stream, size_t size);

/// Whether the content, once decompressed, starts with `magic`.
bool StartsWith(const OpenFile& source, std::string_view magic);

/// The last `size` bytes, or all of a shorter file.
std::string LastBytes(const InputFile& file, int64_t size);

}  // namespace lakepact::source
