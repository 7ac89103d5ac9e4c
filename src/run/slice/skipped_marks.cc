#include "run/slice/skipped_marks.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "contract/storage_type.h"
#include "run/slice/read_settings.h"

namespace lakepact::app {
namespace {

bool HoldsNumbers(const contract::Field& field) {
  return cast::IsNumber(field.type.kind) || std::ranges::any_of(field.type.children, HoldsNumbers);
}

}  // namespace

void FindDecimalCommas(IntakeContext& context, source::Source& source) {
  Diagnostics told_by_the_job;
  contract::Asset asset = context.asset;
  ApplyTextFlags(context.slice.traits.text, asset);
  for (contract::Field& field : asset.fields) contract::CompleteShape(field, told_by_the_job);
  cast::InheritSpellings(asset);
  std::erase_if(asset.fields, [](const contract::Field& field) { return !HoldsNumbers(field); });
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

void FindDecimalCommasInEarlierRows(IntakeContext& context, source::Source& source) {
  const auto has_grown = [&](const table::TakenFile& file) {
    return context.earlier_rows.contains(file.location);
  };
  const auto recorded_no_mark = [&](const table::PastIntake& run) {
    return !KeptEmptyRows(run).has_value() && std::ranges::any_of(run.intake.files, has_grown);
  };
  if (std::ranges::any_of(context.history.runs, recorded_no_mark)) {
    FindDecimalCommas(context, source);
  }
}

}  // namespace lakepact::app
