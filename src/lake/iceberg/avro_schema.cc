#include "lake/iceberg/avro_schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>
#include <array>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

std::string TypeJson(std::string_view type) {
  return type.starts_with('{') ? std::string(type) : fmt::format("\"{}\"", type);
}

bool IsLetter(int32_t c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

}  // namespace

std::string AvroField(int id, std::string_view name, std::string_view type, bool required) {
  const std::string json = TypeJson(type);
  return fmt::format(R"({{"name":"{}","type":{},"field-id":{}}})", name,
                     required ? json : fmt::format(R"(["null",{}],"default":null)", json), id);
}

std::string AvroRecord(std::string_view name, std::span<const std::string> fields) {
  return fmt::format(R"({{"type":"record","name":"{}","fields":[{}]}})", name,
                     fmt::join(fields, ","));
}

std::string AvroArray(int element_id, std::string_view type) {
  return fmt::format(R"({{"type":"array","items":{},"element-id":{}}})", TypeJson(type),
                     element_id);
}

std::string AvroIntMap(int key_id, std::string_view value_type) {
  const std::array fields = {AvroField(key_id, "key", "int", true),
                             AvroField(key_id + 1, "value", value_type, true)};
  return fmt::format(R"({{"type":"array","items":{},"logicalType":"map"}})",
                     AvroRecord(fmt::format("k{}_v{}", key_id, key_id + 1), fields));
}

std::string AvroName(std::string_view name) {
  std::string result = name.empty() || IsDigit(name[0]) ? "_" : "";
  while (!name.empty()) {
    int32_t c = 0;
    auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(name.data()),
                                   static_cast<utf8proc_ssize_t>(name.size()), &c);
    if (length < 1) {
      c = static_cast<uint8_t>(name[0]);
      length = 1;
    }
    result += IsLetter(c) || IsDigit(c) ? std::string(1, name[0]) : fmt::format("_x{:X}", c);
    name.remove_prefix(static_cast<size_t>(length));
  }
  return result;
}

avro::Codec RequireCodec(std::string_view name) {
  if (const auto codec = avro::FindCodec(name)) return *codec;
  throw Error(codes::kInvalidArgument, fmt::format("{:?} is not an Avro codec", name),
              "use null, deflate, snappy or zstandard");
}

void CheckFormatVersion(int version) {
  if (version >= 1 && version <= 3) return;
  throw Error(codes::kInvalidArgument, fmt::format("there is no format version {}", version),
              "use 1, 2 or 3");
}

}  // namespace lakepact::iceberg
