#include "front/cli/engine/text_arguments.h"

namespace lakepact::cli {

std::vector<Option> WithTextOptions(std::vector<Option> options, app::TextFlags& flags) {
  options.insert(
      options.end(),
      {{"--encoding", "NAME", "The encoding of text files, such as windows-1252 (default utf-8)",
        &flags.encoding},
       {"--delimiter", "TEXT", "The text that separates fields, such as ';' or tab",
        &flags.delimiter},
       {"--quote", "CHAR", "The character that quotes a field, or none", &flags.quote},
       {"--comment", "TEXT", "Skip the lines that start with this", &flags.comment},
       {"--header-row", "N", "The number of the row that names the columns", &flags.header_row},
       {"--skip-row", "N", "Skip this row of each file, such as one of units", &flags.skip_rows},
       {"--keep-empty-rows", "", "Read a line of only separators as a row of nulls",
        &flags.keep_empty_rows},
       {"--skip-empty-rows", "", "Skip a line of only separators", &flags.skip_empty_rows},
       {"--sheet", "NAME", "Which sheet of an Excel workbook to read", &flags.sheet},
       {"--member", "GLOB", "Which files of a zip or tar archive to read", &flags.member},
       {"--decimal", "MARK", "The decimal mark, '.' or ','; the other may mark thousands",
        &flags.decimal},
       {"--date-format", "PATTERN", "How dates are written, such as d/M/yyyy", &flags.date_format},
       {"--null-value", "TEXT", "A text that stands for null, such as NA", &flags.null_values},
       {"--number-unit", "TEXT", "A unit to drop from numbers, such as $ or kg",
        &flags.number_units},
       {"--ledger-signs", "", "Read (5) and 5- as negative numbers", &flags.ledger_signs},
       {"--rounding", "WAY",
        "Round decimals and times that have too many digits: half-up, half-even or down",
        &flags.rounding}});
  return options;
}

}  // namespace lakepact::cli
