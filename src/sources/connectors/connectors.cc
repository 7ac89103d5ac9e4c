#include "sources/connectors/connectors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "sources/files/file_source.h"
#include "sources/files/text_memory.h"
#include "sources/stream/arrow_stream.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_source.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

using SourcePtr = std::unique_ptr<Source>;

constexpr Connector kConnectors[] = {
    {.name = "Arrow stream",
     .takes = [](FileSystem&, const Request& request) { return request.stream != nullptr; },
     .open = [](FileSystem&, const Request& request,
                Diagnostics&) { return OpenArrowStream(*request.stream, request.memory_limit); }},
    {.name = kTablesConnector,
     .usage = "table:DB.NAME",
     .contract_types = "table iceberg",
     .contract_formats = "paimon iceberg",
     .resumes = true,
     .takes = [](FileSystem& fs,
                 const Request& request) { return NamesTable(fs, request.locations); },
     .open = [](FileSystem& fs, const Request& request, Diagnostics&) -> SourcePtr {
       auto table = OpenIfTable(fs, request.locations, request.warehouse);
       if (!table) {
         throw Error(codes::kNotFound,
                     fmt::format("the table at {} is gone", request.locations[0]));
       }
       if (request.in_arrival_order) table->SortByArrival();
       return table;
     },
     .open_parts = [](FileSystem& fs, const Split& split, const Notify&) -> SourcePtr {
       return TableSource::OpenParts(fs, split);
     },
     .glance = GlanceAtTable},
    {.name = kFilesConnector,
     .usage = "A file, folder or glob, - for standard input",
     .contract_types = "landing file",
     .decodes = true,
     .resumes = true,
     .takes = [](FileSystem&, const Request&) { return true; },
     .open =
         [](FileSystem& fs, const Request& request, Diagnostics& findings) {
           const ReadOptions& options = request.decoding;
           if (!request.inline_text) return OpenFiles(fs, request.locations, findings, options);
           return OpenText(request.locations.front(), *request.inline_text,
                           options.fallback.value(), options.text);
         },
     .open_parts = [](FileSystem& fs, const Split& split, const Notify& notify) -> SourcePtr {
       return std::make_unique<FileSource>(fs, split, notify);
     },
     .glance = GlanceAtFiles},
};

const Connector& ConnectorNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kConnectors, name, &Connector::name);
  if (found != std::end(kConnectors)) return *found;
  throw Error(codes::kInternal, fmt::format("there is no connector \"{}\"", name));
}

}  // namespace

const Connector& ChooseConnector(FileSystem& fs, const Request& request) {
  return *std::ranges::find_if(
      kConnectors, [&](const Connector& connector) { return connector.takes(fs, request); });
}

const Connector& FilesConnector() { return ConnectorNamed(kFilesConnector); }

std::unique_ptr<SplitRows> OpenSplit(FileSystem& fs, Split split) {
  const Connector& connector = ConnectorNamed(split.connector);
  return std::make_unique<SplitRows>(std::move(split), [&](const Split& own, const Notify& notify) {
    return connector.open_parts(fs, own, notify);
  });
}

bool SomeConnectorLists(std::string_view Connector::* words, std::string_view word) {
  return !word.empty() && std::ranges::any_of(kConnectors, [&](const Connector& connector) {
    return std::ranges::contains(lakepact::Split(connector.*words, ' '), word);
  });
}

std::string DescribeLocations() {
  std::vector<std::string_view> usages;
  for (const Connector& connector : std::views::reverse(kConnectors)) {
    if (!connector.usage.empty()) usages.push_back(connector.usage);
  }
  return fmt::format("{}, or {}", fmt::join(usages.begin(), usages.end() - 1, ", "), usages.back());
}

}  // namespace lakepact::source
