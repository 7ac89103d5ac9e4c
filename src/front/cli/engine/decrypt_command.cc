#include <fmt/format.h>
#include <unistd.h>
#include <iostream>

#include "front/cli/engine/commands.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/masking.h"
#include "support/base/text.h"

namespace lakepact::cli {
namespace {

Exit ExecuteDecrypt() {
  const auto decrypt = app::NewDecrypter();
  const bool is_terminal = ::isatty(STDOUT_FILENO) == 1;
  std::string line;
  for (int64_t number = 1; std::getline(std::cin, line); ++number) {
    std::string text;
    try {
      if (!Trim(line).empty()) text = decrypt(Trim(line));
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("line {}: {}", number, error.what()),
                  error.diagnostic().hint);
    }
    if (!PrintWhileRead((is_terminal ? Printable(text) : text) + "\n")) break;
  }
  return Exit::kDone;
}

}  // namespace

Command DecryptCommand() {
  return {.name = kDecrypt.name,
          .summary = kDecrypt.summary,
          .example = "LAKEPACT_PII_KEY=$(cat pii.key) lakepact decrypt < values.txt",
          .run = ExecuteDecrypt};
}

}  // namespace lakepact::cli
