#pragma once

// The masks that a target remembers.

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact::table {

/// A field's strategy. In a `Definition` it may be `none`, which takes the table's mask off.
inline constexpr const char* kMaskNote = "mask";
/// The format of the mask `partial`, or `kDefaultFormat`.
inline constexpr const char* kFormatNote = "mask-format";
inline constexpr const char* kDefaultFormat = "default";
/// Of a top-level column: the masks that its values came with, as `SerializeMasks` gives them, by
/// what follows the column's name in a path. It informs readers, and binds no writer.
inline constexpr const char* kHeldNote = "holds";

struct StoredMask {
  /// Such as `hash`.
  std::string strategy;
  /// For `partial`: empty for the default, and nullopt if the table has not learnt it yet.
  std::optional<std::string> format;
  /// The check value of its salt or key; empty if it has none, or the table has not learnt it yet.
  std::string check;
  /// False if the values only came masked, as those of a quarantine do, or those that were copied
  /// from a masked table into a column without a mask. Real values may lie among them.
  bool binds = true;

  bool operator==(const StoredMask&) const = default;
};

/// By a field's path, such as `stops[].berth`.
using StoredMasks = std::map<std::string, StoredMask>;

/// Whether `path` names a field inside the one at `outer`.
bool IsInside(std::string_view path, std::string_view outer);

std::string SerializeMasks(const StoredMasks& masks);
/// Throws Error with kCorrupt.
StoredMasks ParseMasks(std::string_view text);

}  // namespace lakepact::table
