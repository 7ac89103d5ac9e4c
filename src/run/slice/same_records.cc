#include "run/slice/same_records.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "formats/input/fingerprint.h"
#include "lake/paimon/table/runs.h"
#include "run/pass/outcome_json.h"
#include "run/plan/text_source.h"

namespace lakepact::app {
namespace {

using table::PastIntake;
using table::TakenFile;

constexpr std::string_view kLoadAfresh =
    "load the source afresh with --load-mode full and --strategy overwrite or merge";

// A repeated header takes a number, but is no row.
struct Counts {
  int64_t rows = 0;
  int64_t numbers = 0;

  friend bool operator==(const Counts&, const Counts&) = default;
};

bool SplitAlike(const TextFlags& a, const TextFlags& b) {
  return std::tie(a.delimiter, a.quote, a.keep_empty_rows) ==
         std::tie(b.delimiter, b.quote, b.keep_empty_rows);
}

class RecordCheck {
 public:
  RecordCheck(IntakeContext& context, const InputChoice& choice)
      : context_(context), choice_(choice) {}

  // False, with an error, if the replay's flags give the file other records than the run's did.
  bool SplitsAsBefore(const std::string& path, const PastIntake& run) const {
    const TextFlags& now = choice_.text;
    const TextFlags then = FlagsOf(run);
    if (SplitAlike(then, now)) return true;
    const std::optional<Counts> counts = Count(path, now);
    if (counts == Count(path, then)) return true;
    TextFlags but_for_empty_rows = then;
    but_for_empty_rows.keep_empty_rows = now.keep_empty_rows;
    std::string remedy = "replay without --quote and --delimiter";
    if (counts == Count(path, but_for_empty_rows)) {
      remedy =
          "its lines of only separators were rows for some runs alone: replay each file "
          "apart with --source";
    } else if (now.quote.empty() && !then.quote.empty()) {
      remedy = fmt::format(
          "quotes joined some of its lines then: replay with --quote '{}' to "
          "read it that way",
          then.quote);
    }
    return Refuse(fmt::format("{} now splits into other records", path), remedy);
  }

  // False, with an error, if the contract now finds another number of rows in the run's files, as
  // when other names make another line the header.
  bool HasRowsOf(const PastIntake& run) const {
    const std::optional<table::CommittedRun> record =
        table::RunLog(StoreAt(context_.fs, context_.plan.target.table)).Find(run.run_id);
    if (!record || !record->note.starts_with('{')) return true;
    Counts total;
    for (const TakenFile& file : run.intake.files) {
      const std::optional<Counts> counts = CountIfUnchanged(file, FlagsOf(run));
      if (!counts) return true;
      total.rows += counts->rows;
      total.numbers += counts->numbers;
    }
    const int64_t read = pipeline::ParseOutcome(record->note).rows_read;
    if (read == total.rows || read == total.numbers) return true;
    return Refuse(fmt::format("the contract now splits the files of the run \"{}\" into other "
                              "records",
                              run.run_id),
                  "replay with the header, the quotes and the comments as they were");
  }

 private:
  // Before settings were recorded, TSV had the quoting of CSV and the encoding was guessed.
  TextFlags FlagsOf(const PastIntake& run) const {
    TextFlags flags = RecordedFlags(run);
    const std::optional<bool> kept = KeptEmptyRows(run);
    flags.keep_empty_rows = kept.value_or(false);
    flags.encoding = choice_.text.encoding;
    if (kept.has_value()) return flags;
    Diagnostics told_already;
    flags.quote = Described(context_.asset, {}, told_already).text_format.dialect.quote_char;
    return flags;
  }

  // Nullopt unless it can be read as CSV or TSV with these flags.
  std::optional<Counts> Count(const std::string& path, const TextFlags& flags) const {
    Diagnostics unsaid;
    const contract::Asset asset =
        DescribedForReplay(context_.asset, {.format = choice_.format, .text = flags}, unsaid);
    try {
      const auto file = OpenAsDeclared(context_.fs, asset, {path}, choice_.memory_limit, unsaid);
      if (!file || !std::ranges::all_of(file->inputs(), &source::Input::is_delimited))
        return std::nullopt;
      const auto scan = file->StartScan({});
      const auto reader = scan->NewReader();
      Counts counts;
      for (source::Batch batch; reader->Next(batch); batch = {}) {
        counts = {.rows = counts.rows + batch.rows, .numbers = batch.RowNumber(batch.rows - 1)};
      }
      return counts;
    } catch (const Error& error) {
      if (error.code() == codes::kIo) throw;
      return std::nullopt;
    }
  }

  std::optional<Counts> CountIfUnchanged(const TakenFile& file, const TextFlags& flags) const {
    if (file.modified_ms == 0 || file.earlier_rows > 0) return std::nullopt;
    const std::optional<FileInfo> info = context_.fs.Stat(file.location);
    if (!info || info->size != file.listed_size() ||
        (info->modified_ms != file.modified_ms &&
         source::DigestFile(*context_.fs.Open(file.location)) != file.digest)) {
      return std::nullopt;
    }
    return Count(file.location, flags);
  }

  bool Refuse(std::string_view what, std::string_view remedy) const {
    context_.findings.Add({.code = codes::kSourceChanged,
                           .message = fmt::format("{} than when the rows were quarantined", what),
                           .hint = fmt::format("{}; or {}", remedy, kLoadAfresh)});
    return false;
  }

  IntakeContext& context_;
  const InputChoice& choice_;
};

// The runs that read every row of their files. Purged rows are left out of a file that is read
// again.
std::set<const PastIntake*> FirstReaders(const table::IntakeHistory& history) {
  std::set<const PastIntake*> runs;
  std::set<std::string_view> seen;
  for (const PastIntake& run : history.runs) {
    bool is_first = run.intake.mode != table::Intake::Mode::kReplay && run.intake.reread.empty();
    for (const TakenFile& file : run.intake.files) {
      is_first &=
          seen.insert(file.location).second || run.intake.mode == table::Intake::Mode::kFull;
    }
    if (is_first) runs.insert(&run);
  }
  return runs;
}

}  // namespace

contract::Asset DescribedForReplay(const contract::Asset& asset, const InputChoice& choice,
                                   Diagnostics& findings) {
  contract::Asset described = Described(asset, choice, findings);
  described.text_format.dialect.skip_blank_rows = !choice.text.keep_empty_rows;
  return described;
}

void RequireSameRecords(IntakeContext& context, const InputChoice& choice,
                        const source::Source& source, const DueRows& due,
                        const QuarantiningRuns& runs) {
  const RecordCheck check(context, choice);
  std::set<const PastIntake*> uncounted = FirstReaders(context.history);
  for (const source::Input& input : source.inputs()) {
    const auto found = runs.find(due.at(LocationOf(input)).file->location);
    if (!input.is_delimited() || found == runs.end()) continue;
    for (const PastIntake* const run : found->second) {
      if (!check.SplitsAsBefore(input.path, *run)) return;
      if (uncounted.erase(run) > 0 && !check.HasRowsOf(*run)) return;
    }
  }
}

}  // namespace lakepact::app
