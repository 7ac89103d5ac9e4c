#pragma once

// The canonical contract model. Every standard is read into it, and every command works from it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "contract/execution.h"
#include "contract/text_format.h"
#include "lakepact/diagnostic.h"
#include "schemas/table/periods.h"
#include "support/base/node.h"

namespace lakepact::contract {

enum class TypeKind {
  kBoolean,
  kInteger,
  kFloat,
  kDecimal,
  kString,
  kBinary,
  kDate,
  kTime,
  kTimestamp,
  kObject,
  kArray,
  kMap,
  kVector,
};

struct CustomProperty {
  std::string name;
  Node value;
  /// The other keys of its entry, such as `description`.
  std::vector<CustomProperty> carried;
};

/// The keys of a mapping that have no member in the model, under their ODCS names: descriptive
/// ones such as `tags` and `businessName`, and unknown ones. An export writes them back.
using Carried = std::vector<CustomProperty>;

/// What becomes of the digits that a type has no room for.
enum class Rounding {
  /// The value does not fit the type.
  kNone,
  /// To the nearest value. From halfway, a number goes away from zero and a time goes later.
  kHalfUp,
  /// To the nearest value, and from halfway to the even one.
  kHalfEven,
  /// They are cut off.
  kDown,
};

/// How a date, a time or a timestamp is written as a count since 1970, or since midnight.
struct Epoch {
  enum class Unit { kDays, kSeconds, kMillis, kMicros, kNanos };

  Unit unit = Unit::kSeconds;
  /// It counts on a wall clock, not in UTC.
  bool is_local = false;

  friend bool operator==(const Epoch&, const Epoch&) = default;
};

struct Field;

struct Type {
  TypeKind kind = TypeKind::kString;
  /// kInteger: 8 to 128. kFloat: 32 or 64.
  int bits = 64;
  bool is_unsigned = false;
  /// kDecimal: total digits. kTime and kTimestamp: fractional digits.
  int precision = 0;
  int scale = 0;
  /// kTimestamp and kTime: an instant, not a reading of a wall clock.
  bool has_timezone = false;
  /// The zone of instants that are written without an offset; empty means UTC.
  std::string default_timezone;
  /// From a `physicalType` such as `timestamp-millis`. A field's `format` takes precedence.
  std::optional<Epoch> epoch;
  /// On an object, array or map it applies to everything inside.
  Rounding rounding = Rounding::kNone;
  /// kFloat: it stands for exact numbers, and takes only those that its shortest spelling keeps.
  bool is_exact = false;
  /// The details come from the server or from what a name such as `money` implies. The contract
  /// does not spell them out, so an existing column that cannot follow them keeps its own type.
  bool is_implied = false;
  /// kTimestamp: a bare `timestamp`, which other servers take for a local one. An existing column
  /// of that kind keeps it. Equality ignores this.
  bool has_implied_zone = false;
  /// kVector: its length, and ODCS's name of the element type.
  int dimensions = 0;
  std::string element_type;
  /// kObject: its properties. kArray: the element. kMap: the key, then the value.
  /// Empty when the contract declares no shape.
  std::vector<Field> children;
};

/// A value as the contract spells it. The pipeline parses it by the field's type.
struct Literal {
  std::string text;
  Origin origin;
};

struct Bound {
  Literal value;
  bool exclusive = false;
};

/// Limits on a single value. Null passes them all.
struct Constraints {
  /// Both forms of a bound may be given at once, so each side is a list.
  std::vector<Bound> minimums;
  std::vector<Bound> maximums;
  std::optional<Literal> multiple_of;
  /// In characters for text, in bytes for binary.
  std::optional<int64_t> min_length;
  std::optional<int64_t> max_length;
  /// Unanchored, in ECMA-262 syntax.
  std::optional<Literal> pattern;
  /// For text, a named form such as `email`. For temporal types, a JDK DateTimeFormatter pattern.
  std::optional<Literal> format;
  std::optional<std::vector<Literal>> allowed_values;
  std::optional<int64_t> min_items;
  std::optional<int64_t> max_items;
  bool unique_items = false;
  std::optional<int64_t> min_properties;
  std::optional<int64_t> max_properties;
  /// The keys that an object must hold. A declared child among them also has `Field::required`.
  std::vector<std::string> required_properties;
};

enum class Operator {
  kEqual,
  kNotEqual,
  kGreater,
  kGreaterOrEqual,
  kLess,
  kLessOrEqual,
  kBetween,
  kNotBetween,
};

struct Threshold {
  Operator op = Operator::kEqual;
  /// A number; kEqual and kNotEqual also take any other scalar.
  Literal value;
  /// The upper end of a range. Both ends belong to it.
  Literal upper;
};

enum class RuleKind {
  kNullValues,
  kMissingValues,
  kInvalidValues,
  kDuplicateValues,
  kRowCount,
  kAverage,
  kSum,
  kMin,
  kMax,
  /// A SELECT that gives one value or, without thresholds, a predicate on each row.
  kSql,
  /// Prose, or a check for another engine. It is reported as skipped.
  kNotRunnable,
};

/// One entry of a `quality` list.
struct Rule {
  /// The rule's `id`, else its `name`; empty if it has neither.
  std::string name;
  RuleKind kind = RuleKind::kNotRunnable;
  /// kError blocks or quarantines; the others only report.
  Severity severity = Severity::kError;
  /// All must hold.
  std::vector<Threshold> thresholds;
  bool percent = false;
  /// kMissingValues: the values that count as missing, besides null.
  /// kInvalidValues: the valid values, if it lists them.
  std::optional<std::vector<Literal>> values;
  /// kInvalidValues: the pattern that valid values match.
  std::optional<Literal> pattern;
  /// The columns of a rule on the asset, by stored name.
  std::vector<std::string> columns;
  /// kSql: the query with its placeholders still in it.
  Literal sql;
  /// kNotRunnable: why.
  std::string skip_reason;
  /// It only accounts for something declared elsewhere in the model, such as a relationship or a
  /// service level, so an export does not write it.
  bool derived = false;
  std::optional<NativeRule> native;
  std::string description;
  Carried carried;
  Origin origin;
};

enum class Mask { kNone, kRedact, kNullify, kHash, kPartial, kEncrypt };

/// Why a field has its mask.
enum class MaskCause {
  /// The contract says nothing, or only gives labels that are open.
  kUnmarked,
  /// Its label is known neither as open nor as protected. Reports redact it, and a run stops.
  kUnknownLabel,
  kLabel,
  /// Only by naming the mask `none` is one taken off that the table remembers.
  kNamed,
};

/// A foreign key: wherever `from` holds no null, its values occur in `to`.
struct Relationship {
  /// A column, perhaps of another asset or another file.
  struct Reference {
    /// As ODCS spells it: `table.column.child`, `schema/ID/properties/ID` or `other.yaml#/...`.
    std::string text;
    /// Empty for this contract.
    std::string file;
    /// Empty for the asset that declares the relationship.
    std::string asset;
    /// A top-level field, then the fields nested in it.
    std::vector<std::string> path;
    /// `asset` and `path` are ids, not names.
    bool by_id = false;
    Origin origin;
  };

  /// Empty on a field, which is itself the source.
  std::vector<Reference> from;
  std::vector<Reference> to;
  Carried carried;
  Origin origin;
};

struct Field {
  /// What relationships may call it.
  std::string id;
  std::string name;
  std::string physical_name;
  Type type;
  /// The contract's `physicalType`, as written.
  std::string physical_type;
  /// The field must be present in its parent.
  bool required = false;
  /// The value may be null. False for `required: true` and for key columns.
  bool nullable = true;
  bool unique = false;
  Constraints constraints;
  /// Recorded only: no run fills it in.
  Node default_value;
  std::vector<Rule> rules;
  std::vector<Relationship> relationships;
  std::string classification;
  /// Labels for personal and for other protected data. Only `mask` changes values.
  bool pii = false;
  bool sensitive = false;
  /// Applies to the value and to everything nested in it.
  Mask mask = Mask::kNone;
  /// For kPartial: a template with `{firstN}`, `{lastN}` and `{domain}`, or empty.
  std::string mask_format;
  MaskCause mask_cause = MaskCause::kUnmarked;
  /// For kUnknownLabel and kLabel: the label, as written.
  std::string mask_label;
  /// The input has been through `mask` already, so a value that looks like its result stays.
  bool already_masked = false;
  std::string description;
  std::vector<CustomProperty> custom_properties;
  FieldSpelling spelling;
  Carried carried;
  Origin origin;

  /// The name in files, tables and SQL.
  const std::string& stored_name() const { return physical_name.empty() ? name : physical_name; }
};

/// One table of a contract.
struct Asset {
  std::string id;
  std::string name;
  std::string physical_name;
  std::string description;
  std::vector<Field> fields;
  /// Stored names of top-level fields, in key order.
  std::vector<std::string> primary_key;
  std::vector<std::string> partition_by;
  /// For those of `partition_by` whose period the contract names.
  std::map<std::string, table::Period> partition_periods;
  std::vector<Rule> rules;
  std::vector<Relationship> relationships;
  std::vector<CustomProperty> custom_properties;
  /// Its own label of personal data, if no field says what it holds. A run stops.
  std::optional<Literal> unplaced_label;
  TextFormat text_format;
  Execution execution;
  Carried carried;
  Origin origin;

  const std::string& stored_name() const { return physical_name.empty() ? name : physical_name; }
};

/// One entry of `slaProperties`.
struct ServiceLevel {
  enum class Kind {
    /// The greatest age of the newest value: `latency` or `freshness`.
    kLatency,
    /// The longest time between updates.
    kFrequency,
    /// The greatest age of the oldest value.
    kRetention,
    kOther,
  };

  Kind kind = Kind::kOther;
  /// These four are as written. `element` is `table.column`, or several with commas between.
  std::string property;
  Node value;
  std::string unit;
  std::string element;
  /// `value` and `unit` as a length of time, if they are one. A month is 30 days, a year 365.
  std::optional<int64_t> milliseconds;
  Carried carried;
  Origin origin;
};

/// One entry of `servers`: a place where the data is.
struct Server {
  enum class Kind { kLanding, kTable, kStream };

  std::string name;
  /// ODCS's word, such as `s3` or `postgres`.
  std::string type;
  Kind kind = Kind::kTable;
  std::string environment;
  /// The first of `location`, `path`, `dataset`, `catalog` and `project`. It is also in `carried`.
  std::string path;
  std::string format;
  Carried carried;
  Origin origin;
};

enum class Standard { kOdcs, kLegacyOdcs, kLakeLogic, kDataPackage };

struct Contract {
  /// What the file was written in. It must not change a run, since an export does not keep it.
  Standard standard = Standard::kOdcs;
  std::string api_version;
  std::string id;
  std::string name;
  std::string version;
  std::string status;
  std::string description;
  std::string domain;
  std::string data_product;
  std::string tenant;
  std::vector<std::string> tags;
  std::string owner;
  std::vector<Asset> assets;
  std::vector<Server> servers;
  std::vector<ServiceLevel> service_levels;
  /// Promises about the whole contract, such as service levels, that a run must account for.
  std::vector<Rule> rules;
  std::vector<CustomProperty> custom_properties;
  Carried carried;

  /// The name, else the id.
  const std::string& title() const { return name.empty() ? id : name; }
};

}  // namespace lakepact::contract
