#include "lakepact/iceberg/partition.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

constexpr std::array<std::string_view, 8> kTransformNames = {
    "identity", "year", "month", "day", "hour", "void", "bucket", "truncate"};

}  // namespace

Transform Transform::Parse(std::string_view text) {
  const size_t open = text.find('[');
  const std::string name = AsciiLower(text.substr(0, open));
  const auto kind =
      static_cast<Kind>(std::ranges::find(kTransformNames, name) - kTransformNames.begin());
  if (open == std::string_view::npos) {
    if (kind < Kind::kBucket) return {.kind = kind};
  } else if ((kind == Kind::kBucket || kind == Kind::kTruncate) && text.ends_with(']')) {
    const auto number = ParseInt64(text.substr(open + 1, text.size() - open - 2));
    if (number > 0 && std::in_range<int>(*number)) {
      return {.kind = kind, .parameter = static_cast<int>(*number)};
    }
  }
  return {.kind = Kind::kUnknown, .unknown_name = std::string(text)};
}

std::string Transform::ToString() const {
  if (kind == Kind::kUnknown) return unknown_name;
  const std::string_view name = kTransformNames[static_cast<size_t>(kind)];
  return kind < Kind::kBucket ? std::string(name) : fmt::format("{}[{}]", name, parameter);
}

Type Transform::ResultType(const Type& source) const {
  switch (kind) {
    case Kind::kIdentity:
    case Kind::kVoid:
    case Kind::kTruncate:
      return source;
    case Kind::kDay:
      return {.id = TypeId::kDate};
    case Kind::kUnknown:
      return {.id = TypeId::kUnknown};
    default:
      return {.id = TypeId::kInt};
  }
}

std::vector<Field> PartitionType(const PartitionSpec& spec, const Schema& schema) {
  std::vector<Field> fields;
  for (const PartitionField& field : spec.fields) {
    const Field* source = schema.FindField(field.source_id);
    fields.push_back(
        {.id = field.field_id,
         .name = field.name,
         .type = field.transform.ResultType(source != nullptr ? source->type : Type{})});
  }
  return fields;
}

}  // namespace lakepact::iceberg
