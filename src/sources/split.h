#pragma once

// How a source hands some of its rows to another process, and what comes back.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/input/part.h"
#include "formats/input/text_options.h"
#include "sources/source.h"
#include "support/base/wire.h"

namespace lakepact::source {

LAKEPACT_WIRE(Part, input, begin, end, first_row, bytes);
LAKEPACT_WIRE(Unpacked, size, digest, label);
LAKEPACT_WIRE(Input, path, size, columns, columns_known, format, location, digest, has_gaps,
              numbering, unpacked, derived_columns);

/// Which rows of an input are read, by their numbers.
struct ChosenNumbers {
  int64_t after = 0;
  /// A serialized bitmap. Nullopt for every row above `after`.
  std::optional<std::string> only;
};
LAKEPACT_WIRE(ChosenNumbers, after, only);

/// Some parts of a source, with all that `OpenSplit` needs to read them in another process.
struct Split {
  /// The name of the connector that reads it.
  std::string connector;
  /// Of the whole source.
  size_t input_count = 0;
  /// By their index: the inputs that `parts` belong to, and perhaps others.
  std::map<int, Input> inputs;
  std::vector<Part> parts;
  /// What else the connector needs, in a form of its own. It holds no secret and no row.
  std::string state;
  /// By input. Empty if all rows are read.
  std::map<int, ChosenNumbers> chosen;
};
LAKEPACT_WIRE(Split, connector, input_count, inputs, parts, state, chosen);

/// What reading a split has shown besides its rows.
struct ReaderNotes {
  /// The arguments of a `Notify`, with the code's name.
  std::vector<std::tuple<std::string, std::string, Setting>> warnings;
  /// By input: the keys of its JSON records, its digest, and what it unpacked to.
  std::map<int, std::vector<std::string>> keys;
  std::map<int, std::string> digests;
  std::map<int, std::vector<Unpacked>> unpacked;
};
LAKEPACT_WIRE(ReaderNotes, warnings, keys, digests, unpacked);

/// One part for all of each input.
std::vector<Part> WholeParts(const std::vector<Input>& inputs);

/// A split with no state. `inputs` are those of the whole source.
Split NewSplit(std::string_view connector, const std::vector<Input>& inputs,
               std::vector<Part> parts);

}  // namespace lakepact::source
