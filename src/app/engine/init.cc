#include "app/engine/init.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "app/engine/inputs.h"
#include "app/engine/table_source.h"
#include "base/text.h"
#include "cast/caster.h"
#include "contract/storage_type.h"
#include "infer/fields.h"
#include "source/columns.h"

namespace lakepact::app {
namespace {

// The last part of the path that gives a plain name: `Orders 2024.csv.gz` is `orders_2024`, and
// `orders/*.csv` is `orders`.
std::string TableName(std::string_view location) {
  for (const std::string_view part : std::views::reverse(Split(location, '/'))) {
    std::string name;
    for (const char c : AsciiLower(part.substr(0, part.find_first_of(".*?[")))) {
      if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
        name += c;
      } else if (!name.empty() && !name.ends_with('_')) {
        name += '_';
      }
    }
    if (name.ends_with('_')) name.pop_back();
    if (!name.empty()) return name;
  }
  return "data";
}

bool IsYear(std::string_view name) {
  const int64_t number = ParseInt64(name).value_or(0);
  return number >= 1900 && number <= 2100;
}

bool IsValueOf(contract::Field field, std::string_view text) {
  Diagnostics unused;
  contract::CompleteShape(field, unused);
  return cast::Caster(field, unused).Cast(columnar::TextArray({text})).failed.empty();
}

// A header has text above its numbers and dates, unless it has a column for each of several years.
bool StartsWithData(const source::Input& input, const std::vector<contract::Field>& fields) {
  if (input.format != source::Format::kCsv && input.format != source::Format::kTsv) return false;
  std::vector<std::string_view> values;
  for (const contract::Field& field : fields) {
    const auto column = source::FindColumn(input.columns, field.stored_name());
    if (!column || field.type.kind == contract::TypeKind::kString) continue;
    if (!IsValueOf(field, input.columns[*column])) return false;
    values.emplace_back(input.columns[*column]);
  }
  return values.size() == 1 || !std::ranges::all_of(values, IsYear);
}

// The findings name columns, so they are passed on only once the names are known to be no data.
std::vector<contract::Field> InferNamedFields(source::Source& source,
                                              const std::function<void(double)>& progress,
                                              Diagnostics& findings) {
  Diagnostics about_columns;
  std::vector<contract::Field> fields = infer::InferFields(source, progress, about_columns);
  for (const source::Input& input : source.inputs()) {
    if (!StartsWithData(input, fields)) continue;
    throw Error(codes::kUnsupported,
                fmt::format("the first line of {} holds values like those below it, and no names",
                            input.path),
                "add a first line that names the columns");
  }
  for (const Diagnostic& finding : about_columns.all()) findings.Add(finding);
  return fields;
}

}  // namespace

contract::Contract InferContract(FileSystem& fs, const std::vector<std::string>& sources,
                                 const std::function<void(double)>& progress,
                                 Diagnostics& findings) {
  const auto source = OpenLocations(fs, sources, /*warehouse=*/"", findings);
  const auto* const table = dynamic_cast<const TableSource*>(source.get());
  const std::string name = TableName(table != nullptr ? table->version().location : sources.at(0));
  return {.id = name,
          .name = name,
          .version = "0.1.0",
          .status = "draft",
          .assets = {{.name = name, .fields = InferNamedFields(*source, progress, findings)}}};
}

}  // namespace lakepact::app
