#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <utility>

#include "contract/epoch.h"
#include "contract/odcs/odcs.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

using enum TypeKind;

constexpr std::string_view kLogicalNames[] = {"string", "integer", "number",    "boolean",
                                              "date",   "time",    "timestamp", "object",
                                              "array",  "map",     "vector"};
constexpr TypeKind kLogicalKinds[] = {kString,    kInteger, kFloat, kBoolean, kDate,  kTime,
                                      kTimestamp, kObject,  kArray, kMap,     kVector};
static_assert(std::size(kLogicalNames) == std::size(kLogicalKinds));

constexpr std::string_view kIntegerFormats[] = {"i8", "i16", "i32", "i64", "i128",
                                                "u8", "u16", "u32", "u64", "u128"};
constexpr std::string_view kFloatFormats[] = {"f32", "f64"};
constexpr std::string_view kElementTypes[] = {"float32", "float16", "bfloat16", "float64",
                                              "int8",    "uint8",   "binary"};

bool HasTimePart(std::string_view format) {
  if (const auto epoch = EpochNamed(format)) return epoch->unit != Epoch::Unit::kDays;
  if (NamesIsoFormat(format)) return AsciiLower(format).contains("time");
  bool quoted = false;
  for (const char c : format) {
    if (c == '\'') quoted = !quoted;
    if (!quoted && std::string_view("HhKk").contains(c)) return true;
  }
  return false;
}

// Types that come from a type's name stand where that name does.
void SetOrigins(Type& type, const Origin& origin) {
  for (Field& child : type.children) {
    child.origin = origin;
    SetOrigins(child.type, origin);
  }
}

Type WholeDecimal(int precision) {
  return {.kind = kDecimal, .precision = precision, .is_implied = true};
}

// What a `number` is under this physical type; nullopt unless that is exact.
std::optional<Type> AsExactNumber(const Type& physical) {
  if (physical.kind == kInteger) return WholeDecimal(kMaxDecimalPrecision);
  return physical.kind == kDecimal ? std::optional(physical) : std::nullopt;
}

// An object's members go by name, and the parts of an array or a map by position.
const Field* PhysicalPart(const Type& physical, const Field& part, size_t position) {
  const std::vector<Field>& parts = physical.children;
  if (physical.kind != kObject) return position < parts.size() ? &parts[position] : nullptr;
  const auto found = std::ranges::find(parts, part.stored_name(), &Field::name);
  return found == parts.end() ? nullptr : &*found;
}

// `items: {logicalType: number}` is exact under `physicalType: numeric[]`, and so at any depth.
void TakeExactParts(const Type& physical, Type& type) {
  if (physical.kind != type.kind) return;
  for (size_t i = 0; i < type.children.size(); ++i) {
    Field& part = type.children[i];
    const Field* const named = PhysicalPart(physical, part, i);
    if (named == nullptr || !part.physical_type.empty()) continue;
    TakeExactParts(named->type, part.type);
    std::optional<Type> exact = AsExactNumber(named->type);
    if (!exact || part.type.kind != kFloat) continue;
    exact->rounding = part.type.rounding;
    exact->is_implied = true;
    part.type = *std::move(exact);
  }
}

// The legacy key `type` holds a logical type's name or a physical one's. In capitals, NUMBER is the
// exact type of Oracle and Snowflake.
const Node& LogicalNode(const Node& property) {
  const bool legacy =
      !property["logicalType"].has_value() && !property["physicalType"].has_value() &&
      FindName(property["type"].text(), kLogicalNames) && property["type"].text() != "NUMBER";
  return property[legacy ? "type" : "logicalType"];
}

const Node& PhysicalNode(const Node& property) {
  const Node& stated = Either(property["exactType"], property["physicalType"]);
  return &LogicalNode(property) == &property["type"] ? stated : Either(stated, property["type"]);
}

class TypeReader {
 public:
  TypeReader(const Node& property, const Field& field, Context& context)
      : property_(property),
        options_(property["logicalTypeOptions"]),
        physical_node_(PhysicalNode(property)),
        custom_(field.custom_properties),
        context_(context),
        physical_(ParsePhysicalType(context.Text(physical_node_),
                                    Has("exactType") ? System::kNone : context.system)) {}

  std::optional<Type> Read() {
    const std::optional<TypeKind> kind = ReadKind();
    if (!kind) return std::nullopt;
    Type type = Refine(*kind);
    if (physical_.type && physical_.problem.empty()) TakeExactParts(*physical_.type, type);
    ReadRounding(property_["rounding"], type, context_);
    RefuseUnusedShapes();
    return type;
  }

 private:
  bool Has(std::string_view key) const { return property_[key].has_value(); }
  bool PhysicalIs(TypeKind kind) const { return physical_.type && physical_.type->kind == kind; }

  std::optional<TypeKind> ReadKind() {
    const Node& logical = LogicalNode(property_);
    if (!logical.has_value() || Has("exactType")) return InferKind();
    const auto index =
        context_.Choice(logical, kLogicalNames, "a logical type", codes::kUnknownLogicalType);
    if (!index) return std::nullopt;
    const TypeKind kind = kLogicalKinds[*index];
    if (PhysicalIs(kBinary) && (kind == kString || (kind == kArray && !Has("items")))) {
      return kBinary;
    }
    if (kind == kDate && context_.date_covers_timestamps &&
        (PhysicalIs(kTimestamp) || HasTimePart(options_["format"].text()))) {
      return kTimestamp;
    }
    return kind == kObject && IsOlderMap() ? kMap : kind;
  }

  TypeKind InferKind() {
    if (IsOlderMap()) return kMap;
    if (Has("items") || PhysicalIs(kArray)) return kArray;
    if (Has("properties")) return kObject;
    if (physical_.type) return PhysicalIs(kDecimal) ? kFloat : physical_.type->kind;
    if (physical_node_.is_scalar()) {
      context_.Warn(physical_node_, codes::kAssumedType,
                    fmt::format("the unknown type \"{}\" is read as text", physical_node_.text()),
                    "add a logicalType");
    }
    return kString;
  }

  // Properties under an untyped `physicalType: map` are named members, as in any object.
  bool IsOlderMap() const {
    if (Has("map") || FindCustom(custom_, "mapValueType").has_value()) return true;
    if (!PhysicalIs(kMap)) return false;
    const std::vector<Field>& parts = physical_.type->children;
    return property_["properties"].items().empty() || HasKeyAndValueProperties() ||
           (!parts.empty() && parts[1].type.kind == kObject);
  }

  bool HasKeyAndValueProperties() const {
    const auto items = property_["properties"].items();
    return items.size() == 2 && items[0]["name"].text() == "key" &&
           items[1]["name"].text() == "value";
  }

  Type Refine(TypeKind kind) {
    switch (kind) {
      case kInteger:
        return ReadInteger();
      case kFloat:
        return ReadNumber();
      case kDate:
        return ReadDate();
      case kTime:
      case kTimestamp:
        return ReadClock(kind);
      case kObject:
        return ReadObject();
      case kArray:
        return ReadArray();
      case kMap:
        return ReadMap();
      case kVector:
        return ReadVector();
      case kBoolean:
        return LogicalNode(property_).has_value() ? DefaultType(kind) : FromPhysical(kind);
      default:
        return DefaultType(kind);
    }
  }

  // Only a `physicalType` that decides something has to be well formed.
  Type FromPhysical(TypeKind kind) {
    return PhysicalIs(kind) ? Checked(physical_, physical_node_) : DefaultType(kind);
  }

  Type Checked(const PhysicalType& physical, const Node& node) {
    if (!physical.problem.empty()) {
      context_.Fail(
          node, codes::kInvalidType,
          fmt::format("\"{:.60}\" is not a usable type: {}", node.text(), physical.problem),
          "write it like DECIMAL(12, 2), MAP<STRING, INT> or ARRAY<STRUCT<a: INT>>");
    }
    Type type = physical.type.value_or(Type{});
    SetOrigins(type, node.origin());
    return type;
  }

  Type ReadInteger() {
    const auto index = context_.Choice(options_["format"], kIntegerFormats, "an integer format");
    if (index) return *ParsePhysicalType(kIntegerFormats[*index]).type;
    if (!PhysicalIs(kDecimal)) return FromPhysical(kInteger);
    constexpr int kDigitsIn64Bits = 18;
    const int digits = physical_.open_decimal || !physical_.problem.empty()
                           ? kMaxDecimalPrecision
                           : physical_.type->precision - physical_.type->scale;
    return digits > kDigitsIn64Bits ? WholeDecimal(digits) : DefaultType(kInteger);
  }

  Type ReadNumber() {
    const auto format = context_.Choice(options_["format"], kFloatFormats, "a number format");
    if (PhysicalIs(kDecimal) && !physical_.type->is_implied) return FromPhysical(kDecimal);
    if (!PhysicalIs(kFloat)) {
      if (auto type = ReadDigits(FindCustom(custom_, "precision"), FindCustom(custom_, "scale"))) {
        return *std::move(type);
      }
      if (auto type = ReadDigits(options_["precision"], options_["scale"])) return *std::move(type);
    }
    if (PhysicalIs(kDecimal) || PhysicalIs(kInteger)) return ReadExactNumber();
    return format ? *ParsePhysicalType(kFloatFormats[*format]).type : FromPhysical(kFloat);
  }

  Type ReadExactNumber() {
    Type type = AsExactNumber(Checked(physical_, physical_node_)).value();
    if (!physical_.open_decimal) return type;
    if (EqualsIgnoreAsciiCase(property_["primaryKey"].text(), "true")) {
      SettleKeyType(physical_node_.text(), type);
    }
    context_.Warn(physical_node_, codes::kAssumedType,
                  fmt::format("{:.60} is read as {}", physical_node_.text(), Describe(type)),
                  "a value that does not fit is quarantined; to choose the digits, write them as "
                  "in DECIMAL(18, 2)");
    return type;
  }

  std::optional<Type> ReadDigits(const Node& precision_node, const Node& scale_node) {
    if (!precision_node.has_value() && !scale_node.has_value()) return std::nullopt;
    const int64_t precision =
        context_.Integer(precision_node, 1, kMaxDecimalPrecision).value_or(kMaxDecimalPrecision);
    const int64_t scale = context_.Integer(scale_node, 0, precision).value_or(0);
    return Type{.kind = kDecimal,
                .precision = static_cast<int>(precision),
                .scale = static_cast<int>(scale)};
  }

  Type ReadDate() {
    Type type = PhysicalIs(kDate) ? *physical_.type : DefaultType(kDate);
    if (PhysicalIs(kTimestamp)) type.epoch = physical_.type->epoch;
    return type;
  }

  Type ReadClock(TypeKind kind) {
    Type type = FromPhysical(kind);
    if (const std::optional<bool> has_timezone = context_.Bool(options_["timezone"])) {
      type.has_timezone = *has_timezone;
      type.is_implied = type.has_implied_zone = false;
    }
    std::string zone = context_.Text(options_["defaultTimezone"]);
    if (zone != "UTC" && zone != "Etc/UTC") type.default_timezone = std::move(zone);
    return type;
  }

  Type Members() {
    read_properties_ = true;
    return {.kind = kObject, .children = ReadProperties(property_, context_, /*top_level=*/false)};
  }

  Type ReadObject() {
    Type type = Members();
    return type.children.empty() ? FromPhysical(kObject) : std::move(type);
  }

  Type ReadArray() {
    read_items_ = true;
    Type type{.kind = kArray};
    if (context_.IsMapping(property_["items"]) && !property_["items"].entries().empty()) {
      type.children.push_back(ReadPart(property_["items"], "element", context_));
    } else if (!property_["properties"].items().empty()) {
      type.children.push_back({.name = "element", .type = Members(), .origin = property_.origin()});
    } else {
      return FromPhysical(kArray);
    }
    return type;
  }

  Type ReadMap() {
    read_map_ = true;
    if (const Node& map = property_["map"]; context_.IsMapping(map)) {
      static constexpr std::string_view kKeys[] = {"key", "value"};
      context_.CheckKeys(map, {.enforced = kKeys});
      Field key = ReadMapPart(map, "key");
      return MapOf(std::move(key), ReadMapPart(map, "value"));
    }
    Type type = FromPhysical(kMap);
    if (type.children.empty() && FindCustom(custom_, "mapValueType").has_value()) {
      Field key = CustomPart("mapKeyType");
      type = MapOf(std::move(key), CustomPart("mapValueType"));
    }
    if (!type.children.empty() && type.children[1].type.kind == kObject) {
      if (Type value = Members(); !value.children.empty()) type.children[1].type = std::move(value);
    } else if (HasKeyAndValueProperties()) {
      Type parts = Members();
      type = MapOf(std::move(parts.children[0]), std::move(parts.children[1]));
    }
    if (context_.Flag(FindCustom(custom_, "mapValueRequired")) && !type.children.empty()) {
      type.children[1].required = true;
      type.children[1].nullable = false;
    }
    return type;
  }

  Field ReadMapPart(const Node& map, std::string_view name) {
    const Node& part = context_.Require(map, name);
    return context_.IsMapping(part) ? ReadPart(part, name, context_) : Field{};
  }

  // These properties hold a logical type's name or a physical one's.
  Field CustomPart(std::string_view name) {
    const Node node = FindCustom(custom_, name);
    const std::string text = context_.Text(node);
    const auto logical = FindName(text, kLogicalNames);
    Field part{.type = logical ? DefaultType(kLogicalKinds[*logical])
                               : Checked(ParsePhysicalType(text, context_.system), node),
               .origin = Either(node, property_).origin()};
    if (part.type.is_implied) part.physical_type = text;
    return part;
  }

  Type ReadVector() {
    Type type = FromPhysical(kVector);
    if (const auto dimensions = context_.Integer(options_["dimensions"], 1, INT32_MAX)) {
      type.dimensions = static_cast<int>(*dimensions);
    } else if (type.dimensions == 0 && !options_["dimensions"].has_value()) {
      context_.Fail(property_, codes::kMissingKey, "a vector needs its length",
                    "add logicalTypeOptions.dimensions");
    }
    const auto element = context_.Choice(options_["elementType"], kElementTypes, "an element type");
    if (element) type.element_type = kElementTypes[*element];
    return type;
  }

  // The checks and masks inside a shape that nothing read would be lost.
  void RefuseUnusedShapes() {
    const auto refuse = [this](bool read, std::string_view key, std::string_view type) {
      const Node& shape = property_[key];
      if (read || (shape.items().empty() && shape.entries().empty())) return;
      context_.Fail(shape, codes::kNotApplicable,
                    fmt::format("\"{}\" does not fit the type of this property", key),
                    fmt::format("set \"logicalType: {}\", or remove it", type));
    };
    refuse(read_properties_, "properties", "object");
    refuse(read_items_, "items", "array");
    refuse(read_map_, "map", "map");
  }

  const Node& property_;
  const Node& options_;
  const Node& physical_node_;
  const std::vector<CustomProperty>& custom_;
  Context& context_;
  PhysicalType physical_;
  bool read_properties_ = false;
  bool read_items_ = false;
  bool read_map_ = false;
};

}  // namespace

bool ReadType(const Node& property, Field& field, Context& context) {
  std::optional<Type> type = TypeReader(property, field, context).Read();
  if (!type) return false;
  field.type = *std::move(type);
  if (field.type.is_implied && field.physical_type.empty()) {
    field.physical_type = PhysicalNode(property).text();
  }
  return true;
}

bool NamesIsoFormat(std::string_view format) {
  static constexpr std::string_view kNames[] = {"date",     "time",      "date-time",
                                                "datetime", "timestamp", "iso8601",
                                                "iso-8601", "iso 8601",  "rfc3339"};
  return FindName(format, kNames).has_value();
}

}  // namespace lakepact::contract::odcs
