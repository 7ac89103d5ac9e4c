#include "front/cli/command.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "front/cli/completion.h"
#include "front/cli/description.h"
#include "front/cli/output.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/credentials.h"

namespace lakepact::cli {
namespace {

using Pairs = std::map<std::string, std::string>;

void AddPair(const Option& option, const std::string& text, Pairs& pairs) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} takes {}, not \"{}\"", option.names, option.placeholder, text));
  }
  if (!pairs.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} gives \"{}\" twice", option.names, text.substr(0, equals)));
  }
}

void Store(const Option& option, const std::vector<std::string>& values) {
  for (const std::string& value : values) io::RefuseCredentialsIn(value);
  if (auto* const list = std::get_if<std::vector<std::string>*>(&option.target)) {
    **list = values;
  } else if (auto* const pairs = std::get_if<Pairs*>(&option.target)) {
    for (const std::string& value : values) AddPair(option, value, **pairs);
  } else if (values.back().empty()) {
    throw Error(codes::kInvalidArgument, fmt::format("{} is empty", option.names));
  } else if (option.choices.empty() || std::ranges::contains(option.choices, values.back())) {
    *std::get<std::string*>(option.target) = values.back();
  } else {
    throw Error(codes::kInvalidArgument,
                fmt::format("{} does not take \"{}\"", option.names, values.back()),
                SuggestOneOf(values.back(), option.choices));
  }
}

void AddOption(CLI::App& app, const Option& option) {
  if (bool* const* const flag = std::get_if<bool*>(&option.target)) {
    app.add_flag_callback(option.names, [flag] { **flag = true; }, option.help);
    return;
  }
  const CLI::callback_t store = [&option](const CLI::results_t& values) {
    Store(option, values);
    return true;
  };
  CLI::Option* const added = app.add_option(option.names, store, option.help);
  added->type_name(option.placeholder)->required(option.required);
  if (std::holds_alternative<std::string*>(option.target)) return;
  added->take_all();
  // A list also takes several values after one flag, as a shell expands a glob.
  if (!std::holds_alternative<Pairs*>(option.target)) added->expected(1, -1);
}

void AddCommands(CLI::App& parent, const std::vector<Command>& commands, const Command*& chosen) {
  parent.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary);
    app.footer("Example:\n  " + command.example);
    for (const Option& option : command.options) AddOption(app, option);
    AddCommands(app, command.subcommands, chosen);
    if (command.run) app.callback([&] { chosen = &command; });
  }
}

// Says what might have been meant by the first argument that nothing took.
Error UnknownArgument(CLI::App& root, const std::string& fallback) {
  CLI::App* app = &root;
  while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
  const std::vector<std::string> extras = root.remaining(/*recurse=*/true);
  if (extras.empty()) return {codes::kInvalidArgument, fallback, "--help lists the options"};
  std::vector<std::string> known;
  for (const CLI::Option* option : app->get_options()) known.push_back(option->get_name());
  for (const CLI::App* command : app->get_subcommands(nullptr))
    known.push_back(command->get_name());
  const std::string hint =
      SuggestClosest(extras.front(), std::vector<std::string_view>(known.begin(), known.end()));
  return {codes::kInvalidArgument,
          fmt::format("\"{}\" is not a command or an option here", extras.front()),
          hint.empty() ? "--help lists them" : hint};
}

Exit ParseAndRun(const std::vector<Command>& commands, int argc, char** argv) {
  if (argc > 1 && argv[1] == kCompleteCommand) {
    PrintResult(Complete(commands, std::vector<std::string>(argv + 2, argv + argc)));
    return Exit::kDone;
  }
  if (argc == 2 && argv[1] == kDescribeCommand) {
    PrintResult(DescribeCommands(commands));
    return Exit::kDone;
  }
  CLI::App app(
      "Checks data against a contract and commits it to a table that Paimon and Iceberg engines "
      "read.",
      "lakepact");
  app.set_version_flag("--version", "lakepact " LAKEPACT_VERSION, "Show the version");
  app.set_help_flag("-h,--help", "Show this help");
  // An example stays on one line, to be pasted.
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "Example:\n  lakepact run --contract orders.odcs.yaml --source orders.csv\n\n"
      "Each command has a --help of its own.");
  const Command* chosen = nullptr;
  AddCommands(app, commands, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success&) {
    PrintResult(app.get_option("--version")->count() > 0 ? app.version() + "\n" : app.help());
    return Exit::kDone;
  } catch (const CLI::ParseError& error) {
    throw UnknownArgument(app, error.what());
  }
  if (chosen != nullptr) return chosen->run();
  PrintMessage(app.help());
  return Exit::kCouldNotRun;
}

// It looks at the arguments themselves, since a usage error stops the parser.
void HoldResultIfJson(int argc, char** argv) {
  const std::vector<std::string_view> args(argv, argv + argc);
  for (size_t i = 1; i < args.size() && args[i] != "--"; ++i) {
    if (args[i] == "--format=json" || (args[i] == "json" && args[i - 1] == "--format")) {
      HoldJsonResult();
    }
  }
}

int ReportFailure(const Diagnostic& failure) {
  PrintMessage(RenderText(failure, nullptr));
  if (failure.code == codes::kCancelled) return static_cast<int>(Exit::kInterrupted);
  io::BestEffort([&] { FinishResult(&failure); });
  return static_cast<int>(Exit::kCouldNotRun);
}

}  // namespace

int FailToStart(const Diagnostic& failure, int argc, char** argv) {
  HoldResultIfJson(argc, argv);
  return ReportFailure(failure);
}

int Main(const std::vector<Command>& commands, int argc, char** argv) {
  // A file-size limit should fail the write, as a full disk does, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  Diagnostic failure;
  try {
    HoldResultIfJson(argc, argv);
    const Exit exit = ParseAndRun(commands, argc, argv);
    FinishResult(nullptr);
    return static_cast<int>(exit);
  } catch (const Error& error) {
    failure = error.diagnostic();
  } catch (const std::bad_alloc&) {
    failure = {.code = codes::kIo, .message = "out of memory", .hint = "lower --memory-limit"};
  } catch (const std::exception& error) {
    failure = {.message = fmt::format("unexpected failure: {}", error.what()),
               .hint = "please report this as a bug"};
  }
  return ReportFailure(failure);
}

}  // namespace lakepact::cli
