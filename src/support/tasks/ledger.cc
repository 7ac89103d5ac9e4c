#include "support/tasks/ledger.h"

#include <fmt/format.h>
#include <xxhash.h>
#include <algorithm>
#include <set>
#include <utility>

#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::distributed {
namespace {

// They wait for the store, not for a core.
constexpr int kRemovers = 16;

std::string Folder(const std::string& root) { return io::Join(root, kPendingFolder); }

std::string EntryName(const std::string& id, std::string_view path) {
  const XXH128_hash_t digest = XXH3_128bits(path.data(), path.size());
  return fmt::format("{}-{:016x}{:016x}", id, digest.high64, digest.low64);
}

}  // namespace

Ledger::Ledger(FileSystem& fs, std::string root) : fs_(fs), root_(std::move(root)), id_(NewUuid()) {
  fs_.WriteNew(io::Join(Folder(root_), id_), "open");
}

Ledger::~Ledger() {
  io::BestEffort([&] { Close(); });
}

void Ledger::Close() const {
  FileSystem& fs = fs_;
  const std::string folder = Folder(root_);
  fs.Delete(io::Join(folder, id_));
  std::set<std::string> kept;
  for (const std::string& path : kept_) kept.insert(EntryName(id_, path));
  std::vector<std::string> names = fs.ListNames(folder);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(id_); });
  const auto remove = [&](size_t i) {
    const std::string entry = io::Join(folder, names[i]);
    if (!kept.contains(names[i])) {
      // An entry that was cut short has no file yet.
      const std::string path = fs.ReadIfExists(entry).value_or("");
      const bool is_inside = path.starts_with(root_ + "/") && !path.contains("/../");
      if (is_inside && EntryName(id_, path) == names[i] && !io::TryDelete(fs, path)) return;
    }
    io::TryDelete(fs, entry);
  };
  ParallelFor(names.size(), remove, kRemovers);
  io::TryDelete(fs, folder);
}

LedgerFileSystem::LedgerFileSystem(FileSystem& base, std::string root, std::string id)
    : ForwardingFileSystem(base), root_(std::move(root)), id_(std::move(id)) {
  RequireOpen();
}

LedgerFileSystem::~LedgerFileSystem() {
  for (const std::string& path : paths_) {
    if (io::TryDelete(base(), path))
      io::TryDelete(base(), io::Join(Folder(root_), EntryName(id_, path)));
  }
}

std::unique_ptr<OutputFile> LedgerFileSystem::Create(std::string_view path) {
  std::unique_lock lock(mutex_);
  paths_.emplace_back(path);
  lock.unlock();
  base().WriteNew(io::Join(Folder(root_), EntryName(id_, path)), path);
  // The driver may have closed the ledger before it saw this entry. So the task checks again before
  // it creates the file, since a cancelled task is killed and cannot remove it.
  RequireOpen();
  return base().Create(path);
}

void LedgerFileSystem::HandOver() {
  RequireOpen();
  paths_.clear();
}

void LedgerFileSystem::RequireOpen() const {
  if (base().Stat(io::Join(Folder(root_), id_))) return;
  throw Error(codes::kIo,
              fmt::format("an executor does not find the run that its driver began in {}", root_),
              "put the warehouse where the driver and every executor reach it by the same name");
}

}  // namespace lakepact::distributed
