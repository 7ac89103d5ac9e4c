// One metadata file, given to the reader of each kind that Paimon and Iceberg have.

#include "lakepact/iceberg/manifest.h"
#include "lake/iceberg/snapshot_json.h"

#include "fuzz/target.h"
#include "lake/paimon/index.h"
#include "lake/paimon/manifest_codec.h"
#include "lake/paimon/snapshot.h"
#include "lakepact/iceberg/table_metadata.h"
#include "schemas/paimon/schema.h"
#include "support/memory_file_system.h"

namespace lakepact::fuzz {

void Try(std::string_view input) {
  const std::string path = "/input";
  if (input.starts_with('{')) {
    Succeeds([&] { iceberg::TableMetadata::FromJson(input, path).ToJson(); });
    Succeeds([&] { iceberg::ReadMetadata(input, path, iceberg::History::kCurrentSnapshot); });
    Succeeds([&] { paimon::SerializeSchema(paimon::ParseSchema(input, path)); });
    Succeeds([&] { paimon::SerializeSnapshot(paimon::ParseSnapshot(input, path)); });
    return;
  }
  Succeeds([&] { paimon::DecodeManifest(std::string(input), path); });
  Succeeds([&] { paimon::DecodeManifestList(std::string(input), path); });
  Succeeds([&] { paimon::DecodeIndexManifest(std::string(input), path); });

  testing::MemoryFileSystem fs;
  fs.Put(path, input);
  Succeeds([&] { iceberg::ReadManifestList(fs, path); });
  const iceberg::ManifestFile manifest{
      .manifest_path = path, .manifest_length = std::ssize(input), .first_row_id = 0};
  Succeeds([&] { iceberg::ReadManifest(fs, manifest); });
  Succeeds([&] { iceberg::ReadManifest(fs, manifest, {.column_stats = false}); });
}

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
