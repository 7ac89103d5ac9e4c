#include "lake/journal/attempt_log.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "lake/journal/checked_text.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr size_t kMostLooseAttempts = 16;
constexpr std::string_view kAttemptExtension = ".attempt";

}  // namespace

AttemptLog::AttemptLog(FileSystem& fs, std::string_view root)
    : fs_(&fs),
      root_(root),
      archive_(fs, io::Join(root, kAttemptsFolder),
               {.pack_bytes = 128 << 10, .total_bytes = 1 << 20}) {}

bool AttemptLog::HasEntries() const {
  return std::ranges::any_of(fs_->ListNames(archive_.folder()), [](const std::string& name) {
    return name.ends_with(kAttemptExtension) || name.ends_with(".pack");
  });
}

// The names sort by time, and are the keys in the archive.
void AttemptLog::Add(int64_t time_ms, std::string_view text) const {
  const auto path_of = [&](const std::string& name) { return io::Join(archive_.folder(), name); };
  fs_->Put(path_of(fmt::format("{:014}-{:016x}{}", time_ms, RandomBits(), kAttemptExtension)),
           WithChecksum(text));
  const std::vector<std::string> names = LooseNames();
  if (names.size() < kMostLooseAttempts) return;
  try {
    if (!archive_.Add([&] { return ReadLoose(names); })) return;
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    // Damage must not let the files pile up. The next entry packs them.
    return archive_.Salvage();
  }
  for (const std::string& name : names) fs_->Delete(path_of(name));
}

std::vector<std::string> AttemptLog::Newest(size_t count) const {
  // In this order, since an entry may move into the archive meanwhile.
  std::vector<std::string> names = LooseNames();
  if (names.size() > count) names.erase(names.begin(), names.end() - static_cast<ptrdiff_t>(count));
  std::vector<ArchiveEntry> entries = ReadLoose(names);
  if (entries.size() < count) {
    for (const std::string& block : archive_.Blocks(count / kMostLooseAttempts + 1)) {
      entries.append_range(std::views::as_rvalue(EntriesOfBlock(block)));
    }
  }
  std::ranges::sort(entries, std::ranges::greater(), &ArchiveEntry::key);
  entries.erase(std::ranges::unique(entries, {}, &ArchiveEntry::key).begin(), entries.end());
  entries.resize(std::min(entries.size(), count));
  return {std::from_range, std::views::transform(entries, &ArchiveEntry::text)};
}

void AttemptLog::Remove() const {
  std::vector<FileInfo> files = fs_->List(archive_.folder());
  if (files.empty()) return;
  io::DeleteFiles(*fs_, files);
  for (const std::string& folder : {archive_.folder(), io::Join(root_, "lakepact"), root_}) {
    io::TryDelete(*fs_, folder);
  }
}

std::vector<std::string> AttemptLog::LooseNames() const {
  std::vector<std::string> names = fs_->ListNames(archive_.folder());
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(kAttemptExtension); });
  return names;
}

// Nothing depends on an entry, so a damaged one is passed over.
std::vector<ArchiveEntry> AttemptLog::ReadLoose(const std::vector<std::string>& names) const {
  std::vector<ArchiveEntry> entries;
  for (const std::string& name : names) {
    const std::string file = fs_->ReadIfExists(io::Join(archive_.folder(), name)).value_or("");
    if (const auto text = CheckedText(file)) entries.push_back({name, std::string(*text)});
  }
  return entries;
}

}  // namespace lakepact::table
