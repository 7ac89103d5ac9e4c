#include "fixture.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/scalar.h>
#include <arrow/util/compression.h>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "support/base/parallel.h"

namespace lakepact::source {
namespace {

std::string Show(const arrow::Array* column, int64_t row) {
  if (column == nullptr) return "-";
  if (column->IsNull(row)) return "~";
  if (column->type_id() == arrow::Type::STRING) {
    return static_cast<const arrow::StringArray&>(*column).GetString(row);
  }
  if (column->type_id() == arrow::Type::DICTIONARY) {
    const auto& encoded = static_cast<const arrow::DictionaryArray&>(*column);
    return Show(encoded.dictionary().get(), encoded.GetValueIndex(row));
  }
  return column->GetScalar(row).ValueOrDie()->ToString();
}

Strings Show(const Batch& batch) {
  Strings rows(batch.rows);
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const arrow::Array* column = batch.columns[i].get();
    EXPECT_TRUE(column == nullptr || column->length() == batch.rows);
    for (int64_t row = 0; row < batch.rows; ++row) {
      rows[row] += (i > 0 ? "|" : "") + Show(column, row);
    }
  }
  for (const MalformedRow& row : batch.malformed) {
    EXPECT_EQ(rows.at(row.index).find_first_not_of("~-|"), std::string::npos);
    rows[row.index] = "!" + row.text;
  }
  return rows;
}

std::string Compress(arrow::Compression::type type, std::string_view bytes) {
  const auto codec = arrow::util::Codec::Create(type).ValueOrDie();
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  std::string out(codec->MaxCompressedLen(bytes.size(), data), '\0');
  out.resize(codec->Compress(bytes.size(), data, out.size(), reinterpret_cast<uint8_t*>(out.data()))
                 .ValueOrDie());
  return out;
}

}  // namespace

Strings ReadRows(Source& source, const Strings& columns) {
  const auto scan = source.StartScan(columns);
  std::mutex mutex;
  std::multimap<std::pair<int, int64_t>, Strings> batches;
  RunWorkers(3, [&](int, const std::atomic<bool>&) {
    const auto reader = scan->NewReader();
    for (Batch batch; reader->Next(batch);) {
      EXPECT_EQ(batch.columns.size(), columns.size());
      Strings rows = Show(batch);
      const std::scoped_lock lock(mutex);
      batches.emplace(std::pair(batch.input, batch.first_row), std::move(rows));
    }
  });
  EXPECT_EQ(scan->progress(), 1);
  Strings all;
  std::map<int, int64_t> counts;
  for (const auto& [place, rows] : batches) {
    EXPECT_EQ(place.second, counts[place.first] + 1);
    counts[place.first] += std::ssize(rows);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
}

std::string Gzip(std::string_view bytes) { return Compress(arrow::Compression::GZIP, bytes); }
std::string Zstd(std::string_view bytes) { return Compress(arrow::Compression::ZSTD, bytes); }

std::string SourceTest::Write(std::string_view name, std::string_view bytes) const {
  const std::filesystem::path path = dir / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::unique_ptr<Source> SourceTest::Open(std::string_view name, std::string_view bytes) const {
  return OpenFiles(LocalFileSystem(), {Write(name, bytes)});
}

Strings SourceTest::Rows(std::string_view name, std::string_view bytes,
                         const Strings& columns) const {
  return ReadRows(*Open(name, bytes), columns);
}

}  // namespace lakepact::source
