#pragma once

// The masks that a table's fields have had, which tell what its stored values may be.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::app {

/// The table option in which an unfinished masking lists its masks, by `FieldPlace::id`.
inline constexpr const char* kMaskingFieldsOption = "lakepact.masking.fields";
inline constexpr const char* kNoMask = "none";

/// A field of a schema, at any depth.
struct FieldPlace {
  /// Such as `stops[].city`.
  std::string path;
  /// Survives a renaming: the field's id, with a suffix for the child of a collection.
  std::string id;
  /// The top-level column, and then the child at each level.
  std::vector<int> steps;
  /// Points into the schema.
  const DataType* type = nullptr;
  bool is_map_key = false;
};

/// Each field comes before those inside it.
std::vector<FieldPlace> ListPlaces(const paimon::TableSchema& schema);

class PastMasks {
 public:
  /// Reads the schemas up to `newest`, but none from the start of the masking `job` on.
  PastMasks(const paimon::Store& store, int64_t newest, const std::string& job);

  /// Oldest first, and not empty.
  const std::vector<paimon::TableSchema>& schemas() const { return schemas_; }

  /// The strategies that the field's values may have been through in a file of that schema.
  /// A compaction puts rows of older schemas into such a file. Real values may lie among them.
  std::set<std::string> StrategiesOf(const std::string& id, int64_t schema_id) const;

  /// Every format with which the field has had the mask `partial`.
  std::set<std::string> FormatsOf(const std::string& id) const;

  /// Whether `table mask` has dealt with the field before.
  bool WasMaskedInPlace(const std::string& id) const { return in_place_.contains(id); }

 private:
  std::vector<paimon::TableSchema> schemas_;
  /// By field, the first schema with each strategy.
  std::map<std::string, std::map<std::string, int64_t>> since_;
  std::map<std::string, std::set<std::string>> formats_;
  std::set<std::string> in_place_;
};

}  // namespace lakepact::app
