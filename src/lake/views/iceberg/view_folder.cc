#include "lake/views/iceberg/view_folder.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

constexpr std::string_view kVersionSuffix = ".metadata.json";

std::optional<int64_t> VersionOf(std::string_view name) {
  if (!name.starts_with('v') || !name.ends_with(kVersionSuffix)) return std::nullopt;
  const auto version = ParseInt64(name.substr(1, name.size() - 1 - kVersionSuffix.size()));
  return version > 0 ? version : std::nullopt;
}

}  // namespace

std::string ViewFolder::VersionPath(int64_t version) const {
  return io::Join(path_, fmt::format("v{}{}", version, kVersionSuffix));
}

std::string ViewFolder::HintPath() const { return io::Join(path_, "version-hint.text"); }

std::string ViewFolder::RetiredPath() const { return io::Join(path_, "retired-deletes.text"); }

std::string ViewFolder::NewListUri(int64_t generation) const {
  return io::Join(io::ToUri(path_), fmt::format("snap-{}-1-{}.avro", generation, NewUuid()));
}

std::string ViewFolder::NewManifestUri(int64_t generation, size_t number) const {
  return io::Join(io::ToUri(path_), fmt::format("{}-s{}-m{}.avro", NewUuid(), generation, number));
}

std::string ViewFolder::NewDeleteStem(int64_t generation) const {
  return io::Join(io::ToUri(path_), fmt::format("{}-s{}-deletes", NewUuid(), generation));
}

std::optional<int64_t> GenerationOf(std::string_view file_name) {
  constexpr size_t kUuidParts = 5;
  const auto part = [&](size_t index) {
    std::string_view rest = file_name;
    for (; index > 0; --index) rest.remove_prefix(rest.find('-') + 1);
    return rest.substr(0, rest.find('-'));
  };
  const size_t parts = std::ranges::count(file_name, '-') + 1;
  if (parts == kUuidParts + 3 && file_name.starts_with("snap-")) return ParseInt64(part(1));
  if (parts == kUuidParts + 2 && part(kUuidParts).starts_with('s')) {
    return ParseInt64(part(kUuidParts).substr(1));
  }
  return std::nullopt;
}

bool IsDeleteFile(std::string_view file_name) {
  return file_name.ends_with("-deletes.parquet") || file_name.ends_with("-deletes.puffin");
}

// Versions are deleted oldest first. So while `version` is there, no later one is missing, and none
// has been written by a slow publisher under the number of a deleted one.
std::optional<int64_t> ViewFolder::NewestFrom(int64_t version) const {
  int64_t newest = version;
  while (fs_->Stat(VersionPath(newest + 1))) ++newest;
  return fs_->Stat(VersionPath(version)) ? std::optional(newest) : std::nullopt;
}

Listing ViewFolder::List() const {
  Listing listing;
  for (std::string& name : fs_->ListNames(path_)) {
    if (name.starts_with('.')) continue;
    if (const auto version = VersionOf(name)) {
      listing.versions.push_back(*version);
    } else if (name.ends_with(".avro") || IsDeleteFile(name)) {
      listing.files.push_back(std::move(name));
    } else if (name.ends_with(kVersionSuffix) || name.ends_with(".metadata.json.gz")) {
      listing.foreign_file = std::move(name);
    }
  }
  std::ranges::sort(listing.versions);
  return listing;
}

std::optional<iceberg::TableMetadata> ViewFolder::Read(int64_t version,
                                                       iceberg::History history) const {
  const std::string path = VersionPath(version);
  const std::optional<std::string> text = fs_->ReadIfExists(path);
  if (!text) return std::nullopt;
  return iceberg::ReadMetadata(*text, path, history);
}

bool ViewFolder::SetHint(int64_t version) const {
  const std::string path = HintPath();
  const std::string text = std::to_string(version);
  if (fs_->ReadIfExists(path) == text) return false;
  fs_->Put(path, text);
  return true;
}

}  // namespace lakepact::publish
