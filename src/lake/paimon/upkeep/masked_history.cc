#include "lake/paimon/upkeep/masked_history.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/manifest_writer.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/views/publish.h"
#include "lake/views/retention.h"
#include "schemas/paimon/json_file.h"
#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

using Manifests = std::vector<paimon::ManifestFileMeta>;

[[noreturn]] void ThrowOvertaken(const paimon::Store& store) {
  throw Error(codes::kConflict,
              fmt::format("another command changed the schema of {} meanwhile", store.root()),
              "repeat the command once that one has ended");
}

class HistoryMasker {
 public:
  HistoryMasker(const paimon::Store& store, const paimon::TableSchema& masking,
                const PlanEdit& plan, bool dry_run)
      : store_(store),
        schema_(masking),
        job_(masking.options.at(paimon::kMaskingOption)),
        dry_run_(dry_run),
        files_(paimon::DataFiles(store, masking), job_, plan, dry_run),
        writer_(store, masking) {
    if (const std::vector<Branch> branches = ListBranches(store); !branches.empty()) {
      throw Error(
          codes::kUnsupported,
          fmt::format("cannot mask the branch \"{}\" of {}", branches.front().name, store.root()),
          "delete the branch with Java Paimon, and repeat the command");
    }
    // This throws now if it would be impossible to remove the old files at the end.
    NeededNames(store, schema_);
  }

  Rewritten Survey() {
    Pass();
    Rewritten result = Result();
    result.orphans = std::ssize(ListUnreferenced(store_, schema_));
    return result;
  }

  Rewritten Run() {
    files_.Cover(Roots());
    KeepWritersOut();
    while (Pass()) {
    }
    // A writer that read the earlier schema can still commit the next snapshot, but no later one.
    // An empty commit takes that snapshot's id.
    const std::optional<paimon::Snapshot> latest = store_.LatestSnapshot();
    if (!latest || paimon::FindOption(latest->properties, paimon::kMaskingOption) != job_) {
      paimon::Commit(
          store_, schema_,
          {.kind = paimon::CommitKind::kCompact, .properties = {{paimon::kMaskingOption, job_}}});
    }
    while (Pass()) {
    }
    RemoveOldFiles();
    return Result();
  }

 private:
  Rewritten Result() const {
    return {files_.files(), files_.rows(), std::ssize(snapshots_), std::ssize(tags_)};
  }

  std::vector<Root> Roots() const {
    std::vector<Root> roots = SnapshotRoots(store_);
    roots.append_range(TagRoots(store_));
    return roots;
  }

  // Each attempt stores a schema of its own, by which an earlier one that still runs knows to stop.
  void KeepWritersOut() {
    ++schema_.id;
    schema_.time_millis = std::max(NowMillis(), schema_.time_millis.value_or(0));
    if (!paimon::CreateTable(store_, schema_)) ThrowOvertaken(store_);
  }

  void RequireTurn() const {
    if (store_.fs().Stat(store_.SchemaPath(schema_.id + 1))) ThrowOvertaken(store_);
  }

  // Whether any snapshot or tag was due.
  bool Pass() {
    const std::vector<Root> roots = Roots();
    files_.Cover(roots);
    bool any = false;
    for (const Root& root : std::views::reverse(roots)) {
      const std::optional<paimon::ManifestList> base = NewList(root.snapshot.base_manifest_list);
      const std::optional<paimon::ManifestList> delta = NewList(root.snapshot.delta_manifest_list);
      if (!base && !delta && !root.snapshot.statistics && !root.changelog_list) continue;
      any = true;
      if (!dry_run_) Replace(root, base, delta);
      if (root.path == store_.SnapshotPath(root.snapshot.id)) {
        snapshots_.insert(root.snapshot.id);
      } else if (root.path != paimon::TagPath(store_, publish::kPinTag)) {
        tags_.insert(root.path);
      }
    }
    return any;
  }

  // Nullopt if it stays.
  const std::optional<paimon::ManifestList>& NewList(const std::string& name) {
    if (const auto found = lists_.find(name); found != lists_.end()) return found->second;
    Manifests all;
    bool changes = false;
    for (const paimon::ManifestFileMeta& manifest : store_.ReadManifestList(name)) {
      const std::optional<Manifests>& others = NewManifests(manifest);
      changes = changes || others;
      all.append_range(others.value_or(Manifests{manifest}));
    }
    std::optional<paimon::ManifestList> list;
    if (changes) list = dry_run_ ? paimon::ManifestList() : writer_.WriteList(all);
    return lists_[name] = std::move(list);
  }

  const std::optional<Manifests>& NewManifests(const paimon::ManifestFileMeta& manifest) {
    const std::string& name = manifest.file_name;
    if (const auto found = manifests_.find(name); found != manifests_.end()) return found->second;
    const std::vector<paimon::ManifestEntry> before = store_.ReadEntries({&manifest, 1});
    std::vector<paimon::ManifestEntry> after;
    after.reserve(before.size());
    for (const paimon::ManifestEntry& entry : before) after.push_back(files_.Replacement(entry));
    std::optional<Manifests> others;
    if (after != before) others = dry_run_ ? Manifests() : writer_.Write(after);
    return manifests_[name] = std::move(others);
  }

  // Edits the text, since Java's snapshots and tags have keys that `paimon::Snapshot` lacks.
  void Replace(const Root& root, const std::optional<paimon::ManifestList>& base,
               const std::optional<paimon::ManifestList>& delta) {
    files_.Keep();
    writer_.Keep();
    for (; relaxed_ < files_.relaxed_schemas().size(); ++relaxed_) {
      const paimon::TableSchema& older = files_.relaxed_schemas()[relaxed_];
      store_.fs().Put(store_.SchemaPath(older.id), paimon::SerializeSchema(older));
    }
    const std::optional<std::string> text = store_.fs().ReadIfExists(root.path);
    if (!text || paimon::ParseSnapshot(*text, root.path).delta_manifest_list !=
                     root.snapshot.delta_manifest_list) {
      return;
    }
    Json json = ReadJson(*text);
    for (const auto& [key, list] :
         {std::pair("baseManifestList", base), std::pair("deltaManifestList", delta)}) {
      if (!list) continue;
      json[key] = list->name;
      json[fmt::format("{}Size", key)] = list->size;
    }
    for (const char* const key : {"statistics", "changelogManifestList",
                                  "changelogManifestListSize", "changelogRecordCount"}) {
      json.erase(key);
    }
    RequireTurn();
    store_.fs().Put(root.path, paimon::DumpJsonFile(json));
  }

  // However young a file is, no writer that made it can commit any more.
  void RemoveOldFiles() const {
    RequireTurn();
    publish::RebuildView(store_);
    publish::ExpireView(store_.fs(), store_.root(), store_.EarliestSnapshotId().value());
    const std::vector<FileInfo> files = ListUnreferenced(store_, schema_);
    RequireTurn();
    for (const FileInfo& file : files) store_.fs().Delete(file.path);
  }

  const paimon::Store& store_;
  paimon::TableSchema schema_;
  std::string job_;
  bool dry_run_;
  MaskedFiles files_;
  paimon::ManifestWriter writer_;
  std::map<std::string, std::optional<paimon::ManifestList>> lists_;
  std::map<std::string, std::optional<Manifests>> manifests_;
  // How many of the relaxed schemas are stored.
  size_t relaxed_ = 0;
  std::set<int64_t> snapshots_;
  std::set<std::string> tags_;
};

}  // namespace

Rewritten SurveyHistory(const paimon::Store& store, const paimon::TableSchema& masking,
                        const PlanEdit& plan) {
  return HistoryMasker(store, masking, plan, /*dry_run=*/true).Survey();
}

Rewritten MaskHistory(const paimon::Store& store, const paimon::TableSchema& masking,
                      const PlanEdit& plan) {
  return HistoryMasker(store, masking, plan, /*dry_run=*/false).Run();
}

void FinishMasking(const paimon::Store& store, const std::string& job) {
  const paimon::TableSchema before = store.LatestSchema().value();
  if (paimon::FindOption(before.options, paimon::kMaskingOption) != job) return;
  paimon::TableSchema schema = before;
  std::erase_if(schema.options, [](const auto& option) {
    return option.first.starts_with(paimon::kMaskingOption);
  });
  table::Succeed(before, schema);
  if (!paimon::CreateTable(store, schema)) ThrowOvertaken(store);
}

}  // namespace lakepact::upkeep
