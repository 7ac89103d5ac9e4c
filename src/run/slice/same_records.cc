#include "run/slice/same_records.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "formats/archive/members.h"
#include "formats/csv/csv_numbering.h"
#include "formats/format.h"
#include "formats/input/fingerprint.h"
#include "run/pass/outcome_json.h"
#include "sources/files/files.h"
#include "sources/files/standard_input.h"
#include "sources/files/unfinished_files.h"
#include "support/columnar/select.h"

namespace lakepact::app {
namespace {

using roaring::Roaring64Map;
using source::CsvNumbering;
using source::ReadOptions;

constexpr std::string_view kAsTheyWere =
    "replay with the header, the quotes and the comments as they were";

// Nullopt if the file cannot be read in the way that `read` tries.
template <typename Read>
auto IfReadable(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() == codes::kIo || error.code() == codes::kDenied) throw;
    return std::nullopt;
  }
}

// A hash of the text of each record that `rows` numbers. It reads no further than the last of them.
std::vector<std::pair<int64_t, size_t>> HashRecords(source::Source& file,
                                                    const Roaring64Map& rows) {
  std::vector<std::pair<int64_t, size_t>> hashes;
  const auto scan = file.StartScan({std::string(source::kRecordText)});
  const auto reader = scan->NewReader();
  uint64_t number = 0;
  for (source::Batch batch; number < rows.maximum() && reader->Next(batch); batch = {}) {
    for (int64_t i = 0; i < batch.rows; ++i) {
      number = batch.RowNumber(i);
      if (!rows.contains(number)) continue;
      const std::string_view text = columnar::ValueBytes(*batch.columns.front())[i];
      hashes.emplace_back(number, std::hash<std::string_view>()(text));
    }
  }
  return hashes;
}

// A repeated header takes a number, but is no row.
struct RecordCounts {
  int64_t rows = 0;
  int64_t numbers = 0;
};

RecordCounts CountRecords(source::Source& file) {
  const auto scan = file.StartScan({});
  const auto reader = scan->NewReader();
  RecordCounts counts;
  for (source::Batch batch; reader->Next(batch); batch = {}) {
    counts = {.rows = counts.rows + batch.rows, .numbers = batch.RowNumber(batch.rows - 1)};
  }
  return counts;
}

std::string RemedyFor(std::string_view numbering_then, std::string_view numbering_now) {
  const std::optional<CsvNumbering> then = CsvNumbering::Parse(numbering_then);
  const std::optional<CsvNumbering> now = CsvNumbering::Parse(numbering_now);
  if (!then || !now) return "replay with the names and the settings that the contract had then";
  if (then->header_rows != now->header_rows) {
    return fmt::format("its header was found in row {} then: replay with the names that it has",
                       then->header_rows);
  }
  if (then->counts_empty_rows != now->counts_empty_rows) {
    return "its lines of only separators were rows for some runs alone: replay each file apart "
           "with --source";
  }
  if (then->quote && now->may_be_unquoted && !then->may_be_unquoted) {
    return fmt::format(
        "quotes joined some of its lines then: replay with --quote '{}' to read it "
        "that way",
        *then->quote);
  }
  return "replay with the quote and the delimiter as they were";
}

// The runs that read every row of their files. Purged rows are left out of a file that is read
// again.
std::set<const source::PastRun*> FirstReaders(const source::Checkpoint& checkpoint) {
  std::set<const source::PastRun*> runs;
  std::set<std::string_view> seen;
  for (const source::PastRun& run : checkpoint.runs) {
    bool is_first = !run.intake.is_replay() && run.intake.reread.empty();
    for (const source::TakenFile& file : run.intake.files) {
      is_first &=
          seen.insert(file.location).second || run.intake.mode == source::Intake::Mode::kFull;
    }
    if (is_first) runs.insert(&run);
  }
  return runs;
}

// Its checks add an error and return false where they fail.
class RecordCheck {
 public:
  RecordCheck(SliceContext& context, const ReplayedFiles& files)
      : context_(context), files_(files), now_(OptionsWith(files.choice.text)) {}

  bool Passes(const source::Input& input) {
    const Due& due = files_.due.at(LocationOf(input));
    const auto runs = files_.runs.find(due.file->location);
    if (input.numbering.empty() || runs == files_.runs.end()) return true;
    std::map<std::string, Roaring64Map> by_numbering;
    for (const QuarantiningRun& each : runs->second) {
      const Roaring64Map rows = *each.rows & due.rows;
      if (rows.isEmpty() || each.numbering == input.numbering) continue;
      if (HasOnlyGainedMembers(input, each, due.file->location)) continue;
      if (!each.numbering.empty()) {
        by_numbering[each.numbering] |= rows;
      } else if (!MatchesUnrecorded(input, *each.run, rows)) {
        return false;
      }
    }
    return std::ranges::all_of(by_numbering, [&](const auto& each) {
      return MatchesRecorded(input, each.first, each.second);
    });
  }

 private:
  // Members that follow those which the run read leave the numbers of its rows as they were.
  bool HasOnlyGainedMembers(const source::Input& input, const QuarantiningRun& then,
                            const std::string& taken_at) const {
    const std::vector<source::TakenFile>& files = then.run->intake.files;
    const auto taken = std::ranges::find(files, taken_at, &source::TakenFile::location);
    if (then.numbering.empty() || taken == files.end() ||
        !formats::IsNamedLikeArchive(input.path)) {
      return false;
    }
    const source::OpenFile archive{input.path, context_.fs.Open(input.path)};
    return source::FileProgress(context_.fs, now_).HasGrown({.path = input.path}, *taken) &&
           std::ranges::contains(NumberingsOfMembers(archive, now_.text, input.format.value()),
                                 then.numbering);
  }

  bool MatchesRecorded(const source::Input& input, const std::string& numbering,
                       const Roaring64Map& rows) const {
    const std::optional<CsvNumbering> then = CsvNumbering::Parse(numbering);
    if (!then) return Refuse(input, RemedyFor(numbering, input.numbering));
    return Matches(input, {.fallback = now_.fallback, .text = then->Impose(now_.text)}, rows);
  }

  // Earlier versions recorded no numbering, so this works it out from the run's flags and the
  // present contract. The run's own contract may have differed, which counting its rows would show.
  // If they cannot be counted, the due rows must also be the same records under the quarantine's
  // column names and, for the oldest runs, under the default dialect.
  bool MatchesUnrecorded(const source::Input& input, const source::PastRun& run,
                         const Roaring64Map& rows) {
    ReadOptions then = OptionsOf(run);
    if (!Matches(input, then, rows)) return false;
    const auto [verdict, is_new] = has_its_rows_.try_emplace(&run);
    if (is_new) verdict->second = HasItsRows(run, then);
    if (verdict->second) return *verdict->second || Refuse(input, kAsTheyWere);
    source::TextOptions& text = then.text;
    text.expected = files_.quarantine_columns;
    text.quote_is_stated = true;
    if (!run.settings) {
      text.syntax = {.separator = text.syntax.separator};
      text.columns.clear();
      text.header_rows.clear();
      text.comment_rows.clear();
    }
    return Matches(input, then, rows,
                   "restore all the files of that run, to have their rows counted");
  }

  // Whether `rows` are the same records under these options as under the replay's.
  bool Matches(const source::Input& input, const ReadOptions& then, const Roaring64Map& rows,
               std::string_view remedy = "") const {
    const std::string path =
        input.location.starts_with(source::kStandardInputScheme) ? "-" : input.path;
    std::string numbering;
    const std::optional<bool> is_same = IfReadable([&] {
      const auto earlier = Open(path, then);
      numbering = earlier->inputs().front().numbering;
      return numbering == input.numbering ||
             HashRecords(*earlier, rows) == HashRecords(*Open(path, now_), rows);
    });
    return is_same.value_or(false) ||
           Refuse(input, remedy.empty() ? RemedyFor(numbering, input.numbering) : remedy);
  }

  // Whether its files have as many rows as the run read. Nullopt if they cannot all be counted.
  std::optional<bool> HasItsRows(const source::PastRun& run, const ReadOptions& options) const {
    const std::optional<table::CommittedRun> record = context_.journal->Find(run.run_id);
    if (!record || !record->note.starts_with('{') ||
        !FirstReaders(context_.checkpoint).contains(&run) ||
        !std::ranges::all_of(run.intake.files, std::bind_front(&RecordCheck::IsAsTaken, this))) {
      return std::nullopt;
    }
    return IfReadable([&] {
      RecordCounts total;
      for (const source::TakenFile& file : run.intake.files) {
        const RecordCounts counts = CountRecords(*Open(file.location, options));
        total = {.rows = total.rows + counts.rows, .numbers = total.numbers + counts.numbers};
      }
      const int64_t read = pipeline::ParseOutcome(record->note).rows_read;
      return read == total.rows || read == total.numbers;
    });
  }

  bool IsAsTaken(const source::TakenFile& file) const {
    if (file.modified_ms == 0 || file.earlier_rows > 0) return false;
    const std::optional<FileInfo> info = context_.fs.Stat(file.location);
    return info && info->size == file.listed_size() &&
           (info->modified_ms == file.modified_ms ||
            source::DigestFile(*context_.fs.Open(file.location)) == file.digest);
  }

  // Before settings were recorded, TSV had the quoting of CSV and the encoding was guessed.
  ReadOptions OptionsOf(const source::PastRun& run) const {
    TextFlags flags = RecordedFlags(run);
    flags.keep_empty_rows = RecordedEmptyRows(run) != source::EmptyRows::kSkipped;
    flags.encoding = files_.choice.text.encoding;
    ReadOptions options = OptionsWith(flags);
    options.text.quote_is_stated |= !run.settings;
    return options;
  }

  ReadOptions OptionsWith(const TextFlags& flags) const {
    Diagnostics told_already;
    ReadOptions options = QuietReadOptions(DescribedForReplay(
        context_.asset, {.format = files_.choice.format, .text = flags}, told_already));
    options.text.memory_limit = files_.choice.memory_limit;
    return options;
  }

  std::unique_ptr<source::Source> Open(const std::string& path, const ReadOptions& options) const {
    Diagnostics told_already;
    return source::OpenFiles(context_.fs, {path}, told_already, options);
  }

  bool Refuse(const source::Input& input, std::string_view remedy) const {
    context_.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format(
             "{} now splits into other records than when its rows were quarantined", input.path),
         .hint = fmt::format("{}; or load the source afresh with --load-mode full and --strategy "
                             "overwrite or merge",
                             remedy)});
    return false;
  }

  SliceContext& context_;
  const ReplayedFiles& files_;
  ReadOptions now_;
  std::map<const source::PastRun*, std::optional<bool>> has_its_rows_;
};

}  // namespace

void RequireSameRecords(SliceContext& context, const ReplayedFiles& files) {
  RecordCheck check(context, files);
  for (const source::Input& input : files.source.inputs()) {
    if (!check.Passes(input)) return;
  }
}

}  // namespace lakepact::app
