#pragma once

#include <expected>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/rules/kept_rows.h"
#include "check/rules/skip_list.h"
#include "contract/model.h"
#include "support/columnar/arrays.h"
#include "support/sql/database.h"

namespace lakepact::rules {

/// The rows beyond a run's own input that its rules may look at. An unexpected text says why
/// there are none, and so why the rule cannot run. What it gives lives as long as it.
class OtherAssets {
 public:
  /// Top-level fields of the asset.
  using Columns = std::vector<const contract::Field*>;

  virtual ~OtherAssets() = default;

  /// `file` is as a relationship spells it.
  virtual std::expected<const contract::Contract*, std::string> OpenContract(
      const std::string& file) = 0;

  /// Rows with at least `columns`, under their stored names, with their real values.
  virtual std::expected<sql::TableSource, std::string> Rows(const contract::Contract& contract,
                                                            const contract::Asset& asset,
                                                            const Columns& columns) = 0;

  /// The same, but only the rows that the asset's own row rules accept. Those of `columns` that are
  /// among `hashed` hold hashes in place of real values.
  virtual std::expected<sql::TableSource, std::string> Parents(const contract::Contract& contract,
                                                               const contract::Asset& asset,
                                                               const Columns& columns,
                                                               const Columns& /*hashed*/) {
    return Rows(contract, asset, columns);
  }

  /// The rows that the run's own table holds and will keep, masked as they are stored.
  virtual std::optional<sql::TableSource> EarlierRows(const Columns& columns) = 0;
};

/// Gives a text for each text, and null for null. Thread-safe.
using ConvertText = std::function<columnar::ArrayPtr(const columnar::ArrayPtr&)>;

/// What rules can reach besides the input. Any member may be empty.
struct Context {
  OtherAssets* others = nullptr;
  /// Columns of other assets that are masked although the contract does not say so.
  std::vector<std::string> masked_elsewhere;
  /// Creates a view for each of the asset's links.
  std::function<void(sql::Database&, sql::Connection&)> attach_links;
  SkipList* skips = nullptr;
  KeptRows* kept = nullptr;
  /// In place of `kept`, the rows of an scd2 target, and a version's start unless the input has it.
  KeptRows* versions = nullptr;
  const contract::Field* version_start = nullptr;
  /// By a field's path, the masks that the input's values have been through already.
  std::map<std::string, contract::Mask> masked_input;
  /// The mask `hash`; the same for a column that has been hashed, which leaves a hash as it is; and
  /// the reverse of the mask `encrypt`.
  ConvertText hash;
  ConvertText hash_rest;
  ConvertText decrypt;
  bool has_salt = false;
  /// Transformations will change the rows before they are stored.
  bool rows_will_change = false;
  /// In a replay, how many rows the runs had that these rows came with; 0 if that is not known. A
  /// percentage is one of those.
  int64_t rows_of_whole = 0;

  /// What turns the input's values of `field` into hashes.
  const ConvertText& HashOf(const contract::Field& field) const {
    return field.already_masked ? hash_rest : hash;
  }
};

}  // namespace lakepact::rules
