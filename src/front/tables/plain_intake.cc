#include "front/tables/plain_intake.h"

#include <utility>

#include "run/plan/inputs.h"
#include "run/slice/intake_parts.h"
#include "run/slice/read_settings.h"
#include "run/slice/repeated_append.h"
#include "support/base/ids.h"

namespace lakepact::app {

using contract::Strategy;

PlainIntake OpenPlainIntake(FileSystem& fs, const WriteRequest& request, Strategy strategy,
                            bool is_partitioned, Diagnostics& findings) {
  const OpenPaths open = [&](const std::vector<std::string>& locations) {
    return OpenLocations(
        fs, {.locations = locations, .text = request.text, .memory_limit = request.memory_limit},
        request.table.warehouse, findings);
  };
  PlainIntake plain{.run = {.id = request.run_id}};
  const Plan plan{
      .request = {.check = {.sources = request.sources, .warehouse = request.table.warehouse}},
      .writes = true,
      .strategy = strategy,
      .target = {.table = Locate(request.table)},
      .replaces_all = strategy == Strategy::kOverwrite && !is_partitioned};
  Slice slice;
  IntakeNotes notes;
  IntakeContext context{.fs = fs,
                        .asset = plan.input,
                        .run = plan.request,
                        .plan = plan,
                        .strategy = strategy,
                        .slice = slice,
                        .findings = findings,
                        .notes = notes,
                        .intake = {.replaces_all = plan.replaces_all,
                                   .target = StoreAt(fs, plan.target.table).root()}};
  const auto note_settings = [&] {
    RecallDecimalMark(context);
    NoteReadSettings(context, request.text);
    plain.run.properties = std::move(slice.properties);
  };
  if (strategy == Strategy::kMerge) {
    plain.source = open(request.sources);
    if (!plain.run.id.empty()) plain.run.fingerprint = plain.source->Fingerprint();
    note_settings();
    return plain;
  }
  const bool skips_taken = strategy == Strategy::kAppend && request.run_id.empty();
  plain.source =
      skips_taken ? OpenUntaken(context, {.locations = request.sources, .text = request.text}, open)
                  : AsWhole(context, open(request.sources));
  if (findings.has_errors()) return {};
  if (plain.source) RecordFiles(context, plain.source, nullptr);
  if (skips_taken) {
    if (const table::PastIntake* const earlier = FindRepeatedRun(context, plan.target)) {
      return {.taken_in = earlier->snapshot_id};
    }
    plain.run.id = DeriveAppendId(context, plan.target, "");
  }
  if (plain.run.id.empty()) plain.run.id = NewUuid();
  plain.run.fingerprint = plain.source->Fingerprint();
  note_settings();
  plain.run.properties[table::kIntakeProperty] = table::Serialize(context.intake);
  return plain;
}

}  // namespace lakepact::app
