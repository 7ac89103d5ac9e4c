#include "sources/files/packing.h"

#include <algorithm>

#include "formats/archive/members.h"
#include "formats/format.h"
#include "formats/input/fingerprint.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {

std::string_view PlainName(std::string_view path) {
  std::string_view name = io::BaseName(path);
  name = name.substr(0, formats::WithoutCompression(AsciiLower(name)).size());
  return formats::IsNamedLikeArchive(name) ? name.substr(0, name.rfind('.')) : name;
}

std::string_view BareName(std::string_view path) {
  const std::string_view name = PlainName(path);
  return formats::FormatOfPath(name) ? name.substr(0, name.rfind('.')) : name;
}

bool IsPacked(std::string_view path) { return PlainName(path) != io::BaseName(path); }

bool MayBeRepacked(std::string_view a, std::string_view b) {
  return PlainName(a) == PlainName(b) ||
         (formats::IsNamedLikeArchive(a) && PlainName(a) == BareName(b)) ||
         (formats::IsNamedLikeArchive(b) && PlainName(b) == BareName(a));
}

Packings Packings::Of(FileSystem& fs, const std::string& path) {
  const OpenFile file{path, fs.Open(path)};
  Packings packings{.whole = {DigestFile(*file.file)}};
  if (IsPacked(path)) packings.whole.push_back(DigestFile(*Seekable(file)));
  if (!formats::IsNamedLikeArchive(path)) return packings;
  for (const DataMember& member : UnpackMembers(file, {})) {
    packings.members.push_back(DigestFile(*member.content.file));
  }
  return packings;
}

bool Packings::Is(std::string_view digest) const {
  return std::ranges::contains(whole, digest) || (members.size() == 1 && members.front() == digest);
}

}  // namespace lakepact::source
