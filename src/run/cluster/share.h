#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/input/part.h"
#include "formats/input/text_options.h"
#include "sources/files/source.h"
#include "support/base/wire.h"

namespace lakepact::distributed {

/// Recognises the rows of one partition of a frame, however they are cut into batches.
struct FrameDigest {
  int64_t rows = 0;
  int64_t bytes = 0;
  /// Whatever their order, and in it.
  uint64_t any_order = 0;
  uint64_t in_order = 0;
};
LAKEPACT_WIRE(FrameDigest, rows, bytes, any_order, in_order);

LAKEPACT_WIRE(source::Part, input, begin, end, first_row, bytes);
LAKEPACT_WIRE(source::Input, path, size, columns, columns_known, format, location, digest,
              has_gaps);
LAKEPACT_WIRE(source::CsvSyntax, separator, quote, double_quote, escape, skip_initial_space,
              terminator, comment, null_sequence, unquoted_width);
LAKEPACT_WIRE(source::JsonSpelling, point, yes, no, marks_arrays);
LAKEPACT_WIRE(source::TextOptions, encoding, columns, expected, required, with_digits, notify,
              block_size, memory_limit, syntax, quote_is_stated, header_rows, header_join,
              comment_rows, suspects_total, skips_blank_rows, empty_is_text, property,
              array_records, item_keys, spellings);

/// The rows of a source that one task reads.
struct Share {
  enum class Kind { kFiles, kTable, kFrame };

  Kind kind = Kind::kFiles;
  /// Of the whole source.
  size_t input_count = 0;
  /// Those that `parts` are of, by their index.
  std::map<int, source::Input> inputs;
  /// In a frame, `begin` is the number of a partition.
  std::vector<source::Part> parts;

  source::TextOptions text;
  /// For `Executor::open_table`.
  std::string table_files;
  /// What each part of a frame must be found to be.
  std::vector<FrameDigest> digests;
  /// The rows of a frame must also keep their order, since tasks name them to each other.
  bool keeps_order = false;
};
LAKEPACT_WIRE(Share, kind, input_count, inputs, parts, text, table_files, digests, keeps_order);

/// What reading files has shown besides their rows.
struct ReaderNotes {
  /// The arguments of a `source::Notify`.
  std::vector<std::tuple<std::string, std::string, source::Setting>> warnings;
  /// By input: the keys of its JSON records.
  std::map<int, std::vector<std::string>> keys;
};
LAKEPACT_WIRE(ReaderNotes, warnings, keys);

}  // namespace lakepact::distributed
