#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"

namespace lakepact::source {

/// The content of a compressed file, or one member of an archive.
struct Unpacked {
  int64_t size = 0;
  std::string digest;
  /// For a member, its `DigestWithName`.
  std::string label;
};

/// One file of a source.
struct Input {
  std::string path;
  /// Its size in bytes, as stored.
  int64_t size = 0;
  /// Its own column names. A format without a header, such as JSON, has them only after a scan.
  std::vector<std::string> columns;
  /// False while `columns` is unknown, and for an input with neither a header nor a record.
  bool columns_known = false;
  /// The rows of a table or a stream have none, and are typed.
  std::optional<formats::Format> format;
  /// Names it from any working directory, as the quarantine's `_source` does.
  std::string location;
  /// Of its bytes, once `Source::Fingerprint` has been called. A table's files have none.
  std::string digest;
  /// It is a table's file or an archive, and some of its rows came without some of the columns.
  bool has_gaps = false;
  /// Whatever, besides its bytes, decides which number each row gets, such as the line of the
  /// header. It has only letters and digits, and no value from the data. Empty if nothing does.
  std::string numbering;
  /// For a compressed file or an archive that has been read to its end: what was read, in order.
  std::vector<Unpacked> unpacked;
  /// Those of `columns` that a table derives for its partitions. They count only where a contract
  /// or a table declares them.
  std::vector<std::string> derived_columns;

  formats::Values values() const {
    return format ? InfoOf(*format).values : formats::Values::kTyped;
  }
  bool is_typed() const { return values() == formats::Values::kTyped; }
  bool is_json() const { return values() == formats::Values::kJson; }
  bool has_header() const { return format && Takes(*format, formats::Option::kHeader); }
  bool is_delimited() const { return format && Takes(*format, formats::Option::kDelimiter); }
  /// Its batches may have `Batch::lacking` rows.
  bool records_may_lack() const { return has_gaps || is_json(); }
};

inline bool IsDerivedColumn(const std::vector<Input>& inputs, const std::string& name) {
  return !inputs.empty() && std::ranges::contains(inputs.front().derived_columns, name);
}

}  // namespace lakepact::source
