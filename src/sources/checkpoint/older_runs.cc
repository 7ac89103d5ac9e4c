#include "sources/checkpoint/older_runs.h"

#include <algorithm>
#include <span>
#include <utility>

#include "formats/input/name_order.h"
#include "sources/checkpoint/encoding.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

constexpr size_t kRecentRuns = 8;
// A block with this many files is full too.
constexpr size_t kFilesPerBlock = 1024;
constexpr size_t kMostLastNames = 64;

// Stored keys must not depend on which formats lakepact knows, so this is wider than those.
bool LooksLikeExtension(std::string_view text) {
  constexpr size_t kLongest = 10;
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  return text.size() <= kLongest && std::ranges::any_of(text, is_letter) &&
         std::ranges::all_of(text, [&](char c) { return is_letter(c) || IsDigit(c); });
}

bool CanOvertake(const TakenFile& file) { return file.arrival != 0 && file.modified_ms != 0; }

// A series that finds no room in `last_names` never does later, so a name there is the last of all.
void NoteSeries(const TakenFile& file, OlderRuns& older, std::vector<uint64_t>& keys) {
  const std::string series = SeriesOf(file.location);
  keys.push_back(table::PackKey(series));
  if (older.last_names.size() >= kMostLastNames && !older.last_names.contains(series)) return;
  std::string& last = older.last_names.try_emplace(series, file.location).first->second;
  if (IsNamedBefore(last, file.location)) last = file.location;
}

void NoteOlderRun(const PastRun& run, OlderRuns& older, std::vector<uint64_t>& keys) {
  older.last_commit = run.snapshot_id;
  if (run.intake.replaces_all) older.last_overwrite = run.snapshot_id;
  for (const TakenFile& file : run.intake.files) {
    older.arrivals_end = std::max(older.arrivals_end, file.arrival + SpanOf(file));
    if (run.intake.reads_table()) continue;
    keys.push_back(KeyOfName(file.location));
    keys.push_back(KeyOfDigest(file.digest));
    const auto is_member = [](const Unpacked& part) { return !part.label.empty(); };
    if (file.location.contains(kErasedText) || std::ranges::any_of(file.unpacked, is_member)) {
      keys.push_back(KeyOfNameless());
    }
    if (CanOvertake(file)) NoteSeries(file, older, keys);
  }
}

// How many of `runs` fill a block; 0 if they are too few.
size_t CountFullBlock(std::span<const PastRun> runs) {
  size_t files = 0;
  for (size_t count = 1; count <= runs.size(); ++count) {
    files += runs[count - 1].intake.files.size();
    if (count == kRunsPerBlock || files >= kFilesPerBlock) return count;
  }
  return 0;
}

}  // namespace

uint64_t KeyOfName(std::string_view location) {
  std::string_view name = io::BaseName(location);
  for (size_t dot = name.rfind('.'); dot != name.npos && LooksLikeExtension(name.substr(dot + 1));
       dot = name.rfind('.')) {
    name = name.substr(0, dot);
  }
  return table::PackKey(name);
}

uint64_t KeyOfDigest(std::string_view digest) { return table::PackKey(digest); }

// No file's name has a slash.
uint64_t KeyOfNameless() { return table::PackKey("/"); }

void AddKeysOfLaterNames(const OlderRuns& older, const std::string& location,
                         std::vector<uint64_t>& keys) {
  const std::string series = SeriesOf(location);
  const auto last = older.last_names.find(series);
  if (last == older.last_names.end() ? older.last_names.size() >= kMostLastNames
                                     : IsNamedBefore(location, last->second)) {
    keys.push_back(table::PackKey(series));
  }
}

bool PackOlderRuns(const table::CheckpointFiles& files, std::string_view name,
                   std::vector<PastRun>& runs, OlderRuns& older) {
  std::span<const PastRun> left(runs.data(), runs.size() - std::min(runs.size(), kRecentRuns));
  size_t count = CountFullBlock(left);
  if (count == 0) return false;
  OlderRuns next = older;
  table::PackBuilder pack;
  while (count > 0) {
    std::vector<uint64_t> keys;
    for (const PastRun& run : left.first(count)) NoteOlderRun(run, next, keys);
    pack.Add(EncodeRuns(left.first(count)), keys);
    left = left.subspan(count);
    count = CountFullBlock(left);
    if (count == 0 || pack.bytes() >= table::kLargestPack) {
      files.AddPack(name, std::exchange(pack, {}), next.packs);
    }
  }
  runs.erase(runs.begin(), runs.begin() + (left.data() - runs.data()));
  older = std::move(next);
  return true;
}

}  // namespace lakepact::source
