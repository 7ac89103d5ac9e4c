#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "front/cli/command.h"

namespace lakepact::cli {

/// The hidden command that the shells' scripts call with the words typed so far.
inline constexpr std::string_view kCompleteCommand = "__complete";

/// What may stand for the last of `words`, which is unfinished and may be empty. The first line is
/// `files`, `folders` or `words`. After `words`, each line has a candidate, a tab and its help.
std::string Complete(const std::vector<Command>& commands, std::span<const std::string> words);

}  // namespace lakepact::cli
