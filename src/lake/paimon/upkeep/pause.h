#pragma once

#include <cstdint>
#include <string>

#include "lake/paimon/store.h"

namespace lakepact::upkeep {

/// While it lives, no commit expires the table. It is for a command that reads all of the history,
/// and would otherwise have to be repeated. Nothing is unsafe without it, so it never throws Error.
class Pause {
 public:
  explicit Pause(const paimon::Store& store);
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

  /// Removes a pause that is older than `longest_millis`, since its command has been killed.
  static bool IsInForce(const paimon::Store& store, int64_t longest_millis);

 private:
  FileSystem& fs_;
  std::string path_;
};

}  // namespace lakepact::upkeep
