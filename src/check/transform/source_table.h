#pragma once

// A source as a table in SQL, with the columns that no contract declares.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "sources/source.h"
#include "support/base/wire.h"
#include "support/columnar/arrays.h"
#include "support/sql/database.h"

namespace lakepact::transform {

/// A position names a record: its input in the bits from this one up, its number below.
inline constexpr int kInputShift = 40;
/// The text of a malformed record; null for any other.
inline constexpr std::string_view kMalformed = "_lakepact_malformed";
/// The name of a column whose text is not UTF-8; null if there is none.
inline constexpr std::string_view kUnreadable = "_lakepact_unreadable";

/// What becomes of the decimal point in JSON's own numbers.
enum class JsonPoints {
  kStay,
  /// The column is read as numbers with a decimal comma. A nested number is refused.
  kBecomeCommas,
  /// The column is read that way and is also stored as it is, so no spelling suits both.
  kRefused,
};

struct SourceColumn {
  std::string name;
  /// The type that all the files give it, or else text.
  columnar::TypePtr type;
  /// For undeclared text: a type that holds every value exactly.
  std::optional<contract::Type> guess;
  /// If false, it reads as null.
  bool wanted = true;
  JsonPoints points = JsonPoints::kStay;
  /// Every point and comma in it is the point of one of JSON's own numbers.
  bool has_only_json_points = false;
  /// A text field stores it, so the points of JSON's own numbers must stay.
  bool is_stored_as_text = false;
  /// It is read with a decimal comma, which a workbook's reader does not give its own numbers.
  bool misreads_workbooks = false;
};

/// What the values of one column have in common. The evidence of some rows can be merged with that
/// of others, which another process may have read.
struct Evidence {
  void Merge(const Evidence& other);
  /// Throws Error with kUnsupported if no one type holds the values.
  SourceColumn Conclude() const;

  std::string name;
  /// False for declared text, whose values have nothing to tell.
  bool is_read = true;
  /// The Arrow type of the values, serialized; empty before the first.
  std::string type;
  bool has_mixed_types = false;
  bool has_uuid_bytes = false;
  /// The rest is about the text of an undeclared column.
  bool has_value = false;
  bool is_address = true;
  bool is_boolean = true;
  bool is_number = true;
  bool is_temporal = true;
  bool has_time = false;
  size_t scale = 0;
  /// Under a decimal comma: one of JSON's own numbers has a point, and another value has a mark.
  bool has_json_points = false;
  bool has_other_marks = false;
};
LAKEPACT_WIRE(Evidence, name, is_read, type, has_mixed_types, has_uuid_bytes, has_value, is_address,
              is_boolean, is_number, is_temporal, has_time, scale, has_json_points,
              has_other_marks);

/// Finds the columns of all the inputs, under the names of `fields` where those match. Types are
/// guessed under `spelling`. `poll` is called between batches.
struct Survey {
  /// Takes the steps below in order. It reads the rows unless the source is text and `fields`
  /// declares all that its headers name.
  std::vector<Evidence> Run() const;

  /// Whether some input names its columns only in its records, as JSON does.
  bool NeedsNames() const;
  void ReadNames() const;
  /// Blank evidence for each column, once their names are known.
  std::vector<Evidence> ListColumns() const;
  /// Adds the source's values to the evidence.
  void ReadValues(std::vector<Evidence>& columns) const;

  source::Source& source;
  const std::vector<contract::Field>& fields;
  const contract::InputSpelling& spelling;
  std::function<void()> poll;
};

std::vector<SourceColumn> Conclude(const std::vector<Evidence>& columns);

/// `columns`, then `sql::kPosition`, kMalformed and kUnreadable. `source` and `columns` outlive it.
sql::TableSource SourceTable(source::Source& source, const std::vector<SourceColumn>& columns,
                             std::function<void()> poll);

}  // namespace lakepact::transform
