#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <utility>

#include "contract/equality.h"
#include "contract/odcs/odcs.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/writer/draft.h"

namespace lakepact::contract::odcs {
namespace {

using enum TypeKind;

std::string Width(const Type& type) {
  const char sign = type.is_unsigned ? 'u' : 'i';
  return fmt::format("{}{}", type.kind == kFloat ? 'f' : sign, type.bits);
}

std::string Spell(const Type& type);

std::string SpellInteger(const Type& type) {
  static constexpr std::string_view kNames[] = {"tinyint", "smallint", "int", "bigint", "hugeint"};
  const int size = std::countr_zero(static_cast<unsigned>(type.bits / 8));
  return fmt::format("{}{}", kNames[size], type.is_unsigned ? " unsigned" : "");
}

std::string SpellClock(std::string_view name, const Type& type) {
  if (type.precision == kDefaultTimePrecision) return std::string(name);
  return fmt::format("{}({})", name, type.precision);
}

std::string SpellCollection(std::string_view name, const Type& type) {
  std::string parts;
  for (const Field& child : type.children) {
    if (!parts.empty()) parts += ", ";
    if (type.kind == kObject) parts += fmt::format("`{}`: ", child.name);
    parts += Spell(child.type);
    const bool is_key = type.kind == kMap && &child == type.children.data();
    if (!child.nullable && !is_key) parts += " not null";
  }
  return parts.empty() ? std::string(name) : fmt::format("{}<{}>", name, parts);
}

// A `physicalType` for the type.
std::string Spell(const Type& type) {
  switch (type.kind) {
    case kBoolean:
      return "boolean";
    case kInteger:
      return SpellInteger(type);
    case kFloat:
      return type.bits == 32 ? "real" : "double";
    case kDecimal:
      return fmt::format("decimal({},{})", type.precision, type.scale);
    case kString:
      return "string";
    case kBinary:
      return "binary";
    case kDate:
      return "date";
    case kTime:
      return SpellClock(type.has_timezone ? "timetz" : "time", type);
    case kTimestamp:
      return SpellClock(type.has_timezone ? "timestamp" : "timestamp_ntz", type);
    case kObject:
      return SpellCollection("struct", type);
    case kArray:
      return SpellCollection("array", type);
    case kMap:
      return SpellCollection("map", type);
    case kVector:
      return fmt::format("vector({})", type.dimensions);
  }
  std::unreachable();
}

class TypeWriter {
 public:
  TypeWriter(const Field& field, bool is_key, Draft& draft, Target& target)
      : field_(field), type_(field.type), is_key_(is_key), draft_(draft), target_(target) {}

  void Write(std::vector<Node> parts) {
    WriteLogicalType();
    draft_.SetText("physicalType", field_.physical_type);
    draft_.Set("logicalTypeOptions", Options());
    if (type_.rounding != Rounding::kNone) {
      draft_.Hide("rounding", TextNode(kRoundingNames[std::to_underlying(type_.rounding)]));
    }
    // An integer of more than 64 bits is held as a decimal.
    if (type_.kind == kDecimal && ReadsBack(Draft(draft_).SetText("logicalType", "integer"))) {
      draft_.SetText("logicalType", "integer");
    }
    if (type_.kind == kObject) {
      if (!parts.empty()) draft_.Set("properties", Node::Sequence(std::move(parts)));
    } else if (type_.kind == kArray) {
      if (!parts.empty()) draft_.Set("items", parts.front());
    } else if (type_.kind == kMap && !parts.empty()) {
      WriteMap(parts[0], parts[1]);
    } else if (!SayByPhysicalType()) {
      draft_.Hide("exactType", TextNode(Spell(type_)));
      ++target_.misfits;
    }
  }

 private:
  void WriteLogicalType() {
    // In the order of TypeKind, for v3.0.
    static constexpr std::string_view kNames[] = {
        "boolean", "integer", "number", "number", "string", "string", "date",
        "string",  "date",    "object", "array",  "object", "array"};
    draft_.SetText("logicalType", kNames[std::to_underlying(type_.kind)]);
    // No published JSON Schema has the type.
    if (type_.kind == kVector) draft_.Hide("logicalType", TextNode("vector"));
    if (type_.kind != kTime && type_.kind != kTimestamp) return;
    if (target_.minor > 0) {
      draft_.SetText("logicalType", type_.kind == kTime ? "time" : "timestamp");
      return;
    }
    if (type_.kind == kTime) draft_.Hide("logicalType", TextNode("time"));
    if (type_.kind == kTime || target_.source_minor > 0) ++target_.misfits;
  }

  void WriteMap(const Node& key, const Node& value) {
    const bool recast = target_.source_minor < 2 || !field_.physical_type.empty();
    if (recast && SayByPhysicalType()) return;
    draft_.Set("map", Draft().Set("key", key).Set("value", value).Build());
    if (target_.minor >= 2) draft_.SetText("logicalType", "map");
  }

  // Returns whether the draft now reads back as the type. Only an absent physicalType is filled in.
  bool SayByPhysicalType() {
    if (ReadsBack(draft_)) return true;
    if (!field_.physical_type.empty()) return false;
    // The physicalType of a field that holds this one implies it.
    if (type_.is_implied) return true;
    Draft spelt = draft_;
    if (!ReadsBack(spelt.Assume("physicalType", TextNode(Spell(type_))))) return false;
    draft_ = std::move(spelt);
    return true;
  }

  bool ReadsBack(const Draft& draft) const {
    Diagnostics findings;
    Context context(findings);
    context.date_covers_timestamps = target_.minor == 0;
    context.system = target_.system;
    Field probe{.custom_properties = field_.custom_properties};
    ReadType(RestoreKeys(Draft(draft).SetFlag("primaryKey", is_key_).Build()), probe, context);
    return !findings.has_errors() && Equal(probe.type, type_);
  }

  // v3.0 makes a side's one bound strict with a boolean.
  void WriteBounds(const std::vector<Bound>& bounds, std::string_view inclusive,
                   std::string_view exclusive, Draft& options) const {
    const bool by_flag = target_.minor == 0 && bounds.size() == 1;
    for (const Bound& bound : bounds) {
      options.Set(bound.exclusive && !by_flag ? exclusive : inclusive,
                  ValueNode(bound.value, type_.kind));
      options.SetFlag(exclusive, bound.exclusive && by_flag);
    }
  }

  Node RequiredProperties() const {
    return ListOf(field_.constraints.required_properties, [this](const std::string& name) {
      const auto child = std::ranges::find(type_.children, name, &Field::stored_name);
      return TextNode(child == type_.children.end() ? name : child->name);
    });
  }

  Node Options() const {
    const Constraints& limits = field_.constraints;
    Draft options;
    // Spelling out what is only implied would change how an existing table takes the type.
    const bool spells_out = !type_.is_implied;
    if (spells_out && (type_.kind == kInteger || type_.kind == kFloat)) {
      options.SetText("format", Width(type_));
    }
    if (limits.format) options.Set("format", TextNode(limits.format->text));
    if (spells_out && (type_.kind == kTime || type_.kind == kTimestamp) && target_.minor > 0) {
      options.Set("timezone", BoolNode(type_.has_timezone));
    }
    options.SetText("defaultTimezone", type_.default_timezone);
    if (type_.kind == kVector) {
      options.SetCount("dimensions", type_.dimensions).SetText("elementType", type_.element_type);
    }
    WriteBounds(limits.minimums, "minimum", "exclusiveMinimum", options);
    WriteBounds(limits.maximums, "maximum", "exclusiveMaximum", options);
    if (limits.multiple_of) options.Set("multipleOf", NumberNode(limits.multiple_of->text));
    if (limits.pattern) options.Set("pattern", TextNode(limits.pattern->text));
    return options.SetCount("minLength", limits.min_length)
        .SetCount("maxLength", limits.max_length)
        .SetCount("minItems", limits.min_items)
        .SetCount("maxItems", limits.max_items)
        .SetFlag("uniqueItems", limits.unique_items)
        .SetCount("minProperties", limits.min_properties)
        .SetCount("maxProperties", limits.max_properties)
        .Set("required", RequiredProperties())
        .BuildIfAny();
  }

  const Field& field_;
  const Type& type_;
  bool is_key_;
  Draft& draft_;
  Target& target_;
};

}  // namespace

void WriteType(const Field& field, bool is_key, std::vector<Node> parts, Draft& draft,
               Target& target) {
  TypeWriter(field, is_key, draft, target).Write(std::move(parts));
}

}  // namespace lakepact::contract::odcs
