#include "sources/files/table_folders.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// In the order of `TableFormat`.
constexpr std::array<std::string_view, 4> kNames = {"a Paimon", "an Iceberg", "a Delta", "a Hudi"};

bool IsPaimonSchema(std::string_view name) {
  return name.starts_with("schema-") && !name.contains('.');
}

bool HoldsFile(FileSystem& fs, const std::string& folder, bool (*matches)(std::string_view)) {
  const std::optional<FileInfo> info = fs.Stat(folder);
  return info && info->is_directory && std::ranges::any_of(fs.ListNames(folder), matches);
}

// Tables give such names to the folders between their root and their files.
bool MayBeInsideTable(std::string_view folder) {
  const std::string_view name = io::BaseName(folder);
  return name.contains('=') || name.starts_with("bucket-") || name == "data";
}

// Those from each file up to where `location` begins, and on as far as a table's root may lie.
std::set<std::string> FoldersAbove(const std::string& location, std::span<const FileInfo> files) {
  const size_t wildcard = location.find_first_of("*?[");
  const std::string start = wildcard == std::string::npos
                                ? location
                                : location.substr(0, location.rfind('/', wildcard) + 1);
  const size_t top = io::Absolute(start.empty() ? "." : start).size();
  std::set<std::string> folders;
  std::set<std::string_view> parents;
  for (const FileInfo& file : files) {
    if (!parents.insert(io::Parent(file.path)).second) continue;
    std::string folder(io::Parent(io::Absolute(file.path)));
    while (!folder.empty() && folders.insert(folder).second &&
           (folder.size() > top || MayBeInsideTable(folder))) {
      // The top of an object store's bucket has nothing above it.
      if (folder.rfind('/') <= folder.find("://") + 2 && folder.contains("://")) break;
      folder = std::string(io::Parent(folder));
    }
  }
  return folders;
}

}  // namespace

bool IsIcebergMetadataFile(std::string_view path) {
  return path.ends_with(".metadata.json") || path.ends_with(".metadata.json.gz");
}

std::optional<TableFormat> FindTableFormat(FileSystem& fs, const std::string& folder) {
  if (HoldsFile(fs, io::Join(folder, "schema"), IsPaimonSchema)) return TableFormat::kPaimon;
  if (HoldsFile(fs, io::Join(folder, "metadata"), IsIcebergMetadataFile)) {
    return TableFormat::kIceberg;
  }
  if (fs.Stat(io::Join(folder, "_delta_log"))) return TableFormat::kDelta;
  if (fs.Stat(io::Join(folder, ".hoodie"))) return TableFormat::kHudi;
  return std::nullopt;
}

void RequireReadable(TableFormat format, const std::string& folder) {
  if (format == TableFormat::kPaimon || format == TableFormat::kIceberg) return;
  throw Error(codes::kUnsupported,
              fmt::format("{} is {} table, which is not supported", folder,
                          kNames.at(std::to_underlying(format))),
              "export its rows, or name its Iceberg metadata if it has any");
}

void RefuseFilesOfTables(FileSystem& fs, const std::string& location,
                         std::span<const FileInfo> files) {
  if (files.size() == 1 && files.front().path == location) return;
  const std::vector<std::string> folders(std::from_range, FoldersAbove(location, files));
  std::vector<std::optional<TableFormat>> formats(folders.size());
  ParallelFor(folders.size(), [&](size_t i) {
    try {
      formats[i] = FindTableFormat(fs, folders[i]);
    } catch (const Error& error) {
      // The credentials may end at the source's own folder.
      if (error.code() != codes::kDenied) throw;
    }
  });
  for (size_t i = 0; i < folders.size(); ++i) {
    const std::optional<TableFormat> format = formats[i];
    if (!format) continue;
    RequireReadable(*format, folders[i]);
    throw Error(codes::kUnsupported,
                fmt::format("the source {} takes in files of {}, which is {} table", location,
                            folders[i], kNames.at(std::to_underlying(*format))),
                "name the table's folder as the only source, or use a glob that leaves it out");
  }
}

}  // namespace lakepact::source
