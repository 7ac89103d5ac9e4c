#include "lake/views/iceberg/data_files.h"

#include <fmt/format.h>

#include "lake/paimon/stats.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/bounds.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

/// Java Paimon removes a file from the view by comparing path strings, and it prints a local URI
/// with a single slash.
std::string AsJavaPrints(std::string_view location) {
  if (!location.starts_with("file:")) return std::string(location);
  return fmt::format("file:{}", io::StripFileScheme(location));
}

/// Writers disagree on the order of the two zeros, so a bound of zero is widened to cover both.
Datum WidenZero(Datum bound, float zero) {
  if (bound == Datum(0.0F)) return zero;
  if (bound == Datum(0.0)) return double{zero};
  return bound;
}

void AddStats(int id, const paimon::ColumnStats& stats, iceberg::DataFile& file) {
  if (stats.null_count >= 0 && stats.null_count <= file.record_count) {
    file.null_value_counts->emplace_back(id, *stats.null_count);
  }
  if (iceberg::IsNan(stats.min) || iceberg::IsNan(stats.max)) return;
  if (!IsNull(stats.min)) {
    file.lower_bounds->emplace_back(id, iceberg::SerializeBound(WidenZero(stats.min, -0.0F)));
  }
  if (!IsNull(stats.max)) {
    file.upper_bounds->emplace_back(id, iceberg::SerializeBound(WidenZero(stats.max, 0.0F)));
  }
}

}  // namespace

DataFiles::DataFiles(std::string_view location, const Schemas& schemas)
    : schemas_(&schemas), paths_(AsJavaPrints(location), schemas.latest()) {}

std::vector<Datum> DataFiles::Partition(const paimon::ManifestEntry& entry) const {
  return paimon::DeserializeRow(entry.partition, paths_.partition_types());
}

iceberg::DataFile DataFiles::Convert(const paimon::ManifestEntry& entry) const {
  if (!entry.file.file_name.ends_with(".parquet")) {
    // Paimon's ORC and Avro files have no Iceberg field ids, so a renamed column would be misread.
    throw Error(codes::kUnsupported,
                fmt::format("Iceberg readers cannot rely on the data file {}: it is not Parquet",
                            entry.file.file_name),
                "set file.format=parquet, and rewrite the table's files");
  }
  iceberg::DataFile file{.file_path = Path(entry),
                         .partition = Partition(entry),
                         .record_count = entry.file.row_count,
                         .file_size_in_bytes = entry.file.file_size};
  // Empty rather than absent, which Java Paimon fails to read.
  file.null_value_counts.emplace();
  file.lower_bounds.emplace();
  file.upper_bounds.emplace();

  const paimon::TableSchema& schema = schemas_->OfFile(entry.file.schema_id);
  const std::vector<paimon::ColumnStats> stats = paimon::ReadValueStats(entry.file, schema);
  for (size_t i = 0; i < stats.size(); ++i) {
    const DataField& field = schema.fields[i];
    if (IsNested(field.type) || schemas_->current().FindField(field.id) == nullptr) continue;
    AddStats(field.id, stats[i], file);
  }
  return file;
}

}  // namespace lakepact::publish
