#include "front/tables/past_masks.h"

#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/stored_masks.h"

namespace lakepact::app {
namespace {

void AddPlaces(const FieldPlace& place, std::vector<FieldPlace>& places) {
  places.push_back(place);
  const DataType& type = *place.type;
  const bool has_keys = type.root == TypeRoot::kMap || type.root == TypeRoot::kMultiset;
  for (size_t i = 0; i < type.children.size(); ++i) {
    FieldPlace child{.path = table::ChildPath(place.path, type, i),
                     .id = type.root == TypeRoot::kRow ? std::to_string(type.children[i].id)
                                                       : table::ChildPath(place.id, type, i),
                     .steps = place.steps,
                     .type = &type.children[i].type,
                     .is_map_key = place.is_map_key || (has_keys && i == 0)};
    child.steps.push_back(static_cast<int>(i));
    AddPlaces(child, places);
  }
}

}  // namespace

std::vector<FieldPlace> ListPlaces(const paimon::TableSchema& schema) {
  std::vector<FieldPlace> places;
  for (int i = 0; i < std::ssize(schema.fields); ++i) {
    const DataField& field = schema.fields[i];
    AddPlaces(
        {.path = field.name, .id = std::to_string(field.id), .steps = {i}, .type = &field.type},
        places);
  }
  return places;
}

PastMasks::PastMasks(const paimon::Store& store, int64_t newest, const std::string& job) {
  for (int64_t id = 0; id <= newest; ++id) {
    paimon::TableSchema schema = store.ReadSchema(id);
    if (paimon::FindOption(schema.options, paimon::kMaskingOption) == job) break;
    const table::StoredMasks masks = table::HeldMasks(schema);
    for (const FieldPlace& place : masks.empty() ? std::vector<FieldPlace>() : ListPlaces(schema)) {
      const auto mask = masks.find(place.path);
      if (mask == masks.end()) continue;
      since_[place.id].try_emplace(mask->second.strategy, id);
      if (mask->second.format) formats_[place.id].insert(*mask->second.format);
    }
    // After `table mask`, the field's values have only the mask that it gave, in the files of every
    // schema. The mask `none` only decrypts, so other past masks stay.
    if (const auto fields = paimon::FindOption(schema.options, kMaskingFieldsOption)) {
      for (const auto& [field, mask] : table::ParseMasks(*fields)) {
        if (mask.strategy == kNoMask) {
          since_[field].erase("encrypt");
        } else {
          since_[field] = {{mask.strategy, 0}};
        }
        in_place_.insert(field);
      }
    }
    schemas_.push_back(std::move(schema));
  }
}

std::set<std::string> PastMasks::StrategiesOf(const std::string& id, int64_t schema_id) const {
  std::set<std::string> strategies;
  const auto field = since_.find(id);
  if (field == since_.end()) return strategies;
  for (const auto& [strategy, first] : field->second) {
    if (first <= schema_id) strategies.insert(strategy);
  }
  return strategies;
}

std::set<std::string> PastMasks::FormatsOf(const std::string& id) const {
  const auto found = formats_.find(id);
  return found == formats_.end() ? std::set<std::string>() : found->second;
}

}  // namespace lakepact::app
