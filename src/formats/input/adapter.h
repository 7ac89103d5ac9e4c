#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/cursor.h"
#include "formats/input/input.h"
#include "formats/input/part.h"
#include "formats/input/text_options.h"

namespace lakepact::source {

/// What is known of a file before its rows are read.
struct Heading {
  /// The names in the header or the schema. There are none if only the records have them.
  std::vector<std::string> columns;
  /// As `Input::numbering`.
  std::string numbering;
};

/// What to read of a file.
struct Selection {
  /// Matched by `FindColumn`. With none, the batches only count rows.
  std::vector<std::string> columns;
  Part part;
  /// Only the types matter, so a file that declares them may give one row of nulls for all its
  /// rows.
  bool types_only = false;
};

/// Tells a file that its writer has finished, or has paused between records, from one that is cut
/// off.
enum class Ending {
  /// It holds nothing but white space.
  kEmpty,
  /// CSV lacks its last line end or closing quote, JSON a closing bracket, or Parquet its footer.
  kInsideRecord,
  kWhole,
};

/// Reads the files of one format. It has no state, so every thread shares it. A file may be
/// compressed, so it is read through `OpenContent` or `Seekable`. Every method throws Error with
/// kCorrupt, kUnsupported or kIo, which names the file and quotes none of its values.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// Whether the content is surely of this format. It is asked if the file's name does not tell.
  virtual bool Recognizes(const OpenFile& /*file*/) const { return false; }

  virtual Heading ReadHeading(const OpenFile& file, const TextOptions& options) const = 0;

  /// If only the records name their columns, the cursor stores those names in `input` once it has
  /// read the last row. `options` and `input` must outlive it.
  virtual std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& options,
                                       const Selection& selection, Input& input) const = 0;

  /// Cuts the file into parts of about `size` bytes. There are none if it must be read whole.
  virtual std::vector<Part> Split(const OpenFile& /*file*/, const TextOptions& /*options*/,
                                  int64_t /*size*/, Input& /*input*/) const {
    return {};
  }

  /// `file` has at least one byte. A format may also throw kCorrupt for a file that is cut off.
  virtual Ending FindEnding(const OpenFile& file, const TextOptions& options) const {
    ReadHeading(file, options);
    return Ending::kWhole;
  }
};

}  // namespace lakepact::source
