// Delimited text. The bits of the first byte choose its dialect.

#include "fuzz/rows.h"

namespace lakepact::fuzz {

void Try(std::string_view input) {
  if (input.empty()) return;
  const auto has = [&](int bit) { return ((input.front() >> bit) & 1) != 0; };
  source::TextOptions options;
  if (has(0)) options.expected = {"id", "name"};
  if (has(1)) options.syntax.escape = '\\';
  if (has(2)) options.syntax.comment = "#";
  if (has(3)) options.syntax.separator = "||";
  if (has(4)) options.header_rows = {1, 2};
  if (has(5)) options.encoding = "windows-1252";
  ReadInBlocks(has(6) ? "input.tsv" : "input.csv", input.substr(1), options);
}

std::vector<std::string> Seeds() {
  using namespace std::string_literals;
  return {"\0id,name\n1,a\n2,\"b,\"\"c\"\"\nd\"\n3\n,\nid,name\nTotal,6\n"s,
          "\1Report of May\r\n\r\nid;name\r\n1; \"a\"\r\n2;\"open\r\n",
          "\6# note\nid,name\n1,a\\,b\n# more\n2,\\\"\n",
          "\10id||name\n1||a\n",
          "\20id,full\n,name\n1,a\n",
          "\40id,name\n1,caf\xE9\n",
          "\100id\tname\n1\t5\" disk\n",
          "\0\xFF\xFEi\0d\0\n\0x\0\n\0"s};
}

}  // namespace lakepact::fuzz
