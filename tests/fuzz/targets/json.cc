// JSON and JSON Lines. The bits of the first byte choose the layout.

#include "fuzz/rows.h"

namespace lakepact::fuzz {

void Try(std::string_view input) {
  if (input.empty()) return;
  const auto has = [&](int bit) { return ((input.front() >> bit) & 1) != 0; };
  source::TextOptions options{.expected = {"id", "name"}, .array_records = has(1)};
  if (has(2)) options.property = "rows";
  if (has(3)) options.spellings["id"] = {.point = ",", .marks_arrays = true};
  ReadInBlocks(has(0) ? "input.jsonl" : "input.json", input.substr(1), options);
}

std::vector<std::string> Seeds() {
  return {std::string("\10") + R"([{"id": 1.5e3, "name": "a\"é"}, {"ID": [true, {"k": null}]}, 7])",
          std::string("\10") + R"({"id": 1} {"id": 2, "id": 3})",
          "\1{\"id\": 1}\r\n\n{\"name\": \"b\"\n{\"id\": -0.0}",
          std::string("\2") + R"([["id", "name"], [1, "a"], [2]])",
          std::string("\4") + R"({"note": ["}"], "rows": [{"id": 1}], "more": 2})"};
}

}  // namespace lakepact::fuzz
