#include "run/slice/read_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>

#include <array>
#include <utility>
#include "formats/input/fingerprint.h"
#include "run/plan/text_options.h"
#include "run/slice/decimal_commas.h"
#include "run/slice/other_sheets.h"

namespace lakepact::app {
namespace {

using source::EmptyRows;

// In the order of `EmptyRows`.
constexpr auto kEmptyRowsNames = std::to_array<std::string_view>({"skipped", "kept", "doubted"});

// A digest of the settings that say where a file's records begin and which of them count.
std::string RecordSettings(const contract::Asset& asset) {
  const contract::Dialect& it = asset.text_format.dialect;
  return source::DigestText(fmt::format(
      "{:?} {:?} {} {:?} {} {} {:?} {} {:?}", it.line_terminator, it.quote_char, it.double_quote,
      it.escape_char, it.header, it.header_rows, it.comment_char, it.comment_rows, it.property));
}

// By location, the run that last loaded each input of the due rows.
std::map<std::string, const source::PastRun*> LoadingRuns(const SliceContext& context,
                                                          const DueRows& due) {
  std::map<std::string, const source::PastRun*> runs;
  for (const source::PastRun& run : context.checkpoint.runs) {
    if (!run.settings || !run.settings->op_column) continue;
    for (const source::TakenFile& file : run.intake.files) {
      if (due.contains(file.location)) runs[file.location] = &run;
    }
  }
  return runs;
}

// The flags in a form that can be compared: with their lists in one order, and without the flags
// for empty rows, which are recorded separately.
TextFlags Comparable(TextFlags flags) {
  flags.keep_empty_rows = flags.skip_empty_rows = flags.doubts_empty_rows = false;
  return Overlay(std::move(flags), {});
}

// The flags of a replay laid over those of an earlier run. A list, such as the null values, adds to
// the run's list, or to the contract's if the run had none.
TextFlags ForReplay(const TextFlags& flags, TextFlags earlier,
                    const contract::InputSpelling& declared) {
  if (!flags.null_values.empty() && earlier.null_values.empty()) {
    earlier.null_values = declared.null_values;
  }
  if (!flags.number_units.empty() && earlier.number_units.empty()) {
    earlier.number_units = declared.number_units;
  }
  return Comparable(Overlay(flags, earlier));
}

std::optional<Diagnostic> FindOtherRecordRules(const contract::Asset& asset, const TextFlags& flags,
                                               const std::string& location,
                                               const source::PastRun& run) {
  if (run.intake.reads_table()) return std::nullopt;
  if (run.settings && run.settings->record_rules != RecordSettings(asset)) {
    return Diagnostic{
        .code = codes::kSourceChanged,
        .message = fmt::format(
            "the contract now splits {} into other records than when its rows were quarantined",
            location),
        .hint =
            "replay with the quotes, comments and header rows as they were set, or load the "
            "file afresh with a new --run-id"};
  }
  const TextFlags own = RecordedFlags(run);
  if (NumbersRecordsAlike(Overlay(flags, own), own)) return std::nullopt;
  return Diagnostic{
      .code = codes::kSourceChanged,
      .message = fmt::format(
          "the flags split {} into other records than when its rows were quarantined", location),
      .hint =
          "replay without --comment, --header-row and --skip-row, or load the file afresh "
          "with a new --run-id"};
}

Diagnostic DifferentFlags(const std::string& first, const std::string& second) {
  if (first == second) {
    return {.code = codes::kInvalidArgument,
            .message =
                fmt::format("parts of {} were loaded with different flags for their text", first),
            .hint = "give the replay the flags that are right for all of it"};
  }
  return {.code = codes::kInvalidArgument,
          .message = fmt::format("{} and {} were loaded with different flags for their text", first,
                                 second),
          .hint = "replay them apart, naming the files with --source"};
}

}  // namespace

void RecallDecimalMark(SliceContext& context) {
  const std::string& mark = context.checkpoint.summary.decimal_mark;
  if (context.intake.replaces_all || mark.empty()) return;
  context.slice.properties[table::kDecimalProperty] = mark;
  context.slice.traits.had_decimal_commas |= mark == ",";
}

void NoteReadSettings(SliceContext& context, const TextFlags& flags) {
  source::ReadSettings settings{.record_rules = RecordSettings(context.asset),
                                .sheets = DescribeSheets(context.plan.described, flags)};
  if (const TextFlags own = Comparable(flags); own != TextFlags()) {
    settings.text_flags = Serialize(own);
  }
  Diagnostics told_already;
  const bool replays = context.intake.is_replay();
  const contract::Asset described =
      replays ? DescribedForReplay(context.asset, {.text = flags}, told_already)
              : context.plan.described;
  settings.empty_rows =
      kEmptyRowsNames.at(std::to_underlying(EmptyRowsOf(described.text_format.dialect)));
  if (!replays) {
    settings.op_column = context.plan.changes.op_column;
    settings.number_columns = DigestNumberColumns(context.asset, flags);
  }
  settings.AddTo(context.slice.properties);
}

TextFlags RecordedFlags(const source::PastRun& run) {
  return run.settings ? Comparable(ParseTextFlags(run.settings->text_flags)) : TextFlags();
}

EmptyRows RecordedEmptyRows(const source::PastRun& run) {
  const auto name =
      std::ranges::find(kEmptyRowsNames, run.settings ? run.settings->empty_rows : "");
  return name == kEmptyRowsNames.end() ? EmptyRows::kSkipped
                                       : static_cast<EmptyRows>(name - kEmptyRowsNames.begin());
}

contract::Asset DescribedForReplay(const contract::Asset& asset, const InputChoice& choice,
                                   Diagnostics& findings) {
  contract::Asset described = Described(asset, choice, findings);
  contract::Dialect& dialect = described.text_format.dialect;
  dialect.doubts_blank_rows = choice.text.doubts_empty_rows;
  dialect.skip_blank_rows =
      dialect.doubts_blank_rows ? std::nullopt : std::optional(!choice.text.keep_empty_rows);
  return described;
}

void RecallOperations(SliceContext& context, const DueRows& due) {
  std::string& op_column = context.slice.traits.op_column;
  for (const auto& [location, run] : LoadingRuns(context, due)) {
    const std::string& recorded = *run->settings->op_column;
    if (recorded.empty()) {
      context.slice.traits.without_operations.push_back(location);
    } else if (op_column.empty() && context.plan.changes.op_column.empty()) {
      op_column = recorded;
    }
  }
}

// Goes back through the runs. For each file it stops at the first run that read all of it or
// replayed it, since that run has quarantined again whatever was still bad.
QuarantiningRuns FindQuarantiningRuns(const source::Checkpoint& checkpoint,
                                      const Quarantined& quarantined,
                                      const std::vector<std::string>& taken) {
  std::set<std::string> open(std::from_range, taken);
  QuarantiningRuns runs;
  for (const source::PastRun& run : std::views::reverse(checkpoint.runs)) {
    const auto note = [&](const std::string& location, const std::string& origin,
                          const std::string& numbering) {
      const auto rows = quarantined.find({run.run_id, location});
      if (open.contains(origin) && rows != quarantined.end()) {
        runs[origin].push_back({&run, numbering, &rows->second});
      }
    };
    for (const auto& [location, origin] : run.intake.reread) {
      note(location, origin,
           table::FindProperty(run.intake.reread_numberings, location).value_or(""));
    }
    for (const source::TakenFile& file : run.intake.files) {
      note(file.location, file.location, file.numbering);
      if (run.intake.is_replay() || file.earlier_rows == 0) {
        open.erase(file.location);
      }
    }
  }
  return runs;
}

void RecallTextFlags(SliceContext& context, const QuarantiningRuns& runs, TextFlags& flags) {
  if (runs.empty()) return;
  Diagnostics told_later;
  const contract::TextFormat declared = Described(context.asset, {}, told_later).text_format;
  const auto& [first, its_runs] = *runs.begin();
  TextFlags merged = ForReplay(flags, RecordedFlags(*its_runs.front().run), declared);
  std::set<EmptyRows> empty_rows;
  for (const auto& [location, each] : runs) {
    for (const source::PastRun* const run : std::views::transform(each, &QuarantiningRun::run)) {
      std::optional<Diagnostic> refusal =
          FindOtherRecordRules(context.asset, flags, location, *run);
      if (!refusal && ForReplay(flags, RecordedFlags(*run), declared) != merged) {
        refusal = DifferentFlags(first, location);
      }
      if (refusal) return context.findings.Add(*std::move(refusal));
      empty_rows.insert(RecordedEmptyRows(*run));
    }
  }
  // A line that was in doubt has a number, so the replay may keep it but cannot skip it.
  const bool was_doubted = empty_rows.contains(EmptyRows::kDoubted);
  const bool is_to_keep =
      flags.keep_empty_rows || EmptyRowsOf(declared.dialect) == EmptyRows::kKept;
  merged.keep_empty_rows = empty_rows.contains(EmptyRows::kKept) || (was_doubted && is_to_keep);
  merged.doubts_empty_rows = was_doubted && !merged.keep_empty_rows;
  context.slice.traits.text = flags = merged;
}

void RequireSameFlags(SliceContext& context, const std::vector<const source::TakenFile*>& files,
                      const TextFlags& flags) {
  std::set<std::string_view> open;
  for (const source::TakenFile* const file : files) open.insert(file->location);
  for (const source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    for (const source::TakenFile& file : run.intake.files) {
      if (open.erase(file.location) == 0) continue;
      // A run that recorded no settings had no flags. The encoding of the contract's server applied
      // to it all the same, so only the request's own flags are compared.
      const TextFlags& now = run.settings ? flags : context.slice.traits.text;
      const TextFlags own = RecordedFlags(run);
      if (own == Comparable(now)) continue;
      return context.findings.Add(
          {.code = codes::kInvalidArgument,
           .message = fmt::format(
               "the overwrite has to read {} again, which was loaded with {}", file.location,
               own == TextFlags() ? "no flags for its text" : "other flags: " + Serialize(own)),
           .hint = "pass the same flags; or add only the new rows with --strategy append or merge; "
                   "or, if these flags are right for every file, run once with --load-mode full"});
    }
  }
}

}  // namespace lakepact::app
