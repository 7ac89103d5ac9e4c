#include "support/secrets/secrets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "support/base/text.h"

namespace lakepact::table {
namespace {

// A check value is this, or `scrypt:COST:NONCE:DIGEST`, where scrypt's N is 2 to the power of COST.
constexpr std::string_view kUnsalted = "unsalted";
constexpr int kQuickCost = 7;
constexpr int kSlowCost = 14;
constexpr int kHighestCost = 20;

std::string Variable(const char* name) {
  const char* const found = std::getenv(name);
  return found == nullptr ? "" : found;
}

std::string_view VariableOf(Secret secret) {
  return secret == Secret::kSalt ? "LAKEPACT_PII_SALT" : "LAKEPACT_PII_KEY";
}

constexpr int kPunctuation = 3;

int ClassOf(unsigned char c) {
  if (std::isdigit(c) != 0) return 0;
  if (std::islower(c) != 0) return 1;
  return std::isupper(c) != 0 ? 2 : kPunctuation;
}

// Words and numbers that a person chose keep to one class of characters for several in a row.
bool LooksRandom(std::string_view text) {
  size_t changes = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    const int before = ClassOf(text[i - 1]);
    const int after = ClassOf(text[i]);
    if (before != after && before != kPunctuation && after != kPunctuation) ++changes;
  }
  return text.size() >= 32 && std::set(text.begin(), text.end()).size() >= 12 &&
         changes * 3 >= text.size();
}

// The digest has only four bytes. That is enough to catch a mistake, while a brute-force search
// finds many wrong secrets that match too.
std::string Derive(std::string_view text, int cost, std::string_view nonce) {
  constexpr uint64_t kBlockSize = 8;
  constexpr uint64_t kMostMemory = uint64_t{2} << 30;
  std::array<unsigned char, 4> digest{};
  if (EVP_PBE_scrypt(text.data(), text.size(), reinterpret_cast<const unsigned char*>(nonce.data()),
                     nonce.size(), uint64_t{1} << cost, kBlockSize, 1, kMostMemory, digest.data(),
                     digest.size()) != 1) {
    throw Error(codes::kInternal, "scrypt is not available");
  }
  return fmt::format("scrypt:{}:{}:{:02x}", cost, nonce, fmt::join(digest, ""));
}

bool Test(const std::string& check, const std::string& text) {
  const std::vector<std::string_view> parts = Split(check, ':');
  const int64_t cost = parts.size() == 4 ? ParseInt64(parts[1]).value_or(0) : 0;
  if (cost < 1 || cost > kHighestCost || parts[0] != "scrypt") {
    throw Error(codes::kCorrupt,
                fmt::format("\"{}\" is not the check value of a salt or a key", Printable(check)),
                "restore the table's newest schema file from a backup");
  }
  return Derive(text, static_cast<int>(cost), parts[2]) == check;
}

std::string WayOn(Secret secret, const std::string& check) {
  if (check == kUnsalted) return "unset the salt, and set LAKEPACT_PII_UNSALTED=true";
  if (secret == Secret::kSalt) {
    return "set LAKEPACT_PII_SALT to that salt; hashes cannot be converted, so another salt needs "
           "a new table, loaded from the real values";
  }
  return "set LAKEPACT_PII_KEY to that key; `lakepact table mask` encrypts a table under a new one";
}

}  // namespace

std::optional<Secret> SecretOf(std::string_view strategy) {
  if (strategy == "hash") return Secret::kSalt;
  return strategy == "encrypt" ? std::optional(Secret::kKey) : std::nullopt;
}

std::string_view NameOf(Secret secret) { return secret == Secret::kSalt ? "salt" : "key"; }

std::string CheckOption(Secret secret) { return fmt::format("lakepact.{}-check", NameOf(secret)); }

std::optional<std::string> FindSecret(Secret secret) {
  const bool is_salt = secret == Secret::kSalt;
  for (const char* const name : {is_salt ? "LAKEPACT_PII_SALT" : "LAKEPACT_PII_KEY",
                                 is_salt ? "LAKELOGIC_PII_SALT" : "LAKELOGIC_PII_KEY"}) {
    if (std::string text = Variable(name); !text.empty()) return text;
  }
  const std::string unsalted = AsciiLower(Variable("LAKEPACT_PII_UNSALTED"));
  if (is_salt && (unsalted == "true" || unsalted == "1")) return "";
  return std::nullopt;
}

std::string RequireSecret(Secret secret) {
  if (std::optional<std::string> text = FindSecret(secret)) return *std::move(text);
  const bool is_salt = secret == Secret::kSalt;
  throw Error(codes::kMaskKey,
              fmt::format("the mask \"{}\" needs a {}, and {} is not set",
                          is_salt ? "hash" : "encrypt", NameOf(secret), VariableOf(secret)),
              fmt::format("set it to a random {}, such as one from `openssl rand -base64 32`, and "
                          "keep a copy{}",
                          NameOf(secret),
                          is_salt ? "; to go on with a table that was hashed without a salt, set "
                                    "LAKEPACT_PII_UNSALTED=true"
                                  : ""));
}

std::string MakeCheck(std::string_view text, std::string_view place) {
  if (text.empty()) return std::string(kUnsalted);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> nonce{};
  SHA256(reinterpret_cast<const unsigned char*>(place.data()), place.size(), nonce.data());
  return Derive(text, LooksRandom(text) ? kQuickCost : kSlowCost,
                fmt::format("{:02x}", fmt::join(std::span(nonce).first(8), "")));
}

bool MatchesCheck(const std::string& check, const std::string& text) {
  if (check == kUnsalted || text.empty()) return check == kUnsalted && text.empty();
  static std::mutex mutex;
  static std::set<std::pair<std::string, std::string>> matched;
  const std::scoped_lock lock(mutex);
  if (matched.contains({check, text})) return true;
  if (!Test(check, text)) return false;
  matched.emplace(check, text);
  return true;
}

void RequireMatchingSecret(Secret secret, const std::string& check, std::string_view table) {
  if (check.empty()) {
    RequireSecret(secret);
    return;
  }
  const std::optional<std::string> text = FindSecret(secret);
  if (text && MatchesCheck(check, *text)) return;
  std::string cause = fmt::format("with another {} than the one that is set", NameOf(secret));
  if (check == kUnsalted) {
    cause = "without a salt";
  } else if (!text || text->empty()) {
    cause = fmt::format("with a {}, and {} is not set", NameOf(secret), VariableOf(secret));
  }
  throw Error(
      codes::kMaskKey,
      fmt::format("{} was {} {}", table, secret == Secret::kSalt ? "hashed" : "encrypted", cause),
      WayOn(secret, check));
}

std::string StoredCheck(const std::map<std::string, std::string>& options, Secret secret) {
  const auto found = options.find(CheckOption(secret));
  return found == options.end() ? "" : found->second;
}

}  // namespace lakepact::table
