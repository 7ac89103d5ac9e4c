#pragma once

#include <string>
#include <string_view>

namespace lakepact::cloud {

/// A remote path, taken apart. Nothing in it is percent-decoded.
struct Address {
  enum class Cloud { kS3, kAzure, kGoogle };

  /// Throws Error with kUnsupported or kInvalidArgument.
  static Address Parse(std::string_view path);

  Cloud cloud = Cloud::kS3;
  /// Azure's `account.dfs.core.windows.net`.
  std::string host;
  /// For Azure, the container.
  std::string bucket;
  /// With no slash at either end; empty for the bucket itself.
  std::string key;
};

}  // namespace lakepact::cloud
