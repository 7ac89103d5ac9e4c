#include "lake/iceberg/read/delete_cache.h"

namespace lakepact::iceberg {

std::shared_ptr<const void> DeleteCache::GetAny(const std::string& key,
                                                const std::function<Loaded()>& load) {
  const std::shared_ptr<Entry> entry = Find(key);
  const std::scoped_lock lock(entry->loading);
  if (!entry->loaded.value) {
    entry->loaded = load();
    Admit(key, *entry);
  }
  return entry->loaded.value;
}

std::shared_ptr<DeleteCache::Entry> DeleteCache::Find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Entry>& entry = entries_[key];
  if (!entry) entry = std::make_shared<Entry>();
  if (entry->is_listed) by_use_.splice(by_use_.end(), by_use_, entry->use);
  return entry;
}

// The newest value stays in the cache even if it exceeds the budget. Otherwise each task of a file
// would load it again.
void DeleteCache::Admit(const std::string& key, Entry& entry) {
  const std::scoped_lock lock(mutex_);
  bytes_ += entry.loaded.bytes;
  while (bytes_ > budget_ && !by_use_.empty()) {
    bytes_ -= entries_.extract(by_use_.front()).mapped()->loaded.bytes;
    by_use_.pop_front();
  }
  entry.use = by_use_.insert(by_use_.end(), key);
  entry.is_listed = true;
}

}  // namespace lakepact::iceberg
