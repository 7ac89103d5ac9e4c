// Links: schemas/iceberg
//
// Answers each line of JSON about a schema with one, as peers/java/schema/SchemaPeer.java does.

#include "lakepact/iceberg/schema.h"

#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/name_mapping.h"
#include "lakepact/iceberg/schema_update.h"

namespace lakepact::iceberg {
namespace {

using Json = nlohmann::json;
using Call = const Json&;

std::string Text(const Json& json) { return json.get<std::string>(); }
std::optional<std::string> OptionalText(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(Text(json));
}
std::vector<std::string> Names(const Json& json) { return json.get<std::vector<std::string>>(); }
std::vector<int> Ids(const Json& json) { return json.get<std::vector<int>>(); }

Schema Read(const Json& json) { return Schema::FromJson(json.dump()); }
Field ReadField(const Json& json) { return Read({{"fields", Json::array({json})}}).columns()[0]; }

Json Show(const Schema& schema) {
  Json json = Json::parse(schema.ToJson());
  json["aliases"] = schema.aliases();
  return json;
}
Json Show(const Field* field) {
  return field == nullptr ? Json() : Show(Schema({*field}))["fields"][0];
}
Json Show(const Type* type) {
  if (type == nullptr) return {};
  const Field field{-1, "f", *type};
  return Show(&field)["type"];
}
Json Show(const NameMapping& mapping) { return Json::parse(mapping.ToJson()); }
template <typename T>
Json Show(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// Arrays as structs, and text as values.
class Row final : public StructLike {
 public:
  explicit Row(Json values) : values_(std::move(values)) {
    for (const Json& value : values_) {
      children_.push_back(value.is_array() ? std::make_unique<Row>(value) : nullptr);
    }
  }
  size_t size() const override { return values_.size(); }
  Cell Get(size_t position) const override {
    if (children_[position]) return children_[position].get();
    return values_[position].is_null() ? Datum() : Datum(Text(values_[position]));
  }
  const Json& values() const { return values_; }

 private:
  Json values_;
  std::vector<std::unique_ptr<Row>> children_;
};

Json Access(const Schema& schema, Call call) {
  const std::optional<Accessor> accessor = schema.AccessorForField(call[1].get<int>());
  if (!accessor) return {};
  const Row row(call[2]);
  const Cell cell = accessor->Get(row);
  Json value;
  if (const auto* const* nested = std::get_if<const StructLike*>(&cell)) {
    value = dynamic_cast<const Row&>(**nested).values();
  } else if (const auto* text = std::get_if<std::string>(&std::get<Datum>(cell))) {
    value = *text;
  }
  return Json::array({Show(&accessor->type()), value});
}

// A default's physical form: a number, or bytes as numbers.
Json Physical(const Datum& value) {
  return std::visit(
      []<typename T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return {};
        } else if constexpr (std::is_same_v<T, std::string>) {
          return std::vector<int8_t>(held.begin(), held.end());
        } else if constexpr (std::is_same_v<T, Int128>) {
          return Json::array({static_cast<int64_t>(held >> 64), static_cast<int64_t>(held)});
        } else {
          return held;
        }
      },
      value);
}

Json IndexFields(const Schema& schema, Call call) {
  std::vector<Schema> schemas = {schema};
  for (const Json& json : call[1]) schemas.push_back(Read(json));
  Json fields = Json::array();
  for (const auto& [id, field] : Schema::IndexFields(schemas)) fields.push_back(Show(field));
  return fields;
}

Json FreshIds(const Schema& schema, Call call) {
  int last_id = call[1].get<int>();
  const Schema fresh = AssignFreshIds(schema, last_id, Read(call[2]));
  return Json::array({Show(fresh), last_id});
}

void Add(SchemaUpdate& update, Call step) {
  const Field field = ReadField(step[2]);
  update.AddColumn({OptionalText(step[1]), field.name, field.type, field.required, field.doc,
                    field.InitialDefault()});
}

void Change(SchemaUpdate& u, Call step) {
  const std::string kind = Text(step[0]);
  const auto name = [&](size_t i = 1) { return Text(step[i]); };
  const std::map<std::string, std::function<void()>> changes = {
      {"allow_incompatible", [&] { u.AllowIncompatibleChanges(); }},
      {"ignore_case", [&] { u.CaseSensitive(false); }},
      {"add", [&] { Add(u, step); }},
      {"delete", [&] { u.DeleteColumn(name()); }},
      {"rename", [&] { u.RenameColumn(name(), name(2)); }},
      {"promote", [&] { u.PromoteColumn(name(), ReadField(step[2]).type); }},
      {"require", [&] { u.RequireColumn(name()); }},
      {"make_optional", [&] { u.MakeColumnOptional(name()); }},
      {"doc", [&] { u.UpdateColumnDoc(name(), OptionalText(step[2])); }},
      {"default", [&] { u.UpdateColumnDefault(name(), ReadField(step[2]).WriteDefault()); }},
      {"move_first", [&] { u.MoveFirst(name()); }},
      {"move_before", [&] { u.MoveBefore(name(), name(2)); }},
      {"move_after", [&] { u.MoveAfter(name(), name(2)); }},
      {"identifiers", [&] { u.SetIdentifierFields(Names(step[1])); }},
      {"union", [&] { u.UnionByNameWith(Read(step[1])); }}};
  changes.at(kind)();
}

Json Attempt(const std::function<Json()>& action) {
  try {
    return {{"ok", action()}};
  } catch (const Error& error) {
    return {{"error", error.what()}};
  }
}

// The outcome of each step up to the first that fails, then of the schema and of the mapping.
Json Update(const Schema& schema, Call call) {
  SchemaUpdate update(schema, call[1].get<int>());
  Json outcomes = Json::array();
  const auto passes = [&](const std::function<Json()>& action) {
    outcomes.push_back(Attempt(action));
    return outcomes.back().contains("ok");
  };
  for (const Json& step : call[2]) {
    if (!passes([&] { return Change(update, step), Json(); })) return outcomes;
  }
  if (passes([&] { return Json::array({Show(update.Apply()), update.last_column_id()}); })) {
    passes([&] { return Show(update.UpdateMapping(NameMapping::FromSchema(schema))); });
  }
  return outcomes;
}

Json Answer(const Schema& s, Call call) {
  const auto id = [&] { return call[1].get<int>(); };
  const auto name = [&] { return Text(call[1]); };
  const std::map<std::string, std::function<Json()>> methods = {
      {"json", [&] { return Show(s); }},
      {"schema_id", [&] { return s.schema_id(); }},
      {"as_struct", [&] { return Show(&s.AsStruct()); }},
      {"highest_field_id", [&] { return s.highest_field_id(); }},
      {"identifier_ids", [&] { return s.identifier_field_ids(); }},
      {"identifier_names", [&] { return s.IdentifierFieldNames(); }},
      {"id_to_name", [&] { return s.IdToName(); }},
      {"field_by_id", [&] { return Show(s.FindField(id())); }},
      {"type_by_id", [&] { return Show(s.FindType(id())); }},
      {"parent", [&] { return Show(s.FindParent(id())); }},
      {"column_name", [&] { return Show(s.FindColumnName(id())); }},
      {"id_to_alias", [&] { return Show(s.IdToAlias(id())); }},
      {"initial_default", [&] { return Physical(s.FindField(id())->InitialDefault()); }},
      {"field_by_name", [&] { return Show(s.FindField(name())); }},
      {"field_ignoring_case", [&] { return Show(s.CaseInsensitiveFindField(name())); }},
      {"type_by_name", [&] { return Show(s.FindType(name())); }},
      {"alias_to_id", [&] { return Show(s.AliasToId(name())); }},
      {"select", [&] { return Show(s.Select(Names(call[1]))); }},
      {"select_ignoring_case", [&] { return Show(s.CaseInsensitiveSelect(Names(call[1]))); }},
      {"select_ids", [&] { return Show(s.SelectIds(Ids(call[1]))); }},
      {"project", [&] { return Show(s.Project(Ids(call[1]))); }},
      {"same_schema", [&] { return s.SameSchema(Read(call[1])); }},
      {"access", [&] { return Access(s, call); }},
      {"check_compatibility", [&] { return s.CheckCompatibility(id()), Json(); }},
      {"index_fields", [&] { return IndexFields(s, call); }},
      {"fresh_ids", [&] { return FreshIds(s, call); }},
      {"mapping", [&] { return Show(NameMapping::FromSchema(s)); }},
      {"parse_mapping", [&] { return Show(NameMapping::FromJson(call[1].dump())); }},
      {"update", [&] { return Update(s, call); }}};
  return methods.at(Text(call[0]))();
}

Json AnswerAll(const Json& request) {
  const Schema read = Read(request.at("schema"));
  const Schema schema(read.columns(), read.schema_id(), read.identifier_field_ids(),
                      request.at("aliases").get<Schema::Aliases>());
  Json answers = Json::array();
  for (const Json& call : request.at("calls")) {
    answers.push_back(Attempt([&] { return Answer(schema, call); }));
  }
  return answers;
}

void Serve() {
  for (std::string line; std::getline(std::cin, line);) {
    const Json answer = Attempt([&] { return AnswerAll(Json::parse(line)); });
    std::cout << Json{{"result", answer.dump()}} << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace lakepact::iceberg

int main() try { lakepact::iceberg::Serve(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
