#pragma once

// How one asset is loaded: what LakeLogic says and a declarative standard does not. Names and paths
// are as written, so they may hold `{variables}`, and a relative path starts at the contract.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "contract/transformation.h"
#include "support/base/node.h"

namespace lakepact::contract {

/// Marks a rule that has LakeLogic's semantics. It is written back by `lakelogic::Block`, never as
/// an ODCS rule.
struct NativeRule {
  /// A row rule fails a row on which it is null. A dataset rule sees only the accepted rows, and
  /// blocks a run only under `Execution::fail_on_dataset_error`.
  bool on_dataset = false;
  Phase phase = Phase::kPre;
  std::string category;
  bool operator==(const NativeRule&) const = default;
};

/// Either a table or a path; neither if the contract names no place.
struct Place {
  /// Empty unless the name has three parts or more.
  std::string catalog;
  /// Empty if the name has one part.
  std::string database;
  std::string table;
  std::string path;
  /// In lower case; empty if the contract names none.
  std::string format;
  Origin origin;

  bool empty() const { return table.empty() && path.empty(); }
  bool operator==(const Place&) const = default;
};

/// A known key that has no typed form, and that changes which rows are read or written.
struct Feature {
  /// Such as `external_logic` or `source.partition`.
  std::string name;
  Origin origin;
  bool operator==(const Feature&) const = default;
};

enum class LoadMode { kFull, kIncremental, kCdc };

struct SourceSettings {
  /// In lower case: landing, file, table, database, stream, api, dlt, delta, iceberg or sftp.
  std::string type;
  Place place;
  /// A glob below the path.
  std::string pattern;
  std::string query;
  /// The reader's options, such as `delimiter`: a mapping, or absent.
  Node options;
  LoadMode load_mode = LoadMode::kFull;
  std::string watermark_field;
  std::string cdc_op_field;
  std::vector<std::string> cdc_delete_values;
  std::string cdc_timestamp_field;
  bool fail_if_empty = false;
  Origin origin;
  bool operator==(const SourceSettings&) const = default;
};

struct ServerSettings {
  std::string type;
  Place place;
  /// `mode: ingest`, as against `validate`.
  bool ingest = false;
  bool cast_to_string = false;
  Origin origin;
  bool operator==(const ServerSettings&) const = default;
};

/// Reference data, which SQL and transformations call by `name`.
struct Link {
  std::string name;
  Place place;
  /// Empty for all.
  std::vector<std::string> columns;
  std::string filter;
  std::string query;
  /// As `SourceSettings::options`.
  Node options;
  Origin origin;
  bool operator==(const Link&) const = default;
};

struct QuarantineSettings {
  /// If false, a bad row fails the run.
  bool enabled = true;
  Place place;
  bool overwrite = false;
  bool include_error_reason = true;
  bool fail_on_quarantine = false;
  Origin origin;
  bool operator==(const QuarantineSettings&) const = default;
};

enum class Strategy { kAppend, kOverwrite, kMerge, kScd2 };

/// A column whose name is empty is not written.
struct Scd2 {
  /// Empty if any incoming row is a change.
  std::vector<std::string> track_columns;
  /// The input column that dates a change.
  std::string timestamp_field;
  std::string surrogate_key = "_sk";
  /// A random UUID, and not a hash of the key and the start.
  bool random_surrogate_key = false;
  std::string effective_from_field = "effective_from";
  std::string effective_to_field = "effective_to";
  std::string current_flag_field = "is_current";
  std::string version_column = "_version";
  std::string change_reason_column = "_change_reason";
  /// The start of a key's first version, and the end of its current one.
  std::string effective_from_default = "1900-01-01";
  std::string effective_to_default = "9999-12-31";
  bool operator==(const Scd2&) const = default;
};

/// A row that facts with no match in the dimension can point to.
struct UnknownMember {
  std::string surrogate_key = "-1";
  step::Pairs<Node> values;
  bool operator==(const UnknownMember&) const = default;
};

/// The merge key is `Asset::primary_key`, and the partitions are `Asset::partition_by`.
struct Materialization {
  /// Empty if the contract's standard decides.
  std::optional<Strategy> strategy;
  Place target;
  std::vector<std::string> cluster_by;
  bool merge_dedup_guard = false;
  std::string soft_delete_column;
  Node soft_delete_value;
  std::string soft_delete_time_column;
  std::string soft_delete_reason_column;
  std::string reprocess_policy;
  std::string reprocess_date_column;
  step::Pairs<std::string> table_properties;
  Scd2 scd2;
  std::optional<UnknownMember> unknown_member;
  /// Of the strategy, if there is one.
  Origin origin;
  bool operator==(const Materialization&) const = default;
};

struct SchemaPolicy {
  enum class Evolution { kAllow, kStrict, kAppend, kMerge, kOverwrite, kCompatible };
  enum class UnknownFields { kAllow, kQuarantine, kDrop };
  Evolution evolution = Evolution::kAllow;
  UnknownFields unknown_fields = UnknownFields::kAllow;
  Origin origin;
  bool operator==(const SchemaPolicy&) const = default;
};

struct ServiceLevels {
  /// The greatest age of the newest value of `freshness_field`.
  std::optional<int64_t> freshness_seconds;
  std::string freshness_field;
  /// The least share, from 0 to 1, of rows in which `availability_field` is not null.
  std::optional<double> availability;
  std::string availability_field;
  /// Of accepted rows. Both ends belong to the range.
  std::optional<int64_t> min_rows;
  std::optional<int64_t> max_rows;
  bool operator==(const ServiceLevels&) const = default;
};

struct Execution {
  /// The contract is LakeLogic's own, or an export of one. Its strategy is append by default, and
  /// its primary key is checked as a dataset rule.
  bool native = false;
  /// What SQL may call the rows, besides `source` and the asset's names.
  std::string dataset;
  /// bronze, silver, gold or reference for their synonyms; any other name in lower case.
  std::string tier;
  std::vector<std::string> natural_key;
  std::optional<SourceSettings> source;
  std::optional<ServerSettings> server;
  std::vector<Link> links;
  std::vector<Transformation> transformations;
  bool fail_on_dataset_error = false;
  QuarantineSettings quarantine;
  Materialization materialization;
  SchemaPolicy schema_policy;
  ServiceLevels service_levels;
  std::vector<Feature> features;
  /// The block that all this was read from, with `metadata` and every unknown key, less what the
  /// asset's fields say. Absent if there was none.
  Node declared;
  bool operator==(const Execution&) const = default;
};

}  // namespace lakepact::contract
