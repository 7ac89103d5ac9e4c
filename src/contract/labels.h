#pragma once

// The one reading of labels and masking keys that every standard shares.
// See docs/reference/labels.md.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "contract/model.h"
#include "contract/reader.h"
#include "support/base/node.h"

namespace lakepact::contract {

/// The setting that says what labels mean for a whole contract.
inline constexpr std::string_view kLabelsSetting = "lakepact.labels";

/// The mask that a contract gives to each label that it explains.
class Glossary {
 public:
  Glossary() = default;
  /// Finds the setting among the keys and custom properties of a contract's root, and in its
  /// LakeLogic block.
  Glossary(const Node& root, Reader& reader);

  /// In any spelling of the label.
  std::optional<Mask> Find(std::string_view label) const;

 private:
  void Search(const Node& mapping, Reader& reader);
  void Add(const Node& label, const Node& meaning, Reader& reader);

  std::map<std::string, Mask> masks_;
};

/// Sets the field's mask and what qualifies it, `pii` and `sensitive` from the keys, tags and
/// custom properties of `node`. It adds to what the field has: a named mask wins over labels, and
/// the strictest label over the others. Near misses are errors.
void ReadProtection(const Node& node, const Glossary& glossary, Field& field, Reader& reader);

/// `node` without the keys that `ReadProtection` accounts for, for a check of the other keys.
Node WithoutProtection(const Node& node, const Glossary& glossary);

/// Reports the labels and masks in a part of a field where they are not read, such as its
/// constraints. Returns `node` without them.
Node RefuseProtection(const Node& node, std::string_view hint, Reader& reader);

/// A table's label masks no column. Sets `unplaced_label` if `node` says that the asset holds
/// personal data and none of its fields says which.
void ReadAssetLabels(const Node& node, const Glossary& glossary, Asset& asset);

}  // namespace lakepact::contract
