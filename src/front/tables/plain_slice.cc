#include "front/tables/plain_slice.h"

#include <algorithm>
#include <utility>

#include "run/plan/inputs.h"
#include "run/slice/context.h"
#include "run/slice/hold_source.h"
#include "run/slice/read_settings.h"
#include "run/slice/repeated_append.h"
#include "sinks/all/connectors.h"
#include "support/base/ids.h"

namespace lakepact::app {

using contract::Strategy;

PlainSlice OpenPlainSlice(FileSystem& fs, const WriteRequest& request, Strategy strategy,
                          bool is_partitioned, Diagnostics& findings,
                          std::unique_ptr<source::Source> opened) {
  TextFlags text = request.text;
  // A merge has a key, which rules out a row of nulls.
  text.doubts_empty_rows = strategy != Strategy::kMerge;
  const OpenPaths open = [&](const std::vector<std::string>& locations) {
    auto files = OpenLocations(fs,
                               {.locations = locations,
                                .stream = request.stream,
                                .text = text,
                                .memory_limit = request.memory_limit},
                               request.table.warehouse, findings);
    // The reader tells JSON's own numbers from text only in the fields that a contract gives it.
    if (text.decimal == "," && files &&
        std::ranges::any_of(files->inputs(), &source::Input::is_json)) {
      throw Error(codes::kUnsupported, "--decimal , on JSON needs a contract",
                  "leave it out, which reads \"12,5\" all the same; or use `lakepact run`");
    }
    return files;
  };
  const Plan plan{
      .request = {.check = {.sources = request.sources,
                            .stream = request.stream,
                            .warehouse = request.table.warehouse},
                  .run_id = request.run_id},
      .writes = true,
      .choice = InputChoice{.locations = request.sources, .stream = request.stream, .text = text},
      .described = Described({}, {.text = text}, findings),
      .strategy = strategy,
      .target = sink::TableAt(Locate(request.table)),
      .replaces_all = strategy == Strategy::kOverwrite && !is_partitioned};
  Slice slice{.traits = {.text = text}, .run_id = request.run_id};
  SliceNotes notes;
  SliceContext context = SliceContext::Begin(fs, plan, slice, notes, findings);
  PlainSlice plain;
  if (context.SkipsTaken()) {
    plain.source = OpenUntaken(context, plan.choice, open);
  } else {
    plain.source = AsWhole(context, opened ? std::move(opened) : open(request.sources));
  }
  if (findings.has_errors()) return {};
  if (strategy != Strategy::kMerge) {
    if (plain.source) RecordFiles(context, plain.source, nullptr);
    if (context.SkipsTaken()) {
      if (const source::PastRun* const earlier = FindRepeatedRun(context, plan.target)) {
        return {.taken_in = earlier->snapshot_id};
      }
      slice.run_id = DeriveAppendId(context, plan.target, "");
      plain.acknowledge = HoldSourceTable(context, /*has_rows=*/plain.source != nullptr);
    }
    if (slice.run_id.empty()) slice.run_id = NewUuid();
  }
  RecallDecimalMark(context);
  NoteReadSettings(context, text);
  if (strategy != Strategy::kMerge) SealIntake(context);
  plain.run = {.id = slice.run_id,
               .fingerprint = slice.run_id.empty() ? "" : plain.source->Fingerprint(),
               .properties = std::move(slice.properties),
               .guard = std::move(slice.guard)};
  return plain;
}

}  // namespace lakepact::app
