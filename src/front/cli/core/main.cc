#include <unistd.h>

#include <fmt/format.h>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "front/cli/command.h"
#include "front/cli/completion.h"
#include "front/cli/core/commands.h"
#include "front/cli/core/heap.h"
#include "front/cli/engine_commands.h"

namespace lakepact::cli {
namespace {

// Returns only if the engine cannot be started.
int BecomeEngine(int argc, char** argv) {
  std::error_code unknown;
  std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) self = std::filesystem::weakly_canonical(argv[0], unknown);
  const std::string engine = self.replace_filename("lakepact-engine");
  ::execv(engine.c_str(), argv);
  return FailToStart({.code = codes::kIo,
                      .message = fmt::format("cannot start {}: {}", engine,
                                             std::generic_category().message(errno)),
                      .hint = "lakepact and lakepact-engine must be in the same folder"},
                     argc, argv);
}

int Dispatch(int argc, char** argv) {
  // Only the engine can complete the arguments of its own commands.
  const int first = argc > 3 && argv[1] == kCompleteCommand ? 2 : 1;
  std::vector<Command> commands;
  for (const EngineCommand& command : kEngineCommands) {
    if (argc > first && std::string_view(argv[first]) == command.name)
      return BecomeEngine(argc, argv);
    commands.push_back({.name = command.name, .summary = command.summary});
  }
  TuneHeap();
  commands.push_back(SchemaCommand());
  commands.push_back(ExportOdcsCommand());
  commands.push_back(LintCommand());
  commands.push_back(DiffCommand());
  commands.push_back(LspCommand());
  commands.push_back(CompletionCommand());
  return Main(commands, argc, argv);
}

}  // namespace
}  // namespace lakepact::cli

int main(int argc, char** argv) { return lakepact::cli::Dispatch(argc, argv); }
