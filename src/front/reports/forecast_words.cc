#include "front/reports/forecast_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

#include "front/reports/report_words.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

void AddLines(std::string_view label, std::vector<std::string> texts,
              std::vector<ForecastLine>& lines) {
  constexpr size_t kShown = 20;
  if (texts.size() > kShown + 1) {
    texts[kShown] = fmt::format("and {} more, which --format json lists",
                                Grouped(static_cast<int64_t>(texts.size() - kShown)));
    texts.resize(kShown + 1);
  }
  for (std::string& text : texts) lines.push_back({std::exchange(label, ""), std::move(text)});
}

}  // namespace

std::vector<ForecastLine> DescribeReads(const Forecast& forecast) {
  std::vector<std::string> reads;
  if (forecast.source_snapshot_id) {
    const std::optional<int64_t>& since = forecast.since_snapshot_id;
    reads.push_back(fmt::format("{} of {} at snapshot {}{}",
                                Counted(std::ssize(forecast.inputs), "file"), forecast.source_table,
                                *forecast.source_snapshot_id,
                                since ? fmt::format(", for the changes since {}", *since) : ""));
  } else {
    for (const Forecast::Input& input : forecast.inputs) {
      reads.push_back(input.location);
      if (input.rows_skipped > 0) reads.back() += ", after row " + Grouped(input.rows_skipped);
    }
  }
  if (reads.empty()) reads.emplace_back("nothing");
  std::vector<ForecastLine> lines = {
      {"Load", fmt::format("{}, {}", forecast.load_mode, forecast.strategy)}};
  AddLines("Reads", std::move(reads), lines);
  return lines;
}

std::vector<ForecastLine> DescribeWrites(const Forecast& forecast) {
  std::vector<std::string> created, evolved, changed, replaced, written;
  for (const std::optional<ForeseenWrite>* each : {&forecast.target, &forecast.quarantine}) {
    if (!*each) continue;
    const ForeseenWrite& write = **each;
    if (write.creates) {
      created.push_back(each == &forecast.target
                            ? fmt::format("{} ({})", write.name, fmt::join(write.columns, ", "))
                            : write.name);
    }
    evolved.append_range(write.schema_changes);
    changed.push_back(fmt::format("{}: {} before, {} after", write.name,
                                  Counted(write.rows_before, "row"), Grouped(write.rows_after)));
    replaced.append_range(write.files_replaced);
    written.append_range(write.files_written);
  }
  std::vector<ForecastLine> lines;
  AddLines("Creates", std::move(created), lines);
  AddLines("Schema", std::move(evolved), lines);
  AddLines("Changes", std::move(changed), lines);
  AddLines("Replaces", std::move(replaced), lines);
  AddLines("Writes", std::move(written), lines);
  return lines;
}

}  // namespace lakepact::pipeline
