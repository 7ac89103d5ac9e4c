#include "lake/catalogs/rest_entry.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "lake/catalogs/rest_changes.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"
#include "support/base/percent.h"

namespace lakepact::catalog {

RestEntry::RestEntry(const RestOptions& options, const TableName& name)
    : name_(name),
      client_(options),
      title_(fmt::format("{}.{}", name.database, name.table)),
      namespace_path_("namespaces/" + PercentEncode(name.database)),
      table_path_(fmt::format("{}/tables/{}", namespace_path_, PercentEncode(name.table))) {}

std::optional<Entry> RestEntry::Load() {
  const HttpReply reply = client_.Call("GET", table_path_ + "?snapshots=all");
  if (reply.status == 404) return std::nullopt;
  return EntryIn(reply, "load " + title_);
}

// The reply may hold storage credentials, so no part of it is quoted.
Entry RestEntry::EntryIn(const HttpReply& reply, const std::string& action) const {
  if (!reply.ok()) client_.Fail(action, reply);
  Entry entry;
  std::string text;
  try {
    const Json body = iceberg::ParseJson(reply.body);
    text = JsonText(iceberg::JsonObject(body).Get("metadata"));
    const auto location = body.find("metadata-location");
    if (location != body.end() && location->is_string()) location->get_to(entry.metadata_location);
  } catch (const Error&) {
    client_.Fail(action, reply);
  }
  entry.metadata =
      iceberg::TableMetadata::FromJson(text, fmt::format("the REST catalog's entry {}", title_));
  return entry;
}

HttpReply RestEntry::Send(const std::string& request) {
  return client_.CallOnce("POST", table_path_, request);
}

void RestEntry::Drop() {
  const HttpReply reply = client_.Call("DELETE", table_path_ + "?purgeRequested=false");
  if (!reply.ok() && reply.status != 404) client_.Fail("remove " + title_, reply);
}

void RestEntry::EnsureNamespace() {
  if (client_.Call("GET", namespace_path_).status != 404) return;
  const Json body = {{"namespace", Json::array({name_.database})}, {"properties", Json::object()}};
  const HttpReply reply = client_.Call("POST", "namespaces", JsonText(body));
  if (!reply.ok() && reply.status != 409) {
    client_.Fail("create the namespace " + name_.database, reply);
  }
}

std::optional<std::string> RestEntry::Stage(const iceberg::TableMetadata& table) {
  EnsureNamespace();
  const HttpReply reply =
      client_.Call("POST", namespace_path_ + "/tables", StageRequest(name_.table, table));
  if (reply.status == 409 && !std::exchange(name_was_taken_, true)) return std::nullopt;
  if (reply.status == 404 || reply.status == 409) {
    client_.Fail("create " + title_, reply,
                 "if an entry of that name has lost its files with a deleted table, drop it from "
                 "the catalog without purging");
  }
  return EntryIn(reply, "create " + title_).metadata->table_uuid;
}

}  // namespace lakepact::catalog
