#include "run/pass/comparable.h"

#include <string>
#include <vector>

#include "check/masking/cipher.h"
#include "check/masking/mask_values.h"
#include "support/columnar/select.h"

namespace lakepact::pipeline {
namespace {

std::string Opened(Cipher& cipher, std::string_view value) {
  try {
    return cipher.Decrypt(value);
  } catch (const Error& error) {
    if (error.code() != codes::kCannotDecrypt) throw;
    return std::string(value);
  }
}

}  // namespace

columnar::ArrayPtr HashText(const columnar::ArrayPtr& text) {
  return MaskValues({.mask = contract::Mask::kHash}, text);
}

columnar::ArrayPtr HashRest(const columnar::ArrayPtr& text) {
  return MaskValues({.mask = contract::Mask::kHash, .already_masked = true}, text);
}

void AddConversions(rules::Context& context) {
  context.hash = HashText;
  context.hash_rest = HashRest;
  context.decrypt = DecryptText;
  context.has_salt = table::FindSecret(table::Secret::kSalt).has_value();
}

columnar::ArrayPtr DecryptText(const columnar::ArrayPtr& text) {
  const columnar::ArrayPtr plain = columnar::Plain(text);
  const columnar::ValueBytes values(*plain);
  Cipher cipher(Cipher::Use::kDecrypt);
  std::vector<std::string> opened(plain->length());
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (plain->IsValid(row)) opened[row] = Opened(cipher, values[row]);
  }
  return columnar::WithNulls(columnar::TextArray({opened.begin(), opened.end()}),
                             columnar::NullRows(*plain));
}

}  // namespace lakepact::pipeline
