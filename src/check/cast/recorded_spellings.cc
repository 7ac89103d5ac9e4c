#include "check/cast/recorded_spellings.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "check/cast/spelling.h"
#include "contract/epoch.h"
#include "contract/reader.h"
#include "contract/rounding.h"
#include "contract/storage_type.h"
#include "support/base/node_writer.h"
#include "support/base/yaml.h"

namespace lakepact::cast {
namespace {

Node TextOf(std::string_view text) { return Node::Scalar(Node::Kind::kString, std::string(text)); }

// Leaves out the entries without a value. Absent if none is left.
Node SparseMapping(std::vector<NodeEntry> entries) {
  std::erase_if(entries, [](const NodeEntry& entry) {
    return !entry.value.has_value() || (entry.value.is_scalar() && entry.value.text().empty());
  });
  return entries.empty() ? Node() : Node::Mapping(std::move(entries));
}

// Only the properties of an object have names that a table keeps.
std::string KeyOfChild(const contract::Type& type, size_t child) {
  return type.kind == contract::TypeKind::kObject ? type.children[child].stored_name()
                                                  : std::to_string(child);
}

std::string_view TimeFormatOf(const contract::Field& field) {
  if (!contract::IsTemporal(field.type)) return {};
  if (const auto epoch = contract::EpochOf(field)) {
    return contract::kEpochFormats[std::to_underlying(epoch->unit)];
  }
  return field.constraints.format ? std::string_view(field.constraints.format->text) : "";
}

Node WriteOwnSpelling(const contract::Field& field, const contract::TextFormat& format) {
  const contract::Type& type = field.type;
  contract::FieldSpelling spelling = field.spelling;
  if (spelling.missing_values == format.missing_values) spelling.missing_values.reset();
  std::vector<NodeEntry> children;
  children.reserve(type.children.size());
  for (size_t i = 0; i < type.children.size(); ++i) {
    children.push_back({TextOf(KeyOfChild(type, i)), WriteOwnSpelling(type.children[i], format)});
  }
  const bool is_rounded = type.rounding != contract::Rounding::kNone;
  const bool states_point = contract::StatesMarks(spelling) && spelling.decimal_char == ".";
  return SparseMapping(
      {{TextOf("spelling"), contract::WriteFieldSpelling(spelling)},
       {TextOf("decimalChar"), TextOf(states_point ? "." : "")},
       {TextOf("format"), TextOf(TimeFormatOf(field))},
       {TextOf("timezone"), TextOf(type.default_timezone)},
       {TextOf("rounding"),
        TextOf(is_rounded ? contract::kRoundingNames[std::to_underlying(type.rounding)] : "")},
       {TextOf("fields"), SparseMapping(std::move(children))}});
}

void ReadOwnSpelling(const Node& node, contract::Reader& reader, contract::Field& field) {
  contract::Type& type = field.type;
  field.spelling = contract::ReadFieldSpelling(node["spelling"], reader);
  if (node["decimalChar"].has_value()) field.spelling.written = {node};
  if (contract::IsTemporal(type)) field.constraints.format = reader.Scalar(node["format"]);
  type.default_timezone = node["timezone"].text();
  if (node["rounding"].has_value()) contract::ReadRounding(node["rounding"], type, reader);
  for (size_t i = 0; i < type.children.size(); ++i) {
    ReadOwnSpelling(node["fields"][KeyOfChild(type, i)], reader, type.children[i]);
  }
}

}  // namespace

std::string RecordSpellings(const contract::Asset& asset,
                            const std::vector<source::Input>& inputs) {
  contract::TextFormat format{.missing_values = asset.text_format.missing_values};
  static_cast<contract::InputSpelling&>(format) = asset.text_format;
  std::vector<NodeEntry> fields;
  fields.reserve(asset.fields.size());
  for (const contract::Field& field : asset.fields) {
    fields.push_back({TextOf(field.stored_name()), WriteOwnSpelling(field, format)});
  }
  const bool has_plain_values = !asset.execution.transformations.empty() ||
                                std::ranges::any_of(inputs, &source::Input::is_typed);
  const Node record =
      SparseMapping({{TextOf("values"), TextOf(has_plain_values ? "typed" : "text")},
                     {TextOf("input"), contract::WriteTextFormat(format)},
                     {TextOf("fields"), SparseMapping(std::move(fields))}});
  // Every run's record holds it, so it goes without indentation.
  return nlohmann::json::parse(WriteJson(record)).dump();
}

RecordedSpellings::RecordedSpellings(const contract::InputSpelling& flags)
    : knows_marks_(!flags.decimal_char.empty()) {
  static_cast<contract::InputSpelling&>(format_) = flags;
}

RecordedSpellings RecordedSpellings::Parse(std::string_view json) {
  Diagnostics findings;
  contract::Reader reader(findings);
  const Node root = ParseYaml(json, findings).value_or(Node());
  RecordedSpellings recorded;
  recorded.format_ = contract::ReadTextFormat(root["input"], reader);
  recorded.fields_ = root["fields"];
  recorded.knows_marks_ = true;
  recorded.has_plain_values_ = root["values"].text() != "text";
  if (findings.has_errors()) {
    throw Error(codes::kCorrupt, "the record of a run's spellings is damaged");
  }
  return recorded;
}

void RecordedSpellings::ApplyTo(const std::vector<std::string>& names,
                                contract::Field& field) const {
  const auto known = std::ranges::find_if(
      names, [&](const std::string& name) { return fields_[name].has_value(); });
  Diagnostics of_another_type;
  contract::Reader reader(of_another_type);
  if (known != names.end()) ReadOwnSpelling(fields_[*known], reader, field);
  contract::Asset asset{.fields = {std::move(field)}, .text_format = format_};
  InheritSpellings(asset);
  field = std::move(asset.fields.front());
}

bool RecordedSpellings::DoubtsPoints(const contract::Field& field) const {
  const bool groups_by_points = HasDecimalComma(field) || field.spelling.group_char == ".";
  return IsNumber(field.type.kind) && (!knows_marks_ || (has_plain_values_ && groups_by_points));
}

}  // namespace lakepact::cast
