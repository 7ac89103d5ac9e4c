#include "support/cloud/azure_settings.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/cloud/bucket.h"
#include "support/io/path.h"

namespace lakepact::cloud {
namespace {

std::string SettingIn(std::string_view connection, std::string_view name) {
  for (const std::string_view pair : Split(connection, ';')) {
    const size_t equals = pair.find('=');
    if (equals != std::string_view::npos &&
        EqualsIgnoreAsciiCase(Trim(pair.substr(0, equals)), name)) {
      return std::string(Trim(pair.substr(equals + 1)));
    }
  }
  return "";
}

// Azure names the account first in the host, and an emulator first in the path. Empty for any other
// address, such as a custom domain.
std::string AccountOfEndpoint(std::string_view url) {
  if (url.contains("://")) url.remove_prefix(url.find("://") + 3);
  const std::vector<std::string_view> parts = Split(url.substr(0, url.find('?')), '/');
  const std::string host = AsciiLower(parts.front());
  // An account's name has no hyphen, so this also drops `-secondary`.
  if (host.contains(".blob.") || host.contains(".dfs.")) {
    return host.substr(0, host.find_first_of(".-"));
  }
  const bool is_emulator = host.contains(':') || host.find_first_not_of("0123456789.") == host.npos;
  return is_emulator && parts.size() > 1 ? std::string(parts[1]) : "";
}

// A connection string with a shared access signature has endpoints, and no `AccountName`.
std::string AccountOfConnection(std::string_view connection) {
  std::string account = SettingIn(connection, "AccountName");
  if (account.empty()) account = AccountOfEndpoint(SettingIn(connection, "BlobEndpoint"));
  if (!account.empty()) return account;
  const bool is_azurite =
      EqualsIgnoreAsciiCase(SettingIn(connection, "UseDevelopmentStorage"), "true");
  return is_azurite ? "devstoreaccount1" : Variable("AZURE_STORAGE_ACCOUNT");
}

// An endpoint serves one account. If it does not name that account, the first one that is requested
// through it is taken to be the one.
void RequireOneAccount(const char* variable, const std::string& named, const std::string& account) {
  static std::mutex mutex;
  static std::map<std::string, std::string> owners;
  const std::lock_guard lock(mutex);
  const std::string& owner =
      owners.try_emplace(Variable(variable), named.empty() ? account : named).first->second;
  if (EqualsIgnoreAsciiCase(owner, account)) return;
  throw Error(
      codes::kInvalidArgument,
      fmt::format("{} cannot lead both to the account {} and to {}", variable, owner, account),
      "set AZURE_STORAGE_ACCOUNT to the one that it is for");
}

// The Blob service reaches an account with a hierarchical namespace too. A location, which a
// table's metadata can supply, must not lead a token to a host that is not Azure's.
std::string ServiceUrl(const std::string& host, const std::string& account) {
  if (host == account) return fmt::format("https://{}.blob.core.windows.net", account);
  for (const std::string_view domain : {"core.windows.net", "core.chinacloudapi.cn",
                                        "core.usgovcloudapi.net", "fabric.microsoft.com"}) {
    const std::string blob_host = fmt::format("{}.blob.{}", account, domain);
    if (host == blob_host || host == fmt::format("{}.dfs.{}", account, domain)) {
      return "https://" + blob_host;
    }
  }
  throw Error(codes::kInvalidArgument, fmt::format("{} is not a host of Azure Storage", host),
              "write ACCOUNT.dfs.core.windows.net, or set AZURE_STORAGE_SERVICE_ENDPOINT");
}

}  // namespace

AzureSettings FindAzureSettings(const Address& address) {
  constexpr const char* kConnection = "AZURE_STORAGE_CONNECTION_STRING";
  constexpr const char* kEndpoint = "AZURE_STORAGE_SERVICE_ENDPOINT";
  const std::string account = address.host.substr(0, address.host.find('.'));
  const auto may_be_ours = [&](const std::string& owner) {
    return owner.empty() || EqualsIgnoreAsciiCase(owner, account);
  };
  if (const std::string connection = Variable(kConnection); !connection.empty()) {
    const std::string owner = AccountOfConnection(connection);
    if (owner.empty()) RequireOneAccount(kConnection, "", account);
    if (may_be_ours(owner)) return {.account = account, .connection_string = connection};
  }
  const std::string owner = Variable("AZURE_STORAGE_ACCOUNT");
  const auto setting = [&](const char* name) { return may_be_ours(owner) ? Variable(name) : ""; };
  const std::string endpoint = setting(kEndpoint);
  if (!endpoint.empty() && owner.empty()) {
    RequireOneAccount(kEndpoint, AccountOfEndpoint(endpoint), account);
  }
  const std::string key = setting("AZURE_STORAGE_KEY");
  return {.account = account,
          .url = io::Join(endpoint.empty() ? ServiceUrl(address.host, account) : endpoint,
                          address.bucket),
          .key = key.empty() ? setting("AZURE_STORAGE_ACCOUNT_KEY") : key,
          .sas_token = setting("AZURE_STORAGE_SAS_TOKEN")};
}

}  // namespace lakepact::cloud
