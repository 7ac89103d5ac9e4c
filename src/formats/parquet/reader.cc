#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/datafile/promotion.h"
#include "formats/parquet/input.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::datafile {
namespace {

bool WantsNanos(const StoredField& field) {
  return field.wanted && field.wanted->id() == arrow::Type::TIMESTAMP &&
         static_cast<const arrow::TimestampType&>(*field.wanted).unit() == arrow::TimeUnit::NANO;
}

// Promotions keep the order of values, so a promoted bound is still a bound.
Datum Bound(const arrow::Scalar& stored, const columnar::TypePtr& type) {
  if (!CanPromote(*stored.type, *type)) return {};
  const auto bound = TryPromote(columnar::Unwrap(arrow::MakeArrayFromScalar(stored, 1)), type);
  return bound ? columnar::DatumAt(*bound, 0) : Datum();
}

class ParquetReader final : public FormatReader {
 public:
  ParquetReader(std::string path, std::unique_ptr<InputFile> file)
      : input_(std::move(path), std::move(file)) {}

  StoredField Fields() const override { return DescribeFields(*input_.schema()); }
  const std::vector<Group>& groups() const override { return input_.groups(); }

  std::unique_ptr<GroupDecoder> Decode(size_t group, const StoredField& root,
                                       bool keep_dictionaries) const override {
    ParquetColumns columns;
    AddLeaves(root, columns);
    for (const StoredField& field : root.children) {
      if (keep_dictionaries && field.selected && arrow::is_string(field.type->id())) {
        columns.dictionary_leaves.push_back(field.leaf);
      }
    }
    return input_.Decode(group, columns);
  }

  ValueRange Range(size_t group, const StoredField& field,
                   const columnar::TypePtr& type) const override {
    ValueRange range{.may_have_nan = arrow::is_floating(type->id())};
    input_.Guard("its footer", [&] {
      const auto chunk =
          input_.metadata().RowGroup(static_cast<int>(group))->ColumnChunk(field.leaf);
      const auto stats = chunk->statistics();  // Null if its writer is known to get them wrong.
      if (!stats) return;
      if (stats->HasNullCount()) {
        range.may_have_null = stats->null_count() != 0;
        range.may_have_value = stats->null_count() != chunk->num_values();
        range.may_have_nan &= range.may_have_value;
      }
      std::shared_ptr<arrow::Scalar> lower;
      std::shared_ptr<arrow::Scalar> upper;
      if (stats->HasMinMax() && parquet::arrow::StatisticsAsScalars(*stats, &lower, &upper).ok() &&
          lower->Validate().ok() && upper->Validate().ok() && lower->Equals(*lower) &&
          upper->Equals(*upper)) {  // Old writers let NaN in, which spoils both bounds.
        range.lower = Bound(*lower, type);
        range.upper = Bound(*upper, type);
      }
    });
    return range;
  }

 private:
  void AddLeaves(const StoredField& field, ParquetColumns& columns) const {
    if (!field.selected) return;
    for (const StoredField& child : field.children) AddLeaves(child, columns);
    if (field.leaf < 0) return;
    columns.leaves.push_back(field.leaf);
    if (!IsInt96(field.leaf)) return;
    columns.int96_units[field.leaf] =
        WantsNanos(field) ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  }

  bool IsInt96(int leaf) const {
    return input_.metadata().schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
  }

  ParquetInput input_;
};

}  // namespace

std::unique_ptr<FormatReader> OpenParquet(const std::string& path,
                                          std::unique_ptr<InputFile> file) {
  return std::make_unique<ParquetReader>(path, std::move(file));
}

}  // namespace lakepact::datafile
