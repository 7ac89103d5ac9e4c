#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/secrets/secrets.h"

namespace lakepact::codes {
/// A value is not encrypted, was encrypted with another key, or has been altered.
inline constexpr Code kCannotDecrypt{"cannot-decrypt"};
}  // namespace lakepact::codes

namespace lakepact::pipeline {

/// The mask `encrypt`: `enc:` and a Fernet token (AES-128-CBC, then HMAC-SHA256) under the SHA-256
/// of the key in LAKEPACT_PII_KEY or LAKELOGIC_PII_KEY. Not thread-safe.
class Cipher {
 public:
  enum class Use { kEncrypt, kDecrypt };

  /// Throws Error with kMaskKey. A weak key may still decrypt what another program wrote.
  explicit Cipher(Use use);
  /// With `key` in place of the environment's. Messages say that it came from `variable`.
  Cipher(Use use, std::string_view key, std::string_view variable);
  ~Cipher();

  /// Whether `value` has the form that `Encrypt` gives, under whatever key.
  static bool IsToken(std::string_view value);

  /// Whether `Decrypt` would succeed.
  bool Opens(std::string_view value) const;

  /// Differs each time, even for the same text.
  std::string Encrypt(std::string_view text);

  /// Throws Error with kCannotDecrypt, which quotes no value.
  std::string Decrypt(std::string_view value);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::pipeline
