#include "contract/relative_path.h"

#include <fmt/format.h>
#include <algorithm>

#include "contract/codes.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::contract {

bool IsUrl(std::string_view path) { return path.contains("://") || path.starts_with("file:"); }

std::string ResolveBeside(std::string_view contract_file, std::string_view path) {
  if (IsUrl(path)) {
    throw Error(codes::kUnsupported, fmt::format("\"{}\" is a URL, which is not fetched", path),
                "download the file, and give its path relative to the contract");
  }
  if (path.empty() || path.starts_with('/') || std::ranges::contains(Split(path, '/'), "..")) {
    throw Error(codes::kInvalidValue,
                fmt::format("\"{}\" is not a path inside the contract's folder", path),
                "write a relative path without \"..\"");
  }
  return io::Join(io::Parent(contract_file), path);
}

}  // namespace lakepact::contract
