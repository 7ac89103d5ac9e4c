#include "sources/tables/table_source.h"

#include <algorithm>
#include <utility>

#include "formats/input/columns.h"
#include "formats/input/fingerprint.h"
#include "sources/tables/table_masks.h"
#include "sources/tables/table_reading.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

// `columns` has the table's column, if any, for each of those that are wanted.
ColumnReader ReadColumns(const TableSource& table,
                         const std::vector<std::optional<size_t>>& columns) {
  std::vector<size_t> read;
  ColumnReader reader;
  for (const std::optional<size_t>& column : columns) {
    std::optional<size_t>& place = reader.places.emplace_back();
    if (!column) continue;
    if (!std::ranges::contains(read, *column)) read.push_back(*column);
    place = std::ranges::find(read, *column) - read.begin();
  }
  reader.open = table.NewOpener(read);
  return reader;
}

}  // namespace

std::string_view WithoutSuffix(std::string_view location) {
  return location.substr(0, location.find('#', location.rfind('/') + 1));
}

std::unique_ptr<Scan> TableSource::StartScan(std::vector<std::string> wanted) {
  TablePass pass{.files = files_, .holders = holders_, .operations = operations_};
  std::vector<std::optional<size_t>> own;
  std::vector<std::optional<size_t>> lent;
  for (const std::string& name : wanted) {
    if (!operations_.column.empty() && FindColumn({operations_.column}, name)) {
      pass.operation_places.push_back(own.size());
    }
    const std::optional<size_t> column = FindColumn(columns_, name);
    const auto other = column ? lent_columns_.find(*column) : lent_columns_.end();
    own.push_back(column);
    lent.push_back(other == lent_columns_.end() ? std::nullopt : std::optional(other->second));
  }
  pass.columns = own;
  pass.own = ReadColumns(*this, own);
  if (lender_) pass.borrowed = ReadColumns(*lender_, lent);
  return StartTablePass(std::move(pass));
}

std::string TableSource::Fingerprint() {
  std::vector<std::string> digests;
  digests.reserve(files_.size());
  for (const TableFile& file : files_) {
    digests.push_back(DigestText(file.path + file.deletes));
  }
  return CombineDigests(std::move(digests));
}

std::optional<TableVersion> TableSource::table_version() const {
  return TableVersion{version_.location, version_.snapshot_id, version_.commit};
}

std::optional<table::StoredMasks> TableSource::HeldMasks() const {
  if (auto masks = MasksAt(fs_, version_.location)) return masks;
  const auto own = std::ranges::find(files_, false, &TableFile::borrowed);
  return own == files_.end() ? table::StoredMasks() : MasksBehindFile(fs_, io::Absolute(own->path));
}

void TableSource::SetFiles(TableFiles files) {
  files_ = std::move(files);
  inputs_.clear();
  std::vector<std::string> columns = columns_;
  if (!operations_.column.empty() && !FindColumn(columns, operations_.column)) {
    columns.push_back(operations_.column);
  }
  const auto add = [&](const std::string& path, int64_t size) {
    inputs_.push_back({.path = path,
                       .size = size,
                       .columns = columns,
                       .columns_known = true,
                       .location = io::Absolute(path),
                       .derived_columns = derived_});
  };
  for (const TableFile& file : files_) {
    add(file.path + file.suffix, file.size);
    inputs_.back().has_gaps = !file.gaps.empty();
  }
  if (files_.empty()) add(version_.location, 0);
}

void TableSource::KeepFiles(const std::function<bool(const Input&)>& keep) {
  TableFiles kept;
  for (size_t i = 0; i < files_.size(); ++i) {
    if (keep(inputs_[i])) kept.push_back(std::move(files_[i]));
  }
  SetFiles(std::move(kept));
}

void TableSource::AddOperations(Operations operations) {
  operations_ = std::move(operations);
  SetFiles(std::exchange(files_, {}));
}

void TableSource::Borrow(std::unique_ptr<TableSource> lender, std::map<size_t, size_t> places) {
  lender_ = std::move(lender);
  lent_columns_ = std::move(places);
}

void TableSource::Describe(TableVersion version, std::vector<std::string> columns,
                           const std::vector<std::string>& key, std::vector<std::string> derived) {
  version_ = std::move(version);
  columns_ = std::move(columns);
  derived_ = std::move(derived);
  for (const std::string& name : key) {
    const std::optional<size_t> column = FindColumn(columns_, name);
    if (!column) return key_.clear();
    key_.push_back(*column);
  }
}

}  // namespace lakepact::source
