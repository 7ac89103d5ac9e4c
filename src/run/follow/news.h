#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "lakepact/diagnostic.h"

namespace lakepact::app {

/// Keeps a follower's log short: each of its runs finds the same things to say.
class News {
 public:
  /// Adds to `news` the errors among one run's `findings`, and those of the others that have not
  /// been told within the last hour. `now` is in milliseconds.
  void Sift(const Diagnostics& findings, int64_t now, Diagnostics& news);

 private:
  bool IsNews(const Diagnostic& finding, int64_t now);

  /// When each message was told.
  std::map<std::string, int64_t> told_;
  /// The last run's notices of unfinished files.
  std::set<std::string> unfinished_;
};

}  // namespace lakepact::app
