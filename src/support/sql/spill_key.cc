// DuckDB encrypts each spilled block with AES-256-GCM, under the key named `temp_key` in the
// database's cache of keys. If there is none at the first spill, it makes one, and without the
// httpfs extension that comes from a PCG generator with a seed of 64 bits. The C API has no call to
// set the key, so this file, and no other, uses two C++ functions that the library exports.

#include "support/sql/spill_key.h"

#include <fmt/format.h>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"

namespace duckdb {

class DatabaseInstance;

class EncryptionEngine {
 public:
  static void AddKeyToCache(DatabaseInstance& database, unsigned char* key, const std::string& name,
                            bool wipe);
  static bool ContainsKey(DatabaseInstance& database, const std::string& name);
};

}  // namespace duckdb

namespace lakepact::sql {
namespace {

// Before changing this, check the two layouts and the declarations in this file against the source.
constexpr std::string_view kRelease = "v1.5.";

// A handle points to a `DatabaseWrapper`. That starts with a shared pointer to a `DuckDB`, which
// starts with one to the instance.
struct Engine {
  duckdb::DatabaseInstance* instance;
};
struct Wrapper {
  Engine* engine;
};

// False unless the cache lacked the key before and has it now.
bool AddKey(duckdb_database database, io::SpillKey& key) {
  using duckdb::EncryptionEngine;
  duckdb::DatabaseInstance& instance = *reinterpret_cast<Wrapper*>(database)->engine->instance;
  const std::string name = "temp_key";
  if (EncryptionEngine::ContainsKey(instance, name)) return false;
  EncryptionEngine::AddKeyToCache(instance, key.data(), name, /*wipe=*/true);
  return EncryptionEngine::ContainsKey(instance, name);
}

}  // namespace

void SetSpillKey(duckdb_database database, io::SpillKey key) {
  const std::string_view release = duckdb_library_version();
  if (!release.starts_with(kRelease) || !AddKey(database, key)) {
    throw Error(codes::kInternal, fmt::format("cannot protect the spills of DuckDB {}", release),
                "install the release that environment.yml names");
  }
}

}  // namespace lakepact::sql
