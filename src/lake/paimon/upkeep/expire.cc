#include "lake/paimon/upkeep/expire.h"

#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "lake/paimon/commit.h"
#include "lake/paimon/features.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep/sweep.h"
#include "lake/views/retention.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();
constexpr int64_t kOrphanAgeMillis = 86'400'000;

Retention ChooseRetention(const paimon::Options& stored, const ExpireOptions& options) {
  Retention retention(stored);
  if (options.keep) {
    retention.min_count = *options.keep;
    retention.max_count = options.older_than_millis ? kUnlimited : *options.keep;
  }
  retention.age_millis = options.older_than_millis.value_or(retention.age_millis);
  return retention;
}

// What keeps snapshots that retention would let go.
class Holds {
 public:
  Holds(const paimon::Store& store, const paimon::TableSchema& schema)
      : timeout_(paimon::TimeoutMillis(schema.options)),
        consumer_(SlowestConsumer(store)),
        view_(publish::OldestNeededSnapshot(store.fs(), store.root())) {}

  std::optional<Diagnostic> Find(int64_t id, int64_t superseded_for_millis) const {
    const auto held = [&](std::string_view reason, std::string hint) {
      return Diagnostic{.code = codes::kSnapshotHeld,
                        .severity = Severity::kWarning,
                        .message = fmt::format("snapshot {} and later ones stay: {}", id, reason),
                        .hint = std::move(hint)};
    };
    if (consumer_ && id >= consumer_->next_snapshot) {
      return held(fmt::format("the consumer \"{}\" has yet to read them", consumer_->name),
                  "let it catch up, or delete it");
    }
    if (view_ && id >= *view_) {
      return held("the Iceberg view is behind", "catch it up with: lakepact table publish");
    }
    if (superseded_for_millis < timeout_) {
      return held("a running writer may still build on them",
                  fmt::format("try again in {} s, or lower the table option commit.timeout",
                              (timeout_ - superseded_for_millis + 999) / 1000));
    }
    return std::nullopt;
  }

 private:
  int64_t timeout_;
  std::optional<Consumer> consumer_;
  std::optional<int64_t> view_;
};

bool IsDue(const paimon::Snapshot& snapshot, int64_t newer, int64_t now,
           const Retention& retention) {
  const bool is_old = now - snapshot.time_millis >= retention.age_millis;
  return newer >= retention.min_count && (newer >= retention.max_count || is_old);
}

int64_t FirstKept(const std::vector<Root>& roots, const Retention& retention, const Holds& holds,
                  Diagnostics& findings) {
  const int64_t now = NowMillis();
  int64_t count = 0;
  for (; count < retention.limit; ++count) {
    const paimon::Snapshot& snapshot = roots[count].snapshot;
    if (!IsDue(snapshot, std::ssize(roots) - 1 - count, now, retention)) break;
    if (auto hold = holds.Find(snapshot.id, now - roots[count + 1].snapshot.time_millis)) {
      findings.Add(*std::move(hold));
      break;
    }
  }
  return roots[count].snapshot.id;
}

// Those that a purge has kept as tags are the table's oldest. Their files go with the next sweep.
std::vector<int64_t> RemoveKept(const paimon::Store& store, const paimon::TableSchema& schema,
                                const Retention& retention) {
  std::vector<Root> kept = TagRoots(store);
  std::erase_if(kept, [&](const Root& root) {
    return root.path != paimon::TagPath(store, paimon::KeptSnapshotTag(root.snapshot.id));
  });
  if (kept.empty()) return {};
  int64_t newer =
      std::ssize(kept) + store.LatestSnapshotId().value() - store.EarliestSnapshotId().value();
  const int64_t now = NowMillis();
  std::vector<int64_t> ids;
  for (const Root& root : kept) {
    if (std::ssize(ids) == retention.limit || !IsDue(root.snapshot, newer--, now, retention)) break;
    ids.push_back(root.snapshot.id);
  }
  Release(store, schema, std::span(kept).first(ids.size()));
  for (const int64_t id : ids) paimon::DeleteTag(store, paimon::KeptSnapshotTag(id));
  return ids;
}

// Starts again if a file vanishes, since another expiry may be at work.
std::vector<int64_t> RemoveDue(const paimon::Store& store, const paimon::TableSchema& schema,
                               const Retention& retention, Diagnostics& findings) {
  constexpr int kAttempts = 5;
  for (int attempt = 1;; ++attempt) {
    try {
      const std::vector<Root> roots = SnapshotRoots(store);
      if (roots.empty()) return {};
      Diagnostics held;
      std::vector<int64_t> ids =
          RemoveHistory(store, schema, FirstKept(roots, retention, Holds(store, schema), held));
      for (const Diagnostic& finding : held.all()) findings.Add(finding);
      return ids;
    } catch (const Error& error) {
      if (error.code() != codes::kNotFound || attempt == kAttempts) throw;
    }
  }
}

int64_t RemoveOrphans(const paimon::Store& store, const paimon::TableSchema& schema,
                      int64_t age_millis) {
  const int64_t cutoff = NowMillis() - std::max(age_millis, paimon::TimeoutMillis(schema.options));
  const std::vector<FileInfo> files = ListUnreferenced(store, schema);
  const std::set<std::string> in_view = publish::DataFilesInView(store.fs(), store.root());
  int64_t count = 0;
  for (const FileInfo& file : files) {
    if (file.modified_ms > cutoff || in_view.contains(std::string(io::BaseName(file.path)))) {
      continue;
    }
    store.fs().Delete(file.path);
    ++count;
  }
  return count;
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
  ExpireResult result{.snapshots = RemoveKept(store, schema, retention)};
  result.snapshots.append_range(RemoveDue(store, schema, retention, findings));
  if (options.orphans) {
    result.orphans =
        RemoveOrphans(store, schema, options.older_than_millis.value_or(kOrphanAgeMillis));
  }
  return result;
}

}  // namespace lakepact::upkeep
