#pragma once

#include <string_view>

namespace lakepact {

bool IsAscii(std::string_view text);

}  // namespace lakepact
