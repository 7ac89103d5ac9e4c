#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "lake/catalogs/catalog.h"

namespace lakepact::catalog {

struct MetastoreAddress {
  std::string uri;
  std::string host;
  int port = 0;
};

/// How to reach a Hive Metastore, by a table's options and Hadoop's XML files.
struct HiveSettings {
  /// At least one, to be tried in this order.
  std::vector<MetastoreAddress> addresses;
  std::chrono::milliseconds timeout{};
  std::string user;
  /// Whether the metastore is asked to act as `user`.
  bool sends_user = true;
  bool locks = true;
  /// A lock whose holder has been silent for this long has lapsed.
  std::chrono::milliseconds lock_lifetime{};
};

/// Throws Error with kInvalidArgument, or kUnsupported for SASL, TLS and other transports.
HiveSettings ReadHiveSettings(const Settings& settings);

}  // namespace lakepact::catalog
