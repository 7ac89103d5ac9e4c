#include "support/columnar/byte_text.h"

#include <arrow/array/builder_binary.h>
#include <arrow/type_traits.h>

#include "support/columnar/leaves.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

constexpr size_t kEscapeSize = 4;

std::string Escaped(char c) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const auto byte = static_cast<unsigned char>(c);
  return {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 0xF]};
}

ArrayPtr SpellLeaf(const ArrayPtr& leaf) {
  if (leaf->type_id() == arrow::Type::EXTENSION) return leaf;
  const ArrayPtr plain = Plain(leaf);
  if (plain->type_id() != arrow::Type::BINARY) return leaf;
  const ValueBytes values(*plain);
  arrow::StringBuilder builder;
  for (int64_t i = 0; i < plain->length(); ++i) {
    Check(plain->IsNull(i) ? builder.AppendNull() : builder.Append(SpellBytes(values[i])));
  }
  return Unwrap(builder.Finish());
}

}  // namespace

bool IsPostgresHex(std::string_view text) {
  return text.starts_with("\\x") && text.size() % 2 == 0 &&
         text.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
}

std::string SpellBytes(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (IsPlainByte(c)) {
      text += c;
    } else {
      text += Escaped(c);
    }
  }
  if (bytes.size() > 1 && IsPostgresHex(text)) text.replace(kEscapeSize, 1, Escaped(bytes[1]));
  return text;
}

ArrayPtr WithBytesSpelled(const ArrayPtr& array) { return MapLeaves(array, SpellLeaf); }

}  // namespace lakepact::columnar
