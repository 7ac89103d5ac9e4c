#include "run/slice/decimal_commas.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>
#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "contract/storage_type.h"
#include "formats/input/fingerprint.h"

namespace lakepact::app {
namespace {

bool HoldsNumbers(const contract::Field& field) {
  return cast::IsNumber(field.type.kind) || std::ranges::any_of(field.type.children, HoldsNumbers);
}

// The asset under `flags`, with only the fields that hold numbers.
contract::Asset NumberFieldsOf(contract::Asset asset, const TextFlags& flags) {
  Diagnostics told_by_the_job;
  ApplyTextFlags(flags, asset);
  for (contract::Field& field : asset.fields) contract::CompleteShape(field, told_by_the_job);
  cast::InheritSpellings(asset);
  std::erase_if(asset.fields, [](const contract::Field& field) { return !HoldsNumbers(field); });
  return asset;
}

void FindDecimalCommas(SliceContext& context, source::Source& source) {
  Diagnostics told_by_the_job;
  const contract::Asset asset = NumberFieldsOf(context.asset, context.slice.traits.text);
  if (!asset.text_format.decimal_char.empty() || asset.fields.empty() ||
      std::ranges::all_of(source.inputs(), &source::Input::is_typed)) {
    return;
  }
  const cast::TypedSource numbers(source, asset.fields, context.run.check.cancelled,
                                  told_by_the_job);
  if (told_by_the_job.has_errors()) return;
  cast::NumberMarks marks(asset.text_format.fields_match != contract::FieldsMatch::kUnset);
  const cast::TypedSource::Scan scan = numbers.StartScan(
      {std::from_range, std::views::iota(0, static_cast<int>(asset.fields.size()))});
  const cast::TypedSource::Reader read = scan.new_reader();
  for (cast::Batch batch; !marks.seen().comma && read(batch); batch = {}) {
    marks.Note(numbers, batch);
  }
  context.slice.traits.had_decimal_commas |= marks.seen().against_points().has_value();
}

}  // namespace

// Empty, for unknown, if the asset has transformations or nested numbers, since the pass may then
// not see all of a column's text. A declared mark is part of the digest, since it stops the search
// too.
std::string DigestNumberColumns(const contract::Asset& asset, const TextFlags& flags) {
  if (asset.fields.empty() || !asset.execution.transformations.empty()) return "";
  const contract::Asset numbers = NumberFieldsOf(asset, flags);
  std::string columns = numbers.text_format.decimal_char;
  for (const contract::Field& field : numbers.fields) {
    if (!field.type.children.empty()) return "";
    columns += fmt::format("{:?} {:?} {} {}", field.stored_name(), field.spelling.decimal_char,
                           field.spelling.input.number_units, field.spelling.input.ledger_signs);
  }
  return source::DigestText(columns);
}

void FindDecimalCommasForReplay(SliceContext& context, source::Source& source,
                                const std::vector<std::string>& taken_at) {
  const std::string columns = DigestNumberColumns(context.asset, context.slice.traits.text);
  const std::set<std::string> locations(std::from_range, taken_at);
  const auto is_replayed = [&](const source::TakenFile& file) {
    return locations.contains(file.location);
  };
  const auto may_have_commas = [&](const source::PastRun& run) {
    return !run.intake.is_replay() && std::ranges::any_of(run.intake.files, is_replayed) &&
           (!run.settings || run.settings->number_columns != columns ||
            run.settings->decimal_mark == ",");
  };
  if (context.checkpoint.summary.decimal_mark == ",") return;
  if (columns.empty() || std::ranges::any_of(context.checkpoint.runs, may_have_commas)) {
    FindDecimalCommas(context, source);
  }
}

void FindDecimalCommasInEarlierRows(SliceContext& context, source::Source& source) {
  const auto has_grown = [&](const source::TakenFile& file) {
    return context.earlier_rows.contains(file.location);
  };
  const auto recorded_no_mark = [&](const source::PastRun& run) {
    return !run.settings && std::ranges::any_of(run.intake.files, has_grown);
  };
  if (std::ranges::any_of(context.checkpoint.runs, recorded_no_mark)) {
    FindDecimalCommas(context, source);
  }
}

}  // namespace lakepact::app
