#include "lake/iceberg/scan/metadata_file.h"

#include <fmt/format.h>
#include <zlib.h>
#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <optional>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::iceberg {
namespace {

constexpr std::array<std::string_view, 3> kSuffixes = {".gz.metadata.json", ".metadata.json",
                                                       ".metadata.json.gz"};
constexpr size_t kMaxUnzippedSize = size_t{1} << 30;

/// A metadata file's name without its suffix; empty for any other file.
std::string_view Stem(std::string_view name) {
  for (const std::string_view suffix : kSuffixes) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return {};
}

/// The number in `v7` or `00007-<uuid>`; -1 for any other stem.
int64_t Version(std::string_view stem) {
  const std::string_view digits = stem.starts_with('v') ? stem.substr(1) : stem;
  const size_t dash = digits.find('-');
  // A bare UUID may begin with digits too.
  constexpr size_t kUuidSize = 36;
  if (dash == 8 && digits.size() == kUuidSize) return -1;
  return ParseInt64(digits.substr(0, dash)).value_or(-1);
}

/// Goes on from a hinted number, since the hint is written after the commit.
std::optional<std::string> Probe(FileSystem& fs, std::string_view folder, uint64_t version) {
  std::optional<std::string> newest;
  for (bool found = true; found; ++version) {
    found = std::ranges::any_of(kSuffixes, [&](std::string_view suffix) {
      const std::string path = io::Join(folder, fmt::format("v{}{}", version, suffix));
      if (fs.Stat(path)) newest = path;
      return newest == path;
    });
  }
  return newest;
}

std::string NewestListed(FileSystem& fs, std::string_view folder, std::string_view hint) {
  std::vector<std::string> newest;
  int64_t highest = -1;
  for (const std::string& name : fs.ListNames(folder)) {
    const int64_t version = Version(Stem(name));
    if (Stem(name).empty() || name.starts_with('.') || version < highest) continue;
    if (version > highest) newest.clear();
    highest = version;
    newest.push_back(name);
  }
  if (newest.empty()) {
    throw Error(codes::kNotFound, fmt::format("{} holds no Iceberg metadata", folder),
                "give a table's folder, or one of its .metadata.json files");
  }
  for (const std::string& name : newest) {
    if (newest.size() == 1 || name == hint || Stem(name) == hint) return io::Join(folder, name);
  }
  throw Error(codes::kInvalidArgument,
              fmt::format("either {} or {} could be the current version in {}", newest[0],
                          newest[1], folder),
              "give the metadata file that the table's catalog names");
}

std::string Gunzip(std::string_view zipped, const std::string& path) {
  const auto refuse = [&](std::string_view reason) {
    throw Error(codes::kCorrupt, fmt::format("{} is corrupt: {}", path, reason));
  };
  // zlib does not write to its input.
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(zipped.data())),
                  .avail_in = static_cast<uInt>(std::min(zipped.size(), kMaxUnzippedSize))};
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::string text;
  std::string chunk(size_t{64} << 10, '\0');
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = static_cast<uInt>(chunk.size());
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) refuse("its gzip data is damaged");
    if (stream.total_out > kMaxUnzippedSize) refuse("it decompresses to more than 1 GiB");
    text.append(chunk, 0, chunk.size() - stream.avail_out);
  }
  return text;
}

}  // namespace

std::string FindMetadataFile(FileSystem& fs, std::string_view path) {
  if (const auto info = fs.Stat(path); info && !info->is_directory) return std::string(path);
  if (!Stem(path).empty()) throw Error(codes::kNotFound, fmt::format("{} does not exist", path));
  std::string folder = io::Join(path, "metadata");
  if (io::BaseName(io::Absolute(path)) == "metadata" && !fs.Stat(folder)) folder = path;

  const std::string hint(Trim(fs.ReadIfExists(io::Join(folder, "version-hint.text")).value_or("")));
  if (const int64_t version = ParseInt64(hint).value_or(-1); version >= 0) {
    if (auto found = Probe(fs, folder, static_cast<uint64_t>(version))) return *std::move(found);
  }
  return NewestListed(fs, folder, hint);
}

std::string ReadMetadataText(FileSystem& fs, const std::string& path) {
  std::string bytes = fs.Read(path);
  if (bytes.starts_with("\x1f\x8b")) return Gunzip(bytes, path);
  return bytes;
}

}  // namespace lakepact::iceberg
