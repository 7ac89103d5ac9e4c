// A list has two lines: the checksum of the second, and JSON. In a block, an entry is a line with
// the sizes of its key and its text, and then those two.

#include "lake/journal/archive.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "lake/journal/checked_text.h"
#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kListVersion = 1;
constexpr std::string_view kListStart = "list-";
constexpr size_t kEntriesPerBlock = 64;
constexpr size_t kBytesPerBlock = 1 << 20;

std::optional<int64_t> NumberOfList(std::string_view name) {
  return name.starts_with(kListStart) ? ParseInt64(name.substr(kListStart.size())) : std::nullopt;
}

std::optional<int64_t> NumberOfPack(std::string_view name) {
  return name.ends_with(".pack") ? ParseInt64(name.substr(0, name.find('-'))) : std::nullopt;
}

int64_t HighestList(const std::vector<std::string>& names) {
  int64_t highest = -1;
  for (const std::string& name : names) {
    highest = std::max(highest, NumberOfList(name).value_or(-1));
  }
  return highest;
}

bool IsArchiveDamage(const Error& error) {
  return error.code() == codes::kCorrupt || error.code() == codes::kNotFound;
}

Error ArchiveDamaged(std::string message) {
  return {codes::kCorrupt, std::move(message),
          "restore it from a backup, or mend it with: lakepact table repair"};
}

// Runs `read`, and returns what it throws for a damaged or missing file.
std::optional<Diagnostic> DamageMetBy(const std::function<void()>& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    if (!IsArchiveDamage(error)) throw;
    return error.diagnostic();
  }
}

// Takes one block's entries off the front of `entries`.
void AddBlockOf(std::span<const ArchiveEntry>& entries, PackBuilder& pack) {
  std::string text;
  std::vector<uint64_t> keys;
  for (; !entries.empty() && keys.size() < kEntriesPerBlock && text.size() < kBytesPerBlock;
       entries = entries.subspan(1)) {
    const ArchiveEntry& entry = entries.front();
    text += fmt::format("{} {}\n{}{}", entry.key.size(), entry.text.size(), entry.key, entry.text);
    keys.push_back(PackKey(entry.key));
  }
  pack.Add(text, keys);
}

std::string_view TakeFromBlock(std::string_view& text, size_t size) {
  if (size > text.size()) throw Error(codes::kCorrupt, "a block of a pack is cut short");
  return std::exchange(text, text.substr(size)).substr(0, size);
}

size_t TakeSizeFromBlock(std::string_view& text, char end) {
  const std::optional<int64_t> size = ParseInt64(TakeFromBlock(text, text.find(end)));
  text.remove_prefix(1);
  return static_cast<size_t>(size.value_or(-1));
}

}  // namespace

std::vector<ArchiveEntry> EntriesOfBlock(std::string_view block) {
  const std::string whole = DecompressBlock(block);
  std::vector<ArchiveEntry> entries;
  for (std::string_view text = whole; !text.empty();) {
    const size_t key_size = TakeSizeFromBlock(text, ' ');
    const size_t text_size = TakeSizeFromBlock(text, '\n');
    ArchiveEntry& entry = entries.emplace_back();
    entry.key = TakeFromBlock(text, key_size);
    entry.text = TakeFromBlock(text, text_size);
  }
  return entries;
}

Archive::Archive(FileSystem& fs, std::string folder, ArchiveLimits limits)
    : fs_(&fs), folder_(std::move(folder)), limits_(limits) {}

int64_t Archive::Mark() const { return ReadList().mark; }

std::vector<ArchiveEntry> Archive::Near(std::string_view key) const {
  const uint64_t hash = PackKey(key);
  std::vector<ArchiveEntry> entries;
  WithList([&](const List& list) {
    entries.clear();
    for (const PackFile& file : list.packs) {
      const Pack pack = Open(file);
      for (const std::string& block : pack.Read(pack.Find({&hash, 1}))) {
        entries.append_range(std::views::as_rvalue(EntriesOfBlock(block)));
      }
    }
  });
  return entries;
}

std::vector<std::string> Archive::Blocks(size_t count) const {
  std::vector<std::string> blocks;
  WithList([&](const List& list) {
    blocks.clear();
    for (const PackFile& file : std::views::reverse(list.packs)) {
      if (blocks.size() == count) break;
      const Pack pack = Open(file);
      const size_t wanted = std::min(pack.block_count(), count - blocks.size());
      blocks.insert_range(blocks.begin(),
                          std::views::as_rvalue(pack.ReadFrom(pack.block_count() - wanted)));
    }
  });
  return blocks;
}

bool Archive::Add(const std::function<std::vector<ArchiveEntry>()>& collect, int64_t mark) const {
  // An empty list comes first. It tells an edit that entries may be on their way, and a reader that
  // packs without any list are damage.
  if (ReadList().number < 0 && !Commit({.number = 0})) return false;
  bool is_added = false;
  WithList([&](const List& list) {
    List next{.number = list.number + 1, .mark = mark, .packs = list.packs};
    Append(Lacking(list, collect()), /*merges=*/true, next);
    int64_t total = 0;
    for (const PackFile& pack : next.packs) total += pack.bytes;
    while (total > limits_.total_bytes && next.packs.size() > 1) {
      total -= next.packs.front().bytes;
      next.packs.erase(next.packs.begin());
    }
    is_added = Commit(next);
  });
  return is_added;
}

int64_t Archive::Edit(const std::function<bool(ArchiveEntry&)>& edit, bool dry_run) const {
  int64_t most = 0;
  const auto edit_pack = [&](const PackFile& file, List& next) {
    int64_t count = 0;
    std::vector<ArchiveEntry> kept;
    for (const std::string& block : Open(file).ReadFrom(0)) {
      for (ArchiveEntry& entry : EntriesOfBlock(block)) {
        if (edit(entry)) ++count;
        if (!entry.text.empty()) kept.push_back(std::move(entry));
      }
    }
    if (count == 0) next.packs.push_back(file);
    if (count > 0 && !dry_run) Append(kept, /*merges=*/false, next);
    return count;
  };
  // It commits even if nothing has changed, which stops an `Add` that collected earlier.
  for (bool is_done = false; !is_done;) {
    WithList([&](const List& list) {
      List next{.number = list.number + 1, .mark = list.mark};
      int64_t count = 0;
      for (const PackFile& file : list.packs) count += edit_pack(file, next);
      most = std::max(most, count);
      is_done = dry_run || list.number < 0 || Commit(next);
      if (is_done && !dry_run && list.number >= 0) io::SyncFolder(folder_);
    });
  }
  return most;
}

std::optional<Archive::Damage> Archive::FindDamage() const {
  if (auto problem = DamageMetBy([&] { Blocks(); })) return Damage{*std::move(problem), true};
  const auto read_indexes = [&](const List& list) {
    for (const PackFile& file : list.packs) Open(file).ReadIndex();
  };
  if (auto problem = DamageMetBy([&] { WithList(read_indexes); })) {
    return Damage{*std::move(problem), false};
  }
  return std::nullopt;
}

std::vector<std::string> Archive::SoundBlocks() const {
  std::vector<std::string> blocks;
  if (!DamageMetBy([&] { blocks = Blocks(); })) return blocks;
  for (const PackFile& file : PacksToSalvage()) {
    DamageMetBy([&] {
      const Pack pack = Open(file);
      for (size_t number = 0; number < pack.block_count(); ++number) {
        DamageMetBy([&] { blocks.append_range(pack.Read({&number, 1})); });
      }
    });
  }
  return blocks;
}

void Archive::Salvage() const {
  for (bool is_done = false; !is_done;) {
    // Every pack that is there has to count as older than the new list.
    const std::vector<std::string> names = fs_->ListNames(folder_);
    List next{.number = HighestList(names) + 1};
    if (next.number == 0) {
      for (const std::string& name : names) {
        next.number = std::max(next.number, NumberOfPack(name).value_or(0));
      }
    }
    std::set<std::string> keys;
    std::vector<ArchiveEntry> entries;
    for (const std::string& block : SoundBlocks()) {
      for (ArchiveEntry& entry : EntriesOfBlock(block)) {
        if (keys.insert(entry.key).second) entries.push_back(std::move(entry));
      }
    }
    Append(entries, /*merges=*/false, next);
    is_done = Commit(next);
  }
}

std::string Archive::PathOfList(int64_t number) const {
  return io::Join(folder_, fmt::format("{}{}", kListStart, number));
}

// A slow writer can create a list again after it was superseded and removed. So a list counts only
// if it is still the highest once it has been read.
Archive::List Archive::ReadList() const {
  std::vector<std::string> names = fs_->ListNames(folder_);
  std::optional<std::string> text;
  List list;
  while (list.number != HighestList(names)) {
    list.number = HighestList(names);
    text = fs_->ReadIfExists(PathOfList(list.number));
    names = fs_->ListNames(folder_);
  }
  if (list.number < 0) {
    if (std::ranges::none_of(names, [](auto& name) { return NumberOfPack(name).has_value(); })) {
      return list;
    }
    throw ArchiveDamaged(fmt::format("the list of the packs in {} is missing", folder_));
  }
  try {
    const Json json = ReadJson(text ? CheckedText(*text).value_or("") : "");
    if (json.at("version") != kListVersion) {
      throw Error(codes::kUnsupported,
                  fmt::format("{} has a newer format than lakepact reads", folder_));
    }
    json.at("mark").get_to(list.mark);
    for (const Json& pack : json.at("packs")) {
      list.packs.push_back({pack.at(0).get<std::string>(), pack.at(1).get<int64_t>()});
    }
    return list;
  } catch (const Json::exception&) {
    throw ArchiveDamaged(fmt::format("{} is damaged", PathOfList(list.number)));
  }
}

void Archive::WithList(const std::function<void(const List&)>& step) const {
  for (List list = ReadList();;) {
    try {
      return step(list);
    } catch (const Error& error) {
      if (!IsArchiveDamage(error)) throw;
      const int64_t tried = std::exchange(list, ReadList()).number;
      if (list.number == tried) throw ArchiveDamaged(error.what());
    }
  }
}

Pack Archive::Open(const PackFile& pack) const { return {*fs_, io::Join(folder_, pack.name)}; }

// A writer may have died between adding entries and removing their originals.
std::vector<ArchiveEntry> Archive::Lacking(const List& list,
                                           std::vector<ArchiveEntry> entries) const {
  std::vector<uint64_t> keys;
  keys.reserve(entries.size());
  for (const ArchiveEntry& entry : entries) keys.push_back(PackKey(entry.key));
  std::set<std::string> held;
  for (const PackFile& file : list.packs) {
    const Pack pack = Open(file);
    for (const std::string& block : pack.Read(pack.Find(keys))) {
      for (ArchiveEntry& entry : EntriesOfBlock(block)) held.insert(std::move(entry.key));
    }
  }
  std::erase_if(entries, [&](const ArchiveEntry& entry) { return !held.insert(entry.key).second; });
  return entries;
}

// Writes packs with `entries`, and adds them to `next`.
void Archive::Append(const std::vector<ArchiveEntry>& entries, bool merges, List& next) const {
  for (std::span left = entries; !left.empty();) {
    PackBuilder pack;
    while (!left.empty() && pack.bytes() < limits_.pack_bytes) AddBlockOf(left, pack);
    if (std::exchange(merges, false)) {
      MergeSmallPacks(*fs_, folder_, next.packs, pack, limits_.pack_bytes);
    }
    const std::string bytes = std::move(pack).Finish();
    next.packs.push_back({fmt::format("{}-{}.pack", next.number, NewUuid()), std::ssize(bytes)});
    fs_->WriteNew(io::Join(folder_, next.packs.back().name), bytes);
  }
}

// Returns whether `next` is now the list that counts. Either way it removes what that one does not
// need, such as the packs of a writer that has lost or died.
bool Archive::Commit(const List& next) const {
  Json json = {{"version", kListVersion}, {"mark", next.mark}, {"packs", Json::array()}};
  for (const PackFile& pack : next.packs) {
    json["packs"].push_back(Json::array({pack.name, pack.bytes}));
  }
  const bool is_created = fs_->PutIfAbsent(PathOfList(next.number), WithChecksum(JsonText(json)));
  const List newest = ReadList();
  for (const std::string& name : fs_->ListNames(folder_)) {
    const bool is_unused_pack = NumberOfPack(name).value_or(INT64_MAX) <= newest.number &&
                                !std::ranges::contains(newest.packs, name, &PackFile::name);
    if (is_unused_pack || NumberOfList(name).value_or(INT64_MAX) < newest.number) {
      fs_->Delete(io::Join(folder_, name));
    }
  }
  return is_created && newest.number == next.number;
}

// Those of the list, or if that is damaged, all that are there. Oldest first.
std::vector<PackFile> Archive::PacksToSalvage() const {
  std::vector<PackFile> packs;
  if (!DamageMetBy([&] { packs = ReadList().packs; })) return packs;
  for (std::string& name : fs_->ListNames(folder_)) {
    if (NumberOfPack(name)) packs.push_back({.name = std::move(name)});
  }
  std::ranges::stable_sort(packs, {}, [](const PackFile& pack) { return NumberOfPack(pack.name); });
  return packs;
}

}  // namespace lakepact::table
