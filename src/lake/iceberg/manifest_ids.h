#pragma once

#include <array>

#include "formats/avro/schema.h"

/// The fields of a manifest entry.
namespace lakepact::iceberg::entry_ids {

inline constexpr avro::NamedId kStatus{"status", 0};
inline constexpr avro::NamedId kSnapshotId{"snapshot_id", 1};
inline constexpr avro::NamedId kDataFile{"data_file", 2};
inline constexpr avro::NamedId kSequenceNumber{"sequence_number", 3};
inline constexpr avro::NamedId kFileSequenceNumber{"file_sequence_number", 4};
inline constexpr std::array kAll = {kStatus, kSnapshotId, kDataFile, kSequenceNumber,
                                    kFileSequenceNumber};

}  // namespace lakepact::iceberg::entry_ids
