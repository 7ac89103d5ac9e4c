#pragma once

// Commands as data, so that one file alone includes the argument parser.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::cli {

enum class Exit {
  kDone = 0,
  /// The contract or the data has blocking findings.
  kFindings = 1,
  kCouldNotRun = 2,
  /// The rows are committed, but the Iceberg view is behind.
  kBehind = 3,
  kInterrupted = 130,
};

struct Option {
  /// `--flag`, `-o,--output`, or a positional argument's name.
  std::string names;
  /// Stands for the value in the help. A shell completes `a|b` with those words, DIR with folders,
  /// and FILE, PATH, OUT, DATA and TABLE with files.
  std::string placeholder;
  std::string help;
  /// A list takes the option several times, and a map takes it several times as `KEY=VALUE`.
  std::variant<bool*, std::string*, std::vector<std::string>*, std::map<std::string, std::string>*>
      target;
  bool required = false;
  /// If not empty, the only values that a single-valued option takes.
  std::vector<std::string_view> choices;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Runs once the options' targets are filled, and keeps them alive. May throw Error.
  std::function<Exit()> run;
  /// A command has either these or `run`.
  std::vector<Command> subcommands;
};

/// Parses the arguments, runs the command that they name, and reports whatever it throws.
int Main(const std::vector<Command>& commands, int argc, char** argv);

/// Reports a failure that comes before `Main`, as that would, and returns the exit code.
int FailToStart(const Diagnostic& failure, int argc, char** argv);

}  // namespace lakepact::cli
