#include "sinks/files/data_file.h"

#include <arrow/csv/options.h>
#include <arrow/csv/reader.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>

#include "formats/datafile/reader.h"
#include "formats/parquet/input.h"
#include "formats/parquet/seal.h"
#include "schemas/arrow/types.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/csv_cell.h"
#include "support/columnar/file.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/to_text.h"

namespace lakepact::sink {
namespace {

using columnar::Check;
using columnar::Unwrap;
using Fields = std::vector<DataField>;
using ColumnConsumer = std::function<void(std::vector<ArrayPtr>)>;

constexpr int64_t kRowGroupBytes = 32 << 20;
// Bounds the length of a record that can be read back.
constexpr int kCsvBlockBytes = 16 << 20;

void WriteCsv(OutputFile& file, const Fields& fields, const lsm::RunStream& rows) {
  std::string out;
  for (size_t i = 0; i < fields.size(); ++i) {
    columnar::AppendCsvCell(fields[i].name, out);
    out += i + 1 < fields.size() ? ',' : '\n';
  }
  file.Write(out);
  while (const BatchPtr batch = rows()) {
    std::vector<ArrayPtr> texts;
    std::vector<columnar::ValueBytes> cells;
    for (const ArrayPtr& column : batch->columns()) {
      cells.emplace_back(*texts.emplace_back(columnar::ToText(columnar::WithBytesSpelled(column))));
    }
    out.clear();
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      for (size_t i = 0; i < cells.size(); ++i) {
        if (texts[i]->IsValid(row)) columnar::AppendCsvCell(cells[i][row], out);
        out += i + 1 < cells.size() ? ',' : '\n';
      }
    }
    file.Write(out);
  }
  file.Close();
}

void WriteParquet(std::unique_ptr<OutputFile> file, const Fields& fields,
                  const lsm::RunStream& rows) {
  const table::Conformer conformer(fields, fields);
  auto sealing = std::make_unique<datafile::SealingOutput>(std::move(file));
  datafile::SealingOutput& output = *sealing;
  const auto sink = columnar::ToArrow(std::move(sealing));
  const auto writer = Unwrap(
      parquet::arrow::FileWriter::Open(*conformer.file_schema(), arrow::default_memory_pool(), sink,
                                       parquet::WriterProperties::Builder()
                                           .compression(arrow::Compression::ZSTD)
                                           ->enable_page_checksum()
                                           ->build()));
  int64_t bytes = 0;
  while (const BatchPtr batch = rows()) {
    if (bytes >= kRowGroupBytes) {
      Check(writer->NewBufferedRowGroup(), codes::kIo);
      bytes = 0;
    }
    Check(writer->WriteRecordBatch(*conformer.Conform(*batch)), codes::kIo);
    bytes += Unwrap(arrow::util::ReferencedBufferSize(*batch));
  }
  output.ExpectFooter();
  Check(writer->Close(), codes::kIo);
  Check(sink->Close(), codes::kIo);
}

void RequireKnownColumns(const arrow::Schema& stored, const Fields& fields, std::string_view path) {
  for (const std::string& name : stored.field_names()) {
    if (FindField(fields, name)) continue;
    throw Error(codes::kSchemaMismatch,
                fmt::format("{} has the column \"{}\", which the contract lacks", path, name),
                "declare the column, overwrite the whole target, or choose another");
  }
}

// Arrow's messages quote the line, which may hold what a mask now hides.
template <typename T>
T OrCorrupt(arrow::Result<T> result, std::string_view path) {
  if (result.ok() || !result.status().IsInvalid())
    return Unwrap(std::move(result), codes::kIo, path);
  throw Error(codes::kCorrupt, fmt::format("{} is not a comma-separated UTF-8 file", path),
              "overwrite the whole target, or choose another");
}

// Unlike a source, which is read with tolerance, a target must give back exactly what it took.
void ReadCsv(FileSystem& fs, const std::string& path, const Fields& fields,
             const ColumnConsumer& consume) {
  std::shared_ptr<const InputFile> file = fs.Open(path);
  if (file->size() == 0) return;
  auto read = arrow::csv::ReadOptions::Defaults();
  read.use_threads = false;
  read.block_size = kCsvBlockBytes;
  auto parse = arrow::csv::ParseOptions::Defaults();
  parse.newlines_in_values = true;
  parse.ignore_empty_lines = fields.size() > 1;
  auto convert = arrow::csv::ConvertOptions::Defaults();
  convert.null_values = {""};
  convert.strings_can_be_null = true;
  convert.quoted_strings_can_be_null = false;
  for (const DataField& field : fields) convert.column_types[field.name] = arrow::utf8();
  const auto reader = OrCorrupt(
      arrow::csv::StreamingReader::Make(arrow::io::default_io_context(),
                                        columnar::ToArrow(std::move(file)), read, parse, convert),
      path);
  RequireKnownColumns(*reader->schema(), fields, path);
  while (const BatchPtr batch = OrCorrupt(reader->Next(), path)) {
    std::vector<ArrayPtr> columns;
    for (const DataField& field : fields) {
      const ArrayPtr text = batch->GetColumnByName(field.name);
      columns.push_back(text ? ParseText(field, text, path)
                             : columnar::Nulls(ToArrowType(field.type), batch->num_rows()));
    }
    consume(std::move(columns));
  }
}

// Columns are matched by name, whatever ids the file has.
void ReadParquet(FileSystem& fs, const std::string& path, const Fields& fields,
                 const ColumnConsumer& consume) {
  RequireKnownColumns(*datafile::ParquetInput(path, fs.Open(path)).schema(), fields, path);
  arrow::FieldVector wanted;
  for (const DataField& field : fields) {
    wanted.push_back(arrow::field(field.name, ToArrowType(field.type)));
  }
  const auto stream =
      datafile::Reader(fs, path, formats::Format::kParquet, {.schema = arrow::schema(wanted)})
          .ReadAll();
  while (const std::optional<datafile::Batch> batch = stream->Next()) {
    consume(batch->rows->columns());
  }
}

std::vector<std::string> ReadCsvHeader(const std::string& path) {
  std::shared_ptr<const InputFile> file = LocalFileSystem().Open(path);
  if (file->size() == 0) return {};
  auto read = arrow::csv::ReadOptions::Defaults();
  read.use_threads = false;
  read.block_size = kCsvBlockBytes;
  auto parse = arrow::csv::ParseOptions::Defaults();
  parse.newlines_in_values = true;
  const auto reader = arrow::csv::StreamingReader::Make(
      arrow::io::default_io_context(), columnar::ToArrow(std::move(file)), read, parse,
      arrow::csv::ConvertOptions::Defaults());
  // Arrow's message would quote the line.
  if (!reader.ok()) throw Error(codes::kCorrupt, path + " is not a comma-separated UTF-8 file");
  return (*reader)->schema()->field_names();
}

}  // namespace

formats::Format FormatOf(const Destination& files) {
  return formats::FormatNamed(files.connector->name).value();
}

std::string_view ExtensionOf(formats::Format format) {
  return format == formats::Format::kCsv ? ".csv" : ".parquet";
}

void WriteDataFile(std::unique_ptr<OutputFile> file, formats::Format format, const Fields& fields,
                   const lsm::RunStream& rows) {
  if (format == formats::Format::kCsv) return WriteCsv(*file, fields, rows);
  WriteParquet(std::move(file), fields, rows);
}

std::vector<std::string> ReadColumnNames(const std::string& path, formats::Format format) {
  if (format == formats::Format::kCsv) return ReadCsvHeader(path);
  return datafile::ParquetInput(path, LocalFileSystem().Open(path)).schema()->field_names();
}

void ReadDataFile(FileSystem& fs, const std::string& path, formats::Format format,
                  const Fields& fields, const ColumnConsumer& consume) {
  if (format == formats::Format::kCsv) return ReadCsv(fs, path, fields, consume);
  ReadParquet(fs, path, fields, consume);
}

}  // namespace lakepact::sink
