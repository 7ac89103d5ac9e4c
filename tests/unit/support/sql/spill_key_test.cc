#include "support/sql/spill_key.h"

#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

namespace lakepact::sql {
namespace {

using Bytes = std::vector<unsigned char>;

constexpr size_t kHeaderSize = 32;
constexpr size_t kNonceSize = 12;
constexpr size_t kTagSize = 16;

// A block is a header with a nonce and a tag, and then what AES-256-GCM has made of its bytes.
bool Opens(const io::SpillKey& key, Bytes block) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Bytes plain(block.size());
  int size = 0;
  EVP_DecryptInit_ex(context.get(), EVP_aes_256_gcm(), nullptr, key.data(), block.data());
  EVP_DecryptUpdate(context.get(), plain.data(), &size, &block[kHeaderSize],
                    static_cast<int>(block.size() - kHeaderSize));
  EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_SET_TAG, kTagSize, &block[kNonceSize]);
  return EVP_DecryptFinal_ex(context.get(), plain.data(), &size) == 1;
}

// The first block of the file for those that did not compress.
Bytes FirstBlock(const std::string& folder) {
  std::ifstream file(folder + "/duckdb_temp_storage_DEFAULT-0.tmp", std::ios::binary);
  Bytes block(kHeaderSize + (256 << 10));
  file.read(reinterpret_cast<char*>(block.data()), std::ssize(block));
  EXPECT_TRUE(file.good());
  return block;
}

TEST(SpillKey, IsTheKeyOfWhatTheEngineSpills) {
  const io::SpillFolder folder;
  DatabaseHandle database;
  ASSERT_EQ(duckdb_open(nullptr, database.out()), DuckDBSuccess);
  const io::SpillKey key = io::NewSpillKey();
  SetSpillKey(database.get(), key);
  ConnectionHandle connection;
  ASSERT_EQ(duckdb_connect(database.get(), connection.out()), DuckDBSuccess);
  const std::string sql =
      "SET autoinstall_known_extensions = false; "
      "SET autoload_known_extensions = false; "
      "SET force_mbedtls_unsafe = 'true'; SET temp_file_encryption = true; "
      "SET threads = 1; SET max_memory = '8MB'; SET temp_directory = '" +
      folder.path() + "'; CREATE TABLE t AS SELECT hash(range) FROM range(2000000)";
  ASSERT_EQ(duckdb_query(connection.get(), sql.c_str(), nullptr), DuckDBSuccess);

  const Bytes block = FirstBlock(folder.path());
  EXPECT_TRUE(Opens(key, block));
  EXPECT_FALSE(Opens(io::NewSpillKey(), block));
}

}  // namespace
}  // namespace lakepact::sql
