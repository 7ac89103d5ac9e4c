#include "run/notify/datasets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "contract/personal_data.h"
#include "schemas/table/table_ref.h"
#include "sinks/all/connectors.h"
#include "sources/files/standard_input.h"
#include "support/base/text.h"
#include "support/cloud/address.h"
#include "support/io/path.h"

namespace lakepact::notify {
namespace {

constexpr const char* kInMemory = "inmemory://";

// Whether a file's or a folder's name is a pattern, or may hold a value from the data.
bool IsLeftOutOfNames(std::string_view name) {
  if (name.find_first_of("*?[=") != std::string_view::npos) return true;
  for (; !contract::LooksPersonal(name); name = name.substr(0, name.rfind('.'))) {
    if (!name.contains('.')) return false;
  }
  return true;
}

Dataset DatasetOfLocation(const std::string& location, const std::string& warehouse,
                          bool is_one_of_several) {
  if (source::IsStandardInput(location)) return {kInMemory, "stdin"};
  if (location.starts_with(app::kTableScheme)) {
    const app::TableRef table{location.substr(app::kTableScheme.size()), warehouse};
    return DatasetAt(sink::TableAt(app::Locate(table)).Root());
  }
  Dataset dataset = DatasetAt(location);
  std::vector<std::string_view> names = Split(dataset.name, '/');
  if (is_one_of_several && names.back().contains('.')) names.pop_back();
  names.erase(std::ranges::find_if(names, IsLeftOutOfNames), names.end());
  const std::string kept = fmt::format("{}", fmt::join(names, "/"));
  dataset.name = kept.empty() ? "/" : kept;
  return dataset;
}

}  // namespace

Dataset DatasetAt(std::string_view path) {
  if (io::RemoteScheme(path).empty()) return {"file", io::Absolute(path)};
  using Cloud = cloud::Address::Cloud;
  const cloud::Address address = cloud::Address::Parse(path);
  Dataset dataset{.name = address.key.empty() ? "/" : address.key};
  if (address.cloud == Cloud::kAzure) {
    const std::string_view scheme = path.starts_with("wasb") ? "wasbs" : "abfss";
    dataset.space = fmt::format("{}://{}@{}", scheme, address.bucket, address.host);
  } else {
    dataset.space = (address.cloud == Cloud::kS3 ? "s3://" : "gs://") + address.bucket;
  }
  return dataset;
}

std::vector<Dataset> DatasetsOf(const app::InputChoice& choice, const std::string& warehouse,
                                const std::string& label) {
  if (choice.stream != nullptr) return {{kInMemory, label}};
  std::vector<Dataset> datasets;
  for (const std::string& location : choice.locations) {
    Dataset dataset = DatasetOfLocation(location, warehouse, choice.locations.size() > 1);
    if (!std::ranges::contains(datasets, dataset)) datasets.push_back(std::move(dataset));
  }
  return datasets;
}

}  // namespace lakepact::notify
