#include "run/plan/recorded_masks.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "check/masking/field_notes.h"
#include "check/masking/masks.h"
#include "contract/masks.h"
#include "contract/storage_type.h"
#include "lake/paimon/table/evolution.h"
#include "lake/paimon/table/stored_masks.h"
#include "run/pass/schema_policy.h"
#include "run/pass/target_masks.h"
#include "run/plan/strategy.h"
#include "sources/tables/table_masks.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using contract::Field;
using table::StoredMasks;

// Finds the table or the target of files, if any, that each file belongs to. A replay reads the
// files of tables among others.
class FileOwners {
 public:
  explicit FileOwners(FileSystem& fs) : fs_(fs) {}

  StoredMasks MasksOf(const source::Input& input) {
    const std::string parent(io::Parent(input.location));
    if (input.is_typed() && io::BaseName(parent).starts_with("bucket-")) {
      const auto [entry, is_new] = buckets_.try_emplace(parent);
      if (is_new) entry->second = source::MasksBehindFile(fs_, input.location);
      return entry->second;
    }
    const bool may_be_target =
        (input.format == formats::Format::kParquet || input.format == formats::Format::kCsv) &&
        input.location.starts_with('/');
    if (!may_be_target) return {};
    const Folder& folder = Look(parent);
    if (folder.masks) return *folder.masks;
    return pipeline::MasksOfFiles(io::Join(folder.path, io::BaseName(input.location)))
        .value_or(StoredMasks());
  }

 private:
  struct Folder {
    /// Without symbolic links.
    std::string path;
    std::optional<StoredMasks> masks;
  };

  const Folder& Look(const std::string& path) {
    const auto [entry, is_new] = folders_.try_emplace(path);
    Folder& folder = entry->second;
    if (!is_new) return folder;
    std::error_code error;
    folder.path = std::filesystem::weakly_canonical(path, error);
    if (error) folder.path = path;
    // Only the folders of partitions lie between a target and its files.
    std::string_view top = folder.path;
    while (top.size() > 1 && !(folder.masks = pipeline::MasksOfFiles(std::string(top))) &&
           io::BaseName(top).contains('=')) {
      top = io::Parent(top);
    }
    return folder;
  }

  FileSystem& fs_;
  std::map<std::string, StoredMasks> buckets_;
  std::map<std::string, Folder> folders_;
};

// A table's mask follows its column through a rename.
StoredMasks MasksFor(FileSystem& fs, const contract::Asset& asset,
                     const sink::Destination& target) {
  if (!target.is_table()) return pipeline::MasksOfTarget(fs, target);
  const std::optional<paimon::TableSchema> schema = FindTable(fs, target.table);
  if (!schema || table::MasksOf(*schema).empty()) return {};
  std::optional<contract::Asset> completed = Completed(asset);
  if (!completed) return {};
  pipeline::ApplyCastToString(*completed);
  return table::FollowMasks(*schema, DefinitionOf(completed->fields));
}

}  // namespace

std::optional<contract::Asset> Completed(contract::Asset asset) {
  Diagnostics said_by_the_job;
  for (Field& field : asset.fields) contract::CompleteShape(field, said_by_the_job);
  if (said_by_the_job.has_errors()) return std::nullopt;
  return asset;
}

table::Definition DefinitionOf(const std::vector<Field>& fields) {
  table::Definition definition{.notes = pipeline::NotesOf(fields)};
  definition.fields.reserve(fields.size());
  for (const Field& field : fields) definition.fields.push_back(contract::ToStoredField(field));
  return definition;
}

MasksByPath RecordedMasks(const paimon::TableSchema& schema) {
  MasksByPath masks;
  for (const auto& [path, mask] : table::MasksOf(schema)) masks[path] = pipeline::StrategyOf(mask);
  return masks;
}

StoredMasks MasksOfSource(FileSystem& fs, const source::Source& source, bool may_differ) {
  const std::vector<source::Input>& inputs = source.inputs();
  if (inputs.empty()) return {};
  if (std::optional<StoredMasks> held = source.HeldMasks()) return *std::move(held);
  FileOwners owners(fs);
  StoredMasks masks = owners.MasksOf(inputs.front());
  for (const source::Input& input : std::span(inputs).subspan(1)) {
    StoredMasks more = owners.MasksOf(input);
    if (more == masks) continue;
    if (!may_differ) {
      throw Error(codes::kMaskConflict,
                  fmt::format("{} and {} were not written with the same masks, salt and key",
                              inputs.front().path, input.path),
                  "give each a run of its own");
    }
    masks.merge(more);
  }
  return masks;
}

void CopyMask(const Field& from, Field& to) {
  to.mask = from.mask;
  to.mask_format = from.mask_format;
  to.mask_cause = from.mask_cause;
  to.already_masked = from.already_masked;
  CopyMasks(from.type.children, to.type.children);
}

void CopyMasks(const std::vector<Field>& from, std::vector<Field>& to) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) CopyMask(from[i], to[i]);
}

void SettleMasks(FileSystem& fs, contract::Asset& asset, const MaskOverrides& overrides,
                 const sink::Destination* target) {
  if (!overrides.empty()) {
    std::optional<contract::Asset> completed = Completed(asset);
    if (!completed) return;
    pipeline::OverrideMasks(*completed, overrides);
    CopyMasks(completed->fields, asset.fields);
  }
  if (target != nullptr) pipeline::AddMasks(asset.fields, MasksFor(fs, asset, *target));
}

void RequireStoredMasks(FileSystem& fs, const contract::Asset& asset,
                        const sink::Destination& target, Diagnostics& findings) {
  std::optional<contract::Asset> completed = Completed(asset);
  if (!completed || std::ranges::none_of(asset.fields, pipeline::HoldsAMask)) return;
  pipeline::ApplyCastToString(*completed);
  try {
    if (!target.is_table())
      return pipeline::RequireMasksOfFiles(fs, target.path, completed->fields);
    const paimon::Store store = StoreAt(fs, target.table);
    if (!store.LatestSnapshotId()) return;
    table::RefuseNewMasks(store.LatestSchema().value(), DefinitionOf(completed->fields),
                          target.table);
  } catch (const Error& error) {
    if (error.code() != codes::kSchemaMismatch) throw;
    findings.Add(error.diagnostic());
  }
}

}  // namespace lakepact::app
