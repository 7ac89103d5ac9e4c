#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "front/tables/table_drop.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

std::string DescribeRemoved(const DropReport::Removed& removed) {
  const std::string history =
      removed.rows
          ? fmt::format("{}, {}, {}, ", Counted(*removed.rows, "row"),
                        Counted(removed.snapshots, "snapshot"), Counted(removed.tags, "tag"))
          : "";
  std::string text = fmt::format("  {}: {}{} of {}\n    folder: {}\n", Printable(removed.table),
                                 history, Counted(removed.files, "file"),
                                 Counted(removed.bytes, "byte"), Printable(removed.location));
  for (const std::string& view : removed.views) {
    text += fmt::format("    view: {}\n", Printable(view));
  }
  for (const std::string& entry : removed.catalog_entries) {
    text += fmt::format("    catalog entry: {}\n", Printable(entry));
  }
  return text;
}

}  // namespace

Json ToJson(const DropReport& report) {
  Json json = {{"table", report.table},
               {"dropped", report.dropped},
               {"removed", Json::array()},
               {"shared_quarantines", Json::array()},
               {"kept", Json::array()}};
  for (const DropReport::Removed& removed : report.removed) {
    json["removed"].push_back({{"table", removed.table},
                               {"location", removed.location},
                               {"rows", removed.rows ? Json(*removed.rows) : Json()},
                               {"snapshots", removed.snapshots},
                               {"tags", removed.tags},
                               {"files", removed.files},
                               {"bytes", removed.bytes},
                               {"views", removed.views},
                               {"catalog_entries", removed.catalog_entries}});
  }
  for (const DropReport::Shared& shared : report.shared_quarantines) {
    json["shared_quarantines"].push_back({{"table", shared.table}, {"rows", shared.rows}});
  }
  for (const DropReport::Kept& kept : report.kept) {
    json["kept"].push_back({{"name", kept.name}, {"reason", kept.reason}});
  }
  return json;
}

std::string RenderText(const DropReport& report) {
  const std::string table = Printable(report.table);
  std::string text = report.dropped ? fmt::format("Dropped {}. Removed:\n", table)
                                    : fmt::format("Dropping {} would remove:\n", table);
  if (report.removed.empty()) text = fmt::format("There is no table {}.\n", table);
  for (const DropReport::Removed& removed : report.removed) text += DescribeRemoved(removed);
  for (const DropReport::Shared& shared : report.shared_quarantines) {
    text += fmt::format("  {} of {}, which stays because others use it\n",
                        Counted(shared.rows, "row"), Printable(shared.table));
  }
  if (!report.kept.empty()) text += "Not removed:\n";
  for (const DropReport::Kept& kept : report.kept) {
    text += fmt::format("  {}: {}\n", Printable(kept.name), Printable(kept.reason));
  }
  return text;
}

}  // namespace lakepact::app
