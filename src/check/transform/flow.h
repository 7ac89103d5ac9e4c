#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "check/transform/dialect.h"
#include "check/transform/links.h"
#include "check/transform/provenance.h"
#include "check/transform/source_table.h"
#include "check/transform/stored_rows.h"
#include "contract/model.h"
#include "sources/source.h"
#include "support/sql/database.h"
#include "support/sql/reach.h"
#include "support/sql/restricted.h"

namespace lakepact::transform {

/// Column names in lower case.
using Names = std::set<std::string>;

/// Among the rows that were set aside, the column with the name of the rule that each failed.
inline constexpr std::string_view kFailedRule = "_lakepact_rule";

/// In an origin, it stands before each step of a path into a JSON document.
inline constexpr char kPartMark = '\x1F';

struct Column {
  std::string name;
  /// What gives its value in a step that is being bound, where the rows so far are `source`.
  std::string sql;
  /// Every column that its values have been in or are computed from.
  Names origins;
  /// For undeclared text: the type that SQL should see.
  std::optional<contract::Type> guess;
  /// As SQL spells it.
  std::string type;
  /// It has passed the rules as a value of its field's type.
  bool judged = false;
  Provenance provenance;
};

/// SQL that casts a column as a run does: exactly or not at all.
struct Reading {
  /// The typed value, or null.
  std::string value;
  /// Whether the text is no value of the type.
  std::string fails;
  /// Whether the cast drops the value of an undeclared property. Empty if it never does.
  std::string drops;
  /// As `DoubtfulPoint` gives it.
  std::string doubtful;
};

/// A check by which a step sets aside the rows that it cannot handle.
struct Guard {
  std::string rule;
  std::string demand;
};

/// A source's rows on their way through SQL steps. It is first bound, as a chain of views, and then
/// run. Each row keeps the position of its record. Text stays text until a step computes with it.
/// Binding throws Error with kInvalidSql or kSqlRefused.
class Flow {
 public:
  struct Options {
    int64_t memory_limit = 0;
    /// May throw, to stop the work.
    std::function<void()> poll;
    /// May be null.
    const Links* links = nullptr;
    /// Sees the numbers that steps read from text. May be null.
    cast::NumberMarks* marks = nullptr;
    /// The run's operation column, if it has one, and the further operations that delete.
    std::string op_column;
    std::vector<std::string> delete_values;
    /// Their text orders as the number or the instant that it spells.
    std::vector<std::string> spelled_columns;
    /// Gives a test of whether the record at a position lacks one of these columns. Empty unless
    /// the run merges records that may.
    std::function<std::function<bool(int64_t)>(const Names&)> record_lacks;
    /// As in `StoredRows`.
    int64_t rows_before = 0;
  };

  struct Counts {
    int64_t read = 0;
    /// By a step's label: how many more rows it gave than it took.
    std::map<std::string, int64_t> changes;
  };

  /// `asset` and `source` outlive it.
  Flow(const contract::Asset& asset, source::Source& source, std::vector<SourceColumn> columns,
       Options options);

  sql::Connection& connection() { return connection_; }
  const contract::Asset& asset() const { return asset_; }
  const Options& options() const { return options_; }
  const std::vector<Column>& columns() const { return columns_; }
  /// The view that holds the rows so far, with `sql::kPosition`.
  const std::string& view() const { return view_; }
  /// What SQL may call those rows.
  const Names& own_names() const { return own_names_; }
  /// Null if there is none.
  const Column* Find(std::string_view name) const;
  const contract::Field* Declared(std::string_view name) const;
  sql::RestrictedSql Parse(std::string_view text);

  /// Names the step that the next calls belong to, in messages.
  void Begin(std::string label) { label_ = std::move(label); }
  /// Notes that the contract reads a column, if there is one, or all of them.
  void Use(std::string_view name);
  void UseAll();
  bool IsUsed(std::string_view name) const;
  /// The column as it is. A declared one that is absent becomes null.
  Column Need(std::string_view name);
  /// The same, but cast to its declared or guessed type from here on.
  Column Typed(std::string_view name);
  /// Casts `column` to `field`. Its text is read as its provenance says that it is spelt, and a
  /// typed value as SQL spells it.
  Reading Read(const Column& column, contract::Field field);
  /// Sets aside the rows for which a `Reading::doubtful` of the column `name` holds.
  void SetAsideDoubtful(const std::string& name, const std::string& doubtful);
  /// Those of the rows so far, and of the links.
  const Provenances& provenances() const { return provenances_; }
  /// Casts as many of the columns that `parsed` names as lets `statement` bind. That is given a
  /// relation. `rather_text` is left alone if it can be.
  void TypeFor(const sql::RestrictedSql& parsed,
               const std::function<std::string(const std::string&)>& statement,
               std::string_view rather_text = {});
  /// `query`, in which the flow's own names mean `relation`.
  std::string Over(const std::string& relation, std::string_view query) const;

  /// Sets aside the rows for which `failing` is true.
  void SetAside(Guard guard, std::string_view failing);
  /// Sets aside the rows on which `expression` raises an error. It looks at no other row.
  void SetAsideRaising(Guard guard, const std::string& expression);

  struct Shape {
    /// What follows `FROM source`.
    std::string tail;
    /// It may change the number of rows.
    bool counted = false;
    /// Empty if each row keeps its own.
    std::string position;
    /// In place of the rows so far.
    std::string from;
  };
  /// Continues with these columns. Of two with one name, the later stays.
  void Then(std::vector<Column> columns, const Shape& shape);
  /// Adds or replaces columns.
  void Set(const std::vector<Column>& columns, const Shape& shape);

  /// The widest reach of any step so far.
  sql::Reach reach() const { return reach_; }
  void NoteReach(sql::Reach reach) { reach_ = std::max(reach_, reach); }

  /// Keeps the rows so far for the rules. Later steps get those that are not rejected.
  StoredRows& Checkpoint();
  /// The declared columns as text, kFailedRule and kMalformed.
  StoredRows& set_aside() { return *set_aside_; }
  const std::vector<Guard>& guards() const { return guards_; }
  const std::vector<SourceColumn>& source_columns() const { return source_columns_; }
  /// The origins that each column name has had.
  const std::map<std::string, Names>& lineage() const { return lineage_; }

  /// Runs the steps up to the next checkpoint, and fills that. Throws Error with kQueryFailed.
  void Advance();
  const Counts& counts() const { return counts_; }

 private:
  struct Action {
    std::string label;
    std::string view;
    /// Replaces the view by a table of these rows.
    std::string rows;
    /// If set, runs first, and nothing else does unless it inserts a row.
    std::string set_aside;
    /// If set, finds the rows for `set_aside` before that runs, and says whether there are any.
    std::function<bool()> mark;
    StoredRows* checkpoint = nullptr;
  };

  /// A guard, and the condition under which a row fails it.
  using Check = std::pair<Guard, std::string>;

  std::optional<std::string> CastOf(const Column& column, std::vector<Check>* checks);
  std::string SpeltFor(const Column& column, const contract::Field& field);
  void NoteReadWithCommas(const Column& column);
  void CheckLinks(const Column& column, const contract::Field& field);
  void PrepareForRules(Column column);
  std::string WithoutNullWords(const Column& column) const;
  void SetAsideAs(std::string_view rule, std::string_view failing, std::string_view text);
  std::string InsertAside(std::string_view rule, std::string_view text, std::string_view from,
                          std::string_view failing) const;
  void AddGuard(Guard guard);
  void AddView(const std::string& query);
  void Run(const Action& action);
  int64_t Count(const std::string& statement);

  const contract::Asset& asset_;
  source::Source& source_;
  std::vector<SourceColumn> source_columns_;
  Options options_;
  sql::Database database_;
  sql::Connection connection_;
  Names own_names_;
  std::vector<Column> columns_;
  std::string view_;
  int views_ = 0;
  std::string label_ = "reading the rows";
  Names used_;
  Provenances provenances_;
  /// Each with the name of a field that it has been read as.
  std::set<std::pair<LinkColumn, std::string>> checked_links_;
  bool uses_all_ = false;
  sql::Reach reach_ = sql::Reach::kOneRow;
  std::map<std::string, Names> lineage_;
  std::vector<Guard> guards_;
  std::deque<Action> actions_;
  std::deque<StoredRows> checkpoints_;
  std::optional<StoredRows> set_aside_;

  /// The table that the rows now lie in, and their number.
  std::string table_;
  int64_t rows_ = 0;
  StoredRows* reached_ = nullptr;
  Counts counts_;
};

}  // namespace lakepact::transform
