#include "lake/paimon/receipts.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>

#include "lake/paimon/renames.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

// A receipt is named by its snapshot's id, and holds a copy of that snapshot.
constexpr std::string_view kReceiptsFolder = "lakepact/receipts";

// Whether the snapshot after `ours` contains the files of `ours`. A lakepact commit names its
// parent. For another engine's, the manifests are compared.
bool IsCarriedOn(const Store& store, const Snapshot& ours) {
  const std::optional<Snapshot> next = store.FindSnapshot(ours.id + 1);
  if (!next) return false;
  if (const auto parent = FindOption(next->properties, kParentProperty)) {
    return *parent == CommitIdentity(ours);
  }
  if (!store.fs().Stat(store.ManifestPath(ours.delta_manifest_list))) return false;
  const std::vector<ManifestFileMeta> added = store.ReadManifestList(ours.delta_manifest_list);
  const std::vector<ManifestFileMeta> held = store.ReadAllManifests(*next);
  return std::ranges::any_of(added, [&](const ManifestFileMeta& manifest) {
    return std::ranges::contains(held, manifest.file_name, &ManifestFileMeta::file_name);
  });
}

bool IsLost(const Store& store, int64_t id, const FileInfo& receipt) {
  const std::optional<Snapshot> stored = store.FindSnapshot(id);
  if (!stored || IsOurs(*stored) || !MayHaveRaced(*stored, receipt)) return false;
  const std::optional<std::string> text = store.fs().ReadIfExists(receipt.path);
  return text && !IsCarriedOn(store, ParseSnapshot(*text, receipt.path));
}

Diagnostic DescribeLostCommit(const Store& store, int64_t id) {
  return {.code = codes::kCommitOverwritten,
          .message = fmt::format("another writer, such as Java Paimon, has overwritten snapshot {} "
                                 "of {}, so the table lacks the change that lakepact made there",
                                 id, store.root()),
          .hint =
              "run `lakepact table repair --forget-inputs`, then repeat the command that made "
              "the change; on S3, let Java Paimon and lakepact take turns"};
}

}  // namespace

void Receipts::RequireNoLoss() const {
  if (!losses.empty()) throw Error(losses.front().problem);
}

Receipts ReadReceipts(const Store& store) {
  Receipts receipts;
  if (!RenamesOverwrite(store)) return receipts;
  for (const FileInfo& file : store.fs().List(io::Join(store.root(), kReceiptsFolder))) {
    const std::optional<int64_t> id = ParseInt64(io::BaseName(file.path));
    if (!id) continue;
    if (IsLost(store, *id, file)) {
      receipts.losses.push_back({DescribeLostCommit(store, *id), file.path});
    } else {
      receipts.honoured.push_back(file.path);
    }
  }
  return receipts;
}

void LeaveReceipt(const Store& store, const Snapshot& snapshot) {
  if (!RenamesOverwrite(store)) return;
  store.fs().Put(io::Join(store.root(), fmt::format("{}/{}", kReceiptsFolder, snapshot.id)),
                 SerializeSnapshot(snapshot));
}

}  // namespace lakepact::paimon
