#include "front/cli/description.h"

#include <nlohmann/json.hpp>
#include <variant>

#include "support/base/json.h"

namespace lakepact::cli {
namespace {

Json DescriptionOf(const Option& option) {
  const bool is_single = std::holds_alternative<bool*>(option.target) ||
                         std::holds_alternative<std::string*>(option.target);
  return {{"names", option.names},
          {"placeholder", option.placeholder},
          {"help", option.help},
          {"required", option.required},
          {"repeatable", !is_single}};
}

Json DescriptionOf(const std::vector<Command>& commands) {
  auto described = Json::array();
  for (const Command& command : commands) {
    auto options = Json::array();
    for (const Option& option : command.options) options.push_back(DescriptionOf(option));
    described.push_back({{"name", command.name},
                         {"summary", command.summary},
                         {"example", command.example},
                         {"options", options},
                         {"subcommands", DescriptionOf(command.subcommands)}});
  }
  return described;
}

}  // namespace

std::string DescribeCommands(const std::vector<Command>& commands) {
  return ExactJsonText(DescriptionOf(commands)) + "\n";
}

}  // namespace lakepact::cli
