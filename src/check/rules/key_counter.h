#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/columnar/arrays.h"
#include "support/io/spill_file.h"

namespace lakepact::rules {

/// Finds repeated keys in one pass and in bounded memory.
///
/// A key is kept as a digest. One column of up to 64 bits maps to its digest one to one; any other
/// key takes 128 randomly seeded bits, so that two among 10^12 keys agree by chance less than once
/// in 10^14 runs. Such a clash would report a repeat, never hide one.
class KeyCounter {
 public:
  using Digest = std::array<uint64_t, 2>;

  /// Digests beyond `memory_limit` go to a temporary file. `confidential` keys always take the
  /// long digest, which cannot be turned back into the key.
  /// Counters that exchange digests share their random `seed`.
  KeyCounter(int64_t memory_limit, bool confidential, uint64_t seed);

  /// Thread-safe. Keys that hold a null are left out.
  void Add(const std::vector<columnar::ArrayPtr>& key);

  /// Deals the keys' digests out among `hands` other counters, in place of counting them: equal
  /// keys go to the same hand. A hand that gets none is empty. Thread-safe.
  std::vector<std::string> Deal(const std::vector<columnar::ArrayPtr>& key, size_t hands) const;
  /// Puts a later hand of the same rule at the end of `hand`.
  static void JoinHands(std::string& hand, std::string_view later);
  /// Thread-safe.
  void AddDealt(std::string_view hand);

  struct Repeats {
    /// Takes in the repeats among other keys.
    void Merge(const Repeats& other);

    /// Rows beyond the first of each key.
    int64_t surplus_rows = 0;
    int64_t keys = 0;
    /// The lowest few of their digests, ascending.
    std::vector<Digest> examples;
  };
  /// Call once, after the last `Add`. Uses all cores. If `repeated` is given, it gets the digests
  /// of all the repeated keys, ascending.
  Repeats Finish(std::vector<Digest>* repeated = nullptr);

  /// One per row; nullopt for a key that holds a null.
  std::vector<std::optional<Digest>> Digests(const std::vector<columnar::ArrayPtr>& key) const;

  static constexpr size_t kMaxExamples = 5;

 private:
  static constexpr size_t kBuckets = 256;

  // One batch's digests, grouped by their leading byte.
  struct Run {
    std::array<uint32_t, kBuckets + 1> starts{};
    std::vector<uint64_t> words;
    int64_t spill_offset = -1;
  };

  bool IsShort(const std::vector<columnar::ArrayPtr>& key) const;
  template <typename Visit>
  void ForEachDigest(const std::vector<columnar::ArrayPtr>& key, Visit visit) const;
  template <size_t kWords>
  void AddKeys(const std::vector<columnar::ArrayPtr>& key);
  template <size_t kWords>
  void AddRun(std::span<const std::array<uint64_t, kWords>> digests);
  template <size_t kWords>
  void AddHand(std::string_view bytes);
  template <size_t kWords>
  Repeats CountBucket(size_t bucket, std::vector<Digest>* repeated) const;

  const bool confidential_;
  const uint64_t seed_;
  std::mutex mutex_;
  int64_t memory_left_;
  size_t words_per_digest_ = 1;
  std::vector<Run> runs_;
  std::optional<io::SpillFile> spill_;
};

}  // namespace lakepact::rules
