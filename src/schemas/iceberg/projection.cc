#include <unordered_set>
#include <utility>

#include "lakepact/iceberg/schema.h"
#include "schemas/iceberg/errors.h"

namespace lakepact::iceberg {
namespace {

class Pruner {
 public:
  enum class Chosen { kWhole, kOnlyChosenFields };

  Pruner(const std::vector<int>& ids, Chosen chosen)
      : ids_(ids.begin(), ids.end()), chosen_(chosen) {}

  Schema Prune(const Schema& schema) const {
    Type root = Inside(schema.AsStruct()).value_or(Type::Struct({}));
    if (root == schema.AsStruct()) return schema;
    return Schema(std::move(root.fields), 0, {}, schema.aliases());
  }

 private:
  // What is left of a type, or nullopt if nothing inside it was chosen.
  std::optional<Type> Inside(const Type& type) const {
    if (!type.is_nested()) return std::nullopt;
    if (type.id != TypeId::kStruct) return InsideCollection(type);
    std::vector<Field> kept;
    for (const Field& field : type.fields) {
      if (std::optional<Type> pruned = Of(field)) {
        kept.push_back(field);
        kept.back().type = *std::move(pruned);
      }
    }
    if (kept.empty()) return std::nullopt;
    return Type::Struct(std::move(kept));
  }

  std::optional<Type> InsideCollection(const Type& type) const {
    // A key is never pruned, but what is chosen inside it must still be valid.
    if (type.id == TypeId::kMap) Inside(type.fields.front().type);
    const Field& last = type.fields.back();
    if (chosen_ != Chosen::kWhole && last.type.id == TypeId::kVariant && ids_.contains(last.id)) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("the variant {} cannot be projected out of a list or a map", last.id),
                  "select it instead");
    }
    std::optional<Type> item = Of(last);
    if (!item && !ids_.contains(type.fields.front().id)) return std::nullopt;
    Type pruned = type;
    if (item) pruned.fields.back().type = *std::move(item);
    return pruned;
  }

  std::optional<Type> Of(const Field& field) const {
    if (!ids_.contains(field.id)) return Inside(field.type);
    if (chosen_ == Chosen::kWhole || !field.type.is_nested()) return field.type;
    if (field.type.id == TypeId::kStruct) return Inside(field.type).value_or(Type::Struct({}));
    throw Error(codes::kInvalidArgument,
                fmt::format("{:?} is a list or a map, so it cannot be projected by its id {}",
                            field.name, field.id),
                "give the id of its element or value");
  }

  std::unordered_set<int> ids_;
  Chosen chosen_;
};

}  // namespace

Schema Schema::SelectIds(const std::vector<int>& ids) const {
  return Pruner(ids, Pruner::Chosen::kWhole).Prune(*this);
}

Schema Schema::Project(const std::vector<int>& ids) const {
  return Pruner(ids, Pruner::Chosen::kOnlyChosenFields).Prune(*this);
}

}  // namespace lakepact::iceberg
