#include "lake/rows/key_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "lake/rows/keys.h"

namespace lakepact::table {
namespace {

struct Item {
  // Orders as the key does, except that different keys may share one.
  uint64_t prefix;
  int32_t row;
};

size_t CommonLength(const lsm::Keys& keys) {
  std::string_view common = keys.bytes(0);
  for (int64_t row = 1; row < keys.size() && !common.empty(); ++row) {
    common = {common.begin(), std::ranges::mismatch(common, keys.bytes(row)).in1};
  }
  return common.size();
}

std::vector<Item> Prefixes(const lsm::Keys& keys) {
  std::vector<Item> items(keys.size());
  if (keys.integers() != nullptr) {
    const auto least =
        static_cast<uint64_t>(std::ranges::min(std::span(keys.integers(), items.size())));
    for (int32_t row = 0; row < keys.size(); ++row) {
      items[row] = {.prefix = static_cast<uint64_t>(keys.integers()[row]) - least, .row = row};
    }
    return items;
  }
  const size_t skipped = CommonLength(keys);
  for (int32_t row = 0; row < keys.size(); ++row) {
    std::array<char, sizeof(uint64_t)> head{};
    keys.bytes(row).copy(head.data(), head.size(), skipped);
    items[row] = {.prefix = std::byteswap(std::bit_cast<uint64_t>(head)), .row = row};
  }
  return items;
}

// A radix sort, which passes over the digits that all prefixes share.
void SortByPrefix(std::vector<Item>& items) {
  constexpr int kDigitBits = 11;
  constexpr uint64_t kDigitMask = (1 << kDigitBits) - 1;
  if (items.size() <= kDigitMask) std::ranges::sort(items, {}, &Item::prefix);
  if (std::ranges::is_sorted(items, {}, &Item::prefix)) return;
  uint64_t varying = 0;
  for (const Item& item : items) varying |= item.prefix ^ items.front().prefix;
  std::vector<Item> sorted(items.size());
  for (int shift = 0; shift < 64; shift += kDigitBits) {
    if ((varying >> shift & kDigitMask) == 0) continue;
    std::array<uint32_t, kDigitMask + 1> starts{};
    for (const Item& item : items) ++starts[item.prefix >> shift & kDigitMask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Item& item : items) sorted[starts[item.prefix >> shift & kDigitMask]++] = item;
    items.swap(sorted);
  }
}

}  // namespace

std::vector<int32_t> NewestByKey(const arrow::RecordBatch& rows, const lsm::RowOrder& order) {
  const lsm::Keys keys(rows, order.key_columns);
  if (keys.size() == 0) return {};
  const lsm::Versions versions(rows, order);
  std::vector<Item> items = Prefixes(keys);
  SortByPrefix(items);
  const auto newest_first = [&](const Item& a, const Item& b) {
    const std::strong_ordering by_key = keys.Compare(a.row, keys, b.row);
    return std::is_neq(by_key) ? std::is_lt(by_key)
                               : std::is_gt(versions.Compare(a.row, versions, b.row));
  };
  std::vector<int32_t> newest;
  newest.reserve(items.size());
  for (auto begin = items.begin(), end = begin; begin != items.end(); begin = end) {
    end = std::find_if(begin, items.end(),
                       [&](const Item& item) { return item.prefix != begin->prefix; });
    if (end - begin > 1) std::sort(begin, end, newest_first);
    newest.push_back(begin->row);
    for (const Item& item : std::span(begin + 1, end)) {
      if (std::is_neq(keys.Compare(item.row, keys, newest.back()))) newest.push_back(item.row);
    }
  }
  return newest;
}

}  // namespace lakepact::table
