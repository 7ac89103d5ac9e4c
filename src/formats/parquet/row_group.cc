#include "formats/parquet/row_group.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/chunked_array.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>
#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/datafile/dictionary.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

using columnar::Check;
using columnar::Unwrap;

constexpr size_t kMaxFooterBoundBytes = 4096;
constexpr int64_t kSmallChunkRows = 256;
constexpr int64_t kSmallChunkBytes = 8 << 10;
constexpr int64_t kValuesPerStep = 4096;

arrow::Compression::type ParseCompression(const std::string& name) {
  const std::string lower = AsciiLower(name);
  if (lower == "zstd") return arrow::Compression::ZSTD;
  if (lower == "snappy") return arrow::Compression::SNAPPY;
  if (lower == "gzip") return arrow::Compression::GZIP;
  // Parquet's LZ4_RAW. Readers disagree on the framing of its older LZ4 codec.
  if (lower == "lz4" || lower == "lz4_raw") return arrow::Compression::LZ4;
  if (lower == "none" || lower == "uncompressed") return arrow::Compression::UNCOMPRESSED;
  throw Error(codes::kUnsupported, "the file compression \"" + name + "\" is not supported",
              "use zstd, snappy, gzip, lz4 or none");
}

std::shared_ptr<parquet::WriterProperties> BaseProperties(const WriterOptions& options) {
  const arrow::Compression::type compression = ParseCompression(options.compression);
  parquet::WriterProperties::Builder builder;
  builder.compression(compression)
      ->data_page_version(parquet::ParquetDataPageVersion::V1)
      ->encoding(parquet::Encoding::PLAIN)
      ->enable_store_decimal_as_integer()
      ->enable_page_checksum()
      ->write_batch_size(kValuesPerStep)
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      // Bounds of any length reach the caller. The page index, which is not copied to the file,
      // keeps them out of the page headers.
      ->max_statistics_size(std::numeric_limits<int32_t>::max())
      ->enable_write_page_index();
  if (compression == arrow::Compression::ZSTD) builder.compression_level(options.compression_level);
  return builder.build();
}

// A top-level column of one row group, in the form in which it is encoded.
struct Column {
  std::shared_ptr<arrow::ChunkedArray> values;
  // Set if `values` are indexes into it.
  std::shared_ptr<arrow::Array> dictionary;
};

// Whether the encoder would spend more on starting each chunk than on its values. Joining them
// holds the column twice, which is not worth it for a few rows that are wide.
bool HasSmallChunks(const arrow::ChunkedArray& values) {
  const int64_t chunks = values.num_chunks();
  return chunks > 1 && values.length() / chunks < kSmallChunkRows &&
         Unwrap(arrow::util::ReferencedBufferSize(values)) / chunks < kSmallChunkBytes;
}

Column Gather(const arrow::RecordBatchVector& batches, int index) {
  auto values = std::make_shared<arrow::ChunkedArray>(GatherColumn(batches, index));
  if (values->type()->id() == arrow::Type::DICTIONARY) {
    const auto& encoded = static_cast<const arrow::DictionaryArray&>(*values->chunk(0));
    return {.values = values, .dictionary = encoded.dictionary()};
  }
  if (HasSmallChunks(*values)) {
    values = std::make_shared<arrow::ChunkedArray>(Unwrap(arrow::Concatenate(values->chunks())));
  }
  return {.values = values};
}

template <typename Type>
bool HasNan(const arrow::ChunkedArray& values) {
  return std::ranges::any_of(values.chunks(), [](const auto& chunk) {
    const auto* numbers = static_cast<const arrow::NumericArray<Type>&>(*chunk).raw_values();
    for (int64_t row = 0, rows = chunk->length(); row < rows; ++row) {
      if (std::isnan(numbers[row]) && chunk->IsValid(row)) return true;
    }
    return false;
  });
}

bool HasNan(const arrow::ChunkedArray& values) {
  const arrow::Type::type type = values.type()->id();
  return (type == arrow::Type::FLOAT && HasNan<arrow::FloatType>(values)) ||
         (type == arrow::Type::DOUBLE && HasNan<arrow::DoubleType>(values));
}

bool IsInteger(const parquet::ColumnDescriptor& column) {
  return column.physical_type() == parquet::Type::INT32 ||
         column.physical_type() == parquet::Type::INT64;
}

// Every entry is in use, so the rows need not be looked at.
std::shared_ptr<parquet::EncodedStatistics> DictionaryStats(const Column& column) {
  const auto& entries = static_cast<const arrow::StringArray&>(*column.dictionary);
  std::string_view min = entries.GetView(0);
  std::string_view max = min;
  for (int64_t i = 1; i < entries.length(); ++i) {
    min = std::min(min, entries.GetView(i));
    max = std::max(max, entries.GetView(i));
  }
  auto stats = std::make_shared<parquet::EncodedStatistics>();
  stats->set_min(std::string(min)).set_max(std::string(max));
  stats->set_null_count(column.values->null_count());
  return stats;
}

void CollectStats(const arrow::Schema& schema, const std::vector<Column>& columns,
                  RowGroup& group) {
  for (const Column& column : columns) {
    group.columns.push_back(
        {.null_count = column.values->null_count(), .has_nan = HasNan(*column.values)});
  }
  const parquet::SchemaDescriptor& layout = *group.metadata->schema();
  const auto chunks = group.metadata->RowGroup(0);
  for (int leaf = 0; leaf < layout.num_columns(); ++leaf) {
    const parquet::schema::Node& root = *layout.GetColumnRoot(leaf);
    const int index = layout.group_node()->FieldIndex(root);
    const auto stats = columns[index].dictionary ? DictionaryStats(columns[index])
                                                 : chunks->ColumnChunk(leaf)->encoded_statistics();
    group.leaf_stats.push_back(stats);
    if (!stats) continue;
    ColumnStats& column = group.columns[index];
    if (root.is_primitive() && stats->has_min && stats->has_max) {
      column.min = columnar::DecodeBound(*schema.field(index)->type(), stats->min());
      column.max = columnar::DecodeBound(*schema.field(index)->type(), stats->max());
    }
    // Some engines order NaN above all numbers and would skip it on the strength of a bound.
    const parquet::Type::type type = layout.Column(leaf)->physical_type();
    const bool is_float = type == parquet::Type::FLOAT || type == parquet::Type::DOUBLE;
    if (column.has_nan || (is_float && !root.is_primitive()) ||
        std::max(stats->min().size(), stats->max().size()) > kMaxFooterBoundBytes) {
      stats->ClearMinMax();
      stats->is_min_value_exact = stats->is_max_value_exact = std::nullopt;
    }
    stats->set_is_signed(layout.Column(leaf)->sort_order() == parquet::SortOrder::SIGNED);
  }
}

RowGroup WriteColumns(const arrow::Schema& schema, const std::vector<Column>& columns,
                      std::shared_ptr<parquet::WriterProperties> properties) {
  constexpr std::string_view kContext = "cannot encode a Parquet row group";
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(),
                                                              sink, std::move(properties)),
                             codes::kInternal, kContext);
  Check(writer->NewRowGroup(), codes::kInternal, kContext);
  for (const Column& column : columns) {
    Check(writer->WriteColumnChunk(column.values), codes::kInternal, kContext);
  }
  Check(writer->Close(), codes::kInternal, kContext);
  return {.bytes = Unwrap(sink->Finish()), .metadata = writer->metadata()};
}

}  // namespace

RowGroupEncoder::RowGroupEncoder(const WriterOptions& options, int delta_columns)
    : schema_(options.schema), delta_columns_(delta_columns), properties_(BaseProperties(options)) {
  Check(parquet::arrow::ToParquetSchema(schema_.get(), *properties_, &layout_), codes::kUnsupported,
        "the columns cannot be stored as Parquet");
}

RowGroup RowGroupEncoder::Encode(const arrow::RecordBatchVector& batches) const {
  parquet::WriterProperties::Builder properties(*properties_);
  std::vector<Column> columns;
  for (int index = 0; index < schema_->num_fields(); ++index) {
    const arrow::Field& field = *schema_->field(index);
    const Column& column = columns.emplace_back(Gather(batches, index));
    if (!field.nullable() && column.values->null_count() > 0) {
      throw Error(codes::kInvalidArgument, "the required column " + field.name() + " holds null");
    }
    if (column.dictionary) {
      properties.disable_statistics(field.name());
    } else if (index < delta_columns_ && IsInteger(*layout_->Column(index))) {
      properties.disable_dictionary(field.name())
          ->encoding(field.name(), parquet::Encoding::DELTA_BINARY_PACKED);
    } else if (field.type()->num_fields() == 0 && field.type()->id() != arrow::Type::BOOL &&
               !RepeatsEnough(column.values->chunks())) {
      properties.disable_dictionary(field.name());
    }
  }
  RowGroup group = WriteColumns(*schema_, columns, properties.build());
  CollectStats(*schema_, columns, group);
  return group;
}

}  // namespace lakepact::datafile
