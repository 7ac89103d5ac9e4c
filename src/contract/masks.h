#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A mask would break a key, a partition, a required column or a type, or it conflicts with how the
/// column is masked or computed elsewhere.
inline constexpr Code kMaskConflict{"mask-conflict"};
/// A classification is known neither as open nor as protected, or a table is labelled as personal
/// data while none of its columns is. A run cannot tell what to mask.
inline constexpr Code kUnknownLabel{"unknown-label"};
}  // namespace lakepact::codes

namespace lakepact::contract {

/// In the order of Mask.
inline constexpr std::array<std::string_view, 6> kMaskNames = {"none", "redact",  "nullify",
                                                               "hash", "partial", "encrypt"};

struct MaskConflict {
  /// Such as `customer.email`.
  std::string name;
  /// Hashing would break nothing.
  bool can_hash = false;
  /// The mask is only the default for a label, so the contract itself is sound.
  bool is_default = false;
  /// Without a hint, since the remedy depends on the command.
  Diagnostic finding;
};

/// The masks whose result could not be stored.
std::vector<MaskConflict> FindMaskConflicts(const Asset& asset);

/// Adds one finding for each label that leaves open whether fields are masked, or which.
void ReportUnknownLabels(const Asset& asset, Severity severity, Diagnostics& findings);

}  // namespace lakepact::contract
