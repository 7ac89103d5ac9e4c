#include <fmt/format.h>
#include <algorithm>
#include <azure/core/base64.hpp>
#include <azure/core/http/curl_transport.hpp>
#include <azure/identity/default_azure_credential.hpp>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>
#include <chrono>

#include "lakepact/diagnostic.h"
#include "support/cloud/azure_settings.h"
#include "support/cloud/bucket.h"

namespace lakepact::cloud {
namespace {

namespace blobs = Azure::Storage::Blobs;
using Azure::Core::RequestFailedException;

constexpr const char* kCredentialsHint =
    "check the credentials (AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY, "
    "AZURE_STORAGE_SAS_TOKEN, or an Entra identity) and what they permit";

blobs::BlobClientOptions ClientOptions() {
  blobs::BlobClientOptions options;
  options.Retry.MaxRetries = 0;
  Azure::Core::Http::CurlTransportOptions transport;
  transport.ConnectionTimeout = std::chrono::seconds(10);
  transport.NoSignal = true;
  options.Transport.Transport = std::make_shared<Azure::Core::Http::CurlTransport>(transport);
  return options;
}

blobs::BlobContainerClient Connect(const Address& address) {
  const auto [account, connection_string, url, key, token] = FindAzureSettings(address);
  if (!connection_string.empty()) {
    return blobs::BlobContainerClient::CreateFromConnectionString(connection_string, address.bucket,
                                                                  ClientOptions());
  }
  if (!key.empty()) {
    return blobs::BlobContainerClient(
        url, std::make_shared<Azure::Storage::StorageSharedKeyCredential>(account, key),
        ClientOptions());
  }
  if (!token.empty()) {
    return blobs::BlobContainerClient(url + (token.starts_with('?') ? "" : "?") + token,
                                      ClientOptions());
  }
  return blobs::BlobContainerClient(
      url, std::make_shared<Azure::Identity::DefaultAzureCredential>(), ClientOptions());
}

// Returns `request()`, with the SDK's exceptions as faults.
template <typename Request>
auto SendToAzure(const Request& request) {
  try {
    return request();
  } catch (const RequestFailedException& error) {
    const int status = static_cast<int>(error.StatusCode);
    if (status == 0) ThrowFault(true, error.what());
    const std::string cause =
        fmt::format("HTTP {} {}: {}", status, error.ErrorCode,
                    error.Message.empty() ? error.ReasonPhrase : error.Message);
    if (status == 401 || status == 403) ThrowDenied(cause, kCredentialsHint);
    ThrowFault(IsTransient(status), cause, status == 404 ? "create the container first" : "");
  } catch (const std::exception& error) {
    // No identity was found, or the key is not Base64.
    ThrowFault(false, error.what(), kCredentialsHint);
  }
}

// The same, but nullopt if the service answers with a failure that `is_expected` accepts.
template <typename Request, typename Test>
auto SendUnless(const Test& is_expected, const Request& request) {
  return SendToAzure([&]() -> std::optional<decltype(request())> {
    try {
      return request();
    } catch (const RequestFailedException& error) {
      if (is_expected(error)) return std::nullopt;
      throw;
    }
  });
}

bool IsMissing(const RequestFailedException& error) {
  return error.StatusCode == Azure::Core::Http::HttpStatusCode::NotFound;
}

bool IsTaken(const RequestFailedException& error) {
  return error.ErrorCode == "BlobAlreadyExists" || error.ErrorCode == "ConditionNotMet";
}

int64_t AzureMillis(const Azure::DateTime& time) {
  const auto since = static_cast<std::chrono::system_clock::time_point>(time).time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since).count();
}

std::string ValueIn(const Azure::Storage::Metadata& metadata, const char* name) {
  const auto found = metadata.find(name);
  return found == metadata.end() ? "" : found->second;
}

// A hierarchical namespace shows its folders as blobs.
bool IsFolder(const Azure::Storage::Metadata& metadata) {
  return ValueIn(metadata, "hdi_isfolder") == "true";
}

// When a reply is lost, the SDK's transport sends the request again without rewinding its body,
// and then waits a minute for an answer that cannot come. This body fails that repeat at once.
class Body final : public Azure::Core::IO::BodyStream {
 public:
  explicit Body(std::string_view bytes) : bytes_(bytes) {}

  int64_t Length() const override { return std::ssize(bytes_); }

  void Rewind() override {
    position_ = 0;
    ended_ = false;
  }

 private:
  size_t OnRead(uint8_t* buffer, size_t count, const Azure::Core::Context& /*context*/) override {
    if (ended_) throw Azure::Core::Http::TransportException("the reply was lost");
    count = bytes_.copy(reinterpret_cast<char*>(buffer), count, position_);
    position_ += count;
    ended_ = count == 0 && !bytes_.empty();
    return count;
  }

  std::string_view bytes_;
  size_t position_ = 0;
  bool ended_ = false;
};

class AzureContainer final : public WritableBucket {
 public:
  explicit AzureContainer(blobs::BlobContainerClient client)
      : WritableBucket(Retrier()), client_(std::move(client)) {}

  std::optional<Object> Head(const std::string& key) override {
    return SendUnless(IsMissing, [&] {
      const auto blob = Blob(key).GetProperties().Value;
      return Object{.size = blob.BlobSize,
                    .modified_ms = AzureMillis(blob.LastModified),
                    .is_folder = IsFolder(blob.Metadata),
                    .writer = ValueIn(blob.Metadata, kWriterMetadata)};
    });
  }

  std::optional<Page> List(const std::string& prefix, const std::string& from, int limit) override {
    blobs::ListBlobsOptions options;
    if (!prefix.empty()) options.Prefix = prefix;
    if (!from.empty()) options.ContinuationToken = from;
    options.PageSizeHint = limit;
    options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
    return SendUnless(IsMissing, [&] {
      const auto listing = client_.ListBlobsByHierarchy("/", options);
      Page page{.next = listing.NextPageToken.ValueOr("")};
      for (const std::string& folder : listing.BlobPrefixes) {
        page.entries.push_back({.path = folder, .is_directory = true});
      }
      for (const blobs::Models::BlobItem& blob : listing.Blobs) {
        page.entries.push_back({.path = blob.Name,
                                .is_directory = IsFolder(blob.Details.Metadata),
                                .size = blob.BlobSize,
                                .modified_ms = AzureMillis(blob.Details.LastModified)});
      }
      return page;
    });
  }

  RangeReader Reader(const std::string& key) override {
    return [this, key](int64_t offset, int64_t length) {
      return SendUnless(IsMissing, [&] { return Get(key, offset, length); });
    };
  }

  void Put(const std::string& key, std::string_view bytes) override {
    Body body(bytes);
    SendToAzure([&] { Blob(key).Upload(body); });
  }

  bool PutIfAbsent(const std::string& key, std::string_view bytes,
                   const std::string& writer) override {
    blobs::UploadBlockBlobOptions options;
    options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    options.Metadata[kWriterMetadata] = writer;
    Body body(bytes);
    return SendUnless(IsTaken, [&] { return Blob(key).Upload(body, options).Value; }).has_value();
  }

  void Delete(const std::string& key) override {
    SendUnless(IsMissing, [&] { return Blob(key).Delete().Value; });
  }

  // Blocks belong to the blob's name, so an upload needs no id.
  std::string BeginUpload(const std::string& key) override { return key; }

  std::string PutPart(const std::string& key, const std::string& /*upload*/, int number,
                      std::string_view bytes) override {
    const std::string name = fmt::format("{:06}", number);
    std::string id = Azure::Core::Convert::Base64Encode({name.begin(), name.end()});
    Body body(bytes);
    SendToAzure([&] { Blob(key).StageBlock(id, body); });
    return id;
  }

  bool CompleteUpload(const std::string& key, const std::string& /*upload*/,
                      const std::vector<std::string>& receipts) override {
    SendToAzure([&] { Blob(key).CommitBlockList(receipts); });
    return true;
  }

  // Writing the blob is the only way to discard its staged blocks.
  void AbortUpload(const std::string& key, const std::string& /*upload*/) override {
    Put(key, "");
    Delete(key);
  }

 private:
  blobs::BlockBlobClient Blob(const std::string& key) const {
    return client_.GetBlockBlobClient(key);
  }

  Piece Get(const std::string& key, int64_t offset, int64_t length) const {
    blobs::DownloadBlobOptions options;
    options.Range = Azure::Core::Http::HttpRange{.Offset = offset, .Length = length};
    try {
      const auto blob = Blob(key).Download(options).Value;
      Piece piece{.bytes = std::string(std::clamp<int64_t>(blob.BlobSize - offset, 0, length), 0),
                  .size = blob.BlobSize,
                  .version = blob.Details.ETag.ToString(),
                  .encoding = blob.Details.HttpHeaders.ContentEncoding};
      piece.bytes.resize(blob.BodyStream->ReadToCount(
          reinterpret_cast<uint8_t*>(piece.bytes.data()), piece.bytes.size()));
      return piece;
    } catch (const RequestFailedException& error) {
      // It is empty, or has become shorter.
      if (error.StatusCode == Azure::Core::Http::HttpStatusCode::RangeNotSatisfiable) return {};
      throw;
    }
  }

  blobs::BlobContainerClient client_;
};

}  // namespace

std::shared_ptr<WritableBucket> OpenAzure(const Address& address) {
  try {
    return std::make_shared<AzureContainer>(Connect(address));
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    // Its text may quote the setting.
    throw Error(codes::kInvalidArgument, "the AZURE_STORAGE_* variables cannot be used",
                kCredentialsHint);
  }
}

}  // namespace lakepact::cloud
