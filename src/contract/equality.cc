#include "contract/equality.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/partitions.h"
#include "support/base/node_writer.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

// `Same` compares two values. When it fails, `path` leads from them to the difference.
class Comparer {
 public:
  std::string path;

  template <typename T>
  bool Same(const T& a, const T& b) {
    return a == b;
  }

  template <typename T>
  bool Same(const std::optional<T>& a, const std::optional<T>& b) {
    return a && b ? Same(*a, *b) : a.has_value() == b.has_value();
  }

  template <typename T>
  bool Same(std::span<const T> a, std::span<const T> b) {
    for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      if (i < a.size() && i < b.size() && Same(a[i], b[i])) continue;
      path.insert(0, fmt::format("[{}]", i));
      return false;
    }
    return true;
  }

  template <typename T>
  bool Same(const std::vector<T>& a, const std::vector<T>& b) {
    return Same(std::span(a), std::span(b));
  }

  bool Same(const Literal& a, const Literal& b) {
    return PortableNumber(a.text) == PortableNumber(b.text);
  }

  bool Same(const NodeEntry& a, const NodeEntry& b) {
    return a.key.text() == b.key.text() && Same(a.value, b.value);
  }

  bool Same(const Node& a, const Node& b) {
    if (!a.has_value() || !b.has_value()) return a.has_value() == b.has_value();
    if (a.kind() != b.kind()) return false;
    if (a.kind() == Node::Kind::kString) return a.text() == b.text();
    return EqualsIgnoreAsciiCase(PortableNumber(a.text()), PortableNumber(b.text())) &&
           Same(a.items(), b.items()) && Same(a.entries(), b.entries());
  }

  bool Same(const Bound& a, const Bound& b) {
    return Member("value", a.value, b.value) && Member("exclusive", a.exclusive, b.exclusive);
  }

  bool Same(const Constraints& a, const Constraints& b) {
    return Member("minimums", a.minimums, b.minimums) &&
           Member("maximums", a.maximums, b.maximums) &&
           Member("multiple_of", a.multiple_of, b.multiple_of) &&
           Member("min_length", a.min_length, b.min_length) &&
           Member("max_length", a.max_length, b.max_length) &&
           Member("pattern", a.pattern, b.pattern) && Member("format", a.format, b.format) &&
           Member("allowed_values", a.allowed_values, b.allowed_values) &&
           Member("min_items", a.min_items, b.min_items) &&
           Member("max_items", a.max_items, b.max_items) &&
           Member("unique_items", a.unique_items, b.unique_items) &&
           Member("min_properties", a.min_properties, b.min_properties) &&
           Member("max_properties", a.max_properties, b.max_properties) &&
           Member("required_properties", a.required_properties, b.required_properties);
  }

  bool Same(const Threshold& a, const Threshold& b) {
    return Member("op", a.op, b.op) && Member("value", a.value, b.value) &&
           Member("upper", a.upper, b.upper);
  }

  bool Same(const Rule& a, const Rule& b) {
    return Member("name", a.name, b.name) && Member("kind", a.kind, b.kind) &&
           Member("severity", a.severity, b.severity) &&
           Member("thresholds", a.thresholds, b.thresholds) &&
           Member("percent", a.percent, b.percent) && Member("values", a.values, b.values) &&
           Member("pattern", a.pattern, b.pattern) && Member("columns", a.columns, b.columns) &&
           Member("sql", a.sql, b.sql) && Member("skip_reason", a.skip_reason, b.skip_reason) &&
           Member("derived", a.derived, b.derived) && Member("native", a.native, b.native) &&
           Member("description", a.description, b.description) && SameCarried(a.carried, b.carried);
  }

  bool Same(const CustomProperty& a, const CustomProperty& b) {
    return Member("name", a.name, b.name) && Member("value", a.value, b.value) &&
           SameCarried(a.carried, b.carried);
  }

  bool Same(const Relationship::Reference& a, const Relationship::Reference& b) {
    return Member("text", a.text, b.text) && Member("file", a.file, b.file);
  }

  bool Same(const Relationship& a, const Relationship& b) {
    return Member("from", a.from, b.from) && Member("to", a.to, b.to) &&
           SameCarried(a.carried, b.carried);
  }

  bool Same(const Type& a, const Type& b) {
    return Member("kind", a.kind, b.kind) && Member("bits", a.bits, b.bits) &&
           Member("is_unsigned", a.is_unsigned, b.is_unsigned) &&
           Member("precision", a.precision, b.precision) && Member("scale", a.scale, b.scale) &&
           Member("has_timezone", a.has_timezone, b.has_timezone) &&
           Member("default_timezone", a.default_timezone, b.default_timezone) &&
           Member("epoch", a.epoch, b.epoch) && Member("rounding", a.rounding, b.rounding) &&
           Member("is_exact", a.is_exact, b.is_exact) &&
           Member("is_implied", a.is_implied, b.is_implied) &&
           Member("dimensions", a.dimensions, b.dimensions) &&
           Member("element_type", a.element_type, b.element_type) &&
           Member("children", a.children, b.children);
  }

  bool Same(const Field& a, const Field& b) {
    return Member("id", a.id, b.id) && Member("name", a.name, b.name) &&
           Member("physical_name", a.physical_name, b.physical_name) &&
           Member("type", a.type, b.type) &&
           Member("physical_type", a.physical_type, b.physical_type) &&
           Member("required", a.required, b.required) &&
           Member("nullable", a.nullable, b.nullable) && Member("unique", a.unique, b.unique) &&
           Member("constraints", a.constraints, b.constraints) &&
           Member("default_value", a.default_value, b.default_value) &&
           SameRules(a.rules, b.rules) &&
           Member("relationships", a.relationships, b.relationships) &&
           Member("classification", a.classification, b.classification) &&
           Member("pii", a.pii, b.pii) && Member("sensitive", a.sensitive, b.sensitive) &&
           Member("mask", a.mask, b.mask) &&
           Member("already_masked", a.already_masked, b.already_masked) &&
           Member("mask_cause", a.mask_cause == MaskCause::kUnknownLabel,
                  b.mask_cause == MaskCause::kUnknownLabel) &&
           Member("mask_format", a.mask_format, b.mask_format) &&
           Member("description", a.description, b.description) &&
           Member("custom_properties", a.custom_properties, b.custom_properties) &&
           Member("spelling", a.spelling, b.spelling) && SameCarried(a.carried, b.carried);
  }

  bool Same(const Asset& a, const Asset& b) {
    return Member("id", a.id, b.id) && Member("name", a.name, b.name) &&
           Member("physical_name", a.physical_name, b.physical_name) &&
           Member("description", a.description, b.description) &&
           Member("fields", a.fields, b.fields) &&
           Member("primary_key", a.primary_key, b.primary_key) &&
           Member("partition_by", PartitionTerms(a), PartitionTerms(b)) &&
           SameRules(a.rules, b.rules) &&
           Member("relationships", a.relationships, b.relationships) &&
           Member("custom_properties", a.custom_properties, b.custom_properties) &&
           Member("text_format", a.text_format, b.text_format) &&
           Member("execution", a.execution, b.execution) && SameCarried(a.carried, b.carried);
  }

  bool Same(const ServiceLevel& a, const ServiceLevel& b) {
    return Member("kind", a.kind, b.kind) && Member("property", a.property, b.property) &&
           Member("value", a.value, b.value) && Member("unit", a.unit, b.unit) &&
           Member("element", a.element, b.element) &&
           Member("milliseconds", a.milliseconds, b.milliseconds) &&
           SameCarried(a.carried, b.carried);
  }

  bool Same(const Server& a, const Server& b) {
    return Member("name", a.name, b.name) && Member("type", a.type, b.type) &&
           Member("kind", a.kind, b.kind) && Member("environment", a.environment, b.environment) &&
           Member("path", a.path, b.path) && Member("format", a.format, b.format) &&
           SameCarried(a.carried, b.carried);
  }

  bool Same(const Contract& a, const Contract& b) {
    return Member("id", a.id, b.id) && Member("name", a.name, b.name) &&
           Member("version", a.version, b.version) && Member("status", a.status, b.status) &&
           Member("description", a.description, b.description) &&
           Member("domain", a.domain, b.domain) &&
           Member("data_product", a.data_product, b.data_product) &&
           Member("tenant", a.tenant, b.tenant) && Member("tags", a.tags, b.tags) &&
           Member("owner", a.owner, b.owner) && Member("assets", a.assets, b.assets) &&
           Member("servers", a.servers, b.servers) &&
           Member("service_levels", a.service_levels, b.service_levels) &&
           SameRules(a.rules, b.rules) &&
           Member("custom_properties", a.custom_properties, b.custom_properties) &&
           SameCarried(a.carried, b.carried);
  }

 private:
  template <typename T>
  bool Member(std::string_view name, const T& a, const T& b) {
    if (Same(a, b)) return true;
    path.insert(0, fmt::format(".{}", name));
    return false;
  }

  bool SameCarried(Carried a, Carried b) {
    for (Carried* each : {&a, &b}) std::ranges::stable_sort(*each, {}, &CustomProperty::name);
    return Member("carried", a, b);
  }

  bool SameRules(std::vector<Rule> a, std::vector<Rule> b) {
    for (auto* each : {&a, &b}) std::ranges::stable_partition(*each, &Rule::derived);
    return Member("rules", a, b);
  }
};

}  // namespace

std::string FirstDifference(const Contract& a, const Contract& b) {
  Comparer comparer;
  return comparer.Same(a, b) ? "" : comparer.path.substr(1);
}

bool Equal(const Type& a, const Type& b) { return Comparer().Same(a, b); }

}  // namespace lakepact::contract
