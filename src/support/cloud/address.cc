#include "support/cloud/address.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/io/credentials.h"
#include "support/io/path.h"

namespace lakepact::cloud {
namespace {

// Removes the first segment from `rest`.
std::string TakeSegment(std::string_view& rest) {
  std::string segment(rest.substr(0, rest.find('/')));
  rest.remove_prefix(std::min(rest.size(), segment.size() + 1));
  return segment;
}

bool IsName(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
  });
}

}  // namespace

Address Address::Parse(std::string_view path) {
  io::RefuseCredentialsIn(path);
  const std::string_view scheme = io::RemoteScheme(path);
  Address address;
  if (scheme == "abfss" || scheme == "abfs") {
    address.cloud = Cloud::kAzure;
  } else if (scheme == "gs") {
    address.cloud = Cloud::kGoogle;
  } else if (scheme != "s3" && scheme != "s3a") {
    throw Error(codes::kUnsupported, fmt::format("{}:// locations are not supported", scheme),
                "use a path on the local disk, s3://, abfss:// or, for a source, gs://");
  }
  const std::string normal = io::Absolute(path);
  std::string_view rest = normal;
  rest.remove_prefix(std::min(rest.size(), scheme.size() + 3));
  address.bucket = TakeSegment(rest);
  const bool is_azure = address.cloud == Cloud::kAzure;
  if (const size_t at = address.bucket.find('@'); is_azure && at != std::string::npos) {
    address.host = address.bucket.substr(at + 1);
    address.bucket.resize(at);
  } else if (is_azure && address.bucket.contains('.')) {
    address.host = std::exchange(address.bucket, TakeSegment(rest));
  }
  if (!IsName(address.bucket) || (is_azure && !IsName(address.host))) {
    throw Error(codes::kInvalidArgument,
                fmt::format("a location that starts with {}:// names no valid {}", scheme,
                            is_azure ? "container and account" : "bucket"),
                fmt::format("write it as {}://{}/PATH", scheme,
                            is_azure ? "CONTAINER@ACCOUNT.dfs.core.windows.net" : "BUCKET"));
  }
  address.key = rest;
  return address;
}

}  // namespace lakepact::cloud
