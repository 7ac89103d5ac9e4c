#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "lake/paimon/lsm/delegate.h"
#include "lake/paimon/wired_files.h"
#include "run/cluster/forwarding_file_system.h"
#include "run/cluster/step.h"

namespace lakepact::distributed {

/// A table that is opened through this has the cluster find its masks and compact it.
class DriverFileSystem final : public ForwardingFileSystem, public lsm::Delegate {
 public:
  /// The arguments outlive it.
  DriverFileSystem(FileSystem& base, Cluster& cluster)
      : ForwardingFileSystem(base), cluster_(cluster) {}

  lsm::Masks FindMasks(const paimon::Store& store, const paimon::TableSchema& schema,
                       std::span<const paimon::ManifestEntry> kept,
                       std::span<const paimon::ManifestEntry> added, bool only_added) override;
  std::vector<std::vector<paimon::ManifestEntry>> RewriteAll(
      const paimon::DataFiles& data, std::span<const lsm::Rewrite> rewrites) override;

 private:
  std::mutex mutex_;
  Cluster& cluster_;
};

struct UpkeepOrder {
  std::string root;
  std::string schema;
  /// For finding masks, and for rewriting.
  bool only_added = false;
  std::string ledger;
};
LAKEPACT_WIRE(UpkeepOrder, root, schema, only_added, ledger);

/// Of whole buckets.
struct MaskTask {
  std::vector<paimon::ManifestEntry> kept;
  std::vector<paimon::ManifestEntry> added;
};
LAKEPACT_WIRE(MaskTask, kept, added);

struct RewriteTask {
  std::vector<paimon::ManifestEntry> inputs;
  int level = 0;
  bool drop_retractions = false;
};
LAKEPACT_WIRE(RewriteTask, inputs, level, drop_retractions);

/// Gives serialized bitmaps by file name.
extern const Step<UpkeepOrder, MaskTask, std::map<std::string, std::string>> kFindMasks;
extern const Step<UpkeepOrder, std::vector<RewriteTask>,
                  std::vector<std::vector<paimon::ManifestEntry>>>
    kCompact;

}  // namespace lakepact::distributed
