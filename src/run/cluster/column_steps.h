#pragma once

// The survey of the columns that transformations start from, with each task reading its share.

#include <string>
#include <tuple>
#include <vector>

#include "check/transform/source_table.h"
#include "run/cluster/spread.h"

namespace lakepact::distributed {

/// As `survey.Run()`. `request` is what `ShipRequest` gave.
std::vector<transform::Evidence> SurveyColumns(Cluster& cluster, const Spread& spread,
                                               const std::string& request,
                                               const transform::Survey& survey);

struct ColumnOrder {
  std::string request;
  /// Blank.
  std::vector<transform::Evidence> columns;
};
LAKEPACT_WIRE(ColumnOrder, request, columns);

extern const Step<std::tuple<>, Share, source::ReaderNotes> kNameColumns;
extern const Step<ColumnOrder, Share, std::vector<transform::Evidence>> kSurveyColumns;

}  // namespace lakepact::distributed
