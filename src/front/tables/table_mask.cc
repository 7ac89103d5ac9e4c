#include "front/tables/table_mask.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "contract/assets.h"
#include "contract/load.h"
#include "contract/masks.h"
#include "contract/storage_type.h"
#include "front/tables/mask_edits.h"
#include "front/tables/mask_plan.h"
#include "front/tables/record_values.h"
#include "front/tables/table_upkeep.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/upkeep/pause.h"
#include "support/base/ids.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

using table::StoredMasks;

void AddDeclared(const contract::Field& field, const std::string& path, StoredMasks& masks) {
  if (field.mask != contract::Mask::kNone || field.mask_cause == contract::MaskCause::kNamed) {
    masks[path].strategy = contract::kMaskNames[std::to_underlying(field.mask)];
    masks[path].binds = !field.already_masked;
    if (field.mask == contract::Mask::kPartial) masks[path].format = field.mask_format;
    if (field.mask != contract::Mask::kNone) return;
  }
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    AddDeclared(field.type.children[i], path + contract::ChildSuffix(field.type, i), masks);
  }
}

StoredMasks DeclaredMasks(FileSystem& fs, const MaskRequest& request,
                          const paimon::TableSchema& schema, Diagnostics& findings) {
  if (request.contract == nullptr) return {};
  const auto contract = contract::Load(*request.contract, findings, fs);
  if (!contract || findings.has_errors()) return {};
  const contract::Asset* const asset = contract::ChooseAsset(*contract, request.asset, findings);
  if (asset == nullptr) return {};
  StoredMasks masks;
  for (const contract::Field& field : asset->fields) AddDeclared(field, field.stored_name(), masks);
  const std::vector<FieldPlace> places = ListPlaces(schema);
  const StoredMasks recorded = table::MasksOf(schema);
  std::erase_if(masks, [&](const auto& mask) {
    if (mask.second.strategy == kNoMask) return !recorded.contains(mask.first);
    return !std::ranges::contains(places, mask.first, &FieldPlace::path);
  });
  return masks;
}

void ApplyFlags(const MaskRequest& request, const StoredMasks& recorded, StoredMasks& masks) {
  for (const auto& [path, strategy] : request.masks) {
    if (!std::ranges::contains(contract::kMaskNames, strategy)) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("\"{}\" is not a masking strategy", strategy),
                  SuggestOneOf(strategy, contract::kMaskNames));
    }
    std::erase_if(masks, [&](const auto& inner) {
      return table::IsInside(inner.first, path) && !request.masks.contains(inner.first);
    });
    table::StoredMask& mask = masks[path];
    if (mask.strategy == strategy) continue;
    mask = {.strategy = strategy};
    if (strategy != "partial") continue;
    const auto now = recorded.find(path);
    mask.format = now == recorded.end() ? "" : now->second.format.value_or("");
  }
  for (const auto& [path, format] : request.formats) {
    const auto mask = masks.find(path);
    if (mask == masks.end() || mask->second.strategy != "partial") {
      throw Error(
          codes::kInvalidArgument,
          fmt::format("--mask-format names \"{}\", which does not get the mask partial", path),
          fmt::format("add --mask {}=partial", path));
    }
    mask->second.format = format;
  }
}

// Whether `masking` would leave the schema as it is, and repeats what `table mask` has done before.
bool IsRepetition(paimon::TableSchema masking, const PastMasks& past) {
  const auto is_done = [&](const std::string& id) { return past.WasMaskedInPlace(id); };
  if (!std::ranges::all_of(std::views::keys(PlannedMasks(masking)), is_done)) return false;
  std::erase_if(masking.options, [](const auto& option) {
    return option.first.starts_with(paimon::kMaskingOption);
  });
  return masking.options == past.schemas().back().options;
}

class Masker {
 public:
  Masker(FileSystem& fs, const MaskRequest& request, MaskReport& report)
      : fs_(fs),
        location_(Locate(request.table)),
        name_(FullName(location_)),
        store_(OpenForUpkeep(fs, location_)),
        dry_run_(request.dry_run),
        report_(report) {}

  const paimon::Store& store() const { return store_; }
  const std::string& name() const { return name_; }

  void Resume(const paimon::TableSchema& masking) {
    // A quarantine's masking belongs to its table.
    if (!masking.options.contains(kMaskingFieldsOption)) paimon::RefuseIfMasking(masking);
    RequirePlannedSecrets(masking, name_);
    const PastMasks past(store_, masking.id, masking.options.at(paimon::kMaskingOption));
    report_.resumed = true;
    Describe(masking, past);
    if (dry_run_) return Survey(masking, past);
    Perform(masking, past, MaskAttempt::kRepeated);
  }

  void Begin(const StoredMasks& wanted) {
    const paimon::TableSchema schema = store_.LatestSchema().value();
    table::Binding::Of(store_, schema);
    const std::string job = NewUuid().substr(0, 8);
    const PastMasks past(store_, schema.id, job);
    paimon::TableSchema masking = PlanMasking(store_, schema, past, wanted, name_, job);
    if (PlannedMasks(masking).empty()) return;
    Describe(masking, past);
    const Quarantines quarantines = ListQuarantines(fs_, location_);
    NoteQuarantineFiles(fs_, quarantines, masking);
    // A dry run on the quarantines comes first, so that any failure there happens before the table
    // has changed.
    const std::vector<MaskedQuarantine> due =
        MaskQuarantines(fs_, quarantines, masking, past, MaskAttempt::kDryRun);
    if (IsRepetition(masking, past) && std::ranges::none_of(due, &MaskedQuarantine::changed) &&
        !upkeep::SurveyHistory(store_, masking, Edits(masking, past)).any()) {
      return Add({}, due);
    }
    if (dry_run_) return Survey(masking, past);
    Perform(masking, past, MaskAttempt::kFirst);
  }

 private:
  upkeep::PlanEdit Edits(const paimon::TableSchema& masking, const PastMasks& past) const {
    return [&](const paimon::TableSchema& written) {
      return EditOfTable(masking, past, written, name_);
    };
  }

  void Describe(const paimon::TableSchema& masking, const PastMasks& past) {
    const StoredMasks planned = PlannedMasks(masking);
    const StoredMasks before = table::HeldMasks(past.schemas().back());
    for (const FieldPlace& place : ListPlaces(masking)) {
      const auto mask = planned.find(place.id);
      if (mask == planned.end()) continue;
      auto column = std::ranges::find(report_.columns, place.path, &MaskedColumn::path);
      if (column == report_.columns.end()) {
        const auto old = before.find(place.path);
        column = report_.columns.insert(
            column, {place.path, old == before.end() ? kNoMask : old->second.strategy});
      }
      column->to = mask->second.strategy;
    }
  }

  void Survey(const paimon::TableSchema& masking, const PastMasks& past) {
    report_.was_due = true;
    Add(upkeep::SurveyHistory(store_, masking, Edits(masking, past)),
        MaskQuarantines(fs_, ListQuarantines(fs_, location_), masking, past, MaskAttempt::kDryRun));
  }

  void Perform(const paimon::TableSchema& masking, const PastMasks& past, MaskAttempt attempt) {
    report_.was_due = true;
    // Writers go on while the files are copied, and their expiry would take some away.
    const upkeep::Pause pause(store_);
    const upkeep::Rewritten rewritten = upkeep::MaskHistory(store_, masking, Edits(masking, past));
    ForgetRecordedValues(store_);
    AwaitNewQuarantineFiles(store_);
    Add(rewritten, MaskQuarantines(fs_, ListQuarantines(fs_, location_), masking, past, attempt));
    upkeep::FinishMasking(store_, masking.options.at(paimon::kMaskingOption));
  }

  void Add(const upkeep::Rewritten& rewritten, const std::vector<MaskedQuarantine>& quarantines) {
    report_.rewritten.files += rewritten.files;
    report_.rewritten.rows += rewritten.rows;
    report_.rewritten.snapshots += rewritten.snapshots;
    report_.rewritten.tags += rewritten.tags;
    for (const MaskedQuarantine& quarantine : quarantines) {
      const auto known =
          std::ranges::find(report_.quarantines, quarantine.name, &MaskedQuarantine::name);
      if (known == report_.quarantines.end()) {
        report_.quarantines.push_back(quarantine);
      } else {
        known->changed |= quarantine.changed;
      }
    }
  }

  FileSystem& fs_;
  table::Location location_;
  std::string name_;
  paimon::Store store_;
  bool dry_run_;
  MaskReport& report_;
};

}  // namespace

MaskReport MaskTable(FileSystem& fs, const MaskRequest& request, Diagnostics& findings) {
  MaskReport report;
  Masker masker(fs, request, report);
  const paimon::TableSchema schema = masker.store().LatestSchema().value();
  report.commit = {.table = masker.name(), .snapshot_id = masker.store().LatestSnapshotId()};
  StoredMasks wanted = DeclaredMasks(fs, request, schema, findings);
  if (findings.has_errors()) return report;
  ApplyFlags(request, table::MasksOf(schema), wanted);
  const bool is_unfinished = schema.options.contains(paimon::kMaskingOption);
  if (request.masks.empty() && request.contract == nullptr && !FindOldKey() && !is_unfinished) {
    throw Error(codes::kInvalidArgument, "no mask is named",
                fmt::format("give --mask COLUMN=STRATEGY or --contract FILE; to encrypt under a "
                            "new key, set the present one in {}",
                            kOldKeyVariable));
  }
  if (request.dry_run) {
    is_unfinished ? masker.Resume(schema) : masker.Begin(wanted);
    return report;
  }
  const auto mask = [&](CommitReport& commit) {
    if (is_unfinished) masker.Resume(schema);
    masker.Begin(wanted);
    commit.committed = report.was_due;
  };
  report.commit = CommitAndPublish(masker.store(), masker.name(), mask, findings);
  return report;
}

}  // namespace lakepact::app
