#include "lake/views/iceberg/delete_files.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/util.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "formats/datafile/deletion_vector.h"
#include "formats/datafile/reader.h"
#include "formats/parquet/seal.h"
#include "lakepact/iceberg/manifest.h"
#include "support/base/json.h"
#include "support/columnar/status.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using columnar::Check;
using columnar::Unwrap;
using datafile::RowPositions;

constexpr int kFilePathId = 2147483546;
constexpr int kPosId = 2147483545;
constexpr int kRowPositionId = 2147483645;
constexpr std::string_view kPuffinMagic = "PFA1";
constexpr int64_t kBatchRows = int64_t{1} << 16;
constexpr int64_t kRowGroupRows = int64_t{1} << 22;

std::shared_ptr<arrow::Field> Column(const char* name, std::shared_ptr<arrow::DataType> type,
                                     int id) {
  return arrow::field(name, std::move(type), /*nullable=*/false,
                      arrow::key_value_metadata({"PARQUET:field_id"}, {std::to_string(id)}));
}

std::shared_ptr<parquet::WriterProperties> PositionProperties() {
  return parquet::WriterProperties::Builder()
      .compression(parquet::Compression::ZSTD)
      ->disable_dictionary("pos")
      ->encoding("pos", parquet::Encoding::DELTA_BINARY_PACKED)
      ->enable_page_checksum()
      ->disable_statistics()
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->write_batch_size(kBatchRows)
      ->max_row_group_length(kRowGroupRows)
      ->build();
}

/// The path is a dictionary of one value, so a row costs only the few bits of its position's gap.
std::string EncodePositions(const std::string& data_path, const RowPositions& hidden) {
  std::vector<uint64_t> positions(hidden.cardinality());
  hidden.toUint64Array(positions.data());
  const int64_t count = std::ssize(positions);
  const arrow::Int64Array all(count, arrow::Buffer::Wrap(positions));
  const std::vector<int32_t> zeros(std::min(count, kBatchRows));
  const auto path_type = arrow::dictionary(arrow::int32(), arrow::utf8());
  const arrow::DictionaryArray paths(
      path_type, std::make_shared<arrow::Int32Array>(zeros.size(), arrow::Buffer::Wrap(zeros)),
      Unwrap(arrow::MakeArrayFromScalar(arrow::StringScalar(data_path), 1)));

  const auto schema = arrow::schema(
      {Column("file_path", path_type, kFilePathId), Column("pos", arrow::int64(), kPosId)});
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(parquet::arrow::FileWriter::Open(*schema, arrow::default_memory_pool(),
                                                              sink, PositionProperties()));
  for (int64_t begin = 0; begin < count; begin += kBatchRows) {
    const int64_t rows = std::min(kBatchRows, count - begin);
    Check(writer->WriteRecordBatch(
        *arrow::RecordBatch::Make(schema, rows, {paths.Slice(0, rows), all.Slice(begin, rows)})));
  }
  Check(writer->Close());
  return datafile::WithSeal(Unwrap(sink->Finish())->ToString());
}

std::string EncodePuffin(const iceberg::DataFile& file, std::string_view blob) {
  const Json properties = {{"referenced-data-file", *file.referenced_data_file},
                           {"cardinality", std::to_string(file.record_count)}};
  const Json description = {
      {"type", "deletion-vector-v1"}, {"fields", {kRowPositionId}},     {"snapshot-id", -1},
      {"sequence-number", -1},        {"offset", *file.content_offset}, {"length", blob.size()},
      {"properties", properties}};
  const std::string footer = fmt::format(
      R"({{"blobs":[{}],"properties":{{"created-by":"lakepact"}}}})", JsonText(description));
  std::string bytes = fmt::format("{0}{1}{0}{2}", kPuffinMagic, blob, footer);
  // The footer's length in four bytes, then four of flags.
  for (int shift = 0; shift < 64; shift += 8) {
    bytes.push_back(static_cast<char>(footer.size() >> shift));
  }
  return bytes.append(kPuffinMagic);
}

RowPositions ReadPositions(FileSystem& fs, const std::string& path) {
  const datafile::Reader reader(fs, path, formats::Format::kParquet,
                                {.schema = arrow::schema({Column("pos", arrow::int64(), kPosId)})});
  RowPositions positions;
  const auto batches = reader.ReadAll();
  while (const auto batch = batches->Next()) {
    positions.addMany(batch->rows->num_rows(), batch->rows->column_data(0)->GetValues<uint64_t>(1));
  }
  return positions;
}

}  // namespace

DeleteFiles ListDeleteFiles(FileSystem& fs, std::span<const iceberg::ManifestFile> manifests) {
  DeleteFiles files;
  for (const iceberg::ManifestFile& manifest : manifests) {
    if (manifest.content != iceberg::ManifestContent::kDeletes) continue;
    iceberg::ReadManifest(
        fs, manifest, {.column_stats = false}, [&](iceberg::ManifestEntry& entry) {
          if (!entry.is_live()) return;
          iceberg::DataFile& file = entry.data_file;
          std::string name(io::BaseName(file.referenced_data_file.value_or("")));
          if (name.empty() || !files.try_emplace(std::move(name), std::move(file)).second) {
            throw Error(codes::kCorrupt,
                        fmt::format("{} does not give each delete file a data file of its own",
                                    manifest.manifest_path));
          }
        });
  }
  return files;
}

iceberg::DataFile WriteDeleteFile(FileSystem& fs, const std::string& stem, int format_version,
                                  const std::string& data_path, const RowPositions& positions) {
  iceberg::DataFile file{.content = iceberg::FileContent::kPositionDeletes,
                         .record_count = static_cast<int64_t>(positions.cardinality()),
                         .referenced_data_file = data_path};
  // Older readers find the data file by these bounds.
  file.lower_bounds.emplace().emplace_back(kFilePathId, data_path);
  file.upper_bounds = file.lower_bounds;
  std::string bytes;
  if (format_version < 3) {
    file.file_path = stem + ".parquet";
    bytes = EncodePositions(data_path, positions);
  } else {
    // Each deletion vector gets a file of its own, because PyIceberg applies every vector in a
    // file, even those that are no longer live.
    const std::string blob = datafile::EncodeDeletionVector(positions);
    file.file_path = stem + ".puffin";
    file.file_format = iceberg::FileFormat::kPuffin;
    file.content_offset = std::ssize(kPuffinMagic);
    file.content_size_in_bytes = std::ssize(blob);
    bytes = EncodePuffin(file, blob);
  }
  file.file_size_in_bytes = std::ssize(bytes);
  fs.WriteNew(file.file_path, bytes);
  return file;
}

RowPositions ReadDeleteFile(FileSystem& fs, const iceberg::DataFile& file) {
  RowPositions positions =
      file.content_offset ? datafile::ReadDeletionVector(*fs.Open(file.file_path), file.file_path,
                                                         *file.content_offset,
                                                         file.content_size_in_bytes.value_or(0))
                          : ReadPositions(fs, file.file_path);
  if (std::cmp_not_equal(positions.cardinality(), file.record_count)) {
    throw Error(codes::kCorrupt,
                fmt::format("{} has {} positions, but its entry counts {}", file.file_path,
                            positions.cardinality(), file.record_count));
  }
  return positions;
}

}  // namespace lakepact::publish
