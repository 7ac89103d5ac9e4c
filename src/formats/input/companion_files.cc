#include "formats/input/companion_files.h"

#include <algorithm>
#include <string>

#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// Documents, checksums and signatures, contracts and scripts, pictures, and markers.
constexpr std::string_view kOtherExtensions =
    "md markdown rst adoc pdf doc docx odt rtf "
    "md5 md5sum sha sha1 sha1sum sha256 sha256sum sha512 sha512sum crc crc32 checksum sig asc "
    "yaml yml toml ini cfg conf py sh ipynb "
    "png jpg jpeg gif svg "
    "done ok ready success lock manifest";

// What the name of a text about the data starts with, as in `README.txt` and `LICENSE-MIT`.
constexpr std::string_view kDocumentWords =
    "readme license licence copying copyright notice notes authors changelog citation manifest "
    "makefile checksum checksums md5sum md5sums sha1sums sha256sums sha512sums thumbs";

constexpr std::string_view kTemporaryExtensions =
    "tmp temp part partial filepart crdownload download inprogress uploading _copying_";

std::string_view ExtensionOf(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : name.substr(dot + 1);
}

// `notes.txt` may as well be a table of notes.
bool StartsLikeRecords(const OpenFile& source) {
  const std::string head = ReadBytes(*OpenContent(source), 64 << 10);
  const std::vector<std::string_view> lines = Split(head, '\n');
  if (head.starts_with("{\"") || head.starts_with("[{")) return true;
  return lines.size() > 1 && std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
           const auto count = std::ranges::count(lines[0], separator);
           return count > 0 && std::ranges::count(lines[1], separator) == count;
         });
}

}  // namespace

bool HoldsNoData(const OpenFile& source) {
  const std::string name = AsciiLower(io::BaseName(source.path));
  const std::string_view extension = ExtensionOf(name);
  // These may as well be encrypted data, or a list of records.
  if (extension == "asc" && StartsWith(source, "-----BEGIN PGP MESSAGE")) return false;
  if (IsAmong(extension, "yaml yml") && (StartsWith(source, "- ") || StartsWith(source, "---\n- ")))
    return false;
  if (source.file->size() == 0 || IsAmong(extension, kOtherExtensions)) return true;
  const std::string_view word = std::string_view(name).substr(0, name.find_first_of(".-_ "));
  if (!IsAmong(word, kDocumentWords) || !IsAmong(extension, " txt html htm db")) return false;
  return word == "readme" || !StartsLikeRecords(source);
}

bool IsHiddenName(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("~$");
}

bool HasTemporaryName(std::string_view path) {
  return IsAmong(ExtensionOf(AsciiLower(io::BaseName(path))), kTemporaryExtensions);
}

}  // namespace lakepact::source
