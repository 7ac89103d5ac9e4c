#pragma once

// The only code that calls libarchive. It writes nothing to disk. Every function throws Error,
// naming the file: kCorrupt if it is damaged or cut off, and kUnsupported if it is encrypted or
// expands past the limit of expansion.h.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

class LibArchive;

/// Whether the content, once decompressed, starts as that of a zip or tar archive does.
bool StartsLikeArchive(const OpenFile& file);

/// Goes through a zip or tar archive, which may be compressed, in the order in which it stores its
/// members. As a stream, it gives the bytes of the member that `Next` returned last, and checks
/// their checksum along with the last of them.
class ArchiveReader final : public ByteStream {
 public:
  struct Member {
    std::string name;
    int64_t size = 0;
    /// False for a link or a device.
    bool is_file = true;
  };

  explicit ArchiveReader(OpenFile file);
  ~ArchiveReader() override;

  /// Passes over folders. Nullopt at the end.
  std::optional<Member> Next();

  size_t Read(std::span<char> out) override;
  /// The share of the current member that has been read.
  double progress() const override;

 private:
  OpenFile file_;
  bool is_zip_;
  std::unique_ptr<LibArchive> archive_;
  int64_t total_size_ = 0;
  int64_t member_size_ = 0;
  int64_t unread_ = 0;
  bool is_encrypted_ = false;
};

/// The bytes of the member with this name, in any case; null if the archive has none.
std::unique_ptr<ByteStream> OpenZipMember(const OpenFile& file, std::string_view name);

/// Unpacks one or more bzip2 or xz streams, with no limit. Messages call the file `path`.
std::unique_ptr<ByteStream> UnpackBzip2OrXz(std::unique_ptr<ByteStream> packed,
                                            const std::string& path);

}  // namespace lakepact::source
