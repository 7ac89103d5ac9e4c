#pragma once

// The Avro form of a DataFile, for any order and choice of its fields.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/avro/encoder.h"
#include "formats/avro/value.h"
#include "lake/iceberg/partition_tuple.h"
#include "lake/iceberg/stored_stats.h"
#include "lakepact/iceberg/data_file.h"
#include "lakepact/iceberg/types.h"

namespace lakepact::iceberg {

/// The fields of a format version, in the specification's order. `optional_fields`, if given,
/// limits the optional ones.
std::vector<DataFileField> DataFileFields(
    int format_version, const std::optional<std::vector<DataFileField>>& optional_fields);

/// Immutable and thread-safe.
struct DataFileEncoder {
  /// In wire order.
  std::vector<DataFileField> fields;
  std::vector<Field> partition_type;

  std::string AvroSchema() const;
  void Encode(const DataFile& file, avro::Encoder& out) const;
};

/// Gives their ids to the fields of a DataFile that a writer stored by name alone.
void AssignDataFileIds(avro::Schema& schema);

/// Decodes the records of one writer's schema. Thread-safe. Throws Error with kCorrupt.
class DataFileDecoder {
 public:
  DataFileDecoder(const avro::Type& stored, std::span<const Field> partition_type,
                  bool column_stats);

  /// Sets the members of `file` that the record has a value for. Column statistics that are not
  /// decoded are noted in `stats`, if given.
  void Decode(avro::Value record, DataFile& file, StoredStats* stats = nullptr) const;

 private:
  void DecodeField(DataFileField field, avro::Value value, DataFile& file,
                   StoredStats* stats) const;

  PartitionDecoder partition_;
  bool column_stats_;
};

/// The type of a record's field. Throws Error with kCorrupt if the record lacks it.
const avro::Type& RequireField(const avro::Type& record, int id, std::string_view name);

/// An enum that is stored as its number, from 0 to `last`.
template <typename Enum>
Enum DecodeEnum(avro::Value value, Enum last, std::string_view name) {
  const int32_t number = value.Int();
  if (number < 0 || number > static_cast<int>(last)) {
    avro::ThrowCorrupt(std::string(name) + " has the unknown value " + std::to_string(number));
  }
  return static_cast<Enum>(number);
}

}  // namespace lakepact::iceberg
