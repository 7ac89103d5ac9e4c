#pragma once

namespace lakepact {

namespace distributed {
class Cluster;
}

/// While it lives, this thread and the workers that it starts leave the upkeep of tables, such as
/// compaction, to the cluster's executors. So the driver of a run reads no rows.
class ClusterScope {
 public:
  /// With null, the thread does that work itself.
  explicit ClusterScope(distributed::Cluster* cluster);
  ClusterScope(const ClusterScope&) = delete;
  ClusterScope& operator=(const ClusterScope&) = delete;
  ~ClusterScope();

  /// That of this thread's innermost scope, or null.
  static distributed::Cluster* cluster();

 private:
  distributed::Cluster* before_;
};

}  // namespace lakepact
