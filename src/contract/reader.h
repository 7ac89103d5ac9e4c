#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/codes.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact::contract {

using Names = std::span<const std::string_view>;

/// The keys that a mapping may hold.
struct KeySet {
  /// Whether each key of `mapping` is enforced or descriptive.
  bool Covers(const Node& mapping) const;

  /// Keys that a run depends on. A near miss of one is an error; other unknown keys are warnings.
  Names enforced;
  Names descriptive;
  /// Keys that belong in another place, and the hint that says where.
  Names misplaced;
  std::string_view misplaced_hint;
  std::string_view unknown_hint = "remove it, or move it to customProperties";
};

/// Typed access to nodes. An absent or null node gives an empty result; a node of the wrong kind
/// gives one too, and a finding.
class Reader {
 public:
  explicit Reader(Diagnostics& findings) : findings_(findings) {}

  void Fail(const Node& at, Code code, std::string message, std::string hint);
  void Warn(const Node& at, Code code, std::string message, std::string hint);
  /// Reports that `node` is not what was `expected`, such as "a list".
  void WrongKind(const Node& node, std::string_view expected, std::string hint);

  /// The value under `key`, with a finding if the mapping `parent` has none.
  const Node& Require(const Node& parent, std::string_view key);
  void CheckKeys(const Node& mapping, const KeySet& keys);

  bool IsMapping(const Node& node);
  std::span<const Node> List(const Node& node);
  /// The entries of a list that are mappings. Any other entry, null too, is a finding.
  std::vector<Node> Mappings(const Node& node);

  /// Any scalar, as it is spelt.
  std::string Text(const Node& node);
  std::optional<Literal> Scalar(const Node& node);
  /// A list of scalars, without its nulls.
  std::optional<std::vector<Literal>> Scalars(const Node& node);
  /// These three also take their value in quotes.
  std::optional<bool> Bool(const Node& node);
  std::optional<int64_t> Integer(const Node& node, int64_t min = 0, int64_t max = INT64_MAX);
  std::optional<Literal> Number(const Node& node);
  bool Flag(const Node& node) { return Bool(node).value_or(false); }
  /// The index of the node's text among `names`, in any case.
  std::optional<size_t> Choice(const Node& node, Names names, std::string_view what,
                               Code code = codes::kInvalidValue);

 private:
  void Add(Severity severity, const Node& at, Code code, std::string message, std::string hint);

  Diagnostics& findings_;
};

/// "a list", "a mapping", "nothing", or a scalar in quotes.
std::string Describe(const Node& node);

/// The index of `text` among `names`, in any case.
std::optional<size_t> FindName(std::string_view text, Names names);

/// `first` if it has a value, else `second`.
inline const Node& Either(const Node& first, const Node& second) {
  return first.has_value() ? first : second;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

/// The nearest double to a result of `Reader::Number`, for comparing.
double Approximate(const Literal& number);

}  // namespace lakepact::contract
