#include "formats/parquet/input.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/util/int_util.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "formats/parquet/checks.h"
#include "formats/parquet/flat_column.h"
#include "formats/parquet/int96.h"
#include "formats/parquet/seal.h"
#include "support/columnar/file.h"
#include "support/columnar/leaves.h"
#include "support/columnar/status.h"

namespace lakepact::datafile {
namespace {

// A dictionary is worth keeping if a batch has this many rows for each of its values.
constexpr int64_t kRowsPerDictionaryValue = 8;
constexpr int64_t kMaxReadDictionaryBytes = 256 << 10;

parquet::ArrowReaderProperties ArrowProperties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  return properties;
}

parquet::ReaderProperties FileProperties(bool checks_pages) {
  parquet::ReaderProperties properties;
  properties.enable_buffered_stream();  // Else a whole column chunk is held in memory.
  properties.set_buffer_size(64 << 10);
  properties.set_page_checksum_verification(checks_pages);
  return properties;
}

std::vector<Group> ListGroups(const parquet::FileMetaData& file) {
  std::vector<Group> groups;
  int64_t first_row = 0;
  for (int i = 0; i < file.num_row_groups(); ++i) {
    const auto stored = file.RowGroup(i);
    Group group{.first_row = first_row, .rows = stored->num_rows()};
    Require(group.rows >= 0 && group.rows < std::numeric_limits<int64_t>::max() - first_row);
    if (group.rows > 0 && file.num_columns() > 0) {
      const auto chunk = stored->ColumnChunk(0);
      group.offset = chunk->data_page_offset();
      if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
        group.offset = std::min(group.offset, chunk->dictionary_page_offset());
      }
      // A read of no columns has nothing else to check the count against.
      const bool repeated = file.schema()->Column(0)->max_repetition_level() > 0;
      Require(repeated ? group.rows <= chunk->num_values() : group.rows == chunk->num_values());
      Require(group.offset >= 0);
    }
    first_row += group.rows;
    groups.push_back(group);
  }
  return groups;
}

// Only a matter of speed: any text column can be read either way.
bool HasSmallDictionary(parquet::RowGroupReader& group, int leaf, int64_t batch_rows) {
  const auto chunk = group.metadata()->ColumnChunk(leaf);
  const auto is_plain_data = [](const parquet::PageEncodingStats& pages) {
    return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
           pages.encoding != parquet::Encoding::RLE_DICTIONARY &&
           pages.encoding != parquet::Encoding::PLAIN_DICTIONARY;
  };
  if (!chunk->has_dictionary_page() ||
      std::ranges::any_of(chunk->encoding_stats(), is_plain_data) ||
      chunk->data_page_offset() - chunk->dictionary_page_offset() > kMaxReadDictionaryBytes) {
    return false;
  }
  const auto pages = group.GetColumnPageReader(leaf);
  const auto page = pages->NextPage();
  return page && page->type() == parquet::PageType::DICTIONARY_PAGE &&
         static_cast<const parquet::DictionaryPage&>(*page).num_values() <=
             batch_rows / kRowsPerDictionaryValue;
}

// Splits the group evenly, into batches of a bounded number of rows and bytes.
int64_t ChooseBatchRows(const parquet::RowGroupMetaData& group, const std::vector<int>& leaves) {
  int64_t by_size = 1;
  double bytes = 0;
  for (const int leaf : leaves) bytes += group.ColumnChunk(leaf)->total_uncompressed_size();
  if (bytes > 0) by_size += static_cast<int64_t>(bytes / kBatchBytes);
  const int64_t last_row = group.num_rows() - 1;
  return last_row / std::max(by_size, last_row / kBatchRows + 1) + 1;
}

// The decoder passes on a damaged file's dictionary indexes without looking at them.
void CheckIndexes(const arrow::ArrayData& data) {
  for (const auto& child : data.child_data) CheckIndexes(*child);
  if (data.type->id() != arrow::Type::DICTIONARY) return;
  const auto indexes = data.Copy();
  indexes->type = static_cast<const arrow::DictionaryType&>(*data.type).index_type();
  indexes->dictionary = nullptr;
  PARQUET_THROW_NOT_OK(arrow::internal::CheckIndexBounds(*indexes, data.dictionary->length));
}

// For each top-level column, which of its leaves pass `test`.
std::vector<std::vector<bool>> TestLeaves(const parquet::SchemaDescriptor& layout,
                                          bool (*test)(const parquet::ColumnDescriptor&)) {
  std::vector<std::vector<bool>> columns(layout.group_node()->field_count());
  for (int leaf = 0; leaf < layout.num_columns(); ++leaf) {
    const int column = layout.group_node()->FieldIndex(*layout.GetColumnRoot(leaf));
    columns.at(column).push_back(test(*layout.Column(leaf)));
  }
  return columns;
}

}  // namespace

class ParquetInput::Decoder final : public GroupDecoder {
 public:
  Decoder(const ParquetInput& input, int index, const ParquetColumns& columns)
      : input_(input),
        part_(fmt::format("row group {}", index + 1)),
        rows_left_(input.groups_[index].rows) {
    input_.Guard(part_, [&] { Open(index, columns); });
  }

  std::shared_ptr<arrow::RecordBatch> Next() override {
    std::shared_ptr<arrow::RecordBatch> batch;
    input_.Guard(part_, [&] { batch = Read(); });
    rows_left_ -= batch->num_rows();
    return batch;
  }

 private:
  struct Flat {
    // Among the top-level columns that are decoded.
    int place = 0;
    std::shared_ptr<arrow::Field> field;
    std::unique_ptr<FlatColumn> column;
  };

  void Open(int index, const ParquetColumns& columns) {
    auto file = parquet::ParquetFileReader::Open(input_.file_, FileProperties(input_.checks_pages_),
                                                 input_.metadata_);
    group_ = file->RowGroup(index);
    batch_rows_ = ChooseBatchRows(*group_->metadata(), columns.leaves);
    auto properties = ArrowProperties();
    properties.set_batch_size(batch_rows_);
    for (const int leaf : columns.dictionary_leaves) {
      properties.set_read_dictionary(leaf, HasSmallDictionary(*group_, leaf, batch_rows_));
    }
    const std::vector<int> others = OpenFlatColumns(columns, properties);
    reader_ = ValueOf(parquet::arrow::FileReader::Make(arrow::default_memory_pool(),
                                                       std::move(file), properties));
    if (!others.empty()) batches_ = ValueOf(reader_->GetRecordBatchReader({index}, others));
  }

  // Returns the leaves that are left for the Arrow reader.
  std::vector<int> OpenFlatColumns(const ParquetColumns& columns,
                                   const parquet::ArrowReaderProperties& properties) {
    const parquet::SchemaDescriptor& layout = *input_.metadata_->schema();
    std::vector<int> others;
    const parquet::schema::Node* root = nullptr;
    int place = -1;
    for (const int leaf : columns.leaves) {
      if (root != layout.GetColumnRoot(leaf)) ++place;
      root = layout.GetColumnRoot(leaf);
      const auto& field = input_.schema_->field(layout.group_node()->FieldIndex(*root));
      std::unique_ptr<FlatColumn> int96 = OpenIfInt96(leaf, columns);
      const bool is_flat_int96 = int96 && root->is_primitive() && !root->is_repeated();
      if (is_flat_int96) {
        flat_.push_back({.place = place, .field = field, .column = std::move(int96)});
      } else if (auto column = FlatColumn::Open(*group_, leaf, field->type(),
                                                properties.read_dictionary(leaf))) {
        flat_.push_back({.place = place, .field = field, .column = std::move(column)});
      } else {
        if (int96) nested_int96_.emplace(others.size(), std::move(int96));
        others.push_back(leaf);
      }
    }
    return others;
  }

  std::unique_ptr<FlatColumn> OpenIfInt96(int leaf, const ParquetColumns& columns) const {
    if (input_.metadata_->schema()->Column(leaf)->physical_type() != parquet::Type::INT96) {
      return nullptr;
    }
    const auto unit = columns.int96_units.find(leaf);
    return OpenInt96(*group_, leaf,
                     unit == columns.int96_units.end() ? std::nullopt : std::optional(unit->second),
                     input_.path_);
  }

  // The Arrow reader builds the lists and structs, and our own values go into them.
  void ReplaceNestedInt96(int64_t rows, arrow::FieldVector& fields,
                          arrow::ArrayDataVector& columns) {
    size_t next = 0;
    const auto replace = [&](const columnar::ArrayPtr& leaf) {
      const auto int96 = nested_int96_.find(next++);
      if (int96 == nested_int96_.end()) return leaf;
      columnar::ArrayPtr values = arrow::MakeArray(int96->second->Read(rows));
      Require(values->length() == leaf->length());
      return values;
    };
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = columnar::MapLeaves(arrow::MakeArray(columns[i]), replace)->data();
      fields[i] = fields[i]->WithType(columns[i]->type);
    }
  }

  std::shared_ptr<arrow::RecordBatch> Read() {
    int64_t rows = std::min(batch_rows_, rows_left_);
    arrow::FieldVector fields;
    arrow::ArrayDataVector columns;
    if (batches_) {
      const auto batch = ValueOf(batches_->Next());
      Require(batch != nullptr);
      rows = batch->num_rows();
      fields = batch->schema()->fields();
      columns = batch->column_data();
      for (const auto& column : columns) CheckIndexes(*column);
      if (!nested_int96_.empty()) ReplaceNestedInt96(rows, fields, columns);
    }
    Require(rows > 0 && rows <= rows_left_);
    for (const Flat& flat : flat_) {
      const auto& data = *columns.insert(columns.begin() + flat.place, flat.column->Read(rows));
      fields.insert(fields.begin() + flat.place, flat.field->WithType(data->type));
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows, std::move(columns));
  }

  const ParquetInput& input_;
  std::string part_;
  int64_t rows_left_;
  int64_t batch_rows_ = 0;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::RowGroupReader> group_;
  std::vector<Flat> flat_;
  // By their place among the Arrow reader's leaves.
  std::map<size_t, std::unique_ptr<FlatColumn>> nested_int96_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

ParquetInput::ParquetInput(std::string path, std::shared_ptr<const InputFile> file,
                           bool always_check_pages)
    : path_(std::move(path)) {
  const auto sealed = std::make_shared<SealedFile>(path_, std::move(file));
  checks_pages_ = always_check_pages || !sealed->has_seal();
  file_ = columnar::ToArrow(sealed);
  parquet::ReaderProperties properties = FileProperties(checks_pages_);
  if (sealed->tail_size() > 0) properties.set_footer_read_size(sealed->tail_size());
  Guard("its footer", [&] {
    metadata_ = parquet::ParquetFileReader::Open(file_, properties)->metadata();
    PARQUET_THROW_NOT_OK(parquet::arrow::FromParquetSchema(
        metadata_->schema(), ArrowProperties(), metadata_->key_value_metadata(), &schema_));
    groups_ = ListGroups(*metadata_);
  });
}

std::vector<std::vector<bool>> ParquetInput::UuidLeaves() const {
  return TestLeaves(*metadata_->schema(), [](const parquet::ColumnDescriptor& leaf) {
    return leaf.logical_type()->is_UUID();
  });
}

std::vector<std::vector<bool>> ParquetInput::Int96Leaves() const {
  return TestLeaves(*metadata_->schema(), [](const parquet::ColumnDescriptor& leaf) {
    return leaf.physical_type() == parquet::Type::INT96;
  });
}

std::optional<std::string> ParquetInput::FindNote(const std::string& key) const {
  const auto& notes = metadata_->key_value_metadata();
  const int index = notes ? notes->FindKey(key) : -1;
  return index < 0 ? std::nullopt : std::optional(notes->value(index));
}

std::unique_ptr<GroupDecoder> ParquetInput::Decode(size_t group,
                                                   const ParquetColumns& columns) const {
  return std::make_unique<Decoder>(*this, static_cast<int>(group), columns);
}

// The library's messages are replaced, because they can quote values.
void ParquetInput::Guard(std::string_view part, const std::function<void()>& action) const {
  arrow::Status status = arrow::Status::Invalid("");
  try {
    action();
    return;
  } catch (const parquet::ParquetStatusException& error) {
    status = error.status();
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): reported below.
  }
  const bool unsupported = status.IsNotImplemented();
  const auto problem = unsupported ? "uses a Parquet feature that is not supported"
                                   : "is damaged, truncated, encrypted or not Parquet";
  columnar::Throw(status.WithMessage(fmt::format("{} {}", part, problem)),
                  unsupported ? codes::kUnsupported : codes::kCorrupt,
                  fmt::format("cannot read {}", path_));
}

int64_t ReadEveryPage(const std::string& path, std::shared_ptr<const InputFile> file) {
  const ParquetInput input(path, std::move(file), /*always_check_pages=*/true);
  ParquetColumns columns{.leaves = std::vector<int>(input.metadata().num_columns())};
  std::ranges::iota(columns.leaves, 0);
  int64_t rows = 0;
  for (size_t group = 0; group < input.groups().size(); ++group) {
    const int64_t end = rows + input.groups()[group].rows;
    if (rows == end) continue;
    const std::unique_ptr<GroupDecoder> decoder = input.Decode(group, columns);
    while (rows < end) rows += decoder->Next()->num_rows();
  }
  return rows;
}

}  // namespace lakepact::datafile
