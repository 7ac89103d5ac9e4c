#pragma once

// Pieces of the Avro schemas that Iceberg files carry, as JSON text.

#include <span>
#include <string>
#include <string_view>

#include "formats/avro/codec.h"

namespace lakepact::iceberg {

/// `type` is JSON, or the bare name of a primitive type. `name` must be an Avro name.
std::string AvroField(int id, std::string_view name, std::string_view type, bool required);
std::string AvroRecord(std::string_view name, std::span<const std::string> fields);
std::string AvroArray(int element_id, std::string_view type);
/// A map with int keys. The id of its value follows that of its key.
std::string AvroIntMap(int key_id, std::string_view value_type);

/// `name` with only ASCII letters, digits and underscores, escaped as Java escapes them.
std::string AvroName(std::string_view name);

// Each throws Error with kInvalidArgument.
avro::Codec RequireCodec(std::string_view name);
void CheckFormatVersion(int version);

}  // namespace lakepact::iceberg
