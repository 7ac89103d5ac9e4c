#include "front/tables/mask_quarantines.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "front/tables/mask_edits.h"
#include "front/tables/mask_plan.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/quarantine_notices.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/upkeep/masked_history.h"
#include "lake/views/publish.h"
#include "run/pass/quarantine.h"
#include "sinks/files/edit_files.h"
#include "sinks/files/file_store.h"

namespace lakepact::app {
namespace {

constexpr const char* kFilesOption = "lakepact.masking.files";

// A digest of the names, sizes and times of the files.
std::string StateOf(FileSystem& fs, const std::string& path) {
  const std::optional<FileInfo> top = fs.Stat(path);
  std::string state = path;
  if (!top) return table::NameDigest(state);
  const auto add = [&](const FileInfo& file) {
    state += fmt::format("\n{} {} {}", file.path, file.size, file.modified_ms);
  };
  if (top->is_directory) {
    std::ranges::for_each(fs.List(path), add);
  } else {
    add(*top);
  }
  return table::NameDigest(state);
}

bool HasFinished(const paimon::Store& store, const paimon::TableSchema& newest,
                 const std::string& job) {
  if (paimon::FindOption(newest.options, paimon::kMaskingOption) == job) return false;
  for (int64_t id = newest.id - 1; id >= 0; --id) {
    if (paimon::FindOption(store.ReadSchema(id).options, paimon::kMaskingOption) == job)
      return true;
  }
  return false;
}

// Tells readers of the quarantine, such as a purge, which masks its values have now.
void RecordHeldMasks(const paimon::TableSchema& masking, paimon::TableSchema& quarantine) {
  const table::StoredMasks planned = PlannedMasks(masking);
  table::StoredMasks masks = table::HeldMasks(masking);
  for (table::StoredMask& mask : std::views::values(masks)) mask.binds = true;
  std::set<int> columns;
  const std::vector<FieldPlace> places = ListPlaces(masking);
  for (const FieldPlace& place : places) {
    if (planned.contains(place.id)) columns.insert(place.steps.front());
  }
  for (const FieldPlace& place : places) {
    const std::string& column = masking.fields[place.steps.front()].name;
    const std::string name = pipeline::QuarantineName(column);
    if (!columns.contains(place.steps.front()) || !FindField(quarantine.fields, name)) {
      continue;
    }
    if (place.steps.size() == 1) table::SetMask(quarantine, name, {});
    if (const auto mask = masks.find(place.path); mask != masks.end()) {
      table::SetHeldMask(quarantine, name + place.path.substr(column.size()), mask->second);
    }
  }
}

bool MaskQuarantineTable(const paimon::Store& store, const paimon::TableSchema& masking,
                         const QuarantineEdit& edit, bool dry_run) {
  const std::string& job = masking.options.at(paimon::kMaskingOption);
  paimon::TableSchema schema = store.LatestSchema().value();
  if (HasFinished(store, schema, job)) {
    if (!dry_run) publish::Publish(store.fs(), store.root());
    return false;
  }
  if (paimon::FindOption(schema.options, paimon::kMaskingOption) != job) {
    paimon::CheckWritable(schema);
  }
  for (const char* const key : {paimon::kMaskingOption, paimon::kMaskingTableOption}) {
    schema.options[key] = masking.options.at(key);
  }
  RecordHeldMasks(masking, schema);
  const auto plan = [&](const paimon::TableSchema& written) { return edit.For(written, schema); };
  if (dry_run) return upkeep::SurveyHistory(store, schema, plan).files > 0;
  const upkeep::Rewritten rewritten = upkeep::MaskHistory(store, schema, plan);
  upkeep::FinishMasking(store, job);
  publish::Publish(store.fs(), store.root());
  return rewritten.files > 0;
}

}  // namespace

void NoteQuarantineFiles(FileSystem& fs, const Quarantines& quarantines,
                         paimon::TableSchema& masking) {
  for (const sink::Destination& files : quarantines.files) {
    masking.options[kFilesOption] += StateOf(fs, files.path) + ";";
  }
}

void AwaitNewQuarantineFiles(const paimon::Store& table) {
  for (const std::string& place : table::ReadAnnouncedQuarantines(table)) {
    // The run has had the lock since it opened the quarantine.
    if (place.starts_with('/') && !FindPlainFiles(place)) const sink::FileStore turn(place, [] {});
  }
}

std::vector<MaskedQuarantine> MaskQuarantines(FileSystem& fs, const Quarantines& quarantines,
                                              const paimon::TableSchema& masking,
                                              const PastMasks& past, MaskAttempt attempt) {
  const bool dry_run = attempt == MaskAttempt::kDryRun;
  const QuarantineEdit exact(masking, past, /*may_be_done=*/false);
  const QuarantineEdit wary(masking, past, /*may_be_done=*/true);
  std::vector<MaskedQuarantine> results;
  results.reserve(quarantines.tables.size() + quarantines.files.size());
  for (const QuarantineTable& table : quarantines.tables) {
    results.push_back({table.name, MaskQuarantineTable(table.store, masking, exact, dry_run)});
  }
  const std::string untouched = paimon::FindOption(masking.options, kFilesOption).value_or("");
  for (const sink::Destination& files : quarantines.files) {
    const bool is_untouched =
        attempt == MaskAttempt::kFirst || untouched.contains(StateOf(fs, files.path));
    const QuarantineEdit& edit = is_untouched ? exact : wary;
    const auto apply = [&](const sink::BatchPtr& rows) { return edit.Apply(rows); };
    results.push_back({files.Name(), sink::EditFiles(files, apply, dry_run)});
  }
  return results;
}

}  // namespace lakepact::app
