#include "lake/paimon/lsm/key_range.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>

#include "lakepact/diagnostic.h"
#include "support/columnar/values.h"

namespace lakepact::lsm {
namespace {

std::weak_ordering CompareValues(const Datum& a, const Datum& b) {
  const std::partial_ordering order = a <=> b;
  if (std::is_lt(order)) return std::weak_ordering::less;
  if (std::is_gt(order)) return std::weak_ordering::greater;
  // Only NaN differs from itself.
  return (a != a) <=> (b != b);  // NOLINT(misc-redundant-expression)
}

bool Precedes(const KeyedFile& a, const KeyedFile& b) {
  return std::is_lt(CompareKeys(a.max, b.min));
}

}  // namespace

Key KeyAt(const arrow::RecordBatch& batch, std::span<const int> columns, int64_t row) {
  Key key;
  for (const int index : columns) key.push_back(columnar::DatumAt(*batch.column(index), row));
  return key;
}

std::weak_ordering CompareKeys(const Key& a, const Key& b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                CompareValues);
}

KeyedFile::KeyedFile(const paimon::ManifestEntry& entry, const Layout& layout) : entry(&entry) {
  const std::vector<DataType> types = TypesOf(layout.key_fields());
  min = paimon::DeserializeRow(entry.file.min_key, types);
  max = paimon::DeserializeRow(entry.file.max_key, types);
  if (std::ranges::any_of(min, IsNull) || std::ranges::any_of(max, IsNull) ||
      std::is_gt(CompareKeys(min, max))) {
    throw Error(codes::kCorrupt,
                fmt::format("the manifest gives no usable key range for {}", entry.file.file_name));
  }
}

bool KeyedFile::Overlaps(const KeyedFile& other) const {
  return !Precedes(*this, other) && !Precedes(other, *this);
}

void SortByFirstKey(KeyedFiles& files) {
  std::ranges::stable_sort(files, [](const KeyedFile* a, const KeyedFile* b) {
    return std::is_lt(CompareKeys(a->min, b->min));
  });
}

std::vector<KeyedFiles> SplitIntoSections(KeyedFiles files) {
  SortByFirstKey(files);
  std::vector<KeyedFiles> sections;
  const KeyedFile* furthest = nullptr;
  for (const KeyedFile* file : files) {
    if (furthest == nullptr || Precedes(*furthest, *file)) sections.emplace_back();
    if (furthest == nullptr || std::is_lt(CompareKeys(furthest->max, file->max))) furthest = file;
    sections.back().push_back(file);
  }
  return sections;
}

std::vector<KeyedFiles> SplitIntoRuns(const KeyedFiles& files) {
  std::vector<KeyedFiles> runs;
  for (const KeyedFile* file : files) {
    const auto run = std::ranges::find_if(
        runs, [&](const KeyedFiles& candidate) { return Precedes(*candidate.back(), *file); });
    (run == runs.end() ? runs.emplace_back() : *run).push_back(file);
  }
  return runs;
}

int64_t CountRows(const KeyedFiles& files) {
  int64_t rows = 0;
  for (const KeyedFile* file : files) rows += file->meta().row_count;
  return rows;
}

Entries EntriesOf(const KeyedFiles& files) {
  Entries entries;
  for (const KeyedFile* file : files) entries.push_back(file->entry);
  return entries;
}

}  // namespace lakepact::lsm
