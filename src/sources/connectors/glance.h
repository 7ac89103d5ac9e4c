#pragma once

// A cheap look at a source that is being followed. It reads no row.

#include <cstdint>
#include <map>
#include <string>

#include "lakepact/file_system.h"

namespace lakepact::source {

struct Request;

struct Glance {
  /// Differs from that of an earlier glance if the source may have new rows.
  std::string mark;
  /// The bytes in each part of the source, such as a file, by the part's name.
  std::map<std::string, int64_t> sizes;

  /// How many bytes have arrived since `earlier`.
  int64_t BytesSince(const Glance& earlier) const;
  /// Whether a part of `earlier` is gone.
  bool HasLostPartOf(const Glance& earlier) const;
};

/// Each is a `Connector::glance`.
Glance GlanceAtFiles(FileSystem& fs, const Request& request, const Glance& last);
Glance GlanceAtTable(FileSystem& fs, const Request& request, const Glance& last);

}  // namespace lakepact::source
