#pragma once

#include <string>

#include "support/cloud/address.h"

namespace lakepact::cloud {

/// How to reach one Azure container. With no connection string, key or token, an Entra identity
/// is used.
struct AzureSettings {
  std::string account;
  /// If this is set, those below are not.
  std::string connection_string;
  /// The container's.
  std::string url;
  std::string key;
  std::string sas_token;
};

/// Chooses among the `AZURE_STORAGE_*` variables those that are for the address's account. Throws
/// Error with kInvalidArgument for a host that is not Azure's, and if one endpoint would serve two
/// accounts.
AzureSettings FindAzureSettings(const Address& address);

}  // namespace lakepact::cloud
