#pragma once

// The columns that say which of two changes to a key is the newer. Paimon's readers apply
// `sequence.field`. It cannot be added to a table that has rows, does not work across partitions
// and compares text as bytes, so in those cases `lakepact.order-by` names the columns, and a write
// leaves out the changes that lose.

#include <arrow/type_fwd.h>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/rows/keys.h"
#include "schemas/paimon/options.h"
#include "schemas/table/schema.h"

namespace lakepact::table {

inline constexpr const char* kSequenceField = "sequence.field";
inline constexpr const char* kOrderBy = "lakepact.order-by";

/// Those of `sequence.field`, and then those of `lakepact.order-by`.
std::vector<std::string> OrderColumns(const paimon::Options& options);

/// Those of `lakepact.order-by` alone, whose text must spell a number or an instant.
std::vector<std::string> SpelledOrderColumns(const paimon::Options& options);

/// Compares the rows of one key.
class ChangeOrder {
 public:
  /// The ordering values of one batch.
  struct Values {
    /// One for each column.
    std::vector<lsm::Versions> plain;
    arrow::ArrayVector arrays;
  };

  /// `extra` is a column that counts after the table's, or empty. Throws Error with
  /// kInvalidArgument.
  ChangeOrder(const Schema& schema, const std::string& extra);

  /// Their indexes in the table.
  const std::vector<int>& columns() const { return indexes_; }
  std::vector<std::string> names() const;
  bool has_text() const;
  /// Paimon's readers would choose the same row.
  bool is_native() const;
  bool is_descending() const { return !columns_.empty() && columns_.front().descending; }

  Values ValuesOf(const arrow::RecordBatch& rows) const;

  /// The greater is the newer. Null is least, as is text that spells nothing. Throws Error with
  /// kChangeOrder for a number beside an instant.
  std::weak_ordering Compare(const Values& a, int64_t a_row, const Values& b, int64_t b_row) const;

  /// For a row that is to replace a stored one. Throws Error with kChangeOrder if readers would go
  /// on showing that, because they compare a `sequence.field` of text as bytes.
  void RequireVisible(const Values& rows, int64_t row, const Values& stored,
                      int64_t stored_row) const;

 private:
  struct Column {
    std::string name;
    bool is_text = false;
    bool is_native = false;
    bool descending = false;
  };

  std::vector<Column> columns_;
  std::vector<int> indexes_;
};

}  // namespace lakepact::table
