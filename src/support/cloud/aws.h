#pragma once

#include <chrono>
#include <string>

namespace lakepact::cloud {

/// One call of an AWS service that speaks the JSON 1.1 protocol.
struct AwsJsonRequest {
  /// The signing name, which also starts the host name: `glue`.
  std::string service;
  /// The `X-Amz-Target` header: `AWSGlue.GetTable`.
  std::string target;
  std::string body;
  /// Not empty. `FindAwsRegion` gives the standard one.
  std::string region;
  /// Empty for the standard one: `AWS_ENDPOINT_URL_<SERVICE>`, `AWS_ENDPOINT_URL`, the profile's
  /// `endpoint_url`, or AWS itself.
  std::string endpoint;
  /// The longest wait for a connection or for the next byte; zero for the default.
  std::chrono::milliseconds timeout{};
  /// Zero for the default. The environment's number comes first.
  int max_attempts = 0;
};

struct AwsJsonReply {
  int status = 0;
  std::string body;
  /// Empty on success; otherwise the bare name, such as `EntityNotFoundException`.
  std::string error_type;
  /// The service's explanation, with credentials taken out.
  std::string error_message;
  /// An earlier attempt got no clear answer, so a conflict may be with this very request.
  bool repeated = false;
};

/// `AWS_REGION`, or else `AWS_DEFAULT_REGION`, the profile's region or the EC2 instance's. Empty if
/// there is none.
std::string FindAwsRegion();

/// Signs the request with the standard credentials and sends it, repeating it with backoff after
/// throttling and transient faults. Any other answer is returned, errors included. Throws Error
/// with kIo if the credentials are missing or expired, or the attempts are used up. Thread-safe;
/// the first call starts the SDK.
AwsJsonReply CallAws(const AwsJsonRequest& request);

}  // namespace lakepact::cloud
