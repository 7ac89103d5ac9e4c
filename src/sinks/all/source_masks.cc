#include "sinks/all/source_masks.h"

#include <fmt/format.h>
#include <filesystem>
#include <optional>
#include <utility>

#include "check/masking/input_masks.h"
#include "contract/masks.h"
#include "sinks/files/stored_files.h"
#include "sources/tables/table_masks.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

using table::StoredMasks;

// Finds the table or the target of files, if any, that each file belongs to. A replay reads the
// files of tables among others.
class FileOwners {
 public:
  explicit FileOwners(FileSystem& fs) : fs_(fs) {}

  StoredMasks MasksOf(const source::Input& input) {
    const std::string parent(io::Parent(input.location));
    if (input.is_typed() && io::BaseName(parent).starts_with("bucket-")) {
      const auto [entry, is_new] = buckets_.try_emplace(parent);
      if (is_new) entry->second = source::MasksBehindFile(fs_, input.location);
      return entry->second;
    }
    const bool may_be_target =
        (input.format == formats::Format::kParquet || input.format == formats::Format::kCsv) &&
        input.location.starts_with('/');
    if (!may_be_target) return {};
    const std::string file =
        io::IsLink(input.location) ? io::LinkTarget(input.location) : input.location;
    const Folder& folder = Look(std::string(io::Parent(file)));
    if (folder.masks) return *folder.masks;
    return MasksOfFiles(io::Join(folder.path, io::BaseName(file))).value_or(StoredMasks());
  }

 private:
  struct Folder {
    /// Without symbolic links.
    std::string path;
    std::optional<StoredMasks> masks;
  };

  const Folder& Look(const std::string& path) {
    const auto [entry, is_new] = folders_.try_emplace(path);
    Folder& folder = entry->second;
    if (!is_new) return folder;
    std::error_code error;
    folder.path = std::filesystem::weakly_canonical(path, error);
    if (error) folder.path = path;
    // Only the folders of partitions lie between a target and its files.
    std::string_view top = folder.path;
    while (top.size() > 1 && !(folder.masks = MasksOfFiles(std::string(top))) &&
           io::BaseName(top).contains('=')) {
      top = io::Parent(top);
    }
    return folder;
  }

  FileSystem& fs_;
  std::map<std::string, StoredMasks> buckets_;
  std::map<std::string, Folder> folders_;
};

}  // namespace

StoredMasks MasksOfSource(FileSystem& fs, const source::Source& source, bool may_differ) {
  const std::vector<source::Input>& inputs = source.inputs();
  if (inputs.empty()) return {};
  if (std::optional<StoredMasks> held = source.HeldMasks()) return *std::move(held);
  FileOwners owners(fs);
  StoredMasks masks = owners.MasksOf(inputs.front());
  for (const source::Input& input : std::span(inputs).subspan(1)) {
    StoredMasks more = owners.MasksOf(input);
    if (more == masks) continue;
    if (!may_differ) {
      throw Error(codes::kMaskConflict,
                  fmt::format("{} and {} were not written with the same masks, salt and key",
                              inputs.front().path, input.path),
                  "give each a run of its own");
    }
    masks.merge(more);
  }
  return masks;
}

}  // namespace lakepact::sink
