#pragma once

// What may stand at each place of a contract, in any standard.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "contract/lint/vocabulary.h"
#include "contract/model.h"
#include "front/lsp/language/trail.h"

namespace lakepact::lsp {

/// What a scalar names.
enum class Referent {
  kNothing,
  /// A top-level field of the asset in which it stands.
  kColumn,
  /// The same, in LakeLogic's settings, which use stored names.
  kStoredColumn,
  /// A field of the property whose options it stands in.
  kMember,
  /// As ODCS spells it, such as `table.column`.
  kReference,
  kAsset,
  /// A file beside the contract.
  kFile,
  /// One of LakeLogic's links.
  kLink,
  /// LakeLogic's name for another contract.
  kContract,
  /// A field of the `resource` or the `contract` that is named beside it.
  kForeignColumn,
};

/// What a value should be. A list's other members describe its entries.
struct Expected {
  /// A mapping has one of these two: a part of ODCS, or a section of the tables in sections.h.
  std::optional<contract::lint::Part> part;
  std::string_view section;
  bool list = false;
  /// An entry may stand in place of the list.
  bool lone = false;
  bool boolean = false;
  /// Usual texts, with spaces between.
  std::string_view choices;
  Referent referent = Referent::kNothing;

  bool is_mapping() const { return part || !section.empty(); }
};

struct KnownKey {
  std::string_view name;
  Expected value;
  bool required = false;
};

/// Stands for keys that are the names of columns.
inline constexpr std::string_view kAnyColumn = "*";

class Grammar {
 public:
  /// For the document at `root`.
  Grammar(contract::Standard standard, const Node& root);

  /// What `steps` from the root lead to.
  Expected At(std::span<const Step> steps) const;

  /// The keys that `mapping` may have. `owner` is the mapping above it.
  std::vector<KnownKey> Keys(const Expected& expected, const Node& mapping,
                             const Node& owner) const;

 private:
  Expected root_;
  contract::lint::Version version_;
  bool legacy_;
};

}  // namespace lakepact::lsp
