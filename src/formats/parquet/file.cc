#include "formats/parquet/file.h"

#include <arrow/buffer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>
#include <limits>
#include <map>

namespace lakepact::datafile {
namespace {

constexpr std::string_view kMagic = "PAR1";

int64_t StartOf(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : chunk.data_page_offset();
}

// Describes `chunk` again, as lying `shift` bytes further on.
void Describe(const parquet::ColumnChunkMetaData& chunk, int64_t shift,
              parquet::ColumnChunkMetaDataBuilder& builder) {
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  for (const parquet::PageEncodingStats& pages : chunk.encoding_stats()) {
    const bool is_dictionary = pages.page_type == parquet::PageType::DICTIONARY_PAGE;
    (is_dictionary ? dictionary_pages : data_pages)[pages.encoding] += pages.count;
  }
  const bool has_dictionary = chunk.has_dictionary_page();
  builder.Finish(chunk.num_values(), has_dictionary ? chunk.dictionary_page_offset() + shift : 0,
                 /*index_page_offset=*/-1, chunk.data_page_offset() + shift,
                 chunk.total_compressed_size(), chunk.total_uncompressed_size(), has_dictionary,
                 has_dictionary && data_pages.contains(parquet::Encoding::PLAIN), dictionary_pages,
                 data_pages);
}

void Merge(const ColumnStats& from, ColumnStats& into) {
  if (!IsNull(from.min) && (IsNull(into.min) || from.min < into.min)) into.min = from.min;
  if (!IsNull(from.max) && (IsNull(into.max) || from.max > into.max)) into.max = from.max;
  into.null_count = into.null_count.value_or(0) + *from.null_count;
  into.has_nan = into.has_nan || from.has_nan;
}

}  // namespace

ParquetFile::ParquetFile(FileSystem& fs, std::string path, const RowGroupEncoder& encoder)
    : file_(fs.Create(path)),
      footer_(parquet::FileMetaDataBuilder::Make(&encoder.layout(), encoder.properties())),
      written_{.path = std::move(path)} {
  Write(kMagic);
}

ParquetFile::~ParquetFile() = default;

void ParquetFile::Append(const RowGroup& group) {
  const auto source = group.metadata->RowGroup(0);
  const int64_t begin = StartOf(*source->ColumnChunk(0));
  int64_t end = begin;
  parquet::RowGroupMetaDataBuilder& target = *footer_->AppendRowGroup();
  target.set_num_rows(source->num_rows());
  for (int leaf = 0; leaf < source->num_columns(); ++leaf) {
    const auto chunk = source->ColumnChunk(leaf);
    parquet::ColumnChunkMetaDataBuilder& builder = *target.NextColumnChunk();
    if (group.leaf_stats[leaf]) builder.SetStatistics(*group.leaf_stats[leaf]);
    Describe(*chunk, written_.size - begin, builder);
    end = StartOf(*chunk) + chunk->total_compressed_size();
  }
  const bool has_ordinal = row_groups_ <= std::numeric_limits<int16_t>::max();
  target.Finish(source->total_byte_size(), static_cast<int16_t>(has_ordinal ? row_groups_ : -1));
  ++row_groups_;
  Write(std::string_view(*group.bytes).substr(begin - group.first_byte, end - begin));

  written_.rows += source->num_rows();
  written_.columns.resize(group.columns.size());
  for (size_t i = 0; i < group.columns.size(); ++i) Merge(group.columns[i], written_.columns[i]);
}

WrittenFile ParquetFile::Close() {
  std::string tail = footer_->Finish()->SerializeToString();
  const auto length = static_cast<uint32_t>(tail.size());
  for (int shift = 0; shift < 32; shift += 8) tail.push_back(static_cast<char>(length >> shift));
  tail.append(kMagic);
  Write(sealer_.Seal(tail) + tail);
  file_->Close();
  return std::move(written_);
}

void ParquetFile::Write(std::string_view bytes) {
  file_->Write(bytes);
  sealer_.Add(bytes);
  written_.size += std::ssize(bytes);
}

}  // namespace lakepact::datafile
