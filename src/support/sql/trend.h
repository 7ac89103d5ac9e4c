#pragma once

namespace lakepact::sql {

/// What more rows could do to a value that has been measured on some. False counts as below true.
enum class Trend {
  kUnknown,
  kFixed,
  /// As a count or a maximum does. A sum counts as rising too.
  kRises,
  kFalls,
  /// As a share or an average does.
  kWanders,
};

}  // namespace lakepact::sql
