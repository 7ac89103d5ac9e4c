#include "lake/purges/ledger.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <array>
#include <cstring>
#include <iterator>

#include "schemas/paimon/json_file.h"
#include "support/base/ids.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kEntryVersion = 1;
constexpr std::string_view kPurgesFolder = "lakepact/purges";

PurgeEntry EntryFromJson(const Json& json) {
  paimon::CheckVersion(json, kEntryVersion);
  PurgeEntry entry;
  json.at("snapshotId").get_to(entry.snapshot_id);
  for (const Json& column : json.at("columns")) {
    entry.columns.push_back({column.at("id").get<int>(), column.at("mask").get<std::string>()});
  }
  for (const Secret secret : {Secret::kSalt, Secret::kKey}) {
    if (json.value("secret", "") == NameOf(secret)) entry.secret = secret;
  }
  entry.check = json.value("check", "");
  json.at("fingerprints").get_to(entry.fingerprints);
  json.at("erasedUntested").get_to(entry.erased_untested);
  json.at("purgedWith").get_to(entry.purged_with);
  return entry;
}

}  // namespace

void AddPurgeEntry(FileSystem& fs, const std::string& root, const PurgeEntry& entry) {
  Json json = {
      {"version", kEntryVersion}, {"snapshotId", entry.snapshot_id}, {"columns", Json::array()}};
  for (const PurgeEntry::Column& column : entry.columns) {
    json["columns"].push_back({{"id", column.id}, {"mask", column.mask}});
  }
  if (entry.secret) {
    json["secret"] = NameOf(*entry.secret);
    json["check"] = entry.check;
  }
  json["fingerprints"] = entry.fingerprints;
  json["erasedUntested"] = entry.erased_untested;
  json["purgedWith"] = entry.purged_with;
  fs.Put(io::Join(root, fmt::format("{}/{}.json", kPurgesFolder, NewUuid())),
         paimon::DumpJsonFile(json));
}

std::vector<PurgeEntry> ReadPurgeEntries(FileSystem& fs, const std::string& root) {
  std::vector<PurgeEntry> entries;
  for (const FileInfo& file : fs.List(io::Join(root, kPurgesFolder))) {
    if (!file.path.ends_with(".json")) continue;
    try {
      entries.push_back(paimon::ReadJsonFile(fs.Read(file.path), file.path, EntryFromJson));
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt) throw;
      throw Error(codes::kCorrupt, error.what(),
                  "restore it; or delete it once the sources no longer have the purged rows");
    }
  }
  return entries;
}

std::vector<uint64_t> Fingerprints(const std::vector<columnar::ArrayPtr>& columns,
                                   const std::string& secret) {
  const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha256(
      EVP_MD_fetch(nullptr, "SHA256", nullptr), EVP_MD_free);
  std::vector<columnar::ArrayPtr> texts;
  texts.reserve(columns.size());
  for (const columnar::ArrayPtr& column : columns) {
    texts.push_back(columnar::ToText(columnar::Plain(column)));
  }
  const std::string prefix = fmt::format("lakepact purge {}:{}", secret.size(), secret);
  std::vector<uint64_t> fingerprints(columns.front()->length());
  std::string message;
  for (int64_t row = 0; row < std::ssize(fingerprints); ++row) {
    message = prefix;
    for (const columnar::ArrayPtr& text : texts) {
      const std::string_view value = columnar::ValueBytes(*text)[row];
      if (text->IsNull(row)) {
        message += ",null";
      } else {
        fmt::format_to(std::back_inserter(message), ",{}:{}", value.size(), value);
      }
    }
    std::array<unsigned char, 32> digest{};
    if (EVP_Digest(message.data(), message.size(), digest.data(), nullptr, sha256.get(), nullptr) !=
        1) {
      throw Error(codes::kInternal, "SHA-256 is not available");
    }
    std::memcpy(&fingerprints[row], digest.data(), sizeof(uint64_t));
  }
  return fingerprints;
}

}  // namespace lakepact::table
