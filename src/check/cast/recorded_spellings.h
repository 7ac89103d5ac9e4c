#pragma once

// How a run read the text of its fields. A quarantine keeps that text, so whoever reads it later
// needs the spellings of that run, whatever the contract and the flags are by then.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "formats/input/input.h"

namespace lakepact::cast {

/// The property of a run that holds its `RecordSpellings`.
inline constexpr const char* kSpellingsProperty = "lakepact.spellings";

/// JSON with what a bound `asset` says of its input as a whole, and of each field apart from that.
std::string RecordSpellings(const contract::Asset& asset, const std::vector<source::Input>& inputs);

class RecordedSpellings {
 public:
  /// For a run that recorded only its flags. Unless they name the decimal mark, it is in doubt.
  explicit RecordedSpellings(const contract::InputSpelling& flags = {});
  /// Throws Error with kCorrupt.
  static RecordedSpellings Parse(std::string_view json);

  /// Gives `field` the spelling that the run had for the field of one of these names.
  void ApplyTo(const std::vector<std::string>& names, contract::Field& field) const;

  /// Whether the point of `1.250` in such a field may mark either decimals or thousands.
  bool DoubtsPoints(const contract::Field& field) const;

 private:
  contract::TextFormat format_;
  Node fields_;
  bool knows_marks_ = false;
  /// Some values came typed, and the quarantine has those in their plain spelling.
  bool has_plain_values_ = false;
};

}  // namespace lakepact::cast
