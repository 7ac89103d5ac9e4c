#include "front/tables/mask_salt.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/table/stored_masks.h"
#include "sinks/digest.h"
#include "support/columnar/select.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

constexpr size_t kMostValues = 200'000;

struct Sample {
  std::unordered_set<std::string> real;
  std::unordered_set<std::string> hashes;

  void Add(const arrow::Array& text) {
    columnar::SelectBytes(text, [&](std::string_view value) {
      auto& values = IsHash(value) ? hashes : real;
      if (values.size() < kMostValues) values.emplace(value);
      return false;
    });
  }

  bool HasHashUnder(const std::string& salt) const {
    return std::ranges::any_of(real, [&](const std::string& value) {
      return hashes.contains(sink::Sha256Hex(salt + value));
    });
  }
};

}  // namespace

bool IsHash(std::string_view value) {
  return value.size() == 64 && value.find_first_not_of("0123456789abcdef") == value.npos;
}

void RefuseSaltOnUnsaltedHashes(const paimon::Store& store, const paimon::TableSchema& schema,
                                const std::string& name) {
  const std::string salt = table::FindSecret(table::Secret::kSalt).value_or("");
  const std::optional<paimon::Snapshot> latest = store.LatestSnapshot();
  if (!latest || salt.empty() ||
      !table::StoredCheck(schema.options, table::Secret::kSalt).empty()) {
    return;
  }
  paimon::FileReadOptions options;
  for (const auto& [path, mask] : table::MasksOf(schema)) {
    const auto column = FindField(schema.fields, path);
    if (column && mask.strategy == "hash") options.fields.push_back(schema.fields[*column]);
  }
  if (options.fields.empty()) return;
  // Superseded rows count, since a key's older version is the likeliest to have the real value.
  const paimon::DataFiles data(store, schema);
  Sample sample;
  for (const paimon::ManifestEntry& entry : store.LiveEntries(*latest)) {
    const auto stream = data.Open(entry, options).ReadAll();
    while (const std::optional<datafile::Batch> batch = stream->Next()) {
      for (const columnar::ArrayPtr& text : batch->rows->columns()) sample.Add(*text);
    }
  }
  if (!sample.HasHashUnder("") || sample.HasHashUnder(salt)) return;
  throw Error(codes::kMaskKey, fmt::format("{} was hashed without a salt", name),
              "unset the salt, and set LAKEPACT_PII_UNSALTED=true");
}

}  // namespace lakepact::app
