#pragma once

// A source as a table in SQL, with the columns that no contract declares.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "sources/files/source.h"
#include "support/columnar/arrays.h"
#include "support/sql/database.h"

namespace lakepact::transform {

/// A position names a record: its input in the bits from this one up, its number below.
inline constexpr int kInputShift = 40;
/// The text of a malformed record; null for any other.
inline constexpr std::string_view kMalformed = "_lakepact_malformed";
/// The name of a column whose text is not UTF-8; null if there is none.
inline constexpr std::string_view kUnreadable = "_lakepact_unreadable";

struct SourceColumn {
  std::string name;
  /// The type that all the files give it, or else text.
  columnar::TypePtr type;
  /// For undeclared text: a type that holds every value exactly.
  std::optional<contract::Type> guess;
  /// If false, it reads as null.
  bool wanted = true;
};

/// The columns of all the inputs, under the names of `fields` where those match. It reads the rows
/// unless the source is text and `fields` declares all that its headers name.
/// Types are guessed under `spelling`. `poll` is called between batches.
std::vector<SourceColumn> Survey(source::Source& source, const std::vector<contract::Field>& fields,
                                 const contract::InputSpelling& spelling,
                                 const std::function<void()>& poll);

/// `columns`, then `sql::kPosition`, kMalformed and kUnreadable. `source` and `columns` outlive it.
sql::TableSource Intake(source::Source& source, const std::vector<SourceColumn>& columns,
                        std::function<void()> poll);

}  // namespace lakepact::transform
