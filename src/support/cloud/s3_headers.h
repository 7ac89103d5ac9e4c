#pragma once

#include <map>
#include <string>

namespace lakepact::cloud {

/// The headers that a bucket's policy may demand, as the environment sets them.
struct S3Headers {
  /// Throws Error with kInvalidArgument, naming the variable.
  static S3Headers FromEnvironment();

  std::map<std::string, std::string> for_every_request;
  /// For a request that creates an object or begins its upload.
  std::map<std::string, std::string> for_new_objects;
};

}  // namespace lakepact::cloud
