#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace lakepact::iceberg {

/// Keeps the most recently used values within a budget. Thread-safe; threads that want the same
/// value wait for one of them to load it.
class DeleteCache {
 public:
  struct Loaded {
    std::shared_ptr<const void> value;
    int64_t bytes = 0;
  };

  explicit DeleteCache(int64_t budget) : budget_(budget) {}

  /// Every use of one key must mean the same `T`. A failure is not remembered.
  template <typename T>
  std::shared_ptr<const T> Get(const std::string& key, const std::function<Loaded()>& load) {
    return std::static_pointer_cast<const T>(GetAny(key, load));
  }

 private:
  struct Entry {
    std::mutex loading;
    Loaded loaded;
    /// Its place in `by_use_`, which it has once it is loaded.
    std::list<std::string>::iterator use;
    bool is_listed = false;
  };

  std::shared_ptr<const void> GetAny(const std::string& key, const std::function<Loaded()>& load);
  std::shared_ptr<Entry> Find(const std::string& key);
  void Admit(const std::string& key, Entry& entry);

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries_;
  /// The least recently used first.
  std::list<std::string> by_use_;
  int64_t budget_;
  int64_t bytes_ = 0;
};

}  // namespace lakepact::iceberg
