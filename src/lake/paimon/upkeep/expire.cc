#include "lake/paimon/upkeep/expire.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/features.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/upkeep/needs.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/paimon/upkeep_options.h"
#include "support/base/ids.h"

namespace lakepact::upkeep {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();

Retention ChooseRetention(const paimon::Options& stored, const ExpireOptions& options) {
  Retention retention(stored);
  if (options.keep) {
    retention.min_count = *options.keep;
    retention.max_count = options.older_than_millis ? kUnlimited : *options.keep;
  }
  retention.age_millis = options.older_than_millis.value_or(retention.age_millis);
  return retention;
}

bool IsDue(const paimon::Snapshot& snapshot, int64_t newer, int64_t now,
           const Retention& retention) {
  const bool is_old = now - snapshot.time_millis >= retention.age_millis;
  return newer >= retention.min_count && (newer >= retention.max_count || is_old);
}

// The snapshots that can go, and the first that stays.
std::span<const Root> DueHistory(const std::vector<Root>& roots, const Retention& retention,
                                 const Needs& needs, int64_t timeout, Diagnostics& findings) {
  const int64_t now = NowMillis();
  int64_t count = 0;
  for (; count < retention.limit; ++count) {
    const paimon::Snapshot& snapshot = roots[count].snapshot;
    if (!IsDue(snapshot, std::ssize(roots) - 1 - count, now, retention)) break;
    const paimon::Snapshot& next = roots[count + 1].snapshot;
    std::optional<Diagnostic> obstacle = needs.FindObstacle(next);
    if (const int64_t wait = next.time_millis + timeout - now; !obstacle && wait > 0) {
      obstacle =
          DescribeHeld(snapshot.id, "a running writer may still build on them",
                       fmt::format("try again in {} s, or lower the table option commit.timeout",
                                   (wait + 999) / 1000));
    }
    if (!obstacle) continue;
    findings.Add(*std::move(obstacle));
    break;
  }
  return std::span(roots).first(count + 1);
}

std::vector<int64_t> RemoveKept(const paimon::Store& store, const paimon::TableSchema& schema,
                                const Retention& retention, const Needs& needs) {
  const int64_t latest = store.LatestSnapshotId().value_or(0);
  const int64_t now = NowMillis();
  const std::vector<Root> kept = KeptRoots(store);
  const int64_t snapshots = latest - store.EarliestSnapshotId().value_or(0) + 1;
  return RemoveKeptSnapshots(store, schema, retention.limit, [&](const Root& tag) {
    const auto is_newer = [&](const Root& other) { return other.snapshot.id > tag.snapshot.id; };
    return !needs.IsHeld(tag.snapshot.id) &&
           IsDue(tag.snapshot, snapshots + std::ranges::count_if(kept, is_newer), now, retention);
  });
}

// Starts again if a file vanishes, since another expiry may be at work.
std::vector<int64_t> RemoveDue(const paimon::Store& store, const paimon::TableSchema& schema,
                               const Retention& retention, const Needs& needs,
                               Diagnostics& findings) {
  constexpr int kAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      const std::vector<Root> roots = SnapshotRoots(store);
      if (roots.empty()) return {};
      Diagnostics held;
      const std::span<const Root> history =
          DueHistory(roots, retention, needs, paimon::TimeoutMillis(schema.options), held);
      needs.Preserve(history);
      std::vector<int64_t> ids =
          RemoveHistory(store, schema, history.back().snapshot.id, needs.held_files());
      for (const Diagnostic& finding : held.all()) findings.Add(finding);
      return ids;
    } catch (const Error& error) {
      if (error.code() != codes::kNotFound || attempt == kAttempts) throw;
    }
  }
}

}  // namespace

Retention::Retention(const paimon::Options& options)
    : min_count(paimon::IntOption(options, "snapshot.num-retained.min", 10, 1)),
      max_count(paimon::IntOption(options, "snapshot.num-retained.max", kUnlimited, 1)),
      age_millis(paimon::DurationOption(options, "snapshot.time-retained", 3'600'000)),
      limit(paimon::IntOption(options, "snapshot.expire.limit", kUnlimited, 1)) {
  if (max_count < min_count) {
    paimon::RejectOption(options, "snapshot.num-retained.max",
                         fmt::format("at least snapshot.num-retained.min, {}", min_count));
  }
}

ExpireResult Expire(const paimon::Store& store, const ExpireOptions& options,
                    Diagnostics& findings) {
  const paimon::TableSchema schema = store.LatestSchema().value();
  paimon::CheckFeatures(schema);
  paimon::RefuseIfMasking(schema);
  const Retention retention = ChooseRetention(schema.options, options);
  const Needs needs(store, schema);
  ExpireResult result{.snapshots = RemoveKept(store, schema, retention, needs)};
  result.snapshots.append_range(RemoveDue(store, schema, retention, needs, findings));
  if (options.orphans) {
    const int64_t age_millis =
        options.older_than_millis.value_or(paimon::UpkeepSettings(schema.options).leftover_millis);
    result.orphans = RemoveOrphans(store, schema, age_millis, needs.held_files());
  }
  return result;
}

}  // namespace lakepact::upkeep
