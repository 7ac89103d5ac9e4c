#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "front/cli/command.h"

namespace lakepact::cli {

/// The hidden command from which scripts/reference.py writes the manual's page of commands.
inline constexpr std::string_view kDescribeCommand = "__describe";

/// A JSON list of the commands, each with its summary, example, options and subcommands.
std::string DescribeCommands(const std::vector<Command>& commands);

}  // namespace lakepact::cli
