#pragma once

// Lets the descriptions of data and index files cross to another process.

#include "lake/paimon/index.h"
#include "lake/paimon/manifest.h"
#include "lake/paimon/snapshot.h"
#include "support/base/wire.h"

namespace lakepact::paimon {

LAKEPACT_WIRE(SimpleStats, min_values, max_values, null_counts);
LAKEPACT_WIRE(DataFileMeta, file_name, file_size, row_count, min_key, max_key, key_stats,
              value_stats, min_sequence_number, max_sequence_number, schema_id, level, extra_files,
              creation_time, delete_row_count, embedded_index, file_source, value_stats_cols,
              external_path, first_row_id, write_cols);
LAKEPACT_WIRE(ManifestEntry, kind, partition, bucket, total_buckets, file, has_unknown_fields);
LAKEPACT_WIRE(VectorRange, data_file, offset, length, cardinality);
LAKEPACT_WIRE(IndexEntry, partition, bucket, type, file_name, file_size, row_count, ranges,
              external_path, has_unknown_fields);
LAKEPACT_WIRE(Snapshot, id, schema_id, base_manifest_list, base_manifest_list_size,
              delta_manifest_list, delta_manifest_list_size, index_manifest, commit_user,
              commit_identifier, commit_kind, time_millis, log_offsets, total_record_count,
              delta_record_count, watermark, statistics, properties, uuid, next_row_id);

}  // namespace lakepact::paimon
