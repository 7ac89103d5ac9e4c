#include "app/engine/read_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <string>

#include "app/engine/strategy.h"
#include "source/fingerprint.h"

namespace lakepact::app {
namespace {

// Properties of a run.
constexpr const char* kOperations = "lakepact.op-column";
constexpr const char* kRecords = "lakepact.records";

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
    if (!run.properties.contains(kRecords)) continue;
    for (const table::TakenFile& file : run.intake.files) {
      if (due.contains(file.location)) runs[file.location] = &run;
    }
  }
  return runs;
}

}  // namespace

void NoteReadSettings(IntakeContext& context) {
  if (context.intake.mode == table::Intake::Mode::kReplay) return;
  context.run.properties[kOperations] = context.plan.changes.op_column;
  context.run.properties[kRecords] = RecordSettings(context.asset);
}

void RecallReadSettings(IntakeContext& context, const DueRows& due) {
  const std::string records = RecordSettings(context.asset);
  std::string& op_column = context.run.check.op_column;
  for (const auto& [location, run] : LoadingRuns(context, due)) {
    const std::string recorded = paimon::FindOption(run->properties, kOperations).value_or("");
    if (recorded.empty()) {
      context.run.without_operations.push_back(location);
    } else if (op_column.empty() && context.plan.changes.op_column.empty()) {
      op_column = recorded;
    }
    if (!run->intake.table.location.empty() || run->properties.at(kRecords) == records) continue;
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format(
             "the contract now splits {} into other records than when its rows were quarantined",
             location),
         .hint = "replay with the quotes, comments and header rows as they were set, or load the "
                 "file afresh with a new --run-id"});
  }
}

}  // namespace lakepact::app
