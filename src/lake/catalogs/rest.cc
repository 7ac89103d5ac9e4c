#include "lake/catalogs/rest.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "lake/catalogs/rest_changes.h"
#include "lake/catalogs/rest_client.h"
#include "schemas/iceberg/json.h"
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
  RestRegistration(const RestOptions& options, const View& view)
      : options_(options),
        view_(view),
        client_(options),
        name_(fmt::format("{}.{}", view.database, view.table)),
        namespace_path_("namespaces/" + PercentEncode(view.database)),
        table_path_(fmt::format("{}/tables/{}", namespace_path_, PercentEncode(view.table))) {}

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
    std::optional<TableMetadata> entry = Load();
    const Version version = view_.newest();
    if (entry) {
      RefuseForeign(*entry, version);
      if (!CanUpdate(*entry, version.metadata)) {
        Drop();
        entry.reset();
      }
    }
    const Holds holds = WhatItHolds(entry, version.metadata);
    std::optional<std::string> request;
    if (entry) {
      request = UpdateRequest(*entry, version.metadata, options_.properties, holds);
      if (!request) return true;
    } else if (const std::optional<std::string> uuid = Stage(version.metadata)) {
      request = CreateRequest(version.metadata, *uuid, options_.properties, holds);
    }
    if (!request) return false;
    const std::optional<TableMetadata> reply = Commit(*request, version.metadata);
    if (!reply) {
      refused_at_ms_.reset();
      if (entry && holds == Holds::kEverything) refused_at_ms_ = entry->last_updated_ms;
      return false;
    }
    if (!Confirms(*reply, version)) return false;
    // The catalog does keep history, so it is owed the rest.
    if (holds == Holds::kCurrentSnapshot && reply->snapshots.size() > 1) return false;
    committed_ = true;
    // A racer with a newer view may have found nothing to do before this commit landed.
    return IsNewest(version);
  }

  /// Nessie says what it is. Any other catalog is taken for its like if it holds one snapshot and
  /// no tag, and has turned down a commit although nobody else changed the entry.
  Holds WhatItHolds(const std::optional<TableMetadata>& entry, const TableMetadata& view) const {
    if (client_.is_nessie()) return Holds::kCurrentSnapshot;
    if (!entry || entry->last_updated_ms != refused_at_ms_ || entry->snapshots.size() != 1 ||
        entry->refs.size() > 1) {
      return Holds::kEverything;
    }
    // A server's error is a reason to send less, but never a reason to send nothing.
    const int status = last_reply_.status;
    const bool refused = status == 400 || status == 409 || (status == 500 && !Shows(*entry, view));
    return refused ? Holds::kCurrentSnapshot : Holds::kEverything;
  }

  std::optional<TableMetadata> Load() {
    const HttpReply reply = client_.Call("GET", table_path_ + "?snapshots=all");
    if (reply.status == 404) return std::nullopt;
    return TableIn(reply, "load " + name_);
  }

  /// The reply may hold storage credentials, so no part of it is quoted.
  TableMetadata TableIn(const HttpReply& reply, const std::string& action) const {
    if (!reply.ok()) client_.Fail(action, reply);
    std::string text;
    try {
      const Json body = iceberg::ParseJson(reply.body);
      text = iceberg::DumpJson(iceberg::JsonObject(body).Get("metadata"));
    } catch (const Error&) {
      client_.Fail(action, reply);
    }
    return TableMetadata::FromJson(text, fmt::format("the REST catalog's entry {}", name_));
  }

  /// An entry is the view's own if each of its manifest lists is in the view's folder. That is not
  /// so once an engine has written through the catalog.
  void RefuseForeign(const TableMetadata& entry, const Version& version) const {
    if (entry.snapshots.empty()) ThrowForeignEntry(view_, entry.location);
    for (const iceberg::Snapshot& snapshot : entry.snapshots) {
      const std::string_view folder = io::Parent(snapshot.manifest_list);
      if (!IsOwnEntry(io::Join(folder, io::BaseName(version.location)), "", version)) {
        ThrowForeignEntry(view_, folder);
      }
    }
  }

  void Drop() {
    const HttpReply reply = client_.Call("DELETE", table_path_ + "?purgeRequested=false");
    if (!reply.ok() && reply.status != 404) client_.Fail("replace " + name_, reply);
  }

  void EnsureNamespace() {
    if (client_.Call("GET", namespace_path_).status != 404) return;
    const Json body = {{"namespace", Json::array({view_.database})},
                       {"properties", Json::object()}};
    const HttpReply reply = client_.Call("POST", "namespaces", iceberg::DumpJson(body));
    if (!reply.ok() && reply.status != 409) {
      client_.Fail("create the namespace " + view_.database, reply);
    }
  }

  /// The UUID for a new entry; nullopt if a racer has made one. An ordinary creation would renumber
  /// the fields, whereas the commit of a staged table keeps the ids that it is given.
  std::optional<std::string> Stage(const TableMetadata& view) {
    EnsureNamespace();
    const HttpReply reply =
        client_.Call("POST", namespace_path_ + "/tables", StageRequest(view_.table, view));
    if (reply.status == 409 && !std::exchange(name_was_taken_, true)) return std::nullopt;
    if (reply.status == 404 || reply.status == 409) {
      client_.Fail("create " + name_, reply,
                   "if an entry of that name has lost its files with a deleted table, drop it from "
                   "the catalog without purging");
    }
    return TableIn(reply, "create " + name_).table_uuid;
  }

  /// The entry afterwards. Nullopt if the commit lost a race, was refused or got no clear answer.
  std::optional<TableMetadata> Commit(const std::string& request, const TableMetadata& view) {
    const std::string action = "commit to " + name_;
    if (faults_ >= kMaxFaults) client_.Fail(action, last_reply_, AdviceOnRefusal(view));
    last_reply_ = client_.CallOnce("POST", table_path_, request);
    if (last_reply_.ok()) return TableIn(last_reply_, action);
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
    const Version now = view_.newest();
    return now.location == version.location &&
           now.metadata.last_updated_ms == version.metadata.last_updated_ms;
  }

  const RestOptions& options_;
  const View& view_;
  RestClient client_;
  std::string name_;
  std::string namespace_path_;
  std::string table_path_;
  bool committed_ = false;
  bool name_was_taken_ = false;
  int faults_ = 0;
  int ignored_ = 0;
  /// To the last commit.
  HttpReply last_reply_;
  /// When the entry had last changed, if the last commit sent it the whole view and failed.
  std::optional<int64_t> refused_at_ms_;
};

class RestCatalog final : public Catalog {
 public:
  explicit RestCatalog(RestOptions options) : options_(std::move(options)) {}

  void Register(const View& view) override { RestRegistration(options_, view).Run(); }

 private:
  RestOptions options_;
};

}  // namespace

std::unique_ptr<Catalog> OpenRest(const Settings& settings) {
  return std::make_unique<RestCatalog>(ParseRestOptions(settings));
}

}  // namespace lakepact::catalog
