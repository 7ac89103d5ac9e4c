#include "check/rules/key_counter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "support/base/parallel.h"
#include "support/base/scramble.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::rules {
namespace {

using columnar::ArrayPtr;

class KeyPart {
 public:
  explicit KeyPart(const ArrayPtr& column)
      : array_(arrow::is_nested(column->type_id()) ? columnar::ToText(column)
                                                   : columnar::Plain(column)),
        values_(*array_),
        type_(array_->type_id()) {}

  // Equal values give equal bytes: floats have two zeros and many NaNs.
  std::string_view Bytes(int32_t row, double& scratch) const {
    if (type_ != arrow::Type::FLOAT && type_ != arrow::Type::DOUBLE) return values_[row];
    scratch = type_ == arrow::Type::FLOAT ? array_->data()->GetValues<float>(1)[row]
                                          : array_->data()->GetValues<double>(1)[row];
    scratch = std::isnan(scratch) ? std::numeric_limits<double>::quiet_NaN() : scratch + 0.0;
    return {reinterpret_cast<const char*>(&scratch), sizeof scratch};
  }
  bool IsNull(int32_t row) const { return array_->IsNull(row); }

 private:
  ArrayPtr array_;
  columnar::ValueBytes values_;
  arrow::Type::type type_;
};

// An open-addressing set that remembers which digests came more than once.
template <size_t kWords>
class DigestSet {
 public:
  using Key = std::array<uint64_t, kWords>;

  explicit DigestSet(size_t expected) { Resize(std::bit_ceil(2 * expected + 2)); }

  // Returns how often it had come before: 0, 1, or 2 for more.
  uint8_t Add(const Key& key) {
    const size_t slot = Find(key);
    const uint8_t before = counts_[slot];
    keys_[slot] = key;
    counts_[slot] = before == 0 ? 1 : 2;
    if (before == 0 && ++size_ * 2 > keys_.size()) Resize(keys_.size() * 2);
    return before;
  }

 private:
  size_t Find(const Key& key) const {
    size_t slot = key[0] & (keys_.size() - 1);
    while (counts_[slot] != 0 && keys_[slot] != key) slot = (slot + 1) & (keys_.size() - 1);
    return slot;
  }

  void Resize(size_t slots) {
    const std::vector<Key> keys = std::exchange(keys_, std::vector<Key>(slots));
    const std::vector<uint8_t> counts = std::exchange(counts_, std::vector<uint8_t>(slots));
    for (size_t old = 0; old < keys.size(); ++old) {
      if (counts[old] == 0) continue;
      const size_t slot = Find(keys[old]);
      keys_[slot] = keys[old];
      counts_[slot] = counts[old];
    }
  }

  std::vector<Key> keys_;
  std::vector<uint8_t> counts_;
  size_t size_ = 0;
};

void KeepIfLow(std::vector<KeyCounter::Digest>& lowest, const KeyCounter::Digest& digest) {
  if (lowest.size() == KeyCounter::kMaxExamples) {
    if (digest > lowest.back()) return;
    lowest.pop_back();
  }
  lowest.insert(std::ranges::lower_bound(lowest, digest), digest);
}

}  // namespace

KeyCounter::KeyCounter(int64_t memory_limit, bool confidential, uint64_t seed)
    : confidential_(confidential), seed_(seed), memory_left_(memory_limit) {}

bool KeyCounter::IsShort(const std::vector<ArrayPtr>& key) const {
  const arrow::Type::type type = key.front()->type_id();
  return key.size() == 1 && !confidential_ &&
         (type == arrow::Type::INT32 || type == arrow::Type::INT64 || type == arrow::Type::DATE32 ||
          type == arrow::Type::TIMESTAMP);
}

template <typename Visit>
void KeyCounter::ForEachDigest(const std::vector<ArrayPtr>& key, Visit visit) const {
  const arrow::Array& first = *key.front();
  if (IsShort(key)) {
    const auto visit_all = [&](const auto* values) {
      const bool has_nulls = first.null_count() > 0;
      for (int32_t row = 0, rows = static_cast<int32_t>(first.length()); row < rows; ++row) {
        if (!has_nulls || first.IsValid(row)) visit(row, Digest{Scramble(values[row]), 0});
      }
    };
    if (first.type()->byte_width() == 4) return visit_all(first.data()->GetValues<int32_t>(1));
    return visit_all(first.data()->GetValues<int64_t>(1));
  }
  const std::vector<KeyPart> parts(key.begin(), key.end());
  std::string joined;
  double scratch = 0;
  for (int32_t row = 0; row < first.length(); ++row) {
    if (std::ranges::any_of(parts, [&](const KeyPart& part) { return part.IsNull(row); })) continue;
    joined.clear();
    for (const KeyPart& part : parts) {
      // Each part's length keeps ("ab", "c") apart from ("a", "bc").
      const std::string_view bytes = part.Bytes(row, scratch);
      const auto size = static_cast<uint32_t>(bytes.size());
      joined.append(reinterpret_cast<const char*>(&size), sizeof size).append(bytes);
    }
    const XXH128_hash_t hash = XXH3_128bits_withSeed(joined.data(), joined.size(), seed_);
    visit(row, Digest{hash.low64, hash.high64});
  }
}

template <size_t kWords>
void KeyCounter::AddKeys(const std::vector<ArrayPtr>& key) {
  std::vector<std::array<uint64_t, kWords>> digests(key.front()->length());
  size_t count = 0;
  ForEachDigest(key, [&](int32_t, const Digest& digest) {
    std::copy_n(digest.begin(), kWords, digests[count++].begin());
  });
  AddRun<kWords>(std::span(digests).first(count));
}

template <size_t kWords>
void KeyCounter::AddRun(std::span<const std::array<uint64_t, kWords>> digests) {
  Run run;
  for (const auto& digest : digests) ++run.starts[(digest[0] >> 56) + 1];
  std::partial_sum(run.starts.begin(), run.starts.end(), run.starts.begin());
  run.words.resize(digests.size() * kWords);
  auto next = run.starts;
  for (const auto& digest : digests) {
    std::ranges::copy(digest, run.words.begin() + kWords * next[digest[0] >> 56]++);
  }

  const auto bytes = std::as_bytes(std::span(run.words));
  const std::lock_guard lock(mutex_);
  words_per_digest_ = kWords;
  if (std::ssize(bytes) <= memory_left_) {
    memory_left_ -= std::ssize(bytes);
  } else {
    if (!spill_) spill_.emplace();
    run.spill_offset = spill_->Append(bytes);
    run.words = std::vector<uint64_t>();
  }
  runs_.push_back(std::move(run));
}

void KeyCounter::Add(const std::vector<ArrayPtr>& key) {
  return IsShort(key) ? AddKeys<1>(key) : AddKeys<2>(key);
}

// A hand is the digests for one counter: a byte with the number of words in a digest, and then the
// digests.
std::vector<std::string> KeyCounter::Deal(const std::vector<ArrayPtr>& key, size_t hands) const {
  const size_t words = IsShort(key) ? 1 : 2;
  std::vector<std::string> dealt(hands);
  ForEachDigest(key, [&](int32_t, const Digest& digest) {
    // The hand is chosen by other bits of the digest than those that choose a bucket or a slot.
    std::string& hand = dealt[((digest[0] >> 32) & 0xFFFFFF) * hands >> 24];
    if (hand.empty()) hand += static_cast<char>(words);
    hand.append(reinterpret_cast<const char*>(digest.data()), words * sizeof(uint64_t));
  });
  return dealt;
}

void KeyCounter::JoinHands(std::string& hand, std::string_view later) {
  hand += hand.empty() || later.empty() ? later : later.substr(1);
}

template <size_t kWords>
void KeyCounter::AddHand(std::string_view bytes) {
  std::vector<std::array<uint64_t, kWords>> digests(bytes.size() / (kWords * sizeof(uint64_t)));
  bytes.copy(reinterpret_cast<char*>(digests.data()), std::span(digests).size_bytes());
  AddRun<kWords>(digests);
}

void KeyCounter::AddDealt(std::string_view hand) {
  if (hand.size() <= 1) return;
  return hand.front() == 1 ? AddHand<1>(hand.substr(1)) : AddHand<2>(hand.substr(1));
}

void KeyCounter::Repeats::Merge(const Repeats& other) {
  surplus_rows += other.surplus_rows;
  keys += other.keys;
  for (const Digest& digest : other.examples) KeepIfLow(examples, digest);
}

template <size_t kWords>
KeyCounter::Repeats KeyCounter::CountBucket(size_t bucket, std::vector<Digest>* repeated) const {
  size_t total = 0;
  for (const Run& run : runs_) total += run.starts[bucket + 1] - run.starts[bucket];
  DigestSet<kWords> seen(std::min<size_t>(total, 1 << 19));
  Repeats repeats;
  std::vector<uint64_t> loaded;
  for (const Run& run : runs_) {
    const size_t first = run.starts[bucket] * kWords;
    const size_t size = run.starts[bucket + 1] * kWords - first;
    if (run.spill_offset >= 0) {
      loaded.resize(size);
      spill_->Read(run.spill_offset + first * sizeof(uint64_t),
                   std::as_writable_bytes(std::span(loaded)));
    }
    const uint64_t* const words = run.spill_offset >= 0 ? loaded.data() : run.words.data() + first;
    for (size_t i = 0; i < size; i += kWords) {
      typename DigestSet<kWords>::Key key;
      std::copy_n(words + i, kWords, key.begin());
      const uint8_t before = seen.Add(key);
      if (before > 0) ++repeats.surplus_rows;
      if (before != 1) continue;
      ++repeats.keys;
      Digest digest{};
      std::ranges::copy(key, digest.begin());
      KeepIfLow(repeats.examples, digest);
      if (repeated != nullptr) repeated->push_back(digest);
    }
  }
  return repeats;
}

KeyCounter::Repeats KeyCounter::Finish(std::vector<Digest>* repeated) {
  std::vector<Repeats> buckets(kBuckets);
  std::vector<std::vector<Digest>> digests(kBuckets);
  ParallelFor(kBuckets, [&](size_t i) {
    std::vector<Digest>* const found = repeated != nullptr ? &digests[i] : nullptr;
    buckets[i] = words_per_digest_ == 1 ? CountBucket<1>(i, found) : CountBucket<2>(i, found);
    std::ranges::sort(digests[i]);
  });
  runs_.clear();
  for (size_t i = 0; repeated != nullptr && i < kBuckets; ++i) {
    repeated->append_range(std::exchange(digests[i], {}));
  }
  Repeats total;
  for (const Repeats& bucket : buckets) total.Merge(bucket);
  return total;
}

std::vector<std::optional<KeyCounter::Digest>> KeyCounter::Digests(
    const std::vector<ArrayPtr>& key) const {
  std::vector<std::optional<Digest>> digests(key.front()->length());
  ForEachDigest(key, [&](int32_t row, const Digest& digest) { digests[row] = digest; });
  return digests;
}

}  // namespace lakepact::rules
