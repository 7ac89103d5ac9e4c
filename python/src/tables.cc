#include <nanobind/stl/optional.h>
#include <nlohmann/json.hpp>

#include "call.h"
#include "front/tables/query.h"
#include "front/tables/table_info.h"
#include "rows.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

Rows Query(const std::string& sql, const std::string& warehouse, std::optional<int64_t> snapshot,
           const std::optional<std::string>& tag, std::optional<int64_t> as_of_millis,
           int64_t memory_limit) {
  return Call([&](const Cancelled& cancelled) {
    const app::PreparedQuery query(cloud::Storage(), {.sql = sql,
                                                      .warehouse = warehouse,
                                                      .version = {snapshot, tag, as_of_millis},
                                                      .memory_limit = memory_limit,
                                                      .cancelled = &cancelled});
    return Rows{query.schema(), std::bind_front(&app::PreparedQuery::Run, query)};
  });
}

template <Json (*kReport)(FileSystem&, const app::TableRef&)>
std::string Report(const std::string& name, const std::string& warehouse) {
  return Call([&](const Cancelled&) { return Dump(kReport(cloud::Storage(), {name, warehouse})); });
}

}  // namespace

void BindTables(nb::module_& module) {
  module.def("query", Query, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none(), nb::arg());
  module.def("require_table", [](const std::string& name, const std::string& warehouse) {
    return Call([&](const Cancelled&) {
      const app::TableRef ref{name, warehouse};
      app::OpenTable(cloud::Storage(), ref);
      return app::FullName(app::Locate(ref));
    });
  });
  module.def("describe_table", Report<app::DescribeTable>);
  module.def("table_history", Report<app::TableHistory>);
}

}  // namespace lakepact::python
