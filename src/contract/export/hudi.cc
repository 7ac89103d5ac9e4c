#include "contract/export/avro_names.h"
#include "contract/export/formats.h"
#include "contract/export/options.h"
#include "support/base/text.h"

namespace lakepact::schema_export {
namespace {

using enum contract::TypeKind;

constexpr int kMaxSparkPrecision = 38;
constexpr const char* kNameHint = "give it a physicalName of ASCII letters, digits and _";

void CheckColumn(const Column& column, Reporter& reporter) {
  if (column.refused) return;
  const auto refuse = [&](std::string_view predicate, const char* hint) {
    reporter.Refuse(About(column), codes::kSchemaProfile, predicate, hint);
  };
  const contract::Type& type = column.type();
  if (!IsAvroName(column.name)) refuse("is not an Avro name", kNameHint);
  if (AsciiLower(column.name).starts_with("_hoodie_")) {
    refuse("has a name that Hudi reserves", "remove it: Hudi adds its own fields");
  }
  if (IsAvroEnum(column)) {
    refuse("would be an Avro enum", "state the values in an invalidValues rule instead");
  }
  if (type.kind == kTime) refuse("is a time of day", "use a string or a timestamp");
  if (type.kind == kTimestamp && !type.has_timezone) {
    refuse("is a local timestamp", "set timezone: true if it is an instant");
  }
  if (type.kind == kDecimal && type.precision > kMaxSparkPrecision) {
    refuse("has more than the 38 digits that Spark holds", "lower the precision");
  }
  if (column.field->default_value.has_value()) {
    refuse("has a default, which the schema would lack", "remove the default");
  }
}

void CheckForHudi(const Table& table, Reporter& reporter) {
  if (!IsAvroTypeName(table.asset->stored_name())) {
    reporter.Refuse(About(table), codes::kSchemaProfile, "is not a name for an Avro record",
                    kNameHint);
  }
  ForEachColumn(table.columns, [&](const Column& column) { CheckColumn(column, reporter); });
  RefuseReserved(
      table, [](std::string_view name) { return OptionName(name, kHudi.name).has_value(); },
      reporter);
}

}  // namespace

constinit const Profile kHudi = {.name = "hudi", .title = "Hudi", .check = CheckForHudi};

}  // namespace lakepact::schema_export
