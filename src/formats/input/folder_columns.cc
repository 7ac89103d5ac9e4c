#include "formats/input/folder_columns.h"

#include <algorithm>
#include <utility>

#include "formats/input/columns.h"
#include "support/base/percent.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

// `own` is null, or text whose nulls take `value`.
columnar::ArrayPtr Fill(const columnar::ArrayPtr& own, std::string_view value, const Batch& batch) {
  std::vector<std::string_view> values(batch.rows, value);
  if (own) {
    const columnar::ValueBytes bytes(*own);
    for (int32_t i = 0; i < batch.rows; ++i) {
      if (own->IsValid(i)) values[i] = bytes[i];
    }
  }
  columnar::Rows malformed;
  for (const MalformedRow& row : batch.malformed) {
    malformed.push_back(static_cast<int32_t>(row.index));
  }
  return columnar::WithNulls(columnar::TextArray(values), malformed);
}

class FolderCursor final : public Cursor {
 public:
  FolderCursor(std::unique_ptr<Cursor> cursor, FolderColumns folders, Input& input,
               const std::vector<std::string>& wanted)
      : cursor_(std::move(cursor)), folders_(std::move(folders)), input_(input) {
    for (const std::string& name : wanted) places_.push_back(FindColumn(folders_.names, name));
  }

  // JSON's columns are known, and are set anew, at the end of each pass.
  ~FolderCursor() override {
    if (input_.is_json() && input_.columns_known) folders_.AddNamesTo(input_.columns);
  }

  bool Next(Batch& batch) override {
    if (!cursor_->Next(batch)) return false;
    for (size_t i = 0; i < places_.size(); ++i) {
      const std::optional<size_t> place = places_[i];
      if (!place || (batch.columns[i] && !input_.is_json())) continue;
      if (!batch.lacking.empty()) batch.lacking[i].clear();
      if (const auto& value = folders_.values[*place]) {
        batch.columns[i] = Fill(batch.columns[i], *value, batch);
      }
    }
    return true;
  }

  double progress() const override { return cursor_->progress(); }

 private:
  std::unique_ptr<Cursor> cursor_;
  FolderColumns folders_;
  Input& input_;
  std::vector<std::optional<size_t>> places_;
};

}  // namespace

FolderColumns FolderColumns::Of(std::string_view path) {
  FolderColumns columns;
  for (const std::string_view folder : Split(io::Parent(path), '/')) {
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == folder.npos) continue;
    const std::string name = PercentDecode(folder.substr(0, equals));
    const size_t place = std::ranges::find(columns.names, name) - columns.names.begin();
    if (place == columns.names.size()) {
      columns.names.push_back(name);
      columns.values.emplace_back();
    }
    const std::string_view value = folder.substr(equals + 1);
    columns.values[place] =
        value == kNullPartition ? std::nullopt : std::optional(PercentDecode(value));
  }
  return columns;
}

void FolderColumns::AddNamesTo(std::vector<std::string>& columns) const {
  for (const std::string& name : names) {
    if (!FindColumn(columns, name)) columns.push_back(name);
  }
}

std::unique_ptr<Cursor> WithFolderColumns(std::unique_ptr<Cursor> cursor, FolderColumns folders,
                                          Input& input, const std::vector<std::string>& wanted) {
  if (folders.names.empty()) return cursor;
  return std::make_unique<FolderCursor>(std::move(cursor), std::move(folders), input, wanted);
}

}  // namespace lakepact::source
