#include "check/masking/cipher.h"

#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <set>

namespace lakepact::pipeline {
namespace {

// A token is a version, a time, an initialisation vector, whole blocks, and the signature of those.
constexpr std::string_view kPrefix = "enc:";
constexpr char kVersion = '\x80';
constexpr size_t kBlock = 16;
constexpr size_t kVectorAt = 9;
constexpr size_t kBlocksAt = kVectorAt + kBlock;
constexpr size_t kSignature = 32;

// The key is hashed once and not stretched, so it has to be random rather than a password.
constexpr size_t kShortestKey = 32;
constexpr size_t kFewestDistinct = 8;
constexpr std::string_view kPublishedKey = "default-lakelogic-encryption-key";

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* BytesAt(std::string& text, size_t offset) {
  return reinterpret_cast<unsigned char*>(text.data()) + offset;
}

void Require(bool ok) {
  if (!ok) throw Error(codes::kInternal, "OpenSSL refused an operation of the mask \"encrypt\"");
}

std::string ReadKey(Cipher::Use use) {
  if (use == Cipher::Use::kDecrypt && !table::FindSecret(table::Secret::kKey)) {
    throw Error(codes::kMaskKey, "decrypting needs a key, and LAKEPACT_PII_KEY is not set",
                "set it to the key that the run had");
  }
  return table::RequireSecret(table::Secret::kKey);
}

std::string_view KeyVariable() {
  const char* const own = std::getenv("LAKEPACT_PII_KEY");
  return own != nullptr && *own != '\0' ? "LAKEPACT_PII_KEY" : "LAKELOGIC_PII_KEY";
}

void RequireStrong(std::string_view key, std::string_view variable) {
  if (key.size() >= kShortestKey && key != kPublishedKey &&
      std::set(key.begin(), key.end()).size() >= kFewestDistinct) {
    return;
  }
  throw Error(codes::kMaskKey, fmt::format("the key in {} is too weak to encrypt with", variable),
              fmt::format("use a random key, such as one from `openssl rand -base64 32`; it needs "
                          "{} characters or more",
                          kShortestKey));
}

std::string ToBase64Url(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(BytesAt(text, 0), Bytes(bytes), static_cast<int>(bytes.size())));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// Empty unless `encoded` is exactly what `ToBase64Url` gives.
std::string FromBase64Url(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(BytesAt(bytes, 0), Bytes(text), static_cast<int>(text.size()));
  const auto padding = std::ranges::count(text, '=');
  if (size < padding) return "";
  bytes.resize(size - padding);
  return ToBase64Url(bytes) == encoded ? bytes : "";
}

// Empty unless `value` has the form of a token.
std::string TokenOf(std::string_view value) {
  if (!value.starts_with(kPrefix)) return "";
  std::string token = FromBase64Url(value.substr(kPrefix.size()));
  if (token.size() < kBlocksAt + kBlock + kSignature || token.front() != kVersion) token.clear();
  return token;
}

}  // namespace

struct Cipher::Impl {
  std::string variable;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> aes{EVP_CIPHER_CTX_new(),
                                                                      EVP_CIPHER_CTX_free};
  std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> hmac{nullptr, EVP_MAC_CTX_free};

  std::string Sign(std::string_view bytes) const {
    std::string signature(kSignature, '\0');
    size_t size = 0;
    Require(EVP_MAC_init(hmac.get(), nullptr, 0, nullptr) == 1 &&
            EVP_MAC_update(hmac.get(), Bytes(bytes), bytes.size()) == 1 &&
            EVP_MAC_final(hmac.get(), BytesAt(signature, 0), &size, kSignature) == 1);
    return signature;
  }

  bool HasSigned(std::string_view token) const {
    const size_t size = token.size() - kSignature;
    return CRYPTO_memcmp(Sign(token.substr(0, size)).data(), &token[size], kSignature) == 0;
  }

  // In the direction that the context was made for.
  std::string Transform(std::string_view token, std::string_view input) const {
    std::string output(input.size() + kBlock, '\0');
    int size = 0;
    int last = 0;
    Require(EVP_CipherInit_ex2(aes.get(), nullptr, nullptr, Bytes(token.substr(kVectorAt)), -1,
                               nullptr) == 1 &&
            EVP_CipherUpdate(aes.get(), BytesAt(output, 0), &size, Bytes(input),
                             static_cast<int>(input.size())) == 1 &&
            EVP_CipherFinal_ex(aes.get(), BytesAt(output, size), &last) == 1);
    output.resize(size + last);
    return output;
  }
};

Cipher::Cipher(Use use) : Cipher(use, ReadKey(use), KeyVariable()) {}

Cipher::Cipher(Use use, std::string_view key, std::string_view variable)
    : impl_(std::make_unique<Impl>()) {
  if (use == Use::kEncrypt) RequireStrong(key, variable);
  impl_->variable = variable;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> halves{};
  SHA256(Bytes(key), key.size(), halves.data());
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> mac(
      EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  Require(mac != nullptr);
  impl_->hmac.reset(EVP_MAC_CTX_new(mac.get()));
  std::string digest = "SHA256";
  const std::array parameters = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  Require(impl_->hmac && impl_->aes &&
          EVP_MAC_init(impl_->hmac.get(), halves.data(), kBlock, parameters.data()) == 1 &&
          EVP_CipherInit_ex2(impl_->aes.get(), EVP_aes_128_cbc(), &halves[kBlock], nullptr,
                             use == Use::kEncrypt ? 1 : 0, nullptr) == 1);
}

Cipher::~Cipher() = default;

bool Cipher::IsToken(std::string_view value) { return !TokenOf(value).empty(); }

bool Cipher::Opens(std::string_view value) const {
  const std::string token = TokenOf(value);
  return !token.empty() && impl_->HasSigned(token);
}

std::string Cipher::Encrypt(std::string_view text) {
  std::string token(kBlocksAt, kVersion);
  auto seconds = static_cast<uint64_t>(std::time(nullptr));
  for (size_t i = kVectorAt - 1; i > 0; --i, seconds >>= 8) token[i] = static_cast<char>(seconds);
  Require(RAND_bytes(BytesAt(token, kVectorAt), kBlock) == 1);
  token += impl_->Transform(token, text);
  token += impl_->Sign(token);
  return std::string(kPrefix) + ToBase64Url(token);
}

std::string Cipher::Decrypt(std::string_view value) {
  const std::string token = TokenOf(value);
  if (token.empty()) {
    throw Error(codes::kCannotDecrypt, "a value is not one that the mask \"encrypt\" writes",
                "give whole values, which begin with \"enc:\"");
  }
  const std::string_view body = std::string_view(token).substr(0, token.size() - kSignature);
  if (!impl_->HasSigned(token)) {
    throw Error(codes::kCannotDecrypt,
                fmt::format("the key in {} is not the one that encrypted a value, or the value "
                            "has been altered",
                            impl_->variable),
                "set it to the key that the run had");
  }
  return impl_->Transform(body, body.substr(kBlocksAt));
}

}  // namespace lakepact::pipeline
