#include "sinks/files/file_set.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/rows/columns.h"
#include "sinks/files/data_file.h"
#include "sinks/files/formula_cells.h"
#include "support/base/percent.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

constexpr std::string_view kNullFolder = "__HIVE_DEFAULT_PARTITION__";

// Escapes the characters that Hive does, and a value that would name the folder of nulls.
std::string Escaped(std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\{[]^\x7F";
  if (text == kNullFolder) return "%5F" + std::string(text.substr(1));
  return PercentEncode(
      text, [&](char c) { return static_cast<unsigned char>(c) < ' ' || kSpecial.contains(c); });
}

}  // namespace

FileSet::FileSet(FileSystem& fs, std::string path, formats::Format format, bool is_one_file,
                 const table::Schema& schema, bool guards_formulas)
    : fs_(fs),
      path_(std::move(path)),
      format_(format),
      is_one_file_(is_one_file),
      guards_formulas_(guards_formulas),
      schema_(schema),
      partition_columns_(
          table::ColumnIndexes(schema.fields, schema.partition_keys, "partition column")) {
  const auto refuse = [](const std::string& what, const char* hint) {
    throw Error(codes::kUnsupported, what + " is not supported", hint);
  };
  if (is_one_file && !partition_columns_.empty()) {
    refuse(fmt::format("partitioning the one file {}", path_), "name a folder as the target");
  }
  if (partition_columns_.size() == schema.fields.size()) {
    refuse("partitioning files by all of their columns", "leave a column out of the partitions");
  }
  for (const DataField& field : schema.fields) {
    if (std::ranges::contains(schema.partition_keys, field.name) &&
        (IsNested(field.type) || IsBytes(field.type))) {
      refuse(fmt::format("partitioning by the nested or binary column \"{}\"", field.name),
             "partition by another column");
    }
  }
}

std::string FileSet::PathOf(const File& file) const {
  return is_one_file_ ? path_ : io::Join(path_, file.Relative());
}

std::vector<FileSet::File> FileSet::List() const {
  const std::optional<FileInfo> info = fs_.Stat(path_);
  if (!info) return {};
  if (info->is_directory == is_one_file_) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the target {} is a {}", path_, is_one_file_ ? "folder" : "file"),
                fmt::format("a path that ends in {} names one file, and any other a folder",
                            ExtensionOf(format_)));
  }
  if (is_one_file_) return {File()};
  std::vector<File> files;
  ListFolder("", 0, files);
  return files;
}

void FileSet::ListFolder(const std::string& folder, size_t depth, std::vector<File>& files) const {
  const bool is_leaf = depth == partition_columns_.size();
  for (const FileInfo& entry : fs_.List(PathOf({.name = folder}))) {
    File file{.folder = folder, .name = std::string(io::BaseName(entry.path))};
    const std::string& name = file.name;
    if (entry.is_directory) {
      if (!is_leaf && name.starts_with(Escaped(schema_.partition_keys[depth]) + "=")) {
        ListFolder(file.Relative(), depth + 1, files);
        continue;
      }
    } else {
      file.is_data = is_leaf && name.ends_with(ExtensionOf(format_)) &&
                     (name.starts_with("data.") || name.starts_with("data_"));
      if (file.is_data || name.starts_with('.') || name.starts_with('_')) {
        files.push_back(std::move(file));
        continue;
      }
    }
    throw Error(codes::kInvalidArgument,
                fmt::format("the target {} holds {}, which is none of its files or partitions",
                            path_, file.Relative()),
                "give the target a folder of its own, and keep its format and partition columns");
  }
}

std::string FileSet::FolderOf(const arrow::RecordBatch& rows) const {
  std::string folder;
  for (const int column : partition_columns_) {
    const ArrayPtr text = columnar::ToText(rows.column(column)->Slice(0, 1));
    folder += fmt::format(
        "{}{}={}", folder.empty() ? "" : "/", Escaped(schema_.fields[column].name),
        text->IsNull(0) ? std::string(kNullFolder) : Escaped(columnar::ValueBytes(*text)[0]));
  }
  return folder;
}

std::vector<ArrayPtr> FileSet::PartitionOf(const File& file) const {
  const std::vector<std::string_view> parts = Split(file.folder, '/');
  std::vector<ArrayPtr> values;
  for (size_t i = 0; i < partition_columns_.size(); ++i) {
    const DataField& field = schema_.fields[partition_columns_[i]];
    const std::string_view text = parts[i].substr(parts[i].find('=') + 1);
    values.push_back(text == kNullFolder
                         ? ParseConstant(field, std::nullopt)
                         : ParseText(field, TextColumn({PercentDecode(text)}), PathOf(file)));
  }
  return values;
}

// A file that another program wrote may hold the partition columns too, and more exactly.
void FileSet::Read(const File& file, const table::Consumer& consume) const {
  ReadDataFile(fs_, PathOf(file), format_, schema_.fields, [&](std::vector<ArrayPtr> columns) {
    for (size_t i = 0; i < partition_columns_.size(); ++i) {
      ArrayPtr& column = columns[partition_columns_[i]];
      if (column->null_count() < column->length()) continue;
      column = Repeat(PartitionOf(file)[i], column->length());
    }
    if (guards_formulas_) std::ranges::transform(columns, columns.begin(), UnguardFormulas);
    if (columns.front()->length() > 0) consume(BatchOf(columns));
  });
}

void FileSet::Write(const std::string& path, const lsm::RunStream& rows) const {
  std::vector<int> kept;
  std::vector<DataField> fields;
  for (int i = 0; i < std::ssize(schema_.fields); ++i) {
    if (std::ranges::contains(partition_columns_, i)) continue;
    kept.push_back(i);
    fields.push_back(schema_.fields[i]);
  }
  WriteDataFile(fs_.Create(path), format_, fields, [&]() -> BatchPtr {
    const BatchPtr batch = rows();
    if (!batch) return nullptr;
    std::vector<ArrayPtr> columns;
    columns.reserve(kept.size());
    for (const int column : kept) columns.push_back(batch->column(column));
    if (guards_formulas_) std::ranges::transform(columns, columns.begin(), GuardFormulas);
    return BatchOf(columns);
  });
}

}  // namespace lakepact::sink
