#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>
#include <fmt/format.h>
#include <mutex>
#include <spanstream>

#include "support/base/text.h"
#include "support/cloud/aws_sdk.h"
#include "support/cloud/bucket.h"
#include "support/cloud/s3_headers.h"

namespace lakepact::cloud {
namespace {

namespace model = Aws::S3::Model;
using Aws::S3::S3Client;

template <typename Outcome>
int FailureOf(const Outcome& outcome) {
  return outcome.IsSuccess() ? 0 : static_cast<int>(outcome.GetError().GetResponseCode());
}

std::string Describe(const Aws::S3::S3Error& error) {
  std::string cause = fmt::format("HTTP {}", static_cast<int>(error.GetResponseCode()));
  if (error.GetExceptionName().empty()) return cause;
  // The SDK puts words of its own before the message of an error that it does not know.
  constexpr std::string_view kLabel = " Message: ";
  std::string_view message = error.GetMessage();
  if (message.contains(kLabel)) message.remove_prefix(message.find(kLabel) + kLabel.size());
  return fmt::format("{} {}: {}", cause, error.GetExceptionName(), message);
}

// A policy's refusal does not say which of its conditions was missed.
std::string HintForDenial(std::string_view name) {
  if (!name.empty() && name != "AccessDenied") return kAwsCredentialsHint;
  return fmt::format(
      "{}; a bucket may also demand AWS_REQUEST_PAYER=requester or, for writes, "
      "AWS_SERVER_SIDE_ENCRYPTION, AWS_SSE_KMS_KEY_ID or LAKEPACT_S3_ACL",
      kAwsCredentialsHint);
}

[[noreturn]] void Fail(const Aws::S3::S3Error& error) {
  const int status = static_cast<int>(error.GetResponseCode());
  if (status <= 0 || error.GetErrorType() == Aws::S3::S3Errors::NETWORK_CONNECTION) {
    ThrowFault(error.ShouldRetry(), error.GetMessage());
  }
  const std::string& name = error.GetExceptionName();
  if (name == "ExpiredToken" || name == "TokenRefreshRequired" || name == "InvalidToken") {
    ThrowFault(false, Describe(error), kAwsSessionHint);
  }
  // The completion of an upload can fail after its status has been sent.
  const bool transient = IsTransient(status) || status == 200 || status == 307 ||
                         (status < 500 && error.ShouldRetry());
  if (status == 403 && !transient) ThrowDenied(Describe(error), HintForDenial(name));
  ThrowFault(transient, Describe(error), status == 404 ? "create the bucket first" : "");
}

template <typename Outcome>
void Check(const Outcome& outcome) {
  if (!outcome.IsSuccess()) Fail(outcome.GetError());
}

// The region to which the error sends us; empty if it does not. Other errors can name the bucket's
// region too.
std::string RedirectOf(const Aws::S3::S3Error& error, const std::string& asked) {
  const int status = static_cast<int>(error.GetResponseCode());
  const auto& headers = error.GetResponseHeaders();
  const auto region = headers.find("x-amz-bucket-region");
  const bool is_redirect =
      (status / 100 == 3 || status == 400) && region != headers.end() && region->second != asked;
  return is_redirect ? region->second : "";
}

template <typename Request>
void AddHeaders(Request& request, const std::map<std::string, std::string>& headers) {
  for (const auto& [name, value] : headers) request.SetAdditionalCustomHeaderValue(name, value);
}

class S3Bucket final : public WritableBucket {
 public:
  explicit S3Bucket(std::string name)
      : WritableBucket(Retrier("AWS_MAX_ATTEMPTS")),
        name_(std::move(name)),
        // AWS reserves these endings for directory buckets and their access points.
        is_directory_bucket_(name_.ends_with("--x-s3") || name_.ends_with("--xa-s3")) {
    Configure(config_, "S3");
    // Other stores seldom have a host name for each bucket, or AWS's newer checksums.
    config_.useVirtualAddressing = config_.endpointOverride.empty();
    config_.checksumConfig = {Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED,
                              Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED};
  }

  std::optional<Object> Head(const std::string& key) override {
    const auto outcome = Send(&S3Client::HeadObject, For<model::HeadObjectRequest>(key));
    if (FailureOf(outcome) == 404) return std::nullopt;
    // The reply to a HEAD has no body. That to a GET names the cause, such as an expired session.
    if (FailureOf(outcome) == 400) Get(key, 0, 1);
    Check(outcome);
    const auto& result = outcome.GetResult();
    const auto writer = result.GetMetadata().find(kWriterMetadata);
    return Object{.size = result.GetContentLength(),
                  .modified_ms = result.GetLastModified().Millis(),
                  .writer = writer == result.GetMetadata().end() ? "" : writer->second};
  }

  std::optional<Page> List(const std::string& prefix, const std::string& from, int limit) override {
    auto request = ForBucket<model::ListObjectsV2Request>();
    request.WithPrefix(prefix).WithDelimiter("/").WithMaxKeys(limit);
    if (!from.empty()) request.SetContinuationToken(from);
    const auto outcome = Send(&S3Client::ListObjectsV2, request);
    if (FailureOf(outcome) == 404) return std::nullopt;
    Check(outcome);
    const auto& result = outcome.GetResult();
    Page page;
    for (const auto& folder : result.GetCommonPrefixes()) {
      page.entries.push_back({.path = folder.GetPrefix(), .is_directory = true});
    }
    for (const auto& object : result.GetContents()) {
      page.entries.push_back({.path = object.GetKey(),
                              .size = object.GetSize(),
                              .modified_ms = object.GetLastModified().Millis()});
    }
    if (result.GetIsTruncated()) {
      page.next = result.GetNextContinuationToken();
      if (page.next.empty()) ThrowFault(false, "the store does not say where the listing goes on");
    }
    return page;
  }

  bool ListsAnyPrefix() const override { return !is_directory_bucket_; }

  RangeReader Reader(const std::string& key) override {
    return [this, key](int64_t offset, int64_t length) { return Get(key, offset, length); };
  }

  void Put(const std::string& key, std::string_view bytes) override {
    Check(Send(&S3Client::PutObject, PutRequest(key, bytes)));
  }

  bool PutIfAbsent(const std::string& key, std::string_view bytes,
                   const std::string& writer) override {
    const auto outcome =
        Send(&S3Client::PutObject,
             PutRequest(key, bytes).WithIfNoneMatch("*").AddMetadata(kWriterMetadata, writer));
    if (FailureOf(outcome) == 412) return false;
    if (FailureOf(outcome) == 409) ThrowFault(true, "another write to it is under way");
    if (FailureOf(outcome) == 501) {
      ThrowFault(false, Describe(outcome.GetError()),
                 "the store must support conditional writes (If-None-Match), and any header that "
                 "AWS_SERVER_SIDE_ENCRYPTION or LAKEPACT_S3_ACL adds");
    }
    Check(outcome);
    return true;
  }

  void Delete(const std::string& key) override {
    const auto outcome = Send(&S3Client::DeleteObject, For<model::DeleteObjectRequest>(key));
    if (FailureOf(outcome) != 404) Check(outcome);
  }

  std::string BeginUpload(const std::string& key) override {
    auto request = ForNewObject<model::CreateMultipartUploadRequest>(key);
    if (is_directory_bucket_) request.SetChecksumAlgorithm(model::ChecksumAlgorithm::CRC32);
    const auto outcome = Send(&S3Client::CreateMultipartUpload, request);
    Check(outcome);
    return outcome.GetResult().GetUploadId();
  }

  // A receipt is the part's CRC-32, if it was sent with one, then a space and its ETag.
  std::string PutPart(const std::string& key, const std::string& upload, int number,
                      std::string_view bytes) override {
    auto request = For<model::UploadPartRequest>(key);
    SetBody(request.WithUploadId(upload).WithPartNumber(number), bytes);
    const auto outcome = Send(&S3Client::UploadPart, request);
    Check(outcome);
    return request.GetChecksumCRC32() + " " + outcome.GetResult().GetETag();
  }

  bool CompleteUpload(const std::string& key, const std::string& upload,
                      const std::vector<std::string>& receipts) override {
    model::CompletedMultipartUpload parts;
    for (int number = 0; const std::string& receipt : receipts) {
      const size_t space = receipt.find(' ');
      model::CompletedPart part;
      part.WithPartNumber(++number).WithETag(receipt.substr(space + 1));
      if (space > 0) part.SetChecksumCRC32(receipt.substr(0, space));
      parts.AddParts(std::move(part));
    }
    const auto outcome = Send(
        &S3Client::CompleteMultipartUpload,
        For<model::CompleteMultipartUploadRequest>(key).WithUploadId(upload).WithMultipartUpload(
            std::move(parts)));
    if (FailureOf(outcome) == 404) return false;
    Check(outcome);
    return true;
  }

  void AbortUpload(const std::string& key, const std::string& upload) override {
    const auto outcome = Send(&S3Client::AbortMultipartUpload,
                              For<model::AbortMultipartUploadRequest>(key).WithUploadId(upload));
    if (FailureOf(outcome) != 404) Check(outcome);
  }

 private:
  template <typename Request>
  Request ForBucket() const {
    Request request;
    request.SetBucket(name_);
    AddHeaders(request, headers_.for_every_request);
    return request;
  }

  template <typename Request>
  Request For(const std::string& key) const {
    auto request = ForBucket<Request>();
    request.SetKey(key);
    return request;
  }

  template <typename Request>
  Request ForNewObject(const std::string& key) const {
    auto request = For<Request>(key);
    request.SetContentType("application/octet-stream");
    AddHeaders(request, headers_.for_new_objects);
    return request;
  }

  // The request refers to `bytes`, and does not change them. Directory buckets refuse an MD5.
  template <typename Request>
  void SetBody(Request& request, std::string_view bytes) const {
    using Aws::Utils::HashingUtils;
    request.SetContentLength(std::ssize(bytes));
    if (bytes.empty()) return;
    const auto body = std::make_shared<std::spanstream>(
        std::span(const_cast<char*>(bytes.data()), bytes.size()), std::ios::in);
    if (is_directory_bucket_) {
      request.SetChecksumCRC32(HashingUtils::Base64Encode(HashingUtils::CalculateCRC32(*body)));
    } else {
      request.SetContentMD5(HashingUtils::Base64Encode(HashingUtils::CalculateMD5(*body)));
    }
    request.SetBody(body);
  }

  model::PutObjectRequest PutRequest(const std::string& key, std::string_view bytes) const {
    auto request = ForNewObject<model::PutObjectRequest>(key);
    SetBody(request, bytes);
    return request;
  }

  std::optional<Piece> Get(const std::string& key, int64_t offset, int64_t length) {
    const auto outcome =
        Send(&S3Client::GetObject, For<model::GetObjectRequest>(key).WithRange(
                                       fmt::format("bytes={}-{}", offset, offset + length - 1)));
    if (FailureOf(outcome) == 404) return std::nullopt;
    if (FailureOf(outcome) == 416) return Piece();  // It is empty, or has become shorter.
    Check(outcome);
    const model::GetObjectResult& result = outcome.GetResult();
    const std::string& range = result.GetContentRange();
    Piece piece{
        .bytes = std::string(std::clamp<int64_t>(result.GetContentLength(), 0, length + 1), '\0'),
        .size = ParseInt64(range.substr(range.find('/') + 1)).value_or(result.GetContentLength()),
        .version = result.GetETag(),
        .encoding = result.GetContentEncoding()};
    piece.bytes.resize(result.GetBody().read(piece.bytes.data(), std::ssize(piece.bytes)).gcount());
    return piece;
  }

  // If the bucket is in another region, this attempt fails and the next one goes there.
  template <typename Outcome, typename Request>
  Outcome Send(Outcome (S3Client::*operation)(const Request&) const, const Request& request) {
    std::unique_lock lock(mutex_);
    if (!client_) client_ = std::make_shared<S3Client>(StartAws(), nullptr, config_);
    const std::shared_ptr<S3Client> client = client_;
    const std::string asked = config_.region;
    lock.unlock();
    Outcome outcome = (*client.*operation)(request);
    const std::string region = outcome.IsSuccess() ? "" : RedirectOf(outcome.GetError(), asked);
    if (region.empty()) return outcome;
    lock.lock();
    config_.region = region;
    client_.reset();
    ThrowFault(true, fmt::format("HTTP {} for a bucket in {}", FailureOf(outcome), region));
  }

  std::string name_;
  bool is_directory_bucket_;
  S3Headers headers_ = S3Headers::FromEnvironment();
  std::mutex mutex_;
  Aws::S3::S3ClientConfiguration config_;
  std::shared_ptr<S3Client> client_;
};

}  // namespace

std::shared_ptr<WritableBucket> OpenS3(const Address& address) {
  StartAws();
  return std::make_shared<S3Bucket>(address.bucket);
}

}  // namespace lakepact::cloud
