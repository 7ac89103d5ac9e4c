#include "contract/export/field_ids.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_map>

#include "contract/export/options.h"

namespace lakepact::schema_export {

int AssignFieldIds(Table& table, IdPolicy policy, Reporter& reporter) {
  std::unordered_map<int, const Column*> supplied;
  std::vector<Column*> open;
  int highest = 0;
  ForEachColumn(table.columns, [&](Column& column) {
    const bool has_id = policy.collection_parts || column.role == Column::Role::kNamed;
    const contract::CustomProperty* const option =
        FindOption(column.field->custom_properties, reporter.format(), kFieldIdOption);
    if (option == nullptr) {
      if (has_id) open.push_back(&column);
      return;
    }
    const Subject subject = About(column).At(option->value);
    if (!has_id) {
      reporter.Refuse(subject, codes::kSchemaFieldId, "has an id, but only named fields take one",
                      fmt::format("remove {}", option->name));
      return;
    }
    const std::optional<int> id =
        ReadInteger(*option, policy.first, kMaxFieldId, subject, codes::kSchemaFieldId, reporter);
    if (!id) return;
    column.id = *id;
    highest = std::max(highest, *id);
    if (const auto [other, added] = supplied.emplace(*id, &column); !added) {
      reporter.Refuse(subject, codes::kSchemaFieldId,
                      fmt::format("shares the id {} with \"{}\"", *id, other->second->path),
                      "give each field its own id");
    }
  });
  int next = policy.first;
  for (Column* const column : open) {
    while (supplied.contains(next)) ++next;
    column->id = next++;
  }
  return std::max(highest, next - 1);
}

}  // namespace lakepact::schema_export
