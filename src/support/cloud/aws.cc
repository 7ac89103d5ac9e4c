#include "support/cloud/aws.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/auth/signer/AWSAuthV4Signer.h>
#include <aws/core/client/ClientConfiguration.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/config/EndpointResolver.h>
#include <aws/core/http/HttpClient.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/HttpResponse.h>
#include <aws/core/internal/AWSHttpResourceClient.h>
#include <aws/core/utils/json/JsonSerializer.h>
#include <fmt/format.h>
#include <iterator>
#include <mutex>
#include <sstream>

#include "support/base/text.h"
#include "support/cloud/aws_sdk.h"
#include "support/cloud/bucket.h"
#include "support/io/credentials.h"

namespace lakepact::cloud {
namespace {

struct Sdk {
  Aws::SDKOptions options;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials;
};

std::mutex sdk_mutex;
// Only StopAws destroys it: at exit, the SDK's own static objects may have gone already.
Sdk* sdk = nullptr;

// Empty if there is none. The SDK would prefer AWS_DEFAULT_REGION, unlike AWS's other SDKs and its
// command line.
std::string ConfiguredRegion() {
  const std::string profile = Aws::Auth::GetConfigProfileName();
  for (const std::string& region :
       {Variable("AWS_REGION"), Variable("AWS_DEFAULT_REGION"),
        Aws::Config::GetCachedConfigValue(profile, "region"),
        Aws::Config::GetCachedCredentialsProfile(profile).GetRegion()}) {
    if (!region.empty()) return region;
  }
  return "";
}

std::string EndpointOf(const AwsJsonRequest& request,
                       const Aws::Client::ClientConfiguration& config) {
  const std::string& custom = request.endpoint.empty() ? config.endpointOverride : request.endpoint;
  if (!custom.empty()) return custom.contains("://") ? custom : "https://" + custom;
  // It becomes part of a host name.
  if (config.region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
      std::string::npos) {
    ThrowFault(false, fmt::format("\"{}\" is not a region", config.region));
  }
  return fmt::format("https://{}{}.{}.amazonaws.com{}", request.service,
                     config.useFIPS ? "-fips" : "", config.region,
                     config.region.starts_with("cn-") ? ".cn" : "");
}

void ReadError(const Aws::Http::HttpResponse& response, AwsJsonReply& reply) {
  const Aws::Utils::Json::JsonValue body(reply.body);
  const auto field = [&](const char* name) {
    return body.WasParseSuccessful() ? body.View().GetString(name) : "";
  };
  std::string type = field("__type");
  if (response.HasHeader("x-amzn-errortype")) type = response.GetHeader("x-amzn-errortype");
  type = type.substr(0, type.find(':'));
  type.erase(0, type.find('#') + 1);
  reply.error_type = type.empty() ? fmt::format("HTTP {}", reply.status) : type;
  reply.error_message = io::WithoutCredentials(field("message") + field("Message"));
}

AwsJsonReply Send(const AwsJsonRequest& request, const Aws::Client::ClientConfiguration& config) {
  const auto credentials = StartAws();
  if (credentials->GetAWSCredentials().IsEmpty()) {
    ThrowFault(false, "there are no AWS credentials", kAwsCredentialsHint);
  }
  const auto http =
      Aws::Http::CreateHttpRequest(EndpointOf(request, config), Aws::Http::HttpMethod::HTTP_POST,
                                   Aws::Utils::Stream::DefaultResponseStreamFactoryMethod);
  http->SetHeaderValue("x-amz-target", request.target);
  http->SetContentType("application/x-amz-json-1.1");
  http->SetContentLength(std::to_string(request.body.size()));
  http->AddContentBody(std::make_shared<std::stringstream>(request.body));
  const Aws::Client::AWSAuthV4Signer signer(
      credentials, request.service.c_str(), config.region,
      Aws::Client::AWSAuthV4Signer::PayloadSigningPolicy::Always);
  if (!signer.SignRequest(*http)) ThrowFault(false, "it cannot be signed", kAwsCredentialsHint);
  const auto response = Aws::Http::CreateHttpClient(config)->MakeRequest(http);
  if (response->HasClientError()) ThrowFault(true, response->GetClientErrorMessage());
  AwsJsonReply reply{.status = static_cast<int>(response->GetResponseCode())};
  reply.body.assign(std::istreambuf_iterator<char>(response->GetResponseBody()), {});
  if (reply.status / 100 == 2) return reply;
  ReadError(*response, reply);
  if (reply.error_type == "ExpiredTokenException") {
    ThrowFault(false, fmt::format("{}: {}", reply.error_type, reply.error_message),
               kAwsSessionHint);
  }
  if (IsTransient(reply.status) || reply.error_type.contains("Throttl") ||
      reply.error_type == "TooManyRequestsException" ||
      reply.error_type == "OperationTimeoutException") {
    ThrowFault(true, fmt::format("{} {}", reply.error_type, reply.error_message));
  }
  return reply;
}

}  // namespace

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> StartAws() {
  const std::lock_guard lock(sdk_mutex);
  if (sdk == nullptr) {
    sdk = new Sdk();
    sdk->options.httpOptions.compliantRfc3986Encoding = true;
    Aws::InitAPI(sdk->options);
    sdk->credentials = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  }
  return sdk->credentials;
}

void StopAws() {
  const std::lock_guard lock(sdk_mutex);
  if (sdk == nullptr) return;
  sdk->credentials.reset();
  Aws::ShutdownAPI(sdk->options);
  delete std::exchange(sdk, nullptr);
}

std::string FindAwsRegion() {
  StartAws();
  std::string region = ConfiguredRegion();
  if (!region.empty() || EqualsIgnoreAsciiCase(Variable("AWS_EC2_METADATA_DISABLED"), "true")) {
    return region;
  }
  const auto instance = Aws::Internal::GetEC2MetadataClient();
  return instance ? instance->GetCurrentRegion() : "";
}

void Configure(Aws::Client::ClientConfiguration& config, const std::string& service) {
  if (std::string region = ConfiguredRegion(); !region.empty()) config.region = std::move(region);
  config.endpointOverride =
      Aws::Config::EndpointResolver::EndpointSource(service, config.profileName);
  config.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
  config.connectTimeoutMs = 10'000;
  config.requestTimeoutMs = 60'000;  // Without a byte, not in all.
  config.maxConnections = 128;
  config.allowSystemProxy = true;
  config.disableExpectHeader = true;
  config.caFile = Variable("AWS_CA_BUNDLE");
}

AwsJsonReply CallAws(const AwsJsonRequest& request) {
  StartAws();
  // The region is known, so the SDK need not ask the instance for one.
  Aws::Client::ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  Configure(config, request.service);
  config.region = request.region;
  if (request.timeout.count() > 0) {
    config.connectTimeoutMs = config.requestTimeoutMs = request.timeout.count();
  }
  const Retrier retry("AWS_MAX_ATTEMPTS", request.max_attempts);
  int attempts = 0;
  AwsJsonReply reply = retry("call", request.target, [&] {
    ++attempts;
    return Send(request, config);
  });
  reply.repeated = attempts > 1;
  return reply;
}

}  // namespace lakepact::cloud
