#include "lake/views/iceberg/withdrawal.h"

#include <algorithm>

#include "lake/views/iceberg/options.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/registration.h"
#include "lake/views/iceberg/view_folder.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

bool IsOwnFolder(const paimon::Store& store, const ViewFolder& folder, const Listing& listing) {
  try {
    ReadSoundView(store, folder, listing, iceberg::History::kCurrentSnapshot);
    return true;
  } catch (const Error& error) {
    if (error.code() != codes::kAlreadyExists && error.code() != codes::kCorrupt) throw;
    return false;
  }
}

// The newest version goes last, since it shows a repeat whose the folder is.
void RemoveViewFiles(const ViewFolder& folder, const Listing& listing,
                     std::vector<FileInfo> files) {
  const std::string newest = folder.VersionPath(listing.newest());
  std::erase_if(files, [&](const FileInfo& file) { return file.path == newest; });
  io::DeleteFiles(folder.fs(), files);
  folder.fs().Delete(newest);
}

}  // namespace

// Both places are looked at, since a view may have been in either.
void WithdrawIceberg(const paimon::Store& store, const paimon::Options& options, bool dry_run,
                     Withdrawn& withdrawn) {
  FileSystem& fs = store.fs();
  const ViewFolder inside(fs, ViewDirectory(store.root(), {.in_table_folder = true}));
  const ViewFolder outside(fs, ViewDirectory(store.root(), {.in_table_folder = false}));

  // Options that cannot be used have never led to an entry.
  std::optional<ViewOptions> view;
  io::BestEffort([&] { view = ParseViewOptions(options); });
  if (view && view->catalog) {
    const ViewFolder& folder = view->in_table_folder ? inside : outside;
    if (auto entry = Unregister(store, folder, *view->catalog, dry_run)) {
      withdrawn.catalog_entries.push_back(*std::move(entry));
    }
  }

  const Listing listing = outside.List();
  std::vector<FileInfo> files = io::ListBelow(fs, outside.path()).files;
  if (!files.empty() && IsOwnFolder(store, outside, listing)) {
    withdrawn.folders.push_back(outside.path());
    withdrawn.files.append_range(files);
    if (!dry_run) RemoveViewFiles(outside, listing, std::move(files));
  }
  if (dry_run) return;
  io::PruneFolders(fs, std::string(io::Parent(outside.path())));
  // A REST catalog keeps its own metadata files here too.
  if (!io::IsLink(inside.path())) io::DeleteFiles(fs, io::ListBelow(fs, inside.path()).files);
}

}  // namespace lakepact::publish
