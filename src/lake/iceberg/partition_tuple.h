#pragma once

// The Avro form of a partition tuple.

#include <span>
#include <string>
#include <vector>

#include "formats/avro/encoder.h"
#include "formats/avro/value.h"
#include "lakepact/datum.h"
#include "lakepact/iceberg/types.h"

namespace lakepact::iceberg {

/// Throws Error with kInvalidArgument for a type that cannot be a partition's.
std::string PartitionAvroSchema(std::span<const Field> type);

/// Throws Error with kInvalidArgument if the values do not fit the type.
void EncodePartition(std::span<const Field> type, std::span<const Datum> values,
                     avro::Encoder& out);

/// Decodes the tuples of one writer's schema. Thread-safe.
class PartitionDecoder {
 public:
  /// An empty `wanted` keeps the stored positions and types. Otherwise fields are matched by id,
  /// or by position if the stored ids are not those of `wanted`.
  PartitionDecoder(const avro::Type& stored, std::span<const Field> wanted);

  size_t width() const { return width_; }
  /// `values` holds `width()` nulls.
  void Decode(avro::Value record, std::span<Datum> values) const;

 private:
  struct Slot {
    size_t position = 0;
    TypeId type = TypeId::kUnknown;
  };
  std::vector<Slot> slots_;
  size_t width_;
};

}  // namespace lakepact::iceberg
