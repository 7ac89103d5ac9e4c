#include "app/engine/init.h"

#include <ranges>

#include "app/engine/inputs.h"
#include "app/engine/table_source.h"
#include "base/text.h"
#include "infer/fields.h"

namespace lakepact::app {
namespace {

// The last part of the path that gives a plain name: `Orders 2024.csv.gz` is `orders_2024`, and
// `orders/*.csv` is `orders`.
std::string TableName(std::string_view location) {
  for (const std::string_view part : std::views::reverse(Split(location, '/'))) {
    std::string name;
    for (const char c : AsciiLower(part.substr(0, part.find_first_of(".*?[")))) {
      if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
        name += c;
      } else if (!name.empty() && !name.ends_with('_')) {
        name += '_';
      }
    }
    if (name.ends_with('_')) name.pop_back();
    if (!name.empty()) return name;
  }
  return "data";
}

}  // namespace

contract::Contract InferContract(FileSystem& fs, const std::vector<std::string>& sources,
                                 const std::function<void(double)>& progress,
                                 Diagnostics& findings) {
  const auto source = OpenLocations(fs, sources, /*warehouse=*/"", findings);
  const auto* const table = dynamic_cast<const TableSource*>(source.get());
  const std::string name = TableName(table != nullptr ? table->version().location : sources.at(0));
  return {.id = name,
          .name = name,
          .version = "0.1.0",
          .status = "draft",
          .assets = {{.name = name, .fields = infer::InferFields(*source, progress, findings)}}};
}

}  // namespace lakepact::app
