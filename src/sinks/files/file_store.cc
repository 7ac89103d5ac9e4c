#include "sinks/files/file_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <ranges>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "sinks/digest.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

namespace stdfs = std::filesystem;

constexpr useconds_t kLockPollMicros = 20'000;

void CheckFileCall(const std::error_code& error, std::string_view action, std::string_view path) {
  if (error)
    throw Error(codes::kIo, fmt::format("cannot {} {}: {}", action, path, error.message()));
}

void CheckFileCall(int result, std::string_view action, std::string_view path) {
  if (result < 0) CheckFileCall(std::error_code(errno, std::generic_category()), action, path);
}

std::string Resolved(const std::string& path) {
  std::error_code error;
  const stdfs::path resolved = stdfs::weakly_canonical(path, error);
  CheckFileCall(error, "look up", path);
  return resolved;
}

void MakeFolders(std::string_view path) {
  std::error_code error;
  stdfs::create_directories(path, error);
  CheckFileCall(error, "create the folder", path);
}

void RemoveAll(const std::string& path) {
  std::error_code error;
  stdfs::remove_all(path, error);
  CheckFileCall(error, "delete", path);
}

// 0 if nothing is there.
uint64_t InodeOf(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return status.st_ino;
  if (errno != ENOENT) CheckFileCall(-1, "look up", path);
  return 0;
}

void SyncFolder(const std::string& path) {
  const int fd = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  CheckFileCall(fd, "sync", path);
  // EINVAL: some network file systems cannot sync a folder.
  const int error = ::fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
  ::close(fd);
  CheckFileCall(std::error_code(error, std::generic_category()), "sync", path);
}

void SyncTree(const std::string& folder) {
  for (const FileInfo& entry : LocalFileSystem().List(folder)) {
    if (entry.is_directory) SyncTree(entry.path);
  }
  SyncFolder(folder);
}

void SyncReplacement(const std::string& path) {
  try {
    SyncFolder(std::string(io::Parent(path)));
  } catch (const Error& error) {
    throw Error(
        codes::kCommitUnknown,
        fmt::format("{} has the new rows, but they may not be durable: {}", path, error.what()),
        "run again with the same run id, which writes the rows only if they are missing");
  }
}

// A network file system can report a failure for a step that it has taken.
void Replace(const std::string& path, const std::string& staged, bool exchanges) {
  const uint64_t inode = InodeOf(staged);
  try {
    CheckFileCall(
        exchanges ? ::renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE)
                  : ::rename(staged.c_str(), path.c_str()),
        "replace", path);
  } catch (const Error&) {
    if (InodeOf(path) != inode) throw;
  }
}

std::vector<std::string> MissingFolders(std::string_view path) {
  std::vector<std::string> folders;
  for (; !LocalFileSystem().Stat(path); path = io::Parent(path)) folders.emplace_back(path);
  return folders;
}

struct Record {
  uint64_t inode = 0;
  int64_t number = 0;
  std::string id;
  std::string fingerprint;
  std::string note;
  std::string columns;
  // Older records have none.
  std::map<std::string, std::string> properties;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, inode, number, id, fingerprint, note, columns,
                                   properties)

table::CommittedRun RunOf(const Record& record) {
  return {
      .snapshot_id = record.number,
      .run = {.id = record.id, .fingerprint = record.fingerprint, .properties = record.properties},
      .note = record.note};
}

std::string HomeOf(const std::string& path) {
  return io::Join(io::Parent(path), fmt::format(".{}.lakepact", io::BaseName(path)));
}

std::string RunPathIn(const std::string& home, const std::string& id) {
  return io::Join(home, "runs/" + Sha256Hex(id));
}

std::optional<Record> ReadRecord(const std::string& path) {
  const std::optional<std::string> text = LocalFileSystem().ReadIfExists(path);
  if (!text) return std::nullopt;
  try {
    nlohmann::json json = nlohmann::json::parse(*text);
    json.emplace("properties", nlohmann::json::object());
    return json.get<Record>();
  } catch (const nlohmann::json::exception&) {
    throw Error(codes::kCorrupt, fmt::format("{} is not the record of a run", path),
                "restore it from a backup; or delete the target, which forgets its runs, and load "
                "all of its input again");
  }
}

// Of the run that wrote what lies at `path`, even if it died before it settled its record.
std::optional<Record> ReadCurrentRecord(const std::string& path) {
  const uint64_t inode = InodeOf(path);
  if (inode == 0) return std::nullopt;
  std::optional<Record> pending = ReadRecord(io::Join(HomeOf(path), "pending"));
  if (pending && pending->inode == inode) return pending;
  return ReadRecord(io::Join(HomeOf(path), "last"));
}

// `path` itself if it is a file.
std::vector<std::string> FilesAt(FileSystem& fs, const std::string& path) {
  const std::optional<FileInfo> info = fs.Stat(path);
  if (!info) return {};
  if (!info->is_directory) return {path};
  return {std::from_range, std::views::transform(io::ListBelow(fs, path).files, &FileInfo::path)};
}

void MoveByCopy(FileSystem& fs, const std::string& from, const std::string& to) {
  const std::unique_ptr<InputFile> input = fs.Open(from);
  const std::unique_ptr<OutputFile> output = fs.Create(to);
  std::string block(size_t{1} << 20, '\0');
  for (int64_t offset = 0; offset < input->size(); offset += std::ssize(block)) {
    output->Write({block.data(), input->ReadAt(offset, block)});
  }
  output->Close();
  fs.Delete(from);
}

void WriteRecord(const std::string& path, const Record& record) {
  LocalFileSystem().Put(
      path, nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

std::vector<table::CommittedRun> ReadFileRuns(const std::string& path) {
  std::vector<table::CommittedRun> runs;
  const std::string resolved = Resolved(path);
  if (InodeOf(resolved) == 0) return runs;
  const std::string folder = io::Join(HomeOf(resolved), "runs");
  for (const std::string& name : LocalFileSystem().ListNames(folder)) {
    if (name.contains('.')) continue;
    if (const auto record = ReadRecord(io::Join(folder, name))) runs.push_back(RunOf(*record));
  }
  std::ranges::sort(runs, {}, &table::CommittedRun::snapshot_id);
  return runs;
}

std::optional<table::CommittedRun> ReadFileRun(const std::string& path, const std::string& id) {
  const std::string resolved = Resolved(path);
  if (InodeOf(resolved) == 0) return std::nullopt;
  return ReadRecord(RunPathIn(HomeOf(resolved), id)).transform(RunOf);
}

std::optional<table::CommittedRun> ReadNewestFileRun(const std::string& path) {
  const std::string resolved = Resolved(path);
  if (InodeOf(resolved) == 0) return std::nullopt;
  // A run is recorded under its id first, and only then as the last.
  if (const auto pending = ReadRecord(io::Join(HomeOf(resolved), "pending"))) {
    std::optional<table::CommittedRun> run = ReadFileRun(path, pending->id);
    if (run && run->snapshot_id == pending->number) return run;
  }
  return ReadRecord(io::Join(HomeOf(resolved), "last")).transform(RunOf);
}

table::CheckpointFiles CheckpointsOfFiles(const std::string& path) {
  return {LocalFileSystem(), io::Join(HomeOf(Resolved(path)), "checkpoints")};
}

std::optional<LastFileRun> ReadLastFileRun(const std::string& path) {
  std::error_code unknown;
  const std::string resolved = stdfs::is_symlink(path, unknown) ? Resolved(path) : path;
  if (!stdfs::is_directory(HomeOf(resolved), unknown)) return std::nullopt;
  const std::optional<Record> record = ReadCurrentRecord(resolved);
  if (!record) return std::nullopt;
  return LastFileRun{.run = RunOf(*record).run, .columns = record->columns};
}

// The holder of the lock may remove the folder. So after locking it, this checks that the path
// still leads to the same folder.
FileStore::Lock::Lock(const std::string& folder, const std::function<void()>& on_wait) {
  while (true) {
    MakeFolders(folder);
    fd_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd_ < 0 && errno == ENOENT) continue;
    CheckFileCall(fd_, "lock", folder);
    struct stat held{};
    struct stat named{};
    const int error = ::flock(fd_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (error == 0 && ::fstat(fd_, &held) == 0 && ::stat(folder.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      return;
    }
    ::close(fd_);
    if (error != EWOULDBLOCK) CheckFileCall({error, std::generic_category()}, "lock", folder);
    on_wait();
    ::usleep(kLockPollMicros);
  }
}

FileStore::Lock::~Lock() { ::close(fd_); }

FileStore::FileStore(const std::string& path, const std::function<void()>& on_wait,
                     FileSystem& trial)
    : fs_(trial.is_dry_run() ? trial : LocalFileSystem()),
      path_(Resolved(path)),
      home_(HomeOf(path_)),
      staged_(io::Join(home_, "staged")),
      missing_folders_(MissingFolders(io::Parent(home_))) {
  if (fs_.is_dry_run()) {
    for (const std::string& file : FilesAt(fs_, staged_)) fs_.Delete(file);
    if (const std::optional<Record> record = ReadCurrentRecord(path_)) {
      commits_ = record->number;
      columns_ = record->columns;
    }
    return;
  }
  lock_.emplace(home_, on_wait);
  // If the target has been deleted, its records go too, so that the next run starts afresh.
  if (InodeOf(path_) == 0) {
    for (const FileInfo& entry : LocalFileSystem().List(home_)) RemoveAll(entry.path);
  }
  Settle();
}

FileStore::~FileStore() {
  if (fs_.is_dry_run()) return;
  try {
    Settle();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next holder of the lock settles.
  }
  if (!io::TryDelete(LocalFileSystem(), home_)) return;
  for (const std::string& folder : missing_folders_) io::TryDelete(LocalFileSystem(), folder);
}

void FileStore::Settle() {
  const std::string pending = io::Join(home_, "pending");
  const std::string last = io::Join(home_, "last");
  if (const std::optional<Record> record = ReadRecord(pending)) {
    if (record->inode == InodeOf(path_)) {
      // The run's writer may have died, or failed, before it synced.
      SyncReplacement(path_);
      WriteRecord(RunPathIn(home_, record->id), *record);
      WriteRecord(last, *record);
    }
    LocalFileSystem().Delete(pending);
    SyncFolder(home_);
  }
  RemoveAll(staged_);
  if (const std::optional<Record> record = ReadRecord(last)) {
    commits_ = record->number;
    columns_ = record->columns;
  }
}

std::optional<table::CommittedRun> FileStore::FindRun(const std::string& id) const {
  if (fs_.is_dry_run()) {
    const std::optional<Record> current = ReadCurrentRecord(path_);
    return current && current->id == id ? RunOf(*current) : ReadFileRun(path_, id);
  }
  return ReadRecord(RunPathIn(home_, id)).transform(RunOf);
}

int64_t FileStore::EditRuns(const std::function<bool(table::CommittedRun&)>& edit,
                            bool dry_run) const {
  const auto edit_file = [&](const std::string& path) {
    std::optional<Record> record = ReadRecord(path);
    if (!record) return false;
    table::CommittedRun run = RunOf(*record);
    if (!edit(run)) return false;
    record->note = std::move(run.note);
    record->properties = std::move(run.run.properties);
    if (!dry_run) WriteRecord(path, *record);
    return true;
  };
  edit_file(io::Join(home_, "last"));
  const std::string folder = io::Join(home_, "runs");
  const int64_t count =
      std::ranges::count_if(LocalFileSystem().ListNames(folder), [&](const std::string& name) {
        return !name.contains('.') && edit_file(io::Join(folder, name));
      });
  if (!dry_run) CheckpointsOfFiles(path_).Discard(/*has_edited=*/count > 0);
  return count;
}

void FileStore::Keep(const std::string& relative) {
  const std::string from = io::Join(path_, relative);
  kept_.insert(from);
  if (fs_.is_dry_run()) return;
  const std::string to = io::Join(staged_, relative);
  MakeFolders(io::Parent(to));
  CheckFileCall(::link(from.c_str(), to.c_str()), "link to", from);
}

void FileStore::StageFolder() const {
  if (!fs_.is_dry_run()) MakeFolders(staged_);
}

void FileStore::PretendCommit() {
  for (const std::string& file : FilesAt(fs_, path_)) {
    if (!kept_.contains(file)) fs_.Delete(file);
  }
  for (const std::string& file : FilesAt(fs_, staged_)) {
    MoveByCopy(fs_, file, path_ + file.substr(staged_.size()));
  }
  ++commits_;
}

void FileStore::Commit(const table::CommitOptions& options, const std::string& columns) {
  if (EscapeInvalidUtf8(options.run.id) != options.run.id) {
    throw Error(codes::kInvalidArgument, "the run id is not UTF-8");
  }
  if (fs_.is_dry_run()) return PretendCommit();
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists) CheckFileCall(::chmod(staged_.c_str(), old.st_mode & ALLPERMS), "write", staged_);
  const bool is_folder = LocalFileSystem().Stat(staged_).value().is_directory;
  if (is_folder) SyncTree(staged_);
  for (const std::string& folder : missing_folders_) SyncFolder(std::string(io::Parent(folder)));
  WriteRecord(io::Join(home_, "pending"),
              {InodeOf(staged_), commits_ + 1, options.run.id, options.run.fingerprint,
               options.note, columns, options.run.properties});
  Replace(path_, staged_, /*exchanges=*/exists && is_folder);
  ++commits_;
  SyncReplacement(path_);
  io::BestEffort([&] { Settle(); });
}

}  // namespace lakepact::sink
