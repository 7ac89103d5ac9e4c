#include "formats/parquet/source/adapter.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "formats/parquet/input.h"
#include "formats/typed/grouped_adapter.h"
#include "formats/typed/hybrid_calendar.h"
#include "support/columnar/uuids.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

void AddLeaves(const datafile::StoredField& field, std::vector<int>& leaves) {
  if (field.leaf >= 0) leaves.push_back(field.leaf);
  for (const datafile::StoredField& child : field.children) AddLeaves(child, leaves);
}

class RowGroups final : public GroupedFile {
 public:
  explicit RowGroups(const OpenFile& file)
      : input_(file.path, Seekable(file)),
        root_(datafile::DescribeFields(*input_.schema())),
        uuid_leaves_(input_.UuidLeaves()),
        calendar_(HybridCalendar::Of(
            file.path, [this](const std::string& key) { return input_.FindNote(key); })),
        int96_leaves_(input_.Int96Leaves()) {}

  const arrow::Schema& schema() const override { return *input_.schema(); }
  const std::vector<datafile::Group>& groups() const override { return input_.groups(); }

  std::unique_ptr<datafile::GroupDecoder> Decode(size_t group,
                                                 const std::vector<int>& columns) const override {
    datafile::ParquetColumns chosen;
    for (const int column : columns) {
      const datafile::StoredField& field = root_.children[column];
      AddLeaves(field, chosen.leaves);
      if (arrow::is_string(field.type->id()) || field.type->id() == arrow::Type::STRING_VIEW) {
        chosen.dictionary_leaves.push_back(field.leaf);
      }
    }
    return input_.Decode(group, chosen);
  }

  columnar::ArrayPtr Present(int column, const columnar::ArrayPtr& decoded) const override {
    return columnar::MarkUuids(
        calendar_.Rebase(columnar::WithoutViews(decoded), int96_leaves_[column]),
        uuid_leaves_[column]);
  }

 private:
  datafile::ParquetInput input_;
  datafile::StoredField root_;
  std::vector<std::vector<bool>> uuid_leaves_;
  HybridCalendar calendar_;
  std::vector<std::vector<bool>> int96_leaves_;
};

class ParquetFiles final : public GroupedAdapter {
 public:
  bool Recognizes(const OpenFile& file) const override { return StartsWith(file, "PAR1"); }

  Ending FindEnding(const OpenFile& file, const TextOptions& /*options*/) const override {
    constexpr int64_t kSmallest = 12;
    const auto content = Seekable(file);
    const std::string magic = LastBytes(*content, 4);
    const bool has_footer = content->size() >= kSmallest && (magic == "PAR1" || magic == "PARE");
    return has_footer ? Ending::kWhole : Ending::kInsideRecord;
  }

 protected:
  std::unique_ptr<GroupedFile> OpenGroups(const OpenFile& file) const override {
    return std::make_unique<RowGroups>(file);
  }
};

}  // namespace

const Adapter& ParquetAdapter() {
  static const ParquetFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
