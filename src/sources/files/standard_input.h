#pragma once

#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"
#include "sources/source.h"

namespace lakepact::source {

/// `-` or `/dev/stdin`.
bool IsStandardInput(std::string_view location);

/// Starts the location of standard input, which its digest ends.
inline constexpr std::string_view kStandardInputScheme = "stdin:";

/// All of standard input, in a file that has no name and goes with the process.
struct SpooledInput {
  OpenFile content;
  std::string digest;

  std::string location() const { return std::string(kStandardInputScheme) + digest; }
};

/// Reads standard input to its end on the first call. Throws Error with kIo, or with
/// kInvalidArgument for a terminal.
const SpooledInput& StandardInput();

/// JSON or JSON Lines if the text starts like that, and otherwise CSV.
formats::Format SniffText(const OpenFile& source);

}  // namespace lakepact::source
