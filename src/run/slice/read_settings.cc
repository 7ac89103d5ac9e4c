#include "run/slice/read_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>

#include "formats/input/fingerprint.h"
#include "run/pass/load.h"
#include "run/plan/strategy.h"
#include "run/plan/table_owner.h"

namespace lakepact::app {
namespace {

// Properties of a run.
constexpr const char* kEmptyRows = "lakepact.empty-rows";
constexpr const char* kOperations = "lakepact.op-column";
constexpr const char* kRecords = "lakepact.records";
constexpr const char* kTextFlags = "lakepact.text-flags";

// A digest of the settings that say where a file's records begin and which of them count.
std::string RecordSettings(const contract::Asset& asset) {
  const contract::Dialect& it = asset.text_format.dialect;
  return source::DigestText(fmt::format(
      "{:?} {:?} {} {:?} {} {} {:?} {} {:?}", it.line_terminator, it.quote_char, it.double_quote,
      it.escape_char, it.header, it.header_rows, it.comment_char, it.comment_rows, it.property));
}

// By location, the run that last loaded each input of the due rows.
std::map<std::string, const table::PastIntake*> LoadingRuns(const IntakeContext& context,
                                                            const DueRows& due) {
  std::map<std::string, const table::PastIntake*> runs;
  for (const table::PastIntake& run : context.history.runs) {
    if (!run.properties.contains(kOperations)) continue;
    for (const table::TakenFile& file : run.intake.files) {
      if (due.contains(file.location)) runs[file.location] = &run;
    }
  }
  return runs;
}

// In one order, and without the one that changes no value.
TextFlags Comparable(TextFlags flags) {
  flags.keep_empty_rows = false;
  return Overlay(std::move(flags), {});
}

// A list on a replay adds to the one that was in force, which is the contract's if the run had
// none.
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
                                               const table::PastIntake& run) {
  if (!run.intake.table.location.empty()) return std::nullopt;
  const std::string records = RecordSettings(asset);
  if (paimon::FindOption(run.properties, kRecords).value_or(records) != records) {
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

// Each run passes it on, so the newest run has it. Only some ways to load read the whole history.
std::optional<std::string> LastDecimalMark(const IntakeContext& context) {
  constexpr int kSnapshotsToSearch = 16;
  const std::vector<table::PastIntake>& runs = context.history.runs;
  if (!runs.empty()) return paimon::FindOption(runs.back().properties, table::kDecimalProperty);
  if (!context.plan.target.is_table()) return std::nullopt;
  const paimon::Store store = StoreAt(context.fs, context.plan.target.table);
  std::optional<paimon::Snapshot> snapshot = store.LatestSnapshot();
  for (int i = 0; snapshot && i < kSnapshotsToSearch; ++i) {
    if (snapshot->properties.contains(kContractKey) || snapshot->properties.contains(kEmptyRows)) {
      return paimon::FindOption(snapshot->properties, table::kDecimalProperty);
    }
    snapshot = store.FindSnapshot(snapshot->id - 1);
  }
  return std::nullopt;
}

}  // namespace

void RecallDecimalMark(IntakeContext& context) {
  if (context.intake.replaces_all) return;
  const std::optional<std::string> mark = LastDecimalMark(context);
  if (!mark) return;
  context.slice.properties[table::kDecimalProperty] = *mark;
  context.slice.traits.had_decimal_commas |= *mark == ",";
}

void NoteReadSettings(IntakeContext& context, const TextFlags& flags) {
  std::map<std::string, std::string>& properties = context.slice.properties;
  if (const TextFlags own = Comparable(flags); own != TextFlags()) {
    properties[kTextFlags] = Serialize(own);
  }
  properties[kRecords] = RecordSettings(context.asset);
  bool keeps = flags.keep_empty_rows;
  if (context.intake.mode != table::Intake::Mode::kReplay) {
    properties[kOperations] = context.plan.changes.op_column;
    Diagnostics told_already;
    keeps |=
        Described(context.asset, {}, told_already).text_format.dialect.skip_blank_rows == false;
  }
  properties[kEmptyRows] = keeps ? "kept" : "skipped";
}

TextFlags RecordedFlags(const table::PastIntake& run) {
  return Comparable(ParseTextFlags(paimon::FindOption(run.properties, kTextFlags).value_or("")));
}

std::optional<bool> KeptEmptyRows(const table::PastIntake& run) {
  return paimon::FindOption(run.properties, kEmptyRows).transform([](const std::string& text) {
    return text == "kept";
  });
}

void RecallOperations(IntakeContext& context, const DueRows& due) {
  std::string& op_column = context.slice.traits.op_column;
  for (const auto& [location, run] : LoadingRuns(context, due)) {
    const std::string& recorded = run->properties.at(kOperations);
    if (recorded.empty()) {
      context.slice.traits.without_operations.push_back(location);
    } else if (op_column.empty() && context.plan.changes.op_column.empty()) {
      op_column = recorded;
    }
  }
}

// Going back in time, it ends at the last run that answered for all of the file.
QuarantiningRuns FindQuarantiningRuns(const table::IntakeHistory& history,
                                      const Quarantined& quarantined,
                                      const std::vector<std::string>& taken) {
  std::set<std::string> open(std::from_range, taken);
  QuarantiningRuns runs;
  for (const table::PastIntake& run : std::views::reverse(history.runs)) {
    const auto note = [&](const std::string& location, const std::string& origin) {
      if (open.contains(origin) && quarantined.contains({run.run_id, location})) {
        runs[origin].push_back(&run);
      }
    };
    for (const auto& [location, origin] : run.intake.reread) note(location, origin);
    for (const table::TakenFile& file : run.intake.files) {
      note(file.location, file.location);
      if (run.intake.mode == table::Intake::Mode::kReplay || file.earlier_rows == 0) {
        open.erase(file.location);
      }
    }
  }
  return runs;
}

void RecallTextFlags(IntakeContext& context, const QuarantiningRuns& runs, TextFlags& flags) {
  if (runs.empty()) return;
  Diagnostics told_later;
  const contract::TextFormat declared = Described(context.asset, {}, told_later).text_format;
  const auto& [first, its_runs] = *runs.begin();
  TextFlags merged = ForReplay(flags, RecordedFlags(*its_runs.front()), declared);
  bool keeps_empty_rows = false;
  for (const auto& [location, each] : runs) {
    for (const table::PastIntake* const run : each) {
      std::optional<Diagnostic> refusal =
          FindOtherRecordRules(context.asset, flags, location, *run);
      if (!refusal && ForReplay(flags, RecordedFlags(*run), declared) != merged) {
        refusal = DifferentFlags(first, location);
      }
      if (refusal) return context.findings.Add(*std::move(refusal));
      keeps_empty_rows |= KeptEmptyRows(*run).value_or(false);
    }
  }
  merged.keep_empty_rows = keeps_empty_rows;
  context.slice.traits.text = flags = merged;
}

void RequireSameFlags(IntakeContext& context, const std::vector<const table::TakenFile*>& files,
                      const TextFlags& flags) {
  std::set<std::string_view> open;
  for (const table::TakenFile* const file : files) open.insert(file->location);
  for (const table::PastIntake& run : std::views::reverse(context.history.runs)) {
    for (const table::TakenFile& file : run.intake.files) {
      if (open.erase(file.location) == 0) continue;
      // Before flags were recorded there were none, but a server's encoding held all the same.
      const TextFlags& now = KeptEmptyRows(run).has_value() ? flags : context.slice.traits.text;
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
