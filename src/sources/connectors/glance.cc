#include "sources/connectors/glance.h"

#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <ranges>

#include "formats/input/fingerprint.h"
#include "sources/connectors/connectors.h"
#include "sources/files/locations.h"
#include "sources/tables/table_formats.h"

namespace lakepact::source {

int64_t Glance::BytesSince(const Glance& earlier) const {
  int64_t bytes = 0;
  for (const auto& [name, size] : sizes) {
    const auto then = earlier.sizes.find(name);
    bytes += then == earlier.sizes.end() ? size : std::max<int64_t>(size - then->second, 0);
  }
  return bytes;
}

bool Glance::HasLostPartOf(const Glance& earlier) const {
  return !std::ranges::includes(std::views::keys(sizes), std::views::keys(earlier.sizes));
}

Glance GlanceAtFiles(FileSystem& fs, const Request& request, const Glance& /*last*/) {
  Glance glance;
  std::string listing;
  for (const FoundFile& file : FindFiles(fs, request.locations, IfNone::kAwait)) {
    fmt::format_to(std::back_inserter(listing), "{} {} {}\n", file.path, file.size,
                   file.modified_ms);
    glance.sizes.emplace(file.path, file.size);
  }
  glance.mark = DigestText(listing);
  return glance;
}

Glance GlanceAtTable(FileSystem& fs, const Request& request, const Glance& last) {
  Glance glance{.mark = MarkOfTable(fs, request.locations, request.warehouse)};
  if (glance.mark == last.mark) return last;
  const auto table = OpenIfTable(fs, request.locations, request.warehouse);
  if (!table) return {};
  for (const TableFile& file : table->files()) glance.sizes.emplace(file.path, file.size);
  return glance;
}

}  // namespace lakepact::source
