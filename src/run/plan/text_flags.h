#pragma once

// What the flags of a command say about its text files, in place of the contract.

#include <string>
#include <string_view>
#include <vector>

namespace lakepact::contract {
struct Asset;
struct TextFormat;
}  // namespace lakepact::contract

namespace lakepact::app {

/// An empty one leaves the choice to the contract or to the default.
struct TextFlags {
  std::string encoding;
  /// `tab` and `\t` stand for a tab.
  std::string delimiter;
  /// One character, or `none`.
  std::string quote;
  std::string comment;
  /// Rows count from 1, blank ones too.
  std::string header_row;
  std::vector<std::string> skip_rows;
  /// A line of only separators is a row of nulls, or is no row.
  bool keep_empty_rows = false;
  bool skip_empty_rows = false;
  /// As `Dialect::doubts_blank_rows`. It has no flag.
  bool doubts_empty_rows = false;
  /// The name of a workbook's sheet.
  std::string sheet;
  /// A glob that chooses among the files of an archive.
  std::string member;
  /// These are as in `contract::InputSpelling`.
  std::string decimal;
  std::string date_format;
  std::vector<std::string> null_values;
  std::vector<std::string> number_units;
  bool ledger_signs = false;
  std::string rounding;

  friend bool operator==(const TextFlags&, const TextFlags&) = default;
};

/// Puts `flags` in place of whatever the asset, its fields or LakeLogic's reader options say of the
/// same things. Throws Error with kInvalidArgument for a value that a flag does not take.
void ApplyTextFlags(const TextFlags& flags, contract::Asset& asset);

/// What `flags` say by themselves. Throws as `ApplyTextFlags` does.
contract::TextFormat FormatOf(const TextFlags& flags);

/// `flags`, and those of `earlier` that they leave open.
TextFlags Overlay(TextFlags flags, const TextFlags& earlier);

/// Whether both give a file's records the same numbers.
bool NumbersRecordsAlike(const TextFlags& a, const TextFlags& b);

/// JSON with the flags that are set; empty if none is.
std::string Serialize(const TextFlags& flags);
/// Throws Error with kCorrupt.
TextFlags ParseTextFlags(std::string_view text);

}  // namespace lakepact::app
