#include "support/base/wire.h"

#include <mutex>
#include <set>

namespace lakepact {

Code CodeNamed(std::string_view name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return {*names.emplace(name).first};
}

}  // namespace lakepact
