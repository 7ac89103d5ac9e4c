#pragma once

namespace lakepact {

/// While it lives, `CoreCount` is at most `cores` in the whole process, whose other cores belong to
/// other tasks. Limits that overlap must nest.
class CoreLimit {
 public:
  explicit CoreLimit(int cores);
  CoreLimit(const CoreLimit&) = delete;
  CoreLimit& operator=(const CoreLimit&) = delete;
  ~CoreLimit();

 private:
  int before_;
};

}  // namespace lakepact
