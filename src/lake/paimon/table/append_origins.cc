#include "lake/paimon/table/append_origins.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/table/commit_log.h"

namespace lakepact::table {
namespace {

using paimon::CommitKind;
using Pieces = std::vector<Piece>;

// What has become of the rows of a file that was live at some earlier snapshot.
struct FileFate {
  // Where they are now, ascending by `first`.
  Pieces pieces;
  // Some of them were removed by an overwrite.
  bool overwritten = false;
  // Another engine has mixed them with others, so that they cannot be found.
  bool lost = false;
};

int64_t CountRows(const auto& parts) {
  int64_t rows = 0;
  for (const auto& part : parts) rows += part.rows;
  return rows;
}

// Adds to `out` the rows of `pieces` from `first` on, numbered from `new_first`.
void CopyRange(const Pieces& pieces, int64_t first, int64_t rows, int64_t new_first, Pieces& out) {
  auto piece = std::ranges::partition_point(
      pieces, [&](const Piece& each) { return each.first + each.rows <= first; });
  for (; rows > 0 && piece != pieces.end() && piece->first < first + rows; ++piece) {
    const int64_t begin = std::max(first, piece->first);
    const int64_t end = std::min(first + rows, piece->first + piece->rows);
    out.push_back({.first = new_first + begin - first,
                   .start = piece->start + begin - piece->first,
                   .rows = end - begin,
                   .holder = piece->holder});
  }
}

// Undoes one commit after another, from the newest. `fates_` is of the files that were live then.
class Rewind {
 public:
  // Files that arrived up to `since` stay in `fates_`. With `names`, no others are reported.
  Rewind(const LiveFiles& table, int64_t since, const std::set<std::string>* names)
      : table_(table), since_(since), log_(table.store), paths_(table.store.root(), table.schema) {
    if (names != nullptr) sought_ = *names;
    for (const paimon::ManifestEntry& entry : table.entries) {
      fates_[paimon::FirstName(entry.file.file_name)] = Hold(entry);
    }
  }

  // False if it met a gap in the log.
  bool Run() {
    int64_t id = table_.snapshot_id;
    while (id > since_ && !(sought_ && sought_->empty())) {
      const std::optional<LoggedCommit> commit = log_.Find(id);
      if (!commit) return false;
      if (commit->is_copy) return UndoCopy(*commit);
      Undo(*commit);
      id = commit->restored > 0 ? std::min(commit->restored, id - 1) : id - 1;
    }
    if (id < since_ && !OnlyCompacted(id, since_)) {
      result_.continuity = Continuity::kRolledBack;
      result_.restored = id;
    }
    return true;
  }

  // For a gap in the commit log: each file that was live at that point becomes its own origin,
  // unless it is among `old`.
  void Settle(const std::set<std::string>& old) {
    for (const auto& [name, fate] : fates_) {
      if (old.contains(name)) continue;
      const Piece head = fate.pieces.empty() ? Piece() : fate.pieces.front();
      Report({.name = name}, fate, {0, static_cast<int64_t>(head.holder), head.start}, {});
    }
    std::erase_if(fates_, [&](const auto& entry) { return !old.contains(entry.first); });
    if (sought_) result_.lost.insert_range(*sought_);
  }

  bool Knows(const std::string& name) const { return fates_.contains(name); }

  Origins Finish() && {
    const auto fates = std::views::values(fates_);
    if (result_.continuity == Continuity::kAppended &&
        std::ranges::any_of(fates, &FileFate::overwritten)) {
      const auto remains = [](const FileFate& fate) { return fate.lost || !fate.pieces.empty(); };
      result_.continuity = std::ranges::any_of(fates, remains) ? Continuity::kPartlyOverwritten
                                                               : Continuity::kOverwritten;
    }
    for (Origin& origin : std::views::values(found_)) result_.files.push_back(std::move(origin));
    return std::move(result_);
  }

 private:
  // The commit, the input, and the file's place in the commit.
  using Rank = std::tuple<int64_t, int64_t, int64_t>;

  FileFate Hold(const paimon::ManifestEntry& entry) {
    result_.holders.push_back(entry);
    return {.pieces = {{.rows = entry.file.row_count, .holder = result_.holders.size() - 1}}};
  }

  FileFate Take(const std::string& name) {
    auto node = fates_.extract(name);
    return node ? std::move(node.mapped()) : FileFate();
  }

  bool OnlyCompacted(int64_t after, int64_t last) {
    for (int64_t id = last; id > after; --id) {
      const std::optional<LoggedCommit> commit = log_.Find(id);
      if (!commit || (commit->kind != CommitKind::kCompact && !commit->buckets.empty())) {
        return false;
      }
    }
    return true;
  }

  // Whether every row of the snapshot `id` was in the table at `since_` already.
  bool HasOnlyOldRows(int64_t id) {
    while (id > since_) {
      const std::optional<LoggedCommit> commit = log_.Find(id);
      if (!commit || (commit->restored == 0 && !KeepsOrDeletes(*commit))) return false;
      id = commit->restored > 0 ? std::min(commit->restored, id - 1) : id - 1;
    }
    return OnlyCompacted(id, since_);
  }

  bool KeepsOrDeletes(const LoggedCommit& commit) const {
    return commit.is_copy || commit.kind == CommitKind::kCompact || commit.buckets.empty() ||
           !commit.purged.empty() || !ReadNote(table_.store, commit.note).moves.empty();
  }

  // No row can be followed back through a copy. That is not needed if all of its rows are wanted,
  // or none of them.
  bool UndoCopy(const LoggedCommit& commit) {
    if (since_ == 0) {
      ReportAdded(commit, ReadNote(table_.store, commit.note), /*brings_rows=*/true);
      if (sought_) result_.lost.insert_range(*sought_);
    } else if (!HasOnlyOldRows(commit.id - 1)) {
      result_.continuity = Continuity::kUnknown;
    }
    return true;
  }

  void Undo(const LoggedCommit& commit) {
    const RowNote note = ReadNote(table_.store, commit.note);
    const bool is_overwrite = commit.is_run || (!commit.note.empty() && note.moves.empty());
    const bool brings_rows =
        commit.restored == 0 && (commit.kind == CommitKind::kAppend || is_overwrite);
    ReportAdded(commit, note, brings_rows);
    if (!note.moves.empty()) return UndoMoves(commit, note);
    for (const BucketChange& bucket : commit.buckets) {
      if (brings_rows || (bucket.added.empty() && commit.restored == 0)) {
        // A delete that removes whole files and leaves no note cannot be told from an overwrite, so
        // it counts as one.
        for (const LoggedFile& file : bucket.removed) fates_[file.name].overwritten = true;
      } else if (commit.kind == CommitKind::kCompact && commit.is_ours &&
                 CountRows(bucket.removed) == CountRows(bucket.added)) {
        UndoCompaction(bucket);
      } else {
        UndoUnknown(commit, bucket);
      }
    }
  }

  void ReportAdded(const LoggedCommit& commit, const RowNote& note, bool brings_rows) {
    int64_t place = 0;
    for (const BucketChange& bucket : commit.buckets) {
      for (const LoggedFile& file : bucket.added) {
        if (!brings_rows && !(sought_ && sought_->contains(file.name))) continue;
        Report(file, Take(file.name), {commit.id, 0, place++}, note.deliveries);
      }
    }
  }

  void Report(const LoggedFile& file, const FileFate& fate, Rank rank,
              const Deliveries& deliveries) {
    if (sought_ && sought_->erase(file.name) == 0) return;
    if (fate.lost) {
      result_.lost.insert(file.name);
      result_.continuity = Continuity::kUnknown;
      return;
    }
    const auto of_file = [&]<typename T>(const std::map<std::string, T>& by_name) {
      const auto found = by_name.find(file.name);
      return found == by_name.end() ? T() : found->second;
    };
    const Deliveries::Runs runs = of_file(deliveries.runs);
    std::map<int64_t, Pieces> by_input;
    if (runs.empty()) by_input[std::get<1>(rank)] = fate.pieces;
    int64_t first = 0;
    for (const auto& [input, rows] : runs) {
      CopyRange(fate.pieces, first, rows, first, by_input[input]);
      first += rows;
    }
    for (auto& [input, pieces] : by_input) {
      if (pieces.empty()) continue;
      std::get<1>(rank) = input;
      const bool is_whole = CountRows(pieces) == file.rows;
      found_.emplace(rank, Origin{.name = file.name,
                                  .commit = std::get<0>(rank),
                                  .delivery = by_input.size() > 1 ? input + 1 : 0,
                                  .pieces = std::move(pieces),
                                  .whole = is_whole ? file.entry : std::nullopt,
                                  .gaps = of_file(deliveries.gaps)});
    }
  }

  // The fate of these files' rows, numbered as if they were one file.
  FileFate TakeJoined(const std::vector<LoggedFile>& files) {
    FileFate joined;
    int64_t first = 0;
    for (const LoggedFile& file : files) {
      const FileFate fate = Take(file.name);
      CopyRange(fate.pieces, 0, file.rows, first, joined.pieces);
      joined.overwritten = joined.overwritten || fate.overwritten;
      joined.lost = joined.lost || fate.lost;
      first += file.rows;
    }
    return joined;
  }

  // lakepact joins the files in the order in which its commit removes them.
  void UndoCompaction(const BucketChange& bucket) {
    const FileFate joined = TakeJoined(bucket.added);
    int64_t first = 0;
    for (const LoggedFile& file : bucket.removed) {
      FileFate& fate = fates_[file.name] = {.overwritten = joined.overwritten, .lost = joined.lost};
      CopyRange(joined.pieces, first, file.rows, 0, fate.pieces);
      first += file.rows;
    }
  }

  void UndoMoves(const LoggedCommit& commit, const RowNote& note) {
    std::map<std::string_view, int64_t> rows;
    for (const BucketChange& bucket : commit.buckets) {
      for (const LoggedFile& file : bucket.added) rows[file.name] = file.rows;
    }
    for (const RowNote::Move& move : note.moves) {
      std::vector<LoggedFile> targets;
      targets.reserve(move.to.size());
      for (const std::string& name : move.to) targets.push_back({.name = name, .rows = rows[name]});
      const FileFate joined = TakeJoined(targets);
      FileFate& fate = fates_[move.from] = {.overwritten = joined.overwritten, .lost = joined.lost};
      int64_t passed = 0;
      int64_t kept = 0;
      for (size_t i = 0; i < move.kept_and_deleted.size(); ++i) {
        const int64_t count = move.kept_and_deleted[i];
        if (i % 2 == 0) CopyRange(joined.pieces, kept, count, passed, fate.pieces);
        if (i % 2 == 0) kept += count;
        passed += count;
      }
      CopyRange(joined.pieces, kept, CountRows(targets) - kept, passed, fate.pieces);
    }
  }

  bool IsStored(const LoggedFile& file) const {
    return file.entry && table_.store.fs().Stat(paths_.FilePath(*file.entry));
  }

  // For a commit that does not record which rows went to which file. If it is a compaction, its
  // input files can be read in place of its output.
  void UndoUnknown(const LoggedCommit& commit, const BucketChange& bucket) {
    const bool is_compaction = commit.kind == CommitKind::kCompact;
    int64_t live = 0;
    for (const LoggedFile& file : bucket.added) {
      if (const auto fate = fates_.find(file.name); fate != fates_.end()) {
        live += CountRows(fate->second.pieces);
      }
    }
    const auto is_stored = [&](const LoggedFile& file) { return IsStored(file); };
    const bool stands_in = is_compaction && live == CountRows(bucket.removed) &&
                           std::ranges::all_of(bucket.removed, is_stored);
    if (!stands_in && since_ == 0 && !sought_) {
      for (const LoggedFile& file : bucket.added) {
        Report(file, Take(file.name), {commit.id, 0, std::ssize(found_)}, {});
      }
      return;
    }
    const FileFate joined = TakeJoined(bucket.added);
    const bool lost = !stands_in && (joined.lost || !joined.pieces.empty());
    // Only a compaction is known to bring no rows of its own.
    if (lost && !is_compaction) result_.continuity = Continuity::kUnknown;
    if (commit.restored > 0) {
      if (lost && sought_) result_.lost.insert_range(*sought_);
      return;
    }
    for (const LoggedFile& file : bucket.removed) {
      fates_[file.name] = stands_in && file.entry
                              ? Hold(*file.entry)
                              : FileFate{.overwritten = joined.overwritten, .lost = lost};
    }
  }

  const LiveFiles& table_;
  int64_t since_;
  CommitLog log_;
  paimon::DataPaths paths_;
  // The names that are yet to be found, if only some are wanted.
  std::optional<std::set<std::string>> sought_;
  std::map<std::string, FileFate> fates_;
  std::multimap<Rank, Origin> found_;
  Origins result_;
};

}  // namespace

Origins FindAllOrigins(const LiveFiles& table) {
  Rewind rewind(table, /*since=*/0, nullptr);
  std::ignore = rewind.Run();
  rewind.Settle({});
  return std::move(rewind).Finish();
}

Origins FindNewOrigins(const LiveFiles& table, int64_t since,
                       const std::function<std::set<std::string>()>& find_taken) {
  Rewind rewind(table, since, nullptr);
  if (!rewind.Run()) {
    const std::set<std::string> taken = find_taken ? find_taken() : std::set<std::string>();
    // The log has a gap. If every file that was read earlier is still live at the gap, their rows
    // have not moved, so all other files hold new rows.
    if (!std::ranges::all_of(taken, [&](const std::string& name) { return rewind.Knows(name); })) {
      return {.continuity = Continuity::kUnknown};
    }
    rewind.Settle(taken);
  }
  return std::move(rewind).Finish();
}

Origins FindNamedOrigins(const LiveFiles& table, const std::set<std::string>& names) {
  Rewind rewind(table, /*since=*/0, &names);
  if (!rewind.Run()) rewind.Settle({});
  return std::move(rewind).Finish();
}

}  // namespace lakepact::table
