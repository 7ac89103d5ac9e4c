#include "sinks/partitions/partition_name.h"

#include <fmt/format.h>
#include <type_traits>
#include <variant>

#include "lake/paimon/partition_text.h"
#include "lakepact/diagnostic.h"

namespace lakepact::sink {
namespace {

std::string TextOf(const Datum& value, const DataType& type) {
  return std::visit(
      [&]<typename T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "null";
        } else {
          const bool is_zoned = type.root == TypeRoot::kTimestampLtz;
          if (IsText(type) || !paimon::HasPartitionText(type, is_zoned)) {
            return fmt::to_string(held);
          }
          try {
            return paimon::PartitionText(value, type, is_zoned);
          } catch (const Error&) {
            // A rejected row may hold a year that no folder can be named after.
            return fmt::to_string(held);
          }
        }
      },
      value);
}

}  // namespace

std::string NamePartition(std::span<const Datum> values, std::span<const DataField> columns) {
  std::string name;
  for (size_t i = 0; i < columns.size(); ++i) {
    name += fmt::format("{}{}={}", i == 0 ? "" : "/", columns[i].name,
                        TextOf(values[i], columns[i].type));
  }
  return name;
}

}  // namespace lakepact::sink
