#include "lake/iceberg/read/delete_loader.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <utility>

#include "formats/datafile/deletion_vector.h"
#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {
namespace {

using datafile::RowPositions;
using PositionsByPath = std::map<std::string, RowPositions, std::less<>>;

constexpr int kFilePathId = 2147483546;
constexpr int kPosId = 2147483545;
// What a cached value takes beyond its data.
constexpr int64_t kEntryBytes = 256;

[[noreturn]] void Fail(const DataFile& file, std::string_view problem) {
  throw Error(codes::kCorrupt, fmt::format("cannot apply {}: {}", file.file_path, problem));
}

datafile::ReadOptions PositionColumns() {
  const Field path{
      .id = kFilePathId, .name = "file_path", .type = {TypeId::kString}, .required = true};
  const Field position{.id = kPosId, .name = "pos", .type = {TypeId::kLong}, .required = true};
  return {.schema = arrow::schema({ToArrowField(path), ToArrowField(position)}),
          .names = {{{.id = path.id, .names = {path.name}},
                     {.id = position.id, .names = {position.name}}}},
          .keep_dictionaries = true};
}

// Takes each run of rows with the same path at once.
void AddPositions(const DataFile& file, const arrow::RecordBatch& rows, PositionsByPath& vectors) {
  const columnar::ArrayPtr paths = rows.column(0);
  const auto positions = std::static_pointer_cast<arrow::Int64Array>(rows.column(1));
  const std::span values(positions->raw_values(), positions->length());
  if (paths->null_count() > 0 || positions->null_count() > 0 || std::ranges::min(values) < 0) {
    Fail(file, "it has a null path, or a null or negative position");
  }
  const auto* encoded = dynamic_cast<const arrow::DictionaryArray*>(paths.get());
  const auto& texts =
      static_cast<const arrow::StringArray&>(encoded != nullptr ? *encoded->dictionary() : *paths);
  const auto path_at = [&](size_t row) {
    return texts.GetView(encoded != nullptr ? encoded->GetValueIndex(row) : row);
  };
  for (size_t begin = 0, end = 0; begin < values.size(); begin = end) {
    const std::string_view path = path_at(begin);
    const auto is_same = [&](std::string_view other) {
      return other.size() == path.size() && (other.data() == path.data() || other == path);
    };
    while (end < values.size() && is_same(path_at(end))) ++end;
    vectors[std::string(path)].addMany(end - begin,
                                       reinterpret_cast<const uint64_t*>(&values[begin]));
  }
}

int64_t MemoryBytes(const RowPositions& positions) {
  return kEntryBytes + static_cast<int64_t>(positions.getSizeInBytes());
}

// Joins the sets, so that each row needs one lookup and not one for each delete file. It leaves
// them apart if joining would cost more than it saves.
void JoinIfCheaper(std::vector<std::shared_ptr<const KeySet>>& sets, int64_t rows) {
  double keys = 0;
  for (const auto& set : sets) keys += static_cast<double>(set->size());
  if (keys >= static_cast<double>(rows) * static_cast<double>(sets.size() - 1)) return;
  auto joined = std::make_shared<KeySet>();
  for (auto& set : sets) joined->Add(std::move(set));
  sets = {std::move(joined)};
}

}  // namespace

DeleteLoader::DeleteLoader(FileSystem& fs, std::vector<Schema> schemas,
                           std::optional<std::vector<datafile::FieldName>> names,
                           int64_t cache_bytes)
    : fs_(fs), schemas_(std::move(schemas)), names_(std::move(names)), cache_(cache_bytes) {}

std::shared_ptr<const RowPositions> DeleteLoader::Positions(const FileScanTask& task) const {
  const std::string& path = task.file->file_path;
  if (!task.deletion_vectors.empty()) {
    const DataFile& vector = *task.deletion_vectors.back();
    if (task.deletion_vectors.size() > 1) Fail(vector, path + " has another deletion vector");
    if (vector.referenced_data_file.value_or(path) != path) {
      Fail(vector, "the deletion vector does not belong to " + path);
    }
    return Vector(vector);
  }
  std::vector<std::shared_ptr<const RowPositions>> vectors;
  for (const DataFilePtr& file : task.position_deletes) {
    if (auto positions = PositionsIn(*file, path)) vectors.push_back(std::move(positions));
  }
  if (vectors.size() <= 1) return vectors.empty() ? nullptr : vectors.front();
  auto all = std::make_shared<RowPositions>();
  for (const auto& positions : vectors) *all |= *positions;
  return all;
}

std::vector<EqualityDeletes> DeleteLoader::Equalities(const FileScanTask& task) const {
  std::map<std::vector<int32_t>, EqualityDeletes> by_ids;
  for (const DataFilePtr& file : task.equality_deletes) {
    auto ids = file->equality_ids.value_or(std::vector<int32_t>());
    if (ids.empty()) Fail(*file, "its entry names no key fields");
    std::ranges::sort(ids);
    EqualityDeletes& deletes = by_ids[ids];
    if (deletes.fields.empty()) {
      for (const int id : ids) deletes.fields.push_back(KeyField(*file, id));
    }
    deletes.keys.push_back(KeysIn(*file, deletes.fields));
  }
  std::vector<EqualityDeletes> all;
  for (auto& [ids, deletes] : by_ids) {
    JoinIfCheaper(deletes.keys, std::max<int64_t>(task.file->record_count, 0));
    all.push_back(std::move(deletes));
  }
  return all;
}

// As in Java, the blob is found by its offset. Paimon and early DuckDB write no Puffin footer.
std::shared_ptr<const RowPositions> DeleteLoader::Vector(const DataFile& file) const {
  if (!file.content_offset || !file.content_size_in_bytes) {
    Fail(file, "its entry does not say where the deletion vector is");
  }
  const auto key = fmt::format("vector {} {}", *file.content_offset, file.file_path);
  auto positions = cache_.Get<RowPositions>(key, [&] {
    const auto decoded = std::make_shared<RowPositions>(
        datafile::ReadDeletionVector(*fs_.Open(file.file_path), file.file_path,
                                     *file.content_offset, *file.content_size_in_bytes));
    return DeleteCache::Loaded{decoded, MemoryBytes(*decoded)};
  });
  if (std::cmp_not_equal(positions->cardinality(), file.record_count)) {
    Fail(file, fmt::format("a deletion vector has {} positions, but its entry counts {}",
                           positions->cardinality(), file.record_count));
  }
  return positions;
}

std::shared_ptr<const RowPositions> DeleteLoader::PositionsIn(const DataFile& file,
                                                              const std::string& data_path) const {
  const auto vectors = cache_.Get<PositionsByPath>("positions " + file.file_path, [&] {
    const auto read = std::make_shared<PositionsByPath>();
    const auto rows =
        datafile::Reader(fs_, file.file_path, RowFormat(file), PositionColumns()).ReadAll();
    while (const auto batch = rows->Next()) AddPositions(file, *batch->rows, *read);
    int64_t bytes = kEntryBytes;
    for (const auto& [path, positions] : *read) bytes += std::ssize(path) + MemoryBytes(positions);
    return DeleteCache::Loaded{read, bytes};
  });
  const auto found = vectors->find(data_path);
  if (found == vectors->end()) return nullptr;
  return {vectors, &found->second};
}

std::shared_ptr<const KeySet> DeleteLoader::KeysIn(const DataFile& file,
                                                   const std::vector<LoneField>& fields) const {
  const auto key = fmt::format("keys {} {}", fmt::join(*file.equality_ids, ","), file.file_path);
  return cache_.Get<KeySet>(key, [&] {
    // Required, since a missing column read as null would delete other rows.
    arrow::FieldVector wanted;
    for (const LoneField& field : fields) wanted.push_back(field.Column(/*required=*/true));
    const auto rows = datafile::Reader(fs_, file.file_path, RowFormat(file),
                                       {.schema = arrow::schema(wanted), .names = names_})
                          .ReadAll();
    const auto keys = std::make_shared<KeySet>();
    while (const auto batch = rows->Next()) {
      arrow::ArrayVector columns = batch->rows->columns();
      for (size_t i = 0; i < fields.size(); ++i) columns[i] = fields[i].Values(columns[i]);
      keys->Add(columns);
    }
    return DeleteCache::Loaded{keys, kEntryBytes + keys->memory_bytes()};
  });
}

LoneField DeleteLoader::KeyField(const DataFile& file, int id) const {
  for (const Schema& schema : schemas_) {
    if (schema.AccessorForField(id) && schema.FindType(id)->is_primitive()) return {schema, id};
  }
  Fail(file,
       fmt::format("no schema has its key field {} as a primitive outside lists and maps", id));
}

}  // namespace lakepact::iceberg
