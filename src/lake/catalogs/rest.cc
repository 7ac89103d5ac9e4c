#include "lake/catalogs/rest.h"

#include <fmt/format.h>
#include <optional>
#include <utility>

#include "lake/catalogs/entries.h"
#include "lake/catalogs/rest_changes.h"
#include "lake/catalogs/rest_entry.h"
#include "support/io/path.h"

namespace lakepact::catalog {
namespace {

using iceberg::TableMetadata;

constexpr int kMaxRestRounds = 20;
/// Commits that may end without a clear answer.
constexpr int kMaxFaults = 4;
/// Commits that may be accepted, and yet leave the entry as it was.
constexpr int kMaxIgnored = 2;

/// How an entry falls short of showing `view`.
std::string Difference(const TableMetadata& entry, const TableMetadata& view) {
  const int64_t wanted = *view.current_snapshot_id;
  if (!entry.current_snapshot_id) return fmt::format("shows no snapshot, instead of {}", wanted);
  if (entry.current_snapshot_id != wanted) {
    return fmt::format("shows snapshot {} instead of {}", *entry.current_snapshot_id, wanted);
  }
  return fmt::format("shows snapshot {} with another schema or manifest list", wanted);
}

/// Makes one entry show one view. Each round starts by loading the entry, which also tells what
/// became of a commit whose reply was lost.
class RestRegistration {
 public:
  RestRegistration(const RestOptions& options, const TableName& name, const NewestVersion& newest)
      : options_(options),
        table_(name),
        newest_(newest),
        entry_(options, name),
        client_(entry_.client()),
        name_(entry_.title()) {}

  void Run() {
    for (int round = 0; round < kMaxRestRounds; ++round) {
      if (Round()) return;
      kCatalogBackOff.Pause(round);
    }
    if (committed_) return;
    throw Error(codes::kConflict,
                fmt::format("another writer keeps changing {} in the REST catalog at {}", name_,
                            client_.uri()));
  }

 private:
  /// Whether the entry is up to date.
  bool Round() {
    std::optional<TableMetadata> entry =
        entry_.Load().and_then([](Entry it) { return std::move(it.metadata); });
    const Version version = newest_();
    if (entry) {
      RefuseForeign(*entry, version);
      if (!CanUpdate(*entry, version.metadata)) {
        entry_.Drop();
        entry.reset();
      }
    }
    const Holds holds = WhatItHolds(entry, version.metadata);
    const PropertyChanges properties = PropertiesOfView(version.metadata, options_.properties);
    std::optional<std::string> request;
    if (entry) {
      request = UpdateRequest(*entry, version.metadata, properties, holds);
      if (!request) return true;
    } else if (const std::optional<std::string> uuid = entry_.Stage(version.metadata)) {
      request = CreateRequest(version.metadata, *uuid, properties, holds);
    }
    if (!request) return false;
    const std::optional<TableMetadata> reply = Commit(*request, version.metadata);
    if (!reply) {
      refused_at_ms_.reset();
      if (entry && holds == Holds::kEverything) refused_at_ms_ = entry->last_updated_ms;
      return false;
    }
    if (!Confirms(*reply, version)) return false;
    // The reply has several snapshots, so this catalog does keep history after all. Another round
    // sends it the rest.
    if (holds == Holds::kCurrentSnapshot && reply->snapshots.size() > 1) return false;
    committed_ = true;
    // A racer with a newer view may have found nothing to do before this commit landed.
    return IsNewest(version);
  }

  /// Nessie identifies itself. Another catalog is treated like Nessie if its entry has one snapshot
  /// and no tag, and it has refused a commit although nobody else changed the entry.
  Holds WhatItHolds(const std::optional<TableMetadata>& entry, const TableMetadata& view) const {
    if (client_.is_nessie()) return Holds::kCurrentSnapshot;
    if (!entry || entry->last_updated_ms != refused_at_ms_ || entry->snapshots.size() != 1 ||
        entry->refs.size() > 1) {
      return Holds::kEverything;
    }
    // After a status of 500, try again with only the current snapshot. If the entry shows that
    // snapshot already, there would be nothing left to send, so the error does not count as a
    // refusal.
    const int status = last_reply_.status;
    const bool refused = status == 400 || status == 409 || (status == 500 && !Shows(*entry, view));
    return refused ? Holds::kCurrentSnapshot : Holds::kEverything;
  }

  /// An entry is the view's own if each of its manifest lists is in the view's folder. That is not
  /// so once an engine has written through the catalog.
  void RefuseForeign(const TableMetadata& entry, const Version& version) const {
    if (entry.snapshots.empty()) ThrowForeignEntry(table_, entry.location);
    for (const iceberg::Snapshot& snapshot : entry.snapshots) {
      const std::string_view folder = io::Parent(snapshot.manifest_list);
      if (!IsOwnEntry(io::Join(folder, io::BaseName(version.location)), "", version)) {
        ThrowForeignEntry(table_, folder);
      }
    }
  }

  /// The entry afterwards. Nullopt if the commit lost a race, was refused or got no clear answer.
  std::optional<TableMetadata> Commit(const std::string& request, const TableMetadata& view) {
    const std::string action = "commit to " + name_;
    if (faults_ >= kMaxFaults) client_.Fail(action, last_reply_, AdviceOnRefusal(view));
    last_reply_ = entry_.Send(request);
    if (last_reply_.ok()) return entry_.EntryIn(last_reply_, action).metadata;
    if (last_reply_.status != 409) {
      // A refusal can come of a race too, such as that for a snapshot which was added meanwhile.
      faults_ += last_reply_.timed_out ? kMaxFaults : last_reply_.transient() ? 1 : kMaxFaults / 2;
    }
    return std::nullopt;
  }

  std::string AdviceOnRefusal(const TableMetadata& view) const {
    if (!client_.is_nessie() || view.format_version == 2) return "";
    return "Nessie may take only metadata.iceberg.format-version=2; read this table through the "
           "Hadoop catalog, or copy its rows to a table of that version";
  }

  /// Whether the reply to a commit shows what was sent. If not, it may show a racer's later commit.
  bool Confirms(const TableMetadata& reply, const Version& version) {
    const TableMetadata& view = version.metadata;
    if (Shows(reply, view)) return true;
    if (HasAlteredSchemaOf(reply, view)) {
      throw Error(codes::kUnsupported,
                  fmt::format("the REST catalog at {} changed the field ids or types of {}",
                              client_.uri(), name_),
                  "readers of that entry would misread the data files: remove it");
    }
    if (!IsNewest(version) || ++ignored_ < kMaxIgnored) return false;
    throw Error(codes::kIo,
                fmt::format("the REST catalog at {} accepted a commit to {}, but {}", client_.uri(),
                            name_, Difference(reply, view)),
                "look in the catalog's log for why it did not apply the commit");
  }

  bool IsNewest(const Version& version) const {
    const Version now = newest_();
    return now.location == version.location &&
           now.metadata.last_updated_ms == version.metadata.last_updated_ms;
  }

  const RestOptions& options_;
  const TableName& table_;
  const NewestVersion& newest_;
  RestEntry entry_;
  const RestClient& client_;
  const std::string& name_;
  bool committed_ = false;
  int faults_ = 0;
  int ignored_ = 0;
  /// To the last commit.
  HttpReply last_reply_;
  /// When the entry had last changed, if the last commit sent it the whole view and failed.
  std::optional<int64_t> refused_at_ms_;
};

/// Nullopt if `next` changes nothing in `base`, or if a racer has created the table.
std::optional<std::string> RequestFor(RestEntry& entry, const std::optional<Entry>& base,
                                      const TableMetadata& next) {
  if (!base) {
    return entry.Stage(next).transform([&](const std::string& uuid) {
      return CreateRequest(next, uuid, {.set = next.properties}, Holds::kEverything);
    });
  }
  const TableMetadata& before = base->metadata.value();
  if (!HasSameSpec(before, next)) {
    throw Error(codes::kUnsupported,
                fmt::format("a commit cannot change the partition spec of {}", entry.title()));
  }
  return UpdateRequest(before, next, PropertiesBetween(before, next), Holds::kEverything);
}

class RestCatalog final : public Catalog {
 public:
  explicit RestCatalog(RestOptions options) : options_(std::move(options)) {}

  std::optional<Entry> Load(const TableName& name) override {
    return RestEntry(options_, name).Load();
  }

  bool Commit(const TableName& name, const std::optional<Entry>& base,
              const Version& next) override {
    RestEntry entry(options_, name);
    const std::optional<std::string> request = RequestFor(entry, base, next.metadata);
    if (!request) return base.has_value();
    const HttpReply reply = entry.Send(*request);
    if (reply.ok() || reply.status == 409) return reply.ok();
    try {
      entry.client().Fail("commit to " + entry.title(), reply);
    } catch (const Error& error) {
      if (!reply.transient() || reply.status == 429) throw;
      ThrowCommitUnknown(name, error.what());
    }
  }

  void Register(const TableName& name, const NewestVersion& newest) override {
    RestRegistration(options_, name, newest).Run();
  }

  void Remove(const TableName& name) override { RestEntry(options_, name).Drop(); }

 private:
  RestOptions options_;
};

}  // namespace

std::unique_ptr<Catalog> OpenRest(const Settings& settings) {
  return std::make_unique<RestCatalog>(ParseRestOptions(settings));
}

}  // namespace lakepact::catalog
