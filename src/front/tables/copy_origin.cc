#include "front/tables/copy_origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <optional>
#include <ranges>

#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/run_record.h"
#include "schemas/paimon/json_file.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

constexpr int kOriginVersion = 1;

std::string OriginPath(const paimon::Store& store) {
  return io::Join(store.root(), "lakepact/origin.json");
}

// Masking writes the first schema again with other types and options, so only its time and its
// names count.
std::string DescribeCreation(const paimon::Store& store) {
  if (!store.fs().Stat(store.SchemaPath(0))) return store.root();
  const paimon::TableSchema first = store.ReadSchema(0);
  return fmt::format("{} {}", first.time_millis.value_or(0),
                     std::views::transform(first.fields, &DataField::name));
}

}  // namespace

CopyOrigin CopyOrigin::Of(const paimon::Store& store) {
  CopyOrigin origin;
  const std::string path = OriginPath(store);
  if (const std::optional<std::string> stored = store.fs().ReadIfExists(path)) {
    return paimon::ReadJsonFile(*stored, path, [&](const Json& json) {
      paimon::CheckVersion(json, kOriginVersion);
      json.at("created").get_to(origin.created_);
      json.at("firstCommit").get_to(origin.first_commit_);
      return origin;
    });
  }
  origin.created_ = table::NameDigest(DescribeCreation(store));
  io::BestEffort([&] {
    if (const auto first = table::CommitLog(store).Find(1)) origin.first_commit_ = first->identity;
  });
  return origin;
}

void CopyOrigin::StoreIn(const paimon::Store& copy) const {
  copy.fs().Put(OriginPath(copy), paimon::DumpJsonFile({{"version", kOriginVersion},
                                                        {"created", created_},
                                                        {"firstCommit", first_commit_}}));
}

bool CopyOrigin::IsSharedWith(const CopyOrigin& other) const {
  return created_ == other.created_ && (first_commit_.empty() || other.first_commit_.empty() ||
                                        first_commit_ == other.first_commit_);
}

}  // namespace lakepact::app
