#include "front/tables/init.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "check/cast/caster.h"
#include "check/infer/fields.h"
#include "contract/reader.h"
#include "contract/storage_type.h"
#include "contract/writer/odcs_writer.h"
#include "formats/input/columns.h"
#include "run/plan/input_choice.h"
#include "run/plan/inputs.h"
#include "support/base/node_writer.h"
#include "support/base/text.h"
#include "support/base/yaml.h"
#include "support/columnar/select.h"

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

constexpr std::string_view kNullWords[] = {"na", "n/a", "#n/a", "null", "none", "-"};

bool IsYear(std::string_view name) {
  const int64_t number = ParseInt64(name).value_or(0);
  return number >= 1900 && number <= 2100;
}

bool IsValueOf(contract::Field field, std::string_view text) {
  Diagnostics unused;
  contract::CompleteShape(field, unused);
  return cast::Caster(field, unused).Cast(columnar::TextArray({text})).failed.empty();
}

// Whether the name of a column is also among its first values, twice or more. A header line that
// comes again further down does not count.
bool NamesItsOwnValue(source::Source& source, int index) {
  const std::vector<std::string> names = source.inputs()[index].columns;
  const std::unique_ptr<source::Scan> scan = source.StartScan(names);
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  source::Batch batch;
  if (!reader->Next(batch) || batch.input != index) return false;
  std::vector<size_t> counts;
  counts.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (!batch.columns[i] || Trim(names[i]).empty()) continue;
    const auto is_name = [&](std::string_view value) { return value == names[i]; };
    counts.push_back(columnar::SelectBytes(*batch.columns[i], is_name).size());
  }
  return !counts.empty() && std::ranges::max(counts) >= std::ranges::min(counts) + 2;
}

// Whether the first line looks like a row of data. A real header has words above columns of numbers
// and dates, unless it has a column for each of several years.
bool StartsWithData(source::Source& source, int index, const std::vector<contract::Field>& fields) {
  const source::Input input = source.inputs()[index];
  if (!input.has_header()) return false;
  std::vector<std::string_view> values;
  size_t words = 0;
  for (const contract::Field& field : fields) {
    const auto column = source::FindColumn(input.columns, field.stored_name());
    if (!column || field.type.kind == contract::TypeKind::kString) continue;
    const std::string& name = input.columns[*column];
    if (IsValueOf(field, name)) {
      values.emplace_back(name);
    } else if (!contract::FindName(Trim(name), kNullWords)) {
      ++words;
    }
  }
  if (values.empty() && words == 0) return index == 0 && NamesItsOwnValue(source, index);
  return values.size() > words && (values.size() == 1 || !std::ranges::all_of(values, IsYear));
}

// Whether the first line has a number and two cells that differ only in case, and so is probably
// data. Inference would refuse those two as names, and print one.
bool HasTwinsBesideANumber(const source::Input& input) {
  std::set<std::string> seen;
  const auto repeats = [&](const std::string& name) {
    return !Trim(name).empty() && !seen.insert(AsciiLower(Trim(name))).second;
  };
  return input.has_header() && std::ranges::any_of(input.columns, IsDecimalNumber) &&
         std::ranges::any_of(input.columns, repeats);
}

[[noreturn]] void RefuseFirstLine(const source::Input& input) {
  throw Error(codes::kUnsupported,
              fmt::format("the first line of {} holds values like those below it, and no names",
                          input.path),
              "add a first line that names the columns, or name that row with --header-row");
}

// The findings name columns, so they are passed on only once the names are known to be no data.
std::vector<contract::Field> InferNamedFields(source::Source& source,
                                              const contract::InputSpelling& spelling,
                                              const std::function<void(double)>& progress,
                                              Diagnostics& findings) {
  for (const source::Input& input : source.inputs()) {
    if (HasTwinsBesideANumber(input)) RefuseFirstLine(input);
  }
  Diagnostics about_columns;
  std::vector<contract::Field> fields =
      infer::InferFields(source, spelling, progress, about_columns);
  for (int i = 0; i < std::ssize(source.inputs()); ++i) {
    if (StartsWithData(source, i, fields)) RefuseFirstLine(source.inputs()[i]);
  }
  for (const Diagnostic& finding : about_columns.all()) findings.Add(finding);
  std::erase_if(fields, [&](const contract::Field& field) {
    return source::IsDerivedColumn(source.inputs(), field.stored_name());
  });
  return fields;
}

}  // namespace

std::string DraftContract(FileSystem& fs, const InitRequest& request, Diagnostics& findings) {
  const contract::TextFormat format = FormatOf(request.text);
  const auto source = OpenLocations(
      fs, {.locations = request.sources, .stream = request.stream, .text = request.text},
      /*warehouse=*/"", findings);
  // A stream has no header line, which alone takes a second look.
  if (request.stream != nullptr) source->ExpectLastScan();
  std::string name = request.name;
  if (name.empty()) {
    const auto table = source->table_version();
    name = TableName(table ? table->location : request.sources.empty() ? "" : request.sources[0]);
  }
  const Node document = contract::odcs::WriteContract(
      {.id = name,
       .name = name,
       .version = "0.1.0",
       .status = "draft",
       .assets = {{.name = name,
                   .fields = InferNamedFields(*source, format, request.progress, findings),
                   .text_format = format}}});
  return AsciiLower(request.output).ends_with(".json") ? WriteJson(document) : WriteYaml(document);
}

}  // namespace lakepact::app
