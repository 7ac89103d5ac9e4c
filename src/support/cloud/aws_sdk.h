#pragma once

// What the clients of AWS services share.

#include <memory>
#include <string>

namespace Aws {   // NOLINT(readability-identifier-naming)
namespace Auth {  // NOLINT(readability-identifier-naming)
class AWSCredentialsProvider;
}
namespace Client {  // NOLINT(readability-identifier-naming)
struct ClientConfiguration;
}
}  // namespace Aws

namespace lakepact::cloud {

inline constexpr const char* kAwsCredentialsHint =
    "check the credentials (AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE) and what "
    "they permit";

inline constexpr const char* kAwsSessionHint =
    "the session has ended: renew AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, "
    "or log in to the profile again";

/// Starts the SDK if need be, and returns the standard chain of credentials. Call it before
/// making any object of the SDK's.
std::shared_ptr<Aws::Auth::AWSCredentialsProvider> StartAws();

/// Does nothing unless the SDK has started. No object of the SDK's may be left.
void StopAws();

/// Sets the region, the timeouts and the service's standard endpoint, and turns the SDK's retries
/// off.
void Configure(Aws::Client::ClientConfiguration& config, const std::string& service);

}  // namespace lakepact::cloud
