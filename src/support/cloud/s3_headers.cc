#include "support/cloud/s3_headers.h"

#include <fmt/format.h>
#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/cloud/bucket.h"

namespace lakepact::cloud {
namespace {

// Empty if the variable is not set.
std::string OneOf(const char* variable, std::initializer_list<std::string_view> values) {
  const std::string given = Variable(variable);
  if (given.empty()) return "";
  for (const std::string_view value : values) {
    if (EqualsIgnoreAsciiCase(given, value)) return std::string(value);
  }
  throw Error(codes::kInvalidArgument, fmt::format("{} cannot be {:?}", variable, given),
              SuggestOneOf(given, values));
}

void AddEncryption(std::map<std::string, std::string>& headers) {
  const std::string key(Trim(Variable("AWS_SSE_KMS_KEY_ID")));
  std::string kind = OneOf("AWS_SERVER_SIDE_ENCRYPTION", {"AES256", "aws:kms", "aws:kms:dsse"});
  if (!key.empty() && kind.empty()) kind = "aws:kms";
  if (!key.empty() && kind == "AES256") {
    throw Error(codes::kInvalidArgument, "AWS_SSE_KMS_KEY_ID is set, but AES256 uses no KMS key",
                "set AWS_SERVER_SIDE_ENCRYPTION=aws:kms, or unset the key");
  }
  headers["x-amz-server-side-encryption"] = kind;
  headers["x-amz-server-side-encryption-aws-kms-key-id"] = key;
  headers["x-amz-server-side-encryption-bucket-key-enabled"] =
      OneOf("AWS_SSE_BUCKET_KEY_ENABLED", {"true", "false"});
}

}  // namespace

S3Headers S3Headers::FromEnvironment() {
  S3Headers headers;
  const std::string payer = OneOf("AWS_REQUEST_PAYER", {"requester", "true", "false"});
  if (!payer.empty() && payer != "false") {
    headers.for_every_request["x-amz-request-payer"] = "requester";
  }
  AddEncryption(headers.for_new_objects);
  headers.for_new_objects["x-amz-acl"] =
      OneOf("LAKEPACT_S3_ACL", {"private", "bucket-owner-read", "bucket-owner-full-control"});
  std::erase_if(headers.for_new_objects, [](const auto& header) { return header.second.empty(); });
  return headers;
}

}  // namespace lakepact::cloud
