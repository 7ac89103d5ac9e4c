#pragma once

// The use case `table plan`.

#include <functional>
#include <string>
#include <string_view>

#include "lakepact/iceberg/scan.h"

namespace lakepact::app {

struct IcebergSource {
  /// An Iceberg table's folder or metadata file, or `database.name` for the view of one of ours.
  /// Without a warehouse, an existing path comes first.
  std::string table;
  std::string warehouse;
  bool relocate = false;
};

iceberg::Table OpenIceberg(FileSystem& fs, const IcebergSource& source);

struct TablePlan {
  iceberg::Table table;
  iceberg::ScanPlan scan;
};

TablePlan PlanTable(FileSystem& fs, const IcebergSource& source,
                    const iceberg::ScanOptions& options);

/// Takes a report piece by piece, since a plan may have millions of tasks.
using TextSink = std::function<void(std::string_view)>;

void RenderText(const TablePlan& plan, bool with_tasks, const TextSink& write);
void RenderJson(const TablePlan& plan, bool with_tasks, const TextSink& write);

}  // namespace lakepact::app
