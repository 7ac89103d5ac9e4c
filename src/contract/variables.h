#pragma once

// Variables in a contract: `${NAME}` and `${NAME:-default}` in any text, and LakeLogic's `{name}`
// in names, paths and SQL.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "contract/load.h"

namespace lakepact::codes {
/// A variable in the contract has no value. Give one with `--var`.
inline constexpr Code kUnsetVariable{"unset-variable"};
}  // namespace lakepact::codes

namespace lakepact::contract {

/// Fills in one contract's variables. A value is never read as YAML, as SQL or as a glob.
class Variables {
 public:
  /// A variable without a value. Its place keeps it as written.
  struct Unset {
    std::string name;
    Origin origin;
    /// It stands in a path or a table's name, which a flag may replace.
    bool in_place = false;
  };

  explicit Variables(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  /// A value that cannot stay text in its place is a finding.
  Node Fill(const Node& root, Diagnostics& findings);

  /// Leaves out those in prose.
  const std::vector<Unset>& unset() const { return unset_; }
  /// The given names that the contract does not mention.
  std::vector<std::string> Unused() const;
  /// `did you mean "x"?` if the contract mentions a name like this one; otherwise empty.
  std::string Suggest(std::string_view name) const;

 private:
  class Filler;
  std::map<std::string, std::string> values_;
  std::set<std::string> used_;
  std::vector<Unset> unset_;
};

/// As the other `Load`, with the variables filled in first. A Data Package has none.
std::optional<Contract> Load(const Document& document, Variables& variables, Diagnostics& findings,
                             FileSystem& fs);

/// The name of the first variable in a path or a table's name.
std::optional<std::string> FindVariable(std::string_view text);

Diagnostic UnsetVariable(std::string_view name, const Origin& origin);

/// A glob that matches only `text`.
std::string EscapeGlob(std::string_view text);

}  // namespace lakepact::contract
