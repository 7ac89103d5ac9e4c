#pragma once

#include <arrow/type_fwd.h>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"
#include "support/sql/condition_parts.h"
#include "support/sql/row_condition.h"

namespace lakepact::codes {
/// A `--where` condition cannot be tested on a masked column, or on some of the stored rows.
inline constexpr Code kConditionNotApplied{"condition-not-applied"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// Applies a condition on real values to a table's stored rows. It compares a hashed field with the
/// hashes of the constants, and decrypts an encrypted one. Thread-safe.
class RealCondition {
 public:
  struct Verdict {
    columnar::Rows matching;
    /// The answer depends on a value that cannot be read.
    columnar::Rows untested;
    /// The rows, decrypted.
    std::shared_ptr<arrow::RecordBatch> real;
    /// Those that go for their key alone, and are in neither of the other lists.
    columnar::Rows keyed;

    /// Adds to `keyed`.
    void Follow(const columnar::Rows& rows);
  };

  /// `schema` is the newest of the table `name`. Throws Error with kInvalidSql, with
  /// kConditionNotApplied if a mask rules the condition out, or with kMaskKey.
  RealCondition(const paimon::Store& store, const paimon::TableSchema& schema, std::string name,
                const sql::ConditionParts& parts);

  const sql::ConditionParts& parts() const { return parts_; }
  /// Indexes into the schema's fields.
  const std::vector<int>& columns() const { return condition_->columns(); }
  Predicate pruning() const;
  /// Whether the field at this lower-case path has ever had a mask.
  bool IsMasked(const std::string& path) const;
  /// Whether it takes a range of times or numbers, so that it may select a row for its age.
  bool SelectsByRange() const;

  /// `rows` have at least `columns()`, by name. `unknown` gives, by column, the rows of a
  /// quarantine whose value there is not to be trusted.
  Verdict Test(const arrow::RecordBatch& rows,
               std::map<std::string, columnar::Rows> unknown = {}) const;

  /// Once every row has been tested: throws Error with kConditionNotApplied if the table has no
  /// check value of its salt, and no stored hash has shown that the right one was tried.
  void RequireProvenSalt() const;
  /// The environment's salt, if the table has no check value and a stored hash was made with it.
  std::optional<std::string> LearntSalt() const;

 private:
  /// The strategies that a field has had.
  using Strategies = std::set<std::string>;

  void FindMasks(const paimon::Store& store);
  void Admit(const std::string& path, const std::string& strategy) const;
  void FindSecrets();
  std::vector<std::string> Respell(const std::string& path, const std::string& constant);
  columnar::ArrayPtr Open(const columnar::ArrayPtr& values, const DataType& type,
                          const std::string& path, bool distrusts, columnar::Rows& unknown) const;
  columnar::ArrayPtr OpenText(const columnar::ArrayPtr& text, const Strategies& strategies,
                              columnar::Rows& unknown) const;
  columnar::ArrayPtr OpenUnrecorded(const columnar::ArrayPtr& source, const std::string& path,
                                    columnar::Rows& unknown) const;
  void FindSuspects(const paimon::Store& store);
  void WatchHashes(const arrow::Array& text) const;
  bool Had(const char* strategy) const;

  paimon::TableSchema schema_;
  std::string name_;
  const sql::ConditionParts& parts_;
  /// Of the fields that the condition reads, by their paths in lower case.
  std::map<std::string, Strategies> masks_;
  std::map<std::string, std::string> checks_;
  /// The text fields that it reads and that may hold values under a mask which the table has not
  /// recorded: another table's, or that of a shared quarantine.
  std::set<std::string> suspects_;
  bool loads_tables_ = false;
  std::optional<std::string> salt_;
  std::optional<std::string> key_;
  bool doubts_salt_ = false;
  /// Whether each hash that is looked for was made with `salt_`.
  std::map<std::string, bool, std::less<>> hashes_;
  mutable std::atomic<bool> has_seen_hashes_ = false;
  mutable std::atomic<bool> has_found_hash_ = false;
  mutable std::atomic<bool> has_found_salted_ = false;
  std::string text_;
  std::optional<sql::RowCondition> condition_;
  mutable std::once_flag once_;
  /// True where `condition_` is null.
  mutable std::optional<sql::RowCondition> undecided_;
};

}  // namespace lakepact::app
