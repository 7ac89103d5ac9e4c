#include "sources/tables/table_formats.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>

#include "lake/paimon/table/warehouse.h"

namespace lakepact::source {
namespace {

struct TableOpeners {
  TableFormat format;
  std::unique_ptr<TableSource> (*open)(FileSystem&, const std::string& location);
  std::unique_ptr<TableSource> (*reopen)(FileSystem&, std::string_view state);
  std::string (*mark)(FileSystem&, const std::string& location);
};

constexpr TableOpeners kTableOpeners[] = {
    {TableFormat::kPaimon, OpenPaimonSource, ReopenPaimonSource, MarkOfPaimonTable},
    {TableFormat::kIceberg, OpenIcebergSource, ReopenIcebergSource, MarkOfIcebergTable},
};

// `RequireReadable` has refused the formats that have none.
const TableOpeners& OpenersOf(TableFormat format) {
  return *std::ranges::find(kTableOpeners, format, &TableOpeners::format);
}

std::optional<TableFormat> TableFormatAt(FileSystem& fs, const std::string& location) {
  if (location.starts_with(app::kTableScheme)) return TableFormat::kPaimon;
  if (IsIcebergMetadataFile(location)) return TableFormat::kIceberg;
  const std::optional<FileInfo> info = fs.Stat(location);
  if (!info || !info->is_directory) return std::nullopt;
  const std::optional<TableFormat> format = FindTableFormat(fs, location);
  if (format) RequireReadable(*format, location);
  return format;
}

std::optional<TableFormat> FormatOfOnlyTable(FileSystem& fs,
                                             const std::vector<std::string>& locations) {
  for (const std::string& location : locations) {
    const std::optional<TableFormat> format = TableFormatAt(fs, location);
    if (!format) continue;
    if (locations.size() == 1) return format;
    throw Error(codes::kInvalidArgument,
                fmt::format("{} is a table, and a table must be the only source", location),
                "give it a run of its own");
  }
  return std::nullopt;
}

std::string PlaceOfTable(FileSystem& fs, const std::string& location,
                         const std::string& warehouse) {
  if (!location.starts_with(app::kTableScheme)) return location;
  const app::TableRef ref{location.substr(app::kTableScheme.size()), warehouse};
  return app::OpenTable(fs, ref).root();
}

}  // namespace

bool NamesTable(FileSystem& fs, const std::vector<std::string>& locations) {
  return FormatOfOnlyTable(fs, locations).has_value();
}

std::unique_ptr<TableSource> OpenIfTable(FileSystem& fs, const std::vector<std::string>& locations,
                                         const std::string& warehouse) {
  const std::optional<TableFormat> format = FormatOfOnlyTable(fs, locations);
  if (!format) return nullptr;
  return OpenersOf(*format).open(fs, PlaceOfTable(fs, locations.front(), warehouse));
}

std::string MarkOfTable(FileSystem& fs, const std::vector<std::string>& locations,
                        const std::string& warehouse) {
  const std::optional<TableFormat> format = FormatOfOnlyTable(fs, locations);
  return format ? OpenersOf(*format).mark(fs, PlaceOfTable(fs, locations.front(), warehouse)) : "";
}

std::unique_ptr<TableSource> ReopenTable(FileSystem& fs, const TableHandle& handle) {
  return OpenersOf(handle.format).reopen(fs, handle.state);
}

}  // namespace lakepact::source
