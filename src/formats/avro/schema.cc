#include "formats/avro/schema.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/avro/decoder.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::avro {
namespace {

constexpr int kMaxDepth = 64;
constexpr std::array<std::string_view, 14> kKindNames = {
    "null",   "boolean", "int",  "long",  "float", "double", "bytes",
    "string", "fixed",   "enum", "array", "map",   "record", "union"};

[[noreturn]] void Invalid(std::string_view reason) {
  ThrowCorrupt(fmt::format("the Avro schema {}", reason));
}

const Json& Member(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) Invalid(fmt::format("lacks a \"{}\"", key));
  return *found;
}

std::string Text(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Some writers quote their numbers.
int Number(const Json& value) {
  std::optional<int64_t> number;
  if (value.is_number_integer()) number = value.get<int64_t>();
  if (value.is_string()) number = ParseInt64(value.get_ref<const std::string&>());
  if (!number || *number < 0 || *number > std::numeric_limits<int>::max()) {
    Invalid("has an invalid id or size");
  }
  return static_cast<int>(*number);
}

std::string FullName(const std::string& name, const std::string& space) {
  return name.contains('.') || space.empty() ? name : space + "." + name;
}

class Parser {
 public:
  explicit Parser(std::vector<std::unique_ptr<Type>>& types) : types_(types) {}

  const Type* Parse(const Json& json, const std::string& space) {
    if (json.is_array()) return Union(json, space);
    if (!json.is_string() && !json.is_object()) Invalid("has a type that is no name or object");
    const Json& tag = json.is_object() ? Member(json, "type") : json;
    if (!tag.is_string()) return Parse(tag, space);

    const auto& name = tag.get_ref<const std::string&>();
    const auto kind = static_cast<Kind>(std::ranges::find(kKindNames, name) - kKindNames.begin());
    if (kind > (json.is_object() ? Kind::kRecord : Kind::kString)) return Reference(name, space);

    Type type{.kind = kind, .has_bytes = kind != Kind::kNull};
    type.logical_type = Text(json, "logicalType");
    type.adjusts_to_utc = !json.contains("adjust-to-utc") || json["adjust-to-utc"] != false;
    if (type.logical_type == "decimal") {
      type.precision = json.contains("precision") ? Number(json["precision"]) : 0;
      type.scale = json.contains("scale") ? Number(json["scale"]) : 0;
    }
    if (kind == Kind::kArray || kind == Kind::kMap) {
      type.children = {Parse(Member(json, kind == Kind::kArray ? "items" : "values"), space)};
    } else if (kind > Kind::kString) {
      return Named(std::move(type), json, space);
    }
    return Add(std::move(type));
  }

 private:
  const Type* Union(const Json& branches, const std::string& space) {
    Type type{.kind = Kind::kUnion};
    for (const Json& branch : branches) {
      type.children.push_back(Parse(branch, space));
      if (type.children.back()->kind == Kind::kUnion) Invalid("has a union inside a union");
    }
    return Add(std::move(type));
  }

  const Type* Named(Type type, const Json& json, const std::string& space) {
    const std::string name =
        FullName(Text(json, "name"), json.contains("namespace") ? Text(json, "namespace") : space);
    if (type.kind == Kind::kFixed) {
      type.size = static_cast<size_t>(Number(Member(json, "size")));
      type.has_bytes = type.size > 0;
    } else if (type.kind == Kind::kEnum) {
      for (const Json& symbol : Member(json, "symbols")) {
        if (!symbol.is_string()) Invalid("has an enum whose symbols are not text");
        type.symbols.push_back(symbol.get<std::string>());
      }
    } else if (type.kind == Kind::kRecord) {
      AddFields(type, Member(json, "fields"),
                name.contains('.') ? name.substr(0, name.rfind('.')) : "");
    }
    // A name becomes usable only once its type is complete, which rules out recursion.
    return named_[name] = Add(std::move(type));
  }

  void AddFields(Type& record, const Json& fields, const std::string& space) {
    if (!fields.is_array()) Invalid("has a record without a list of fields");
    for (const Json& json : fields) {
      const Field& field = record.fields.emplace_back(
          Field{.name = Text(json, "name"),
                .id = json.contains("field-id") ? Number(json["field-id"]) : kNoId,
                .type = Parse(Member(json, "type"), space),
                .index = record.fields.size()});
      if (field.type->has_bytes) record.stored_fields.push_back(field.index);
    }
    record.has_bytes = !record.stored_fields.empty();
  }

  const Type* Reference(const std::string& name, const std::string& space) {
    auto found = named_.find(FullName(name, space));
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) Invalid(fmt::format("has the unknown or recursive type {:?}", name));
    return found->second;
  }

  const Type* Add(Type type) {
    for (const Type* child : type.children) type.depth = std::max(type.depth, child->depth + 1);
    for (const Field& field : type.fields) type.depth = std::max(type.depth, field.type->depth + 1);
    if (type.depth > kMaxDepth) Invalid("is nested too deeply");
    return types_.emplace_back(std::make_unique<Type>(std::move(type))).get();
  }

  std::vector<std::unique_ptr<Type>>& types_;
  std::map<std::string, const Type*> named_;
};

}  // namespace

std::string_view KindName(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

const Type& Type::NonNull() const {
  if (kind != Kind::kUnion) return *this;
  for (const Type* branch : children) {
    if (branch->kind != Kind::kNull) return *branch;
  }
  return *this;
}

const Field* Type::Find(std::string_view name) const {
  const auto& all = NonNull().fields;
  const auto found = std::ranges::find(all, name, &Field::name);
  return found == all.end() ? nullptr : &*found;
}

const Field* Type::Find(int id) const {
  const auto& all = NonNull().fields;
  const auto found = std::ranges::find(all, id, &Field::id);
  return found == all.end() ? nullptr : &*found;
}

const Field& Type::Require(std::string_view name) const {
  const Field* field = Find(name);
  if (field == nullptr) Invalid(fmt::format("lacks the field {}", name));
  return *field;
}

Schema Schema::Parse(std::string_view json) {
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > 4 * kMaxDepth) Invalid("is nested too deeply");
    return true;
  };
  const Json tree = Json::parse(json, limit_depth, /*allow_exceptions=*/false);
  if (tree.is_discarded()) Invalid("is not valid JSON");
  Schema schema;
  schema.root_ = Parser(schema.types_).Parse(tree, "");
  return schema;
}

void Schema::AssignIds(std::span<const NamedId> ids) {
  for (const auto& type : types_) {
    for (Field& field : type->fields) {
      const auto found = std::ranges::find(ids, field.name, &NamedId::name);
      if (field.id == kNoId && found != ids.end()) field.id = found->id;
    }
  }
}

}  // namespace lakepact::avro
