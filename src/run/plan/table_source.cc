#include "run/plan/table_source.h"

#include <algorithm>
#include <utility>

#include "formats/input/columns.h"
#include "formats/input/fingerprint.h"
#include "run/plan/table_formats.h"
#include "run/plan/table_reading.h"
#include "run/plan/table_ref.h"
#include "sources/files/table_folders.h"
#include "support/io/path.h"

namespace lakepact::app {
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

std::unique_ptr<source::Scan> TableSource::StartScan(std::vector<std::string> wanted) {
  TablePass pass{.files = files_, .holders = holders_, .delete_operation = delete_operation_};
  std::vector<std::optional<size_t>> own;
  std::vector<std::optional<size_t>> lent;
  for (const std::string& name : wanted) {
    if (!operation_column_.empty() && source::FindColumn({operation_column_}, name)) {
      pass.operation_places.push_back(own.size());
    }
    const std::optional<size_t> column = source::FindColumn(columns_, name);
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
    digests.push_back(source::DigestText(file.path + file.deletes));
  }
  return source::CombineDigests(std::move(digests));
}

void TableSource::SetFiles(TableFiles files) {
  files_ = std::move(files);
  inputs_.clear();
  std::vector<std::string> columns = columns_;
  if (!operation_column_.empty() && !source::FindColumn(columns, operation_column_)) {
    columns.push_back(operation_column_);
  }
  const auto add = [&](const std::string& path, int64_t size) {
    inputs_.push_back({.path = path,
                       .size = size,
                       .columns = columns,
                       .columns_known = true,
                       .location = io::Absolute(path)});
  };
  for (const TableFile& file : files_) {
    add(file.path + file.suffix, file.size);
    inputs_.back().has_gaps = !file.gaps.empty();
  }
  if (files_.empty()) add(version_.location, 0);
}

void TableSource::KeepFiles(const std::function<bool(const source::Input&)>& keep) {
  TableFiles kept;
  for (size_t i = 0; i < files_.size(); ++i) {
    if (keep(inputs_[i])) kept.push_back(std::move(files_[i]));
  }
  SetFiles(std::move(kept));
}

void TableSource::AddOperations(std::string column, std::string deletes) {
  operation_column_ = std::move(column);
  delete_operation_ = std::move(deletes);
  SetFiles(std::exchange(files_, {}));
}

void TableSource::Borrow(std::unique_ptr<TableSource> lender, std::map<size_t, size_t> places) {
  lender_ = std::move(lender);
  lent_columns_ = std::move(places);
}

void TableSource::Describe(table::TakenTable version, std::vector<std::string> columns,
                           const std::vector<std::string>& key) {
  version_ = std::move(version);
  columns_ = std::move(columns);
  for (const std::string& name : key) {
    const std::optional<size_t> column = source::FindColumn(columns_, name);
    if (!column) return key_.clear();
    key_.push_back(*column);
  }
}

std::unique_ptr<TableSource> OpenIfTable(FileSystem& fs, const std::string& location,
                                         const std::string& warehouse) {
  if (location.starts_with(kTableScheme)) {
    const TableRef ref{location.substr(kTableScheme.size()), warehouse};
    return OpenPaimonSource(fs, OpenTable(fs, ref).root());
  }
  if (source::IsIcebergMetadataFile(location)) return OpenIcebergSource(fs, location);
  const std::optional<FileInfo> info = fs.Stat(location);
  if (!info || !info->is_directory) return nullptr;
  const std::optional<source::TableFormat> format = source::FindTableFormat(fs, location);
  if (!format) return nullptr;
  source::RequireReadable(*format, location);
  return format == source::TableFormat::kPaimon ? OpenPaimonSource(fs, location)
                                                : OpenIcebergSource(fs, location);
}

std::unique_ptr<source::Source> OpenDescribedFiles(FileSystem& fs, std::string_view description) {
  const auto files = Decode<distributed::TableFiles>(description);
  return files.schema.empty() ? OpenIcebergSource(fs, files) : OpenPaimonSource(fs, files);
}

}  // namespace lakepact::app
