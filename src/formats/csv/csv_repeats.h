#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv_header.h"
#include "formats/csv/csv_split.h"

namespace lakepact::source {

/// Finds the headers in the middle of files that have been joined. Thread-safe.
class HeaderRepeats {
 public:
  enum class Match { kNone, kSame, kOtherOrder };

  /// Unless `loosely`, a header counts only if it differs in nothing but quotes.
  HeaderRepeats(const CsvHeader& header, bool loosely);

  /// A quick test of the line that `text` starts with, which nearly all rows of data fail.
  bool MayMatch(std::string_view text) const;
  Match Of(const CsvSplitter& record) const;

 private:
  bool IsWrittenAlike(std::string_view text) const;

  std::vector<std::string> written_;
  /// Empty unless names may match loosely.
  std::vector<std::string> names_;
  std::string field_ends_;
  std::bitset<256> first_bytes_;
  std::bitset<64> sizes_;
};

}  // namespace lakepact::source
