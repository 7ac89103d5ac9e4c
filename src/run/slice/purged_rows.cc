#include "run/slice/purged_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "check/cast/typed_source.h"
#include "check/masking/cipher.h"
#include "check/masking/mask_values.h"
#include "lake/purges/ledger.h"
#include "run/pass/comparable.h"
#include "run/slice/recall.h"
#include "sources/files/packing.h"
#include "support/columnar/select.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using Mode = source::Intake::Mode;

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

// The same for a file in each of its packings, such as `a.csv`, `a.csv.gz` and `a.zip`.
std::string WithoutPacking(std::string_view location) {
  return fmt::format("{}/{}.*", io::Parent(location), source::BareName(location));
}

// If `location` fits a recorded path from which a purge has erased a value, what it has in that
// value's place.
std::optional<std::string_view> FindErasedPart(std::string_view location, std::string_view erased) {
  const size_t start = erased.find(source::kErasedText);
  if (!location.starts_with(erased.substr(0, start))) return std::nullopt;
  for (size_t size = 1; start + size <= location.size(); ++size) {
    const std::string_view part = location.substr(start, size);
    const std::string filled(std::from_range, erased | std::views::split(source::kErasedText) |
                                                  std::views::join_with(part));
    if (filled == location) return part;
  }
  return std::nullopt;
}

// A file that was taken, and that a file of today may be.
struct ErasedPath {
  std::string value;
  int64_t first_taken = 0;
};

// When the table first took each file, content and table. A full load takes its source afresh.
class FirstTaken {
 public:
  explicit FirstTaken(const source::Checkpoint& checkpoint) {
    for (const source::PastRun& run : checkpoint.runs) {
      Note(run, run.intake.mode == Mode::kFull);
      last_standing_[run.intake.table.location] = run.snapshot_id;
    }
    for (const source::PastRun& run : checkpoint.undone) {
      Note(run, /*afresh=*/false);
      last_undone_[run.intake.table.location] = run.snapshot_id;
    }
  }

  int64_t Of(const std::string& name) const {
    const auto found = first_.find(name);
    return found == first_.end() ? kNever : found->second;
  }

  // When the file at `location` may first have been taken under another path. Moves are not
  // recorded, so any taken file of its name that is gone may be this one, unless it is of the same
  // series.
  int64_t BeforeMove(FileSystem& fs, const std::string& location) {
    int64_t first = kNever;
    if (renewed_[location] > 0) return first;
    const std::string own = source::SeriesOf(location);
    for (const auto& [series, places] : by_name_[std::string(io::BaseName(location))]) {
      if (series == own) continue;
      for (const std::string& place : places) {
        if (Of(place) < first && !fs.Stat(place)) first = Of(place);
      }
    }
    return first;
  }

  std::vector<ErasedPath> ErasedPathsOf(const std::string& location) {
    std::vector<ErasedPath> paths;
    if (renewed_[location] > 0) return paths;
    for (const std::string& erased : erased_) {
      if (const auto part = FindErasedPart(location, erased)) {
        paths.push_back({std::string(*part), Of(erased)});
      }
    }
    return paths;
  }

  // A rollback has undone the last load from that table, so its rows are due again.
  bool IsDueAgain(const std::string& table) { return last_undone_[table] > last_standing_[table]; }

 private:
  void Note(const source::PastRun& run, bool afresh) {
    const auto note = [&](const std::string& name) {
      if (name.empty()) return;
      int64_t& first = first_.try_emplace(name, run.snapshot_id).first->second;
      if (afresh) {
        first = renewed_[name] = run.snapshot_id;
      } else if (run.snapshot_id > renewed_[name]) {
        first = std::min(first, run.snapshot_id);
      }
    };
    note(run.intake.table.location);
    if (run.intake.reads_table()) return;
    for (const source::TakenFile& file : run.intake.files) {
      note(file.location);
      note(file.digest);
      if (file.location.contains(source::kErasedText)) erased_.insert(file.location);
      note(WithoutPacking(file.location));
      by_name_[std::string(io::BaseName(file.location))][source::SeriesOf(file.location)].insert(
          file.location);
    }
  }

  std::map<std::string, int64_t> first_;
  std::map<std::string, int64_t> renewed_;
  std::set<std::string> erased_;
  /// The places of the files, by their name and their series.
  std::map<std::string, std::map<std::string, std::set<std::string>>> by_name_;
  std::map<std::string, int64_t> last_standing_;
  std::map<std::string, int64_t> last_undone_;
};

// For each input that the run reads again, the snapshot that first took it; otherwise kNever.
std::vector<int64_t> FindRereads(SliceContext& context, const source::Source& source) {
  const source::Intake& intake = context.intake;
  if (const std::string& table = intake.table.location; !table.empty()) {
    const bool rereads = intake.whole_table || context.rereads_table || intake.is_replay() ||
                         FirstTaken(context.checkpoint).IsDueAgain(table);
    if (rereads) RecallAllRuns(context);
    return std::vector(source.inputs().size(),
                       rereads ? FirstTaken(context.checkpoint).Of(table) : kNever);
  }
  std::vector<uint64_t> keys;
  keys.reserve(source.inputs().size());
  for (const source::Input& input : source.inputs()) {
    keys.push_back(source::KeyOfDigest(input.digest));
  }
  source::Recall(*context.journal, keys, context.checkpoint);
  FirstTaken taken(context.checkpoint);
  std::vector<int64_t> since;
  since.reserve(source.inputs().size());
  for (const source::Input& input : source.inputs()) {
    const std::string location = LocationOf(input);
    const auto origin = intake.reread.find(location);
    const int64_t first =
        std::min({taken.Of(origin == intake.reread.end() ? location : origin->second),
                  taken.Of(input.digest), taken.Of(WithoutPacking(location)),
                  taken.BeforeMove(context.fs, location)});
    since.push_back(context.earlier_rows.contains(location) ? kNever : first);
  }
  return since;
}

// The fingerprints of purged rows, from all the purges that used the same columns and the same
// secret.
struct Watchlist {
  std::vector<std::string> names;
  std::vector<bool> are_hashed;
  std::string secret;
  /// By fingerprint, the snapshot of the last purge that found it.
  std::unordered_map<uint64_t, int64_t> purged_in;
  int64_t untested_erased_in = -1;
};

// The input may have come encrypted from another table.
ArrayPtr RealValues(const cast::FieldRef& field, const cast::Batch& batch) {
  const ArrayPtr values = columnar::Plain(field.In(batch).values);
  const contract::Field& declared = field.field();
  const bool has_tokens = declared.mask == contract::Mask::kEncrypt && declared.already_masked;
  return has_tokens ? pipeline::DecryptText(values) : values;
}

Rows UnreadableRows(const cast::Batch& batch, std::span<const cast::FieldRef> fields) {
  Rows rows;
  rows.reserve(batch.origin.malformed.size());
  for (const source::MalformedRow& row : batch.origin.malformed) {
    rows.push_back(static_cast<int32_t>(row.index));
  }
  for (const cast::FieldRef& field : fields) rows = columnar::Union(rows, field.In(batch).failed);
  return rows;
}

// The rows of the batch that were purged at or after the snapshot `since`. A hashed column is tried
// both hashed and as it is, since the purged row may have been stored before the column was masked.
Rows FindPurged(const Watchlist& list, int64_t since, const cast::Batch& batch,
                std::span<const cast::FieldRef> fields) {
  std::vector<ArrayPtr> real;
  std::vector<ArrayPtr> stored;
  for (const auto& [name, is_hashed] : std::views::zip(list.names, list.are_hashed)) {
    const cast::FieldRef& field = *std::ranges::find(fields, name, &cast::FieldRef::name);
    real.push_back(RealValues(field, batch));
    stored.push_back(is_hashed ? pipeline::MaskValues(field.field(), real.back()) : real.back());
  }
  Rows rows = list.untested_erased_in >= since ? UnreadableRows(batch, fields) : Rows();
  for (const auto& columns :
       real == stored ? std::vector<std::vector<ArrayPtr>>{real} : std::vector{real, stored}) {
    Rows found;
    for (int32_t row = 0; const uint64_t fingerprint : table::Fingerprints(columns, list.secret)) {
      const auto purge = list.purged_in.find(fingerprint);
      if (purge != list.purged_in.end() && purge->second >= since) found.push_back(row);
      ++row;
    }
    rows = columnar::Union(rows, found);
  }
  return rows;
}

class Watchlists {
 public:
  explicit Watchlists(const SliceContext& context)
      : context_(context), schema_(context.log->schema()), masks_(context.log->held_masks()) {}

  // Returns what the run lacks to recognise the entry's rows. If it lacks nothing, adds the entry
  // and returns an empty text.
  std::string Add(const table::PurgeEntry& entry) {
    if (entry.columns.empty()) return "that purge kept no fingerprints by which to tell them";
    Watchlist list;
    if (entry.secret) {
      list.secret = table::FindSecret(*entry.secret).value_or("");
      if (!table::MatchesCheck(entry.check, list.secret)) {
        return fmt::format("the environment lacks the {} that their fingerprints were taken under",
                           table::NameOf(*entry.secret));
      }
    }
    for (const table::PurgeEntry::Column& column : entry.columns) {
      const auto field = std::ranges::find(schema_.fields, column.id, &DataField::id);
      if (field == schema_.fields.end() || !CanCompare(field->name, column.mask)) {
        return "the run does not have the columns that their fingerprints were taken of";
      }
      list.names.push_back(field->name);
      list.are_hashed.push_back(column.mask == "hash");
    }
    Watchlist& same = lists_.try_emplace({entry.columns, list.secret}, list).first->second;
    for (const uint64_t fingerprint : entry.fingerprints) {
      same.purged_in[fingerprint] = std::max(same.purged_in[fingerprint], entry.snapshot_id);
    }
    if (entry.erased_untested) {
      same.untested_erased_in = std::max(same.untested_erased_in, entry.snapshot_id);
    }
    return "";
  }

  std::vector<Watchlist> Take() { return {std::from_range, std::views::values(lists_)}; }

 private:
  // Whether the run can reproduce the values that a purge fingerprinted under `mask`. Files always
  // bring real values, but a source table may bring masked ones.
  bool CanCompare(const std::string& name, const std::string& mask) {
    const bool is_given = std::ranges::any_of(
        context_.asset.fields, [&](const auto& field) { return field.stored_name() == name; });
    return is_given && (masks_[name].strategy == mask ||
                        (mask != "hash" && !context_.slice.traits.reads_table));
  }

  const SliceContext& context_;
  table::Schema schema_;
  table::StoredMasks masks_;
  std::map<std::pair<std::vector<table::PurgeEntry::Column>, std::string>, Watchlist> lists_;
};

// Whether a list of one column has the value, as it is or hashed.
bool IsListed(const SliceContext& context, const Watchlist& list, std::string_view value) {
  if (list.names.size() != 1) return false;
  const ArrayPtr real = columnar::TextArray({value});
  const auto has = [&](const ArrayPtr& values) {
    return list.purged_in.contains(table::Fingerprints({values}, list.secret).front());
  };
  const auto is_hash_listed = [&](const contract::Field& field) {
    return field.stored_name() == list.names.front() && has(pipeline::MaskValues(field, real));
  };
  return has(real) ||
         (list.are_hashed.front() && std::ranges::any_of(context.asset.fields, is_hash_listed));
}

// A full load is how a user says that the source no longer has the purged rows.
bool HasFullLoadAfter(SliceContext& context, int64_t snapshot_id) {
  RecallAllRuns(context);
  return std::ranges::any_of(context.checkpoint.runs, [&](const source::PastRun& run) {
    return run.intake.mode == Mode::kFull && run.snapshot_id > snapshot_id;
  });
}

// A file that fits an erased path is either that file, rewritten, or another person's. Only the
// fingerprints can tell. Returns whether it has to count as rewritten.
bool MayBeErasedFile(SliceContext& context, const std::vector<table::PurgeEntry>& entries,
                     const std::string& path, const ErasedPath& erased) {
  Watchlists watchlists(context);
  for (const table::PurgeEntry& entry : entries) {
    if (entry.snapshot_id < erased.first_taken) continue;
    const std::string lack = watchlists.Add(entry);
    if (lack.empty()) continue;
    if (HasFullLoadAfter(context, entry.snapshot_id)) return false;
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("{} may be a loaded file whose path a purge has erased, so it "
                                "could bring back purged rows, and {}",
                                path, lack),
         .hint = "make sure that the source no longer has those rows; then name this file with "
                 "--source, and load it once with --load-mode full and a new --run-id"});
    return false;
  }
  const std::vector<Watchlist> lists = watchlists.Take();
  const auto is_listed = [&](const Watchlist& list) {
    return IsListed(context, list, erased.value);
  };
  if (std::ranges::none_of(lists, is_listed)) {
    return std::ranges::any_of(lists, [](const Watchlist& list) { return list.names.size() > 1; });
  }
  if (context.strategy == contract::Strategy::kAppend) {
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message =
             fmt::format("{} has changed since it was loaded, and not only by gaining rows", path),
         .hint = "restore it or move it away, and deliver any new rows in a file of their own"});
  }
  return true;
}

void AddErasedFiles(SliceContext& context, const source::Source& source,
                    const std::vector<table::PurgeEntry>& entries, std::vector<int64_t>& since) {
  if (context.intake.reads_table() || context.intake.is_replay()) return;
  FirstTaken taken(context.checkpoint);
  for (const auto& [input, first] : std::views::zip(source.inputs(), since)) {
    const std::string location = LocationOf(input);
    if (context.earlier_rows.contains(location)) continue;
    for (const ErasedPath& erased : taken.ErasedPathsOf(location)) {
      if (erased.first_taken < first && MayBeErasedFile(context, entries, input.path, erased)) {
        first = erased.first_taken;
      }
      if (context.findings.has_errors()) return;
    }
  }
}

}  // namespace

void KeepPurgedRowsOut(SliceContext& context, const source::Source& source) {
  context.notes.partitions.find_purged = nullptr;
  const std::vector<table::PurgeEntry> entries =
      table::ReadPurgeEntries(context.fs, context.plan.target.Root());
  if (entries.empty() || source.inputs().empty()) return;
  std::vector<int64_t> since = FindRereads(context, source);
  AddErasedFiles(context, source, entries, since);
  if (context.findings.has_errors()) return;
  const auto oldest = std::ranges::min_element(since);
  const std::string& table = context.intake.table.location;
  // A replay cannot bring back a purged row, since the purge took that out of the quarantine too.
  const bool is_safe = context.intake.is_replay() && !context.rereads_table;
  Watchlists watchlists(context);
  for (const table::PurgeEntry& entry : entries) {
    if (entry.snapshot_id < *oldest || std::ranges::contains(entry.purged_with, table)) continue;
    const std::string lack = watchlists.Add(entry);
    if (lack.empty() || is_safe) continue;
    return context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format(
             "reading {} again could bring back rows that were purged since it "
             "was loaded, and {}",
             table.empty() ? source.inputs()[oldest - since.begin()].path : table, lack),
         .hint = "make sure that the source no longer has those rows, and load it once with "
                 "--load-mode full"});
  }
  std::vector<Watchlist> lists = watchlists.Take();
  if (lists.empty()) return;
  context.notes.partitions.find_purged = [lists = std::move(lists), since = std::move(since)](
                                             const cast::Batch& batch,
                                             std::span<const cast::FieldRef> fields) {
    Rows rows;
    const int64_t first = since.at(batch.origin.input);
    if (first == kNever) return rows;
    for (const Watchlist& list : lists) {
      rows = columnar::Union(rows, FindPurged(list, first, batch, fields));
    }
    return rows;
  };
}

}  // namespace lakepact::app
