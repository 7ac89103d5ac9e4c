#pragma once

// The kinds of source. Each has a folder under sources/ and a row in connectors.cc.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "sources/connectors/glance.h"
#include "sources/files/files.h"
#include "sources/source.h"
#include "sources/split_rows.h"

namespace lakepact::source {

struct ArrowStream;

/// What to read, once the flags and the contract have been resolved.
struct Request {
  /// As `--source` takes them.
  std::vector<std::string> locations;
  /// The content of the only location, where the contract itself holds the rows. Its format is the
  /// fallback of `decoding`.
  std::optional<std::string> inline_text;
  /// Rows that the caller supplies in place of any location.
  const ArrowStream* stream = nullptr;
  /// Where a table that is given by its name lies.
  std::string warehouse;
  /// The oldest rows are to come first, if the source knows their order.
  bool in_arrival_order = false;
  int64_t memory_limit = int64_t{1} << 30;
  /// Set only for a connector that `decodes`.
  ReadOptions decoding;
};

struct Connector {
  std::string_view name;
  /// How `--source` names one, for the help. Empty if no flag can.
  std::string_view usage;
  /// The words by which a contract asks for it, with spaces between them: the types of its
  /// `source`, and the formats that it reads besides those of files.
  std::string_view contract_types;
  std::string_view contract_formats;
  /// It carries bytes in a file format, so the contract's settings for text apply to it.
  bool decodes = false;
  /// A later run can tell which of its rows were taken, and read the others or some of them again.
  /// Otherwise each run takes all of it, and there are no incremental loads and no replays.
  bool resumes = false;

  /// Whether the request is for this connector. Throws Error if it is so only in part.
  bool (*takes)(FileSystem&, const Request&) = nullptr;
  /// The file system outlives the source. Warnings go to the findings.
  std::unique_ptr<Source> (*open)(FileSystem&, const Request&, Diagnostics&) = nullptr;
  /// As `SplitRows::OpenParts`. Null if its sources make no splits.
  std::unique_ptr<Source> (*open_parts)(FileSystem&, const Split&, const Notify&) = nullptr;
  /// Looks at the source as it is now, given the last glance. Null if it cannot be followed.
  Glance (*glance)(FileSystem&, const Request&, const Glance&) = nullptr;
};

/// The first connector that takes the request. That of files takes whatever no other does.
const Connector& ChooseConnector(FileSystem& fs, const Request& request);
const Connector& FilesConnector();

/// Reads a split that another process made. `fs` must outlive the result.
std::unique_ptr<SplitRows> OpenSplit(FileSystem& fs, Split split);

/// Whether some connector lists the word in that member, such as `&Connector::contract_types`.
bool SomeConnectorLists(std::string_view Connector::* words, std::string_view word);

/// What `--source` takes, in a sentence for the help.
std::string DescribeLocations();

}  // namespace lakepact::source
