#include "sinks/files/remembered_file.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "sinks/files/data_file.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

constexpr std::string_view kPrefix = "remembered-";

}  // namespace

RememberedFile::RememberedFile(const FileStore& store, formats::Format format,
                               std::vector<DataField> fields)
    : store_(store), format_(format), fields_(std::move(fields)), current_(Settle()) {
  for (DataField& field : fields_) field.type.nullable = true;
}

RememberedFile::~RememberedFile() {
  if (!in_doubt_) io::BestEffort([&] { Settle(); });
}

void RememberedFile::Commit(const std::function<void()>& commit) {
  in_doubt_ = true;
  commit();
  in_doubt_ = false;
}

std::string RememberedFile::PathOf(int64_t commit) const {
  return io::Join(io::Parent(store_.staged()), fmt::format("{}{}", kPrefix, commit));
}

int64_t RememberedFile::Settle() const {
  std::vector<int64_t> commits;
  int64_t current = 0;
  for (const FileInfo& file : store_.fs().List(io::Parent(store_.staged()))) {
    const std::string_view name = io::BaseName(file.path);
    if (!name.starts_with(kPrefix)) continue;
    const std::optional<int64_t> commit = ParseInt64(name.substr(kPrefix.size()));
    if (!commit) continue;
    commits.push_back(*commit);
    if (*commit <= store_.commits()) current = std::max(current, *commit);
  }
  for (const int64_t commit : commits) {
    if (commit != current) store_.fs().Delete(PathOf(commit));
  }
  return current;
}

void RememberedFile::Read(const table::Consumer& consume) const {
  if (current_ == 0) return;
  ReadDataFile(store_.fs(), PathOf(current_), format_, fields_,
               [&](const std::vector<ArrayPtr>& columns) {
                 const BatchPtr rows = BatchOf(columns);
                 if (rows->num_rows() > 0) consume(rows);
               });
}

void RememberedFile::Stage(const lsm::RunStream& rows) const {
  BatchPtr first = rows();
  if (!first && current_ == 0) return;
  const bool is_empty = !first;
  WriteDataFile(store_.fs().Create(PathOf(store_.commits() + 1)), format_, fields_,
                [&] { return first || is_empty ? std::exchange(first, nullptr) : rows(); });
}

}  // namespace lakepact::sink
