#include "formats/parquet/stored_groups.h"

#include <arrow/buffer.h>
#include <arrow/type.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>
#include <utility>

#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

int64_t ChunkStart(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : chunk.data_page_offset();
}

// The library's own test fails for a timestamp that has been read back from a footer.
bool IsSameColumn(const parquet::ColumnDescriptor& a, const parquet::ColumnDescriptor& b) {
  return a.path()->ToDotString() == b.path()->ToDotString() &&
         a.schema_node()->field_id() == b.schema_node()->field_id() &&
         a.max_definition_level() == b.max_definition_level() &&
         a.physical_type() == b.physical_type() && a.logical_type()->Equals(*b.logical_type()) &&
         (a.physical_type() != parquet::Type::FIXED_LEN_BYTE_ARRAY ||
          a.type_length() == b.type_length());
}

// The footer has no bounds for a column with NaN or very long text.
bool AddStats(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
              const arrow::DataType& type, RowGroup& group) {
  const std::shared_ptr<parquet::EncodedStatistics> stored = chunk.encoded_statistics();
  if (!stored || !stored->has_null_count) return false;
  ColumnStats& stats = group.columns.emplace_back(ColumnStats{.null_count = stored->null_count});
  if (stored->has_min && stored->has_max) {
    stats.min = columnar::DecodeBound(type, stored->min());
    stats.max = columnar::DecodeBound(type, stored->max());
  } else if (stored->null_count != chunk.num_values()) {
    return false;
  }
  group.leaf_stats.push_back(std::make_shared<parquet::EncodedStatistics>(*stored));
  group.leaf_stats.back()->set_is_signed(column.sort_order() == parquet::SortOrder::SIGNED);
  return true;
}

}  // namespace

StoredGroups::StoredGroups(FileSystem& fs, const std::string& path, const RowGroupEncoder& encoder)
    : path_(path),
      encoder_(encoder),
      file_(fs.Open(path)),
      input_(path, file_),
      sealed_(path, file_) {}

std::optional<RowGroup> StoredGroups::Take(size_t index) const {
  const parquet::SchemaDescriptor& layout = *input_.metadata().schema();
  if (!sealed_.has_seal() || layout.num_columns() != encoder_.layout().num_columns())
    return std::nullopt;
  RowGroup group{.metadata = input_.metadata().Subset({static_cast<int>(index)})};
  const auto chunks = group.metadata->RowGroup(0);
  group.first_byte = ChunkStart(*chunks->ColumnChunk(0));
  int64_t end = group.first_byte;
  for (int leaf = 0; leaf < layout.num_columns(); ++leaf) {
    const auto chunk = chunks->ColumnChunk(leaf);
    const parquet::ColumnDescriptor& column = *layout.Column(leaf);
    // The leaves of a nested column do not tell how many of its own values are null.
    if (!layout.GetColumnRoot(leaf)->is_primitive() ||
        !IsSameColumn(column, *encoder_.layout().Column(leaf)) ||
        chunk->compression() != encoder_.properties()->compression(column.path()) ||
        !AddStats(*chunk, column, *input_.schema()->field(leaf)->type(), group)) {
      return std::nullopt;
    }
    end = ChunkStart(*chunk) + chunk->total_compressed_size();
  }
  group.bytes = columnar::Unwrap(arrow::AllocateBuffer(end - group.first_byte));
  const std::span bytes(group.bytes->mutable_data_as<char>(),
                        static_cast<size_t>(group.bytes->size()));
  if (sealed_.ReadAt(group.first_byte, bytes) != bytes.size()) {
    throw Error(codes::kCorrupt, path_ + " ends inside a row group");
  }
  return group;
}

}  // namespace lakepact::datafile
