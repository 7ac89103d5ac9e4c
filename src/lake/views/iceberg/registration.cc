#include "lake/views/iceberg/registration.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "lake/catalogs/catalog.h"
#include "lake/catalogs/entries.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

constexpr std::string_view kHiveClientClass =
    "org.apache.hadoop.hive.metastore.HiveMetaStoreClient";
constexpr int64_t kDefaultTimeoutMillis = 10'000;
constexpr int kMaxReads = 20;

constexpr auto kSecretEndings = std::to_array<std::string_view>(
    {".token", "-token", "credential", "secret", "secret-key", "access-key", "password",
     "authorization", "api-key", "apikey", "cookie", "shared-key"});

catalog::Settings ToSettings(const CatalogOptions& options) {
  using enum catalog::Kind;
  const catalog::Kind other = options.storage == "glue-catalog" ? kGlue : kRest;
  return {.kind = options.storage == "hive-catalog" ? kHive : other,
          .options = options.all,
          .timeout = std::chrono::milliseconds(options.timeout_ms)};
}

catalog::Version ReadNewest(const paimon::Store& store, const ViewFolder& folder) {
  for (int reads = 0; reads < kMaxReads; ++reads) {
    const Listing listing = folder.List();
    if (auto view = ReadOwnView(store, folder, listing)) {
      return {io::ToUri(folder.VersionPath(listing.newest())), *std::move(view)};
    }
  }
  throw Error(codes::kNotFound, fmt::format("the Iceberg view in {} is gone", folder.path()));
}

std::string_view DatabaseOf(const paimon::Store& store) {
  std::string_view database = io::BaseName(io::Parent(store.root()));
  if (database.ends_with(".db")) database.remove_suffix(3);
  return database;
}

catalog::TableName EntryName(const paimon::Store& store, const CatalogOptions& options) {
  return {.database = options.database.empty() ? std::string(DatabaseOf(store)) : options.database,
          .table = options.table.empty() ? std::string(io::BaseName(store.root())) : options.table};
}

/// As when registering, an entry is not the view's once an engine has committed to it.
bool FollowsView(const catalog::Entry& entry, const ViewFolder& folder) {
  const catalog::Version own{.location = io::ToUri(folder.VersionPath(1))};
  if (!entry.metadata) return catalog::IsOwnEntry(entry.metadata_location, "", own);
  const auto is_own = [&](const iceberg::Snapshot& snapshot) {
    return catalog::IsOwnEntry(
        io::Join(io::Parent(snapshot.manifest_list), io::BaseName(own.location)), "", own);
  };
  return !entry.metadata->snapshots.empty() &&
         std::ranges::all_of(entry.metadata->snapshots, is_own);
}

/// Nullopt also for an entry that is no Iceberg table.
std::optional<catalog::Entry> LoadIcebergEntry(catalog::Catalog& service,
                                               const catalog::TableName& name) {
  try {
    return service.Load(name);
  } catch (const Error& error) {
    if (error.code() != codes::kUnsupported) throw;
    return std::nullopt;
  }
}

std::string NameOption(const paimon::Options& options, const char* key) {
  const std::optional<std::string> name = paimon::FindOption(options, key);
  if (name && (name->empty() || name->contains(';')))
    paimon::RejectOption(options, key, "one name");
  return name.value_or("");
}

}  // namespace

std::optional<CatalogOptions> ParseCatalogOptions(const paimon::Options& options,
                                                  std::string_view storage) {
  if (storage == "table-location" || storage == "hadoop-catalog") return std::nullopt;
  constexpr const char* kTimeoutKey = "metadata.iceberg.timeout";
  CatalogOptions parsed{
      .storage = std::string(storage),
      .database = NameOption(options, "metadata.iceberg.database"),
      .table = NameOption(options, "metadata.iceberg.table"),
      .timeout_ms = paimon::DurationOption(options, kTimeoutKey, kDefaultTimeoutMillis)};
  if (parsed.timeout_ms <= 0) paimon::RejectOption(options, kTimeoutKey, "a positive duration");
  if (storage == "hive-catalog" &&
      paimon::FindOption(options, kClientClassKey) == kGlueClientClass) {
    parsed.storage = "glue-catalog";
  }
  for (const auto& [key, value] : options) {
    if (key.starts_with(kUserPrefix)) parsed.all.emplace(key, value);
  }
  return parsed;
}

void RejectCredentials(const paimon::Options& options) {
  for (const auto& [key, value] : options) {
    if (!key.starts_with(kUserPrefix)) continue;
    const std::string name = AsciiLower(key);
    const bool has_login = value.contains("://") && value.contains('@') &&
                           (name.ends_with("uri") || name.ends_with("endpoint"));
    const auto ends_name = [&](std::string_view ending) { return name.ends_with(ending); };
    if (has_login || std::ranges::any_of(kSecretEndings, ends_name)) {
      throw Error(
          codes::kInvalidArgument,
          fmt::format("{} would store a credential where every reader of the table sees it", key),
          name.contains(".rest.") ? "put a bearer token in LAKEPACT_REST_TOKEN, or OAuth2's "
                                    "CLIENT_ID:CLIENT_SECRET in LAKEPACT_REST_CREDENTIAL"
                                  : "catalogs take their credentials from the environment");
    }
  }
}

void ValidateCatalog(const CatalogOptions& options) {
  const std::optional<std::string> client = paimon::FindOption(options.all, kClientClassKey);
  if (options.storage == "hive-catalog" && client && client != kHiveClientClass) {
    throw Error(codes::kUnsupported,
                fmt::format("{}={} is not supported", kClientClassKey, *client),
                fmt::format("use {} or {}", kHiveClientClass, kGlueClientClass));
  }
  catalog::Open(ToSettings(options));
}

void Register(const paimon::Store& store, const ViewFolder& folder, const CatalogOptions& options) {
  if (store.fs().is_dry_run()) return;
  try {
    ValidateCatalog(options);
    catalog::Open(ToSettings(options))->Register(EntryName(store, options), [&] {
      return ReadNewest(store, folder);
    });
  } catch (const Error& error) {
    throw Error(
        codes::kCatalogBehind,
        fmt::format("{}.{}: {}", DatabaseOf(store), io::BaseName(store.root()), error.what()),
        error.diagnostic().hint);
  }
}

std::optional<std::string> Unregister(const paimon::Store& store, const ViewFolder& folder,
                                      const CatalogOptions& options, bool dry_run) {
  const catalog::TableName name = EntryName(store, options);
  const std::unique_ptr<catalog::Catalog> service = catalog::Open(ToSettings(options));
  const std::optional<catalog::Entry> entry = LoadIcebergEntry(*service, name);
  if (!entry || !FollowsView(*entry, folder)) return std::nullopt;
  if (!dry_run) service->Remove(name);
  return fmt::format("{}.{} ({})", name.database, name.table, options.storage);
}

}  // namespace lakepact::publish
