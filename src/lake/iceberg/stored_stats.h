#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "formats/avro/value.h"
#include "lakepact/iceberg/data_file.h"

namespace lakepact::iceberg {

/// The maps of sizes, counts and bounds in one DataFile record, still encoded. They are most of a
/// manifest, and a scan needs few of their values or none. Points into the record's bytes, and
/// throws Error with kCorrupt.
class StoredStats {
 public:
  /// Notes where an unread map starts.
  void Remember(DataFileField field, avro::Value map) {
    maps_[IndexOf(field)] = {&map.type(), map.decoder()};
  }

  std::optional<int64_t> Count(DataFileField field, int column_id) const;
  std::optional<std::string> Bound(DataFileField field, int column_id) const;
  /// Decodes all the maps.
  void CopyTo(DataFile& file) const;

 private:
  struct Map {
    /// Null if the record lacks the map.
    const avro::Type* type = nullptr;
    avro::Decoder start{{}};
  };

  static constexpr std::array kFields = {
      DataFileField::kColumnSizes,    DataFileField::kValueCounts, DataFileField::kNullValueCounts,
      DataFileField::kNanValueCounts, DataFileField::kLowerBounds, DataFileField::kUpperBounds};

  static constexpr size_t IndexOf(DataFileField field) {
    size_t index = 0;
    while (kFields.at(index) != field) ++index;
    return index;
  }

  template <typename T>
  std::optional<T> Find(DataFileField field, int column_id) const;

  std::array<Map, kFields.size()> maps_;
};

}  // namespace lakepact::iceberg
