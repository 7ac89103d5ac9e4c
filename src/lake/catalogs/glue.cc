#include "lake/catalogs/glue.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "lake/catalogs/entries.h"
#include "lake/catalogs/http.h"
#include "schemas/iceberg/json.h"
#include "schemas/paimon/options.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/base/unicode.h"
#include "support/cloud/aws.h"

namespace lakepact::catalog {
namespace {

using iceberg::JsonObject;

constexpr std::string_view kGluePrefix = "metadata.iceberg.glue.";
constexpr auto kGlueOptionNames =
    std::to_array<std::string_view>({"id", "region", "endpoint", "skip-archive"});
/// The members of a table that an update would erase if it did not send them back.
constexpr std::array kKeptMembers = {"Description", "Owner", "Retention", "StorageDescriptor"};
constexpr size_t kMaxCommentBytes = 255;
constexpr int kMaxGlueRounds = 20;
/// The limit on writes that Glue accepts but does not show when the entry is read back.
constexpr int kMaxUnseenWrites = 3;
/// The limit on attempts at one request. It is low, since the next commit updates the entry anyway.
constexpr int kMaxAttempts = 4;

constexpr std::string_view kNotFound = "EntityNotFoundException";
constexpr std::string_view kExists = "AlreadyExistsException";
constexpr std::string_view kChanged = "ConcurrentModificationException";

struct GlueOptions {
  std::string catalog_id;
  std::string region;
  std::string endpoint;
  bool skip_archive = true;
  std::chrono::milliseconds timeout{};
};

GlueOptions ParseOptions(const Settings& settings) {
  const paimon::Options& options = settings.options;
  for (const auto& [key, value] : options) {
    if (!key.starts_with(kGluePrefix)) continue;
    const std::string_view name = std::string_view(key).substr(kGluePrefix.size());
    if (std::ranges::contains(kGlueOptionNames, name)) continue;
    throw Error(codes::kUnsupported, fmt::format("the option {:?} is not supported", key),
                SuggestOneOf(name, kGlueOptionNames));
  }
  const auto key = [](std::string_view name) { return fmt::format("{}{}", kGluePrefix, name); };
  const auto value = [&](std::string_view name) {
    return paimon::FindOption(options, key(name)).value_or("");
  };
  GlueOptions parsed{.catalog_id = value("id"),
                     .region = value("region"),
                     .endpoint = value("endpoint"),
                     .skip_archive = paimon::BoolOption(options, key("skip-archive"), true),
                     .timeout = settings.timeout};
  // The region becomes part of a host name.
  if (parsed.region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
      std::string::npos) {
    paimon::RejectOption(options, key("region"), "an AWS region");
  }
  if (!parsed.endpoint.empty() && !parsed.endpoint.starts_with("http://") &&
      !parsed.endpoint.starts_with("https://")) {
    paimon::RejectOption(options, key("endpoint"), "an http:// or https:// address");
  }
  return parsed;
}

/// Each region has a catalog of its own, so a default would put the entry where nobody looks.
std::string ChooseRegion(const GlueOptions& options) {
  std::string region = options.region.empty() ? cloud::FindAwsRegion() : options.region;
  if (!region.empty()) return region;
  throw Error(codes::kInvalidArgument, "no region is set for AWS Glue",
              fmt::format("set AWS_REGION, or the table option {}region", kGluePrefix));
}

/// Glue takes one short line.
std::string Comment(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  size_t size = std::min(text.size(), kMaxCommentBytes);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  text.resize(size);
  return text;
}

/// Null if there is none.
const Json& Member(const Json& object, const char* key) {
  static const Json kNull;
  return object.contains(key) ? object.at(key) : kNull;
}

std::string GlueText(const Json& object, const char* key) {
  const Json& member = Member(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

/// What was added to a column in Glue, such as a comment, stays with its field id.
Json GlueColumns(const iceberg::TableMetadata& view, const Json& held) {
  Json columns = Json::array();
  for (const iceberg::Field& field : view.FindSchema(view.current_schema_id)->columns()) {
    const std::string id = std::to_string(field.id);
    const auto old = std::find_if(held.begin(), held.end(), [&](const Json& each) {
      return GlueText(Member(each, "Parameters"), "iceberg.field.id") == id;
    });
    Json column = old == held.end() ? Json::object() : *old;
    // Glue lowers the names that it stores.
    if (LowerCodePoints(GlueText(column, "Name")) != LowerCodePoints(field.name)) {
      column["Name"] = field.name;
    }
    column["Type"] = HiveType(field.type);
    if (field.doc && !field.doc->empty()) column["Comment"] = Comment(*field.doc);
    Json& parameters = column["Parameters"];
    parameters["iceberg.field.id"] = id;
    parameters["iceberg.field.optional"] = field.required ? "false" : "true";
    parameters["iceberg.field.current"] = "true";
    columns.push_back(std::move(column));
  }
  return columns;
}

/// The `TableInput` that shows `version`, and keeps all else of `entry`, which may be empty.
Json TableInput(const std::string& name, const Json& entry, const Version& version) {
  Json input = {{"Name", name}, {"TableType", "EXTERNAL_TABLE"}};
  for (const char* key : kKeptMembers) {
    if (!Member(entry, key).is_null()) input[key] = entry.at(key);
  }
  auto parameters = JsonObject(entry).OptionalStringMap("Parameters");
  PointTo(version, parameters);
  input["Parameters"] = parameters;
  Json& descriptor = input["StorageDescriptor"];
  descriptor["Location"] = version.metadata.location;
  descriptor["Columns"] = GlueColumns(version.metadata, Member(descriptor, "Columns"));
  return input;
}

std::string PointerOf(const Json& entry) {
  return GlueText(Member(entry, "Parameters"), "metadata_location");
}

bool HoldsInput(const Json& entry, const Json& input) {
  return JsonObject(entry).OptionalStringMap("Parameters") ==
             JsonObject(input).OptionalStringMap("Parameters") &&
         Member(entry, "StorageDescriptor") == input.at("StorageDescriptor");
}

Parameters ParametersOf(const std::optional<Json>& entry) {
  return entry ? JsonObject(*entry).OptionalStringMap("Parameters") : Parameters();
}

/// One entry, for one call of the catalog.
class GlueEntry {
 public:
  GlueEntry(const GlueOptions& options, const TableName& name)
      : options_(options),
        region_(ChooseRegion(options)),
        name_(name),
        database_(AsciiLower(name.database)),
        table_(AsciiLower(name.table)) {}

  std::optional<Entry> Load() const {
    const std::optional<Json> entry = Get();
    return entry ? std::optional(EntryOf(name_, ParametersOf(entry))) : std::nullopt;
  }

  /// `base` is empty for a creation.
  bool Commit(const std::string& base, const Version& next) {
    const std::optional<Json> entry = Get();
    if (base.empty() ? entry.has_value() : !entry || PointerOf(*entry) != base) return false;
    const Json input = TableInput(table_, entry.value_or(Json::object()), next);
    if (entry ? Update(input, GlueText(*entry, "VersionId")) : Create(input)) return true;
    if (made_database_ && Create(input)) return true;
    // The client retries requests, so a refusal may only mean that an earlier try of this same
    // commit succeeded. Reading the entry back settles that.
    Parameters now;
    try {
      now = ParametersOf(Get());
    } catch (const Error& error) {
      ThrowCommitUnknown(name_, error.what());
    }
    if (HasLanded(name_, std::move(now), base, next.location, was_refused_)) return true;
    if (failure_) throw Error(*failure_);
    return false;
  }

  /// Each round starts by reading the entry, which also tells what became of a write whose reply
  /// was lost.
  void Register(const NewestVersion& newest) {
    for (int round = 0; round < kMaxGlueRounds; ++round) {
      if (Round(newest)) return;
      kCatalogBackOff.Pause(round);
    }
    throw Error(codes::kConflict,
                fmt::format("another writer keeps changing {}.{} in AWS Glue", database_, table_));
  }

  void Remove() const {
    Call("DeleteTable", {{"DatabaseName", database_}, {"Name", table_}}, {kNotFound});
  }

 private:
  /// Whether the entry is up to date.
  bool Round(const NewestVersion& newest) {
    const std::optional<Json> entry = Get();
    const Version version = newest();
    if (!entry) return Create(TableInput(table_, Json::object(), version)) && Confirm(version, "");

    const std::string pointer = PointerOf(*entry);
    const std::string folder = GlueText(Member(*entry, "StorageDescriptor"), "Location");
    if (!IsOwnEntry(pointer, folder, version)) {
      ThrowForeignEntry(name_, Printable(pointer.empty() ? folder : pointer));
    }
    const Json input = TableInput(table_, *entry, version);
    if (HoldsInput(*entry, input)) return true;
    return Update(input, GlueText(*entry, "VersionId")) && Confirm(version, pointer);
  }

  /// Glue's reply to a write is empty, so this reads the entry back. If that has moved elsewhere,
  /// the next round looks at where. `before` is where it pointed until the write.
  bool Confirm(const Version& written, const std::string& before) {
    const std::string pointer = PointerOf(Get().value_or(Json::object()));
    if (pointer == written.location) return true;
    if (pointer != before || ++unseen_writes_ < kMaxUnseenWrites) return false;
    throw Error(codes::kIo,
                fmt::format("AWS Glue accepted {} for {}.{}, but then shows {}", written.location,
                            database_, table_, pointer.empty() ? "no entry" : Printable(pointer)),
                "check that the endpoint is Glue's, and that no job resets the entry");
  }

  std::optional<Json> Get() const {
    const cloud::AwsJsonReply reply =
        Call("GetTable", {{"DatabaseName", database_}, {"Name", table_}}, {kNotFound});
    if (!reply.error_type.empty()) return std::nullopt;
    try {
      Json table = Member(iceberg::ParseJson(reply.body), "Table");
      if (table.is_object()) return table;
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt) throw;
    }
    throw Error(codes::kIo, "the reply to GetTable is not one of AWS Glue");
  }

  bool Create(const Json& input) {
    const std::string error = Write("CreateTable", {{"TableInput", input}});
    if (error == kNotFound) {
      Call("CreateDatabase", {{"DatabaseInput", {{"Name", database_}}}}, {kExists, kChanged});
      made_database_ = true;
    }
    return error.empty();
  }

  bool Update(const Json& input, const std::string& version_id) {
    if (version_id.empty()) {
      throw Error(codes::kUnsupported,
                  fmt::format("AWS Glue gives no VersionId for {}.{}, so an update could undo "
                              "another writer's",
                              database_, table_));
    }
    const Json request = {
        {"TableInput", input}, {"VersionId", version_id}, {"SkipArchive", options_.skip_archive}};
    return Write("UpdateTable", request).empty();
  }

  /// Empty on success; otherwise the reason to look again.
  std::string Write(std::string_view operation, Json request) {
    if (failure_) throw Error(*failure_);
    request["DatabaseName"] = database_;
    try {
      was_refused_ = false;
      cloud::AwsJsonReply reply = Send(operation, std::move(request));
      was_refused_ = reply.status / 100 == 4 && reply.error_type != "ThrottlingException";
      return Checked(operation, std::move(reply), {kNotFound, kExists, kChanged}).error_type;
    } catch (const Error& error) {
      if (error.code() != codes::kIo) throw;
      failure_ = error.diagnostic();
      return error.what();
    }
  }

  cloud::AwsJsonReply Call(std::string_view operation, Json request,
                           std::initializer_list<std::string_view> expected) const {
    return Checked(operation, Send(operation, std::move(request)), expected);
  }

  cloud::AwsJsonReply Send(std::string_view operation, Json request) const {
    if (!options_.catalog_id.empty()) request["CatalogId"] = options_.catalog_id;
    return cloud::CallAws({.service = "glue",
                           .target = fmt::format("AWSGlue.{}", operation),
                           .body = JsonText(request),
                           .region = region_,
                           .endpoint = options_.endpoint,
                           .timeout = options_.timeout,
                           .max_attempts = kMaxAttempts});
  }

  /// Throws Error with kIo for an error that is not `expected`.
  cloud::AwsJsonReply Checked(std::string_view operation, cloud::AwsJsonReply reply,
                              std::initializer_list<std::string_view> expected) const {
    if (reply.status == 200 || std::ranges::contains(expected, reply.error_type)) return reply;
    throw Error(codes::kIo, Printable(fmt::format("AWS Glue refused {} for {}.{}: HTTP {} {}: {}",
                                                  operation, database_, table_, reply.status,
                                                  reply.error_type, reply.error_message)));
  }

  const GlueOptions& options_;
  std::string region_;
  const TableName& name_;
  std::string database_;
  std::string table_;
  /// The error of a write that may have succeeded all the same. It is thrown only if the entry
  /// turns out to be still behind.
  std::optional<Diagnostic> failure_;
  /// Glue turned the last write down, so it cannot land later.
  bool was_refused_ = false;
  bool made_database_ = false;
  int unseen_writes_ = 0;
};

class Glue final : public Catalog {
 public:
  explicit Glue(GlueOptions options) : options_(std::move(options)) {}

  std::optional<Entry> Load(const TableName& name) override {
    return GlueEntry(options_, name).Load();
  }

  bool Commit(const TableName& name, const std::optional<Entry>& base,
              const Version& next) override {
    return GlueEntry(options_, name).Commit(base ? base->metadata_location : "", next);
  }

  void Register(const TableName& name, const NewestVersion& newest) override {
    GlueEntry(options_, name).Register(newest);
  }

  void Remove(const TableName& name) override { GlueEntry(options_, name).Remove(); }

 private:
  GlueOptions options_;
};

}  // namespace

std::unique_ptr<Catalog> OpenGlue(const Settings& settings) {
  return std::make_unique<Glue>(ParseOptions(settings));
}

}  // namespace lakepact::catalog
