#include "run/cluster/column_steps.h"

#include <algorithm>

#include "run/cluster/cluster_request.h"

namespace lakepact::distributed {
namespace {

using transform::Evidence;

source::ReaderNotes NameOwnColumns(const Worker& worker, const std::tuple<>&, const Share& share) {
  const auto rows = OpenShare(worker, share);
  transform::Survey{*rows, {}, {}, [] {}}.ReadNames();
  // The warnings come again with the scan.
  return {.keys = rows->notes().keys};
}

std::vector<Evidence> SurveyOwnColumns(const Worker& worker, const ColumnOrder& order,
                                       const Share& share) {
  std::vector<Evidence> columns = order.columns;
  app::SurveyShipped(worker.fs, order.request, *OpenShare(worker, share),
                     [&](const transform::Survey& survey) { survey.ReadValues(columns); });
  return columns;
}

}  // namespace

constexpr Step<std::tuple<>, Share, source::ReaderNotes> kNameColumns{"name columns",
                                                                      NameOwnColumns};
constexpr Step<ColumnOrder, Share, std::vector<Evidence>> kSurveyColumns{"survey columns",
                                                                         SurveyOwnColumns};

std::vector<Evidence> SurveyColumns(Cluster& cluster, const Spread& spread,
                                    const std::string& request, const transform::Survey& survey) {
  const Flow flow = FlowOf(cluster, Flow::Inbox::kFramePartition);
  if (survey.NeedsNames()) {
    for (const source::ReaderNotes& notes : kNameColumns.Run(cluster, {}, spread.shares, flow)) {
      survey.source.Learn(notes);
    }
  }
  std::vector<Evidence> columns = survey.ListColumns();
  if (std::ranges::none_of(columns, &Evidence::is_read)) return columns;
  for (const auto& found : kSurveyColumns.Run(cluster, {request, columns}, spread.shares, flow)) {
    for (size_t i = 0; i < columns.size(); ++i) columns[i].Merge(found.at(i));
  }
  return columns;
}

}  // namespace lakepact::distributed
