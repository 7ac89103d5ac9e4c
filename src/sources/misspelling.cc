#include "sources/misspelling.h"

#include <utf8proc.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "support/base/text.h"

namespace lakepact::source {
namespace {

using Word = std::u32string;
using Letters = std::u32string_view;

// In lower case, and without its accents.
char32_t BaseLetter(utf8proc_int32_t point) {
  std::array<utf8proc_int32_t, 4> parts{};
  int unused = 0;
  const auto count =
      utf8proc_decompose_char(point, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, &unused);
  const bool has_accent = count > 1 && count <= std::ssize(parts) &&
                          utf8proc_category(parts[1]) == UTF8PROC_CATEGORY_MN;
  return static_cast<char32_t>(utf8proc_tolower(has_accent ? parts[0] : point));
}

// A word ends at punctuation, and before a capital that follows a small letter.
std::vector<Word> WordsOf(std::string_view name) {
  std::vector<Word> words(1);
  bool after_small = false;
  while (!name.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                                       std::ssize(name), &point);
    name.remove_prefix(size > 0 ? size : 1);
    if (size <= 0) point = 0xFFFD;
    const utf8proc_category_t kind = utf8proc_category(point);
    if (kind == UTF8PROC_CATEGORY_MN) continue;
    // `price$` and `price%` may be two columns.
    const bool is_gap = point != '%' && point != '#' &&
                        ((kind >= UTF8PROC_CATEGORY_PC && kind <= UTF8PROC_CATEGORY_PO) ||
                         kind >= UTF8PROC_CATEGORY_ZS);
    if (is_gap || (after_small && kind == UTF8PROC_CATEGORY_LU)) words.emplace_back();
    if (!is_gap) words.back() += BaseLetter(point);
    after_small = kind == UTF8PROC_CATEGORY_LL;
  }
  std::erase(words, Word());
  return words;
}

Word Joined(const std::vector<Word>& words) { return {std::from_range, std::views::join(words)}; }

Word Digits(Word word) {
  std::erase_if(word, [](char32_t letter) { return !IsDigit(letter); });
  return word;
}

// An edit adds, drops or replaces a letter, or swaps two neighbours.
bool IsWithin(int edits, Letters a, Letters b) {
  const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits-- == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return IsWithin(edits, a.substr(1), b) || IsWithin(edits, a, b.substr(1)) ||
         IsWithin(edits, a.substr(1), b.substr(1)) ||
         (swapped && IsWithin(edits, a.substr(2), b.substr(2)));
}

// Short words, and words that start with different letters, are mostly words of their own:
// `net` and `new`, `date` and `rate`.
bool IsSlip(Letters a, Letters b) {
  if (a.size() < b.size()) std::swap(a, b);
  const bool is_shuffled = std::ranges::is_permutation(a, b);
  if (a.size() < 4) return is_shuffled && a.size() > 1 && IsWithin(1, a, b);
  if (a.front() != b.front()) {
    return a.size() > 5 && (is_shuffled || a.size() > b.size()) && IsWithin(1, a, b);
  }
  return IsWithin(b.size() >= 8 ? 2 : 1, a, b);
}

// A quick way out for most pairs of names, since every pair may be tried.
bool AreFarApart(std::string_view a, std::string_view b) {
  constexpr int kMostUnmatched = 8;
  std::array<int, 128> surplus{};
  for (const auto& [name, step] : {std::pair(a, 1), std::pair(b, -1)}) {
    for (const unsigned char c : name) {
      if (c >= surplus.size()) return false;
      surplus[c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c] += step;
    }
  }
  int unmatched = 0;
  for (size_t c = 'a'; c <= 'z'; ++c) unmatched += std::abs(surplus[c]);
  return unmatched > kMostUnmatched ||
         std::any_of(&surplus['0'], &surplus['9' + 1], [](int count) { return count != 0; });
}

}  // namespace

bool IsMisspelling(std::string_view name, std::string_view other) {
  if (AreFarApart(name, other)) return false;
  const std::vector<Word> ours = WordsOf(name);
  const std::vector<Word> theirs = WordsOf(other);
  const Word a = Joined(ours);
  const Word b = Joined(theirs);
  if (a.empty() || b.empty() || Digits(a) != Digits(b)) return false;
  if (a == b) return true;
  if (ours.size() != theirs.size()) {
    const auto is_short = [](const Word& word) { return word.size() == 1; };
    return std::ranges::none_of(ours, is_short) && std::ranges::none_of(theirs, is_short) &&
           IsWithin(1, a, b) && IsSlip(a, b);
  }
  return std::ranges::equal(ours, theirs, [](const Word& one, const Word& another) {
    return one == another || IsSlip(one, another);
  });
}

}  // namespace lakepact::source
