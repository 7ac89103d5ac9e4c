#include "check/masking/mask_values.h"

#include <arrow/array/builder_binary.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "check/masking/cipher.h"
#include "check/masking/masks.h"
#include "check/masking/partial_mask.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/secrets/secrets.h"

namespace lakepact::pipeline {
namespace {

using columnar::ArrayPtr;
using contract::Mask;

template <typename Transform>
ArrayPtr MapText(const ArrayPtr& source, Transform transform) {
  const ArrayPtr text = columnar::Plain(source);
  const columnar::ValueBytes values(*text);
  arrow::StringBuilder builder;
  for (int64_t i = 0; i < text->length(); ++i) {
    columnar::Check(text->IsNull(i) ? builder.AppendNull() : builder.Append(transform(values[i])));
  }
  return columnar::Unwrap(builder.Finish());
}

class Hasher {
 public:
  explicit Hasher(std::string salt) : salted_(std::move(salt)), salt_size_(salted_.size()) {}

  std::string operator()(std::string_view value) {
    salted_.replace(salt_size_, std::string::npos, value);
    std::array<unsigned char, 32> digest{};
    if (EVP_Digest(salted_.data(), salted_.size(), digest.data(), nullptr, sha256_.get(),
                   nullptr) != 1) {
      throw Error(codes::kInternal, "SHA-256 is not available");
    }
    // `fmt` would take several times as long as the hash itself.
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string hex(2 * digest.size(), '0');
    for (size_t i = 0; i < digest.size(); ++i) {
      hex[2 * i] = kDigits[digest[i] >> 4];
      hex[2 * i + 1] = kDigits[digest[i] & 0xF];
    }
    return hex;
  }

 private:
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha256_{EVP_MD_fetch(nullptr, "SHA256", nullptr),
                                                          EVP_MD_free};
  std::string salted_;
  size_t salt_size_;
};

bool IsDigest(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// A column that is only copied needs no salt.
ArrayPtr Hash(const contract::Field& field, const ArrayPtr& text) {
  std::optional<Hasher> hasher;
  return MapText(text, [&](std::string_view value) {
    if (field.already_masked && IsResultOfMask(field, value)) return std::string(value);
    if (!hasher) hasher.emplace(table::RequireSecret(table::Secret::kSalt));
    return (*hasher)(value);
  });
}

void RequireOwnKey(const contract::Field& field, std::string_view token) {
  if (!table::FindSecret(table::Secret::kKey) || Cipher(Cipher::Use::kDecrypt).Opens(token)) return;
  throw Error(codes::kMaskKey,
              fmt::format("\"{}\" comes encrypted with another key than the one that is set",
                          field.stored_name()),
              "set LAKEPACT_PII_KEY to that key; `lakepact table mask` encrypts a table under a "
              "new one");
}

// A batch comes from one file, so its first token stands for the others.
ArrayPtr Encrypt(const contract::Field& field, const ArrayPtr& text) {
  std::optional<Cipher> cipher;
  bool knows_key = false;
  return MapText(text, [&](std::string_view value) {
    if (field.already_masked && IsResultOfMask(field, value)) {
      if (value != kRedacted && !std::exchange(knows_key, true)) RequireOwnKey(field, value);
      return std::string(value);
    }
    if (!cipher) cipher.emplace(Cipher::Use::kEncrypt);
    return cipher->Encrypt(value);
  });
}

ArrayPtr Partial(const contract::Field& field, const ArrayPtr& text) {
  return MapText(text, [&](std::string_view value) {
    const bool stays = field.already_masked && IsResultOfMask(field, value);
    return stays ? std::string(value) : MaskPartly(field.mask_format, value);
  });
}

}  // namespace

ArrayPtr Redact(const arrow::Array& text) {
  const auto zeros = arrow::Buffer::FromVector(std::vector<int32_t>(text.length()));
  return std::make_shared<arrow::DictionaryArray>(
      arrow::dictionary(arrow::int32(), arrow::utf8()),
      std::make_shared<arrow::Int32Array>(text.length(), zeros, columnar::Validity(text)),
      columnar::TextArray({kRedacted}));
}

// A column that was redacted may have been given another mask since.
bool IsResultOfMask(const contract::Field& field, std::string_view value) {
  if (value == kRedacted) return true;
  switch (field.mask) {
    case Mask::kHash:
      return IsDigest(value);
    case Mask::kEncrypt:
      return Cipher::IsToken(value);
    case Mask::kPartial:
      return value.contains('*') || !(field.mask_format.empty() || field.mask_format.contains('*'));
    default:
      return false;
  }
}

ArrayPtr HashWith(const std::string& salt, const ArrayPtr& text) {
  return MapText(text, Hasher(salt));
}

ArrayPtr MaskValues(const contract::Field& field, const ArrayPtr& values) {
  if (!HoldsAMask(field)) return values;
  if (field.mask == Mask::kNone) {
    columnar::NestedParts parts = columnar::Split(values);
    for (size_t i = 0; i < parts.children.size(); ++i) {
      parts.children[i] = columnar::Plain(MaskValues(field.type.children[i], parts.children[i]));
    }
    return columnar::Assemble(values->type(), parts);
  }
  if (field.type.kind != contract::TypeKind::kString)
    return columnar::Nulls(values->type(), values->length());
  switch (field.mask) {
    case Mask::kNullify:
      return columnar::Nulls(arrow::utf8(), values->length());
    case Mask::kHash:
      return Hash(field, values);
    case Mask::kPartial:
      return Partial(field, values);
    case Mask::kEncrypt:
      return Encrypt(field, values);
    default:
      return Redact(*values);
  }
}

}  // namespace lakepact::pipeline
