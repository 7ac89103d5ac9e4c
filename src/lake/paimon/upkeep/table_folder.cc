#include "lake/paimon/upkeep/table_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lake/journal/attempt_log.h"
#include "lake/paimon/hold.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

// Takes the files `<kind>/<kind>-<id>` out of `files`, and returns them oldest first.
std::vector<FileInfo> TakeNumbered(const paimon::Store& store, std::string_view kind,
                                   std::vector<FileInfo>& files) {
  const std::string start = io::Join(store.root(), fmt::format("{0}/{0}-", kind));
  const auto id_of = [&](const FileInfo& file) {
    return file.path.starts_with(start) ? ParseInt64(file.path.substr(start.size())) : std::nullopt;
  };
  std::ranges::sort(files, {}, id_of);
  const auto first =
      std::ranges::partition_point(files, [&](const FileInfo& file) { return !id_of(file); });
  std::vector<FileInfo> numbered(first, files.end());
  files.erase(first, files.end());
  return numbered;
}

void DeleteAllButLast(FileSystem& fs, std::span<const FileInfo> files) {
  if (!files.empty()) io::DeleteFiles(fs, files.first(files.size() - 1));
}

std::string PathIn(const paimon::Store& to, const paimon::Store& from, const std::string& path) {
  return to.root() + path.substr(from.root().size());
}

// Objects appear whole, so one that is there has been copied. Returns whether any was missing.
bool CopyMissingObjects(const paimon::Store& from, const paimon::Store& to,
                        std::set<std::string>& copied) {
  std::vector<FileInfo> files = io::ListBelow(from.fs(), from.root()).files;
  std::erase_if(files, [&](const FileInfo& file) {
    return !copied.insert(PathIn(to, from, file.path)).second;
  });
  // The newest run records are found by their times.
  std::ranges::stable_sort(files, {}, &FileInfo::modified_ms);
  ParallelFor(files.size(), [&](size_t i) {
    try {
      CopyTableFile(from, to, files[i].path);
    } catch (const Error& error) {
      // A writer that the hold has stopped takes its files back.
      if (error.code() != codes::kNotFound || from.fs().Stat(files[i].path)) throw;
    }
  });
  return !files.empty();
}

}  // namespace

// The snapshots go after their files, so that another engine fails instead of finding no rows. The
// newest is the hold's barrier, whose id must stay taken for as long as its parent exists.
void EmptyTableFolder(const paimon::Store& store) {
  FileSystem& fs = store.fs();
  io::FolderContents contents = io::ListBelow(fs, store.root());
  const std::vector<FileInfo> snapshots = TakeNumbered(store, "snapshot", contents.files);
  const std::vector<FileInfo> schemas = TakeNumbered(store, "schema", contents.files);
  io::DeleteFiles(fs, contents.files);
  DeleteAllButLast(fs, snapshots);
  if (!snapshots.empty()) fs.Delete(snapshots.back().path);
  DeleteAllButLast(fs, schemas);
  for (const std::string& link : contents.links) fs.Delete(link);
  for (const std::string& folder : contents.folders) io::TryDelete(fs, folder);
  io::SyncFolder(store.root());
}

void RemoveTableFolder(const paimon::Store& store) {
  EmptyTableFolder(store);
  std::vector<FileInfo> files = io::ListBelow(store.fs(), store.root()).files;
  for (const FileInfo& schema : TakeNumbered(store, "schema", files))
    store.fs().Delete(schema.path);
  io::PruneFolders(store.fs(), store.root());
  io::SyncFolder(std::string(io::Parent(store.root())));
}

void ReserveTableFolder(const paimon::Store& store, const paimon::TableSchema& held) {
  const auto is_ours = [&] {
    return store.LatestSchema().transform(paimon::HolderOf) == paimon::HolderOf(held);
  };
  if (is_ours()) return;
  const std::string path = store.SchemaPath(held.id);
  if (!store.LatestSchema() && store.fs().PutIfAbsent(path, paimon::SerializeSchema(held))) {
    // A writer that creates a table begins with schema 0.
    if (!store.fs().Stat(store.SchemaPath(0))) return;
    store.fs().Delete(path);
  }
  throw Error(codes::kAlreadyExists, fmt::format("another writer has just made {}", store.root()),
              "choose another name");
}

void MoveTableFolder(const paimon::Store& from, const paimon::Store& to,
                     const paimon::TableSchema& held) {
  // Runs that never made a table under the new name are no part of this one's history.
  if (!to.LatestSchema()) table::AttemptLog(to.fs(), to.root()).Remove();
  if (io::RemoteScheme(from.root()).empty()) {
    io::PruneFolders(to.fs(), to.root());
    return io::MoveLocalFolder(from.root(), to.root());
  }
  ReserveTableFolder(to, held);
  std::set<std::string> copied;
  for (FileInfo& file : io::ListBelow(to.fs(), to.root()).files)
    copied.insert(std::move(file.path));
  // A run that committed just before the hold may still be writing its record.
  for (bool has_copied = true; has_copied;) has_copied = CopyMissingObjects(from, to, copied);
  RemoveTableFolder(from);
}

void CopyTableFile(const paimon::Store& from, const paimon::Store& to, const std::string& path) {
  constexpr int64_t kPieceBytes = 8 << 20;
  const std::unique_ptr<InputFile> input = from.fs().Open(path);
  const std::unique_ptr<OutputFile> output = to.fs().Create(PathIn(to, from, path));
  std::string piece(std::min(input->size(), kPieceBytes), '\0');
  for (int64_t offset = 0; offset < input->size();) {
    const size_t count = input->ReadAt(offset, piece);
    if (count == 0) throw Error(codes::kIo, fmt::format("{} shrank while it was copied", path));
    output->Write(std::string_view(piece).substr(0, count));
    offset += static_cast<int64_t>(count);
  }
  output->Close();
}

}  // namespace lakepact::upkeep
