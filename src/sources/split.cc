#include "sources/split.h"

#include <utility>

namespace lakepact::source {

std::vector<Part> WholeParts(const std::vector<Input>& inputs) {
  std::vector<Part> parts;
  parts.reserve(inputs.size());
  for (const Input& input : inputs) {
    parts.push_back({.input = static_cast<int>(parts.size()), .bytes = input.size});
  }
  return parts;
}

Split NewSplit(std::string_view connector, const std::vector<Input>& inputs,
               std::vector<Part> parts) {
  Split split{.connector = std::string(connector), .input_count = inputs.size()};
  for (const Part& part : parts) split.inputs.emplace(part.input, inputs.at(part.input));
  split.parts = std::move(parts);
  return split;
}

}  // namespace lakepact::source
