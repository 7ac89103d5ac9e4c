#include "contract/ascii_automaton.h"

#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <bitset>
#include <cctype>
#include <charconv>
#include <map>
#include <string>
#include <unordered_map>

#include "support/base/prefix.h"

namespace lakepact::contract {
namespace {

// Glushkov's construction: each character, class and anchor of the pattern is a position, and a
// state is the set of positions that may come next.
constexpr size_t kPositions = 256;
constexpr size_t kAccepted = 0;
using Positions = std::bitset<kPositions>;

constexpr size_t kAscii = 128;
constexpr size_t kTextStart = kAscii;
constexpr size_t kTextEnd = kAscii + 1;
using Symbols = std::bitset<kTextEnd + 1>;

constexpr size_t kMostStates = 256;
// Bounds the parser's recursion.
constexpr size_t kLongestPattern = 2048;
constexpr int kUnbounded = -1;

struct Fragment {
  bool may_be_empty = true;
  Positions first;
  Positions last;
};

// Reads only the pattern's structure. RE2 says which characters each class and escape stands for.
class Graph {
 public:
  explicit Graph(std::string_view pattern) : rest_(pattern) {
    first_ = Concatenate(Alternatives(), Only(kAccepted)).first;
  }

  bool understood() const { return understood_ && rest_.empty(); }

  Positions Start() const { return Passing(first_, kTextStart); }
  /// A match may begin after any character.
  Positions After(const Positions& state, size_t character) const {
    return Followers(state & takers_[character]) | first_;
  }
  bool AcceptsAtEnd(const Positions& state) const { return Passing(state, kTextEnd)[kAccepted]; }

 private:
  static Fragment Only(size_t position) {
    const Positions set = Positions().set(position);
    return {.may_be_empty = false, .first = set, .last = set};
  }

  Positions Followers(const Positions& taken) const {
    Positions all;
    for (size_t i = 0; i < follow_.size(); ++i) {
      if (taken[i]) all |= follow_[i];
    }
    return all;
  }

  // An anchor takes no text, so any number of them may be passed, or none.
  Positions Passing(Positions state, size_t anchor) const {
    for (Positions before; before != state; state |= Followers(state & takers_[anchor])) {
      before = state;
    }
    return state;
  }

  bool Take(std::string_view prefix) { return TakePrefix(rest_, prefix); }

  Fragment GiveUp() {
    understood_ = false;
    return {};
  }

  void Link(const Positions& from, const Positions& to) {
    for (size_t i = 0; i < follow_.size(); ++i) {
      if (from[i]) follow_[i] |= to;
    }
  }

  Fragment Concatenate(const Fragment& a, const Fragment& b) {
    Link(a.last, b.first);
    return {.may_be_empty = a.may_be_empty && b.may_be_empty,
            .first = a.may_be_empty ? a.first | b.first : a.first,
            .last = b.may_be_empty ? a.last | b.last : b.last};
  }

  Fragment Alternatives() {
    Fragment any{.may_be_empty = false};
    do {
      Fragment sequence;
      while (understood_ && !rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
        sequence = Concatenate(sequence, Repeated());
      }
      any = {.may_be_empty = any.may_be_empty || sequence.may_be_empty,
             .first = any.first | sequence.first,
             .last = any.last | sequence.last};
    } while (understood_ && Take("|"));
    return any;
  }

  // To RE2, a number with a leading zero is plain text.
  int Count() {
    int count = 0;
    const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), count).ptr;
    const auto size = static_cast<size_t>(end - rest_.data());
    if (size == 0 || size != std::to_string(count).size() || count < 0) GiveUp();
    rest_.remove_prefix(size);
    return count;
  }

  // The fewest and the most copies.
  std::optional<std::pair<int, int>> Quantifier() {
    if (Take("*")) return std::pair(0, kUnbounded);
    if (Take("+")) return std::pair(1, kUnbounded);
    if (Take("?")) return std::pair(0, 1);
    if (!Take("{")) return std::nullopt;
    const int fewest = Count();
    int most = fewest;
    if (Take(",")) most = rest_.starts_with('}') ? kUnbounded : Count();
    if (!Take("}")) GiveUp();
    return std::pair(fewest, most);
  }

  Fragment Repeated() {
    const std::string_view source = rest_;
    Fragment copy = Atom();
    const auto quantifier = Quantifier();
    if (!quantifier) return copy;
    Take("?");  // Laziness changes where a match ends, not whether there is one.
    const std::string_view after = rest_;
    const auto [fewest, most] = *quantifier;
    const int copies = most == kUnbounded ? std::max(fewest, 1) : most;
    Fragment all;
    for (int i = 0; i < copies && understood_; ++i) {
      rest_ = source;
      if (i > 0) copy = Atom();
      if (most == kUnbounded && i == copies - 1) Link(copy.last, copy.first);
      copy.may_be_empty |= i >= fewest;
      all = Concatenate(all, copy);
    }
    rest_ = after;
    return all;
  }

  Fragment Atom() {
    if (Take("^")) return NewPosition(Symbols().set(kTextStart));
    if (Take("$")) return NewPosition(Symbols().set(kTextEnd));
    if (Take("(")) {
      if (Take("?") && !Take(":")) return GiveUp();
      const Fragment group = Alternatives();
      return Take(")") ? group : GiveUp();
    }
    const std::string_view item = rest_.substr(0, ItemSize());
    rest_.remove_prefix(item.size());
    return item.empty() ? GiveUp() : NewPosition(CharactersOf(item));
  }

  // Of the character, escape or class that comes next, or 0 if it is none of the plain kinds.
  size_t ItemSize() const {
    const auto first = static_cast<uint8_t>(rest_.front());
    if (first == '[') {
      const size_t begin = rest_.starts_with("[^") ? 2 : 1;
      for (size_t at = begin; at < rest_.size() && rest_[at] != '['; ++at) {
        if (rest_[at] == ']') return at == begin ? 0 : at + 1;
        if (rest_[at] == '\\') ++at;
      }
      return 0;
    }
    if (first != '\\') return first < kAscii && !std::string_view("*+?{").contains(rest_[0]);
    if (rest_.starts_with("\\x{") || rest_.starts_with("\\p{") || rest_.starts_with("\\P{")) {
      return rest_.find('}') + 1;
    }
    const bool plain = rest_.size() > 1 && (std::ispunct(static_cast<uint8_t>(rest_[1])) != 0 ||
                                            std::string_view("dDwWtnr ").contains(rest_[1]));
    return plain ? 2 : 0;
  }

  Symbols CharactersOf(std::string_view item) {
    const auto [known, added] = characters_.try_emplace(item);
    if (!added) return known->second;
    const re2::RE2 alone(item, re2::RE2::Quiet);
    if (!alone.ok()) GiveUp();
    for (size_t i = 0; i < kAscii && understood_; ++i) {
      known->second[i] = re2::RE2::FullMatch(std::string(1, static_cast<char>(i)), alone);
    }
    return known->second;
  }

  Fragment NewPosition(const Symbols& symbols) {
    const size_t position = follow_.size();
    if (position == kPositions) return GiveUp();
    follow_.emplace_back();
    for (size_t i = 0; i < symbols.size(); ++i) takers_[i][position] = symbols[i];
    return Only(position);
  }

  std::string_view rest_;
  bool understood_ = true;
  std::map<std::string_view, Symbols> characters_;
  std::vector<Positions> follow_ = std::vector<Positions>(kAccepted + 1);
  // The positions that take each symbol.
  std::array<Positions, kTextEnd + 1> takers_;
  Positions first_;
};

}  // namespace

std::optional<AsciiAutomaton> AsciiAutomaton::Build(std::string_view pattern) {
  if (pattern.size() > kLongestPattern) return std::nullopt;
  const Graph graph(pattern);
  if (!graph.understood()) return std::nullopt;

  // No byte leads out of these two.
  constexpr uint16_t kUndecided = 0;
  constexpr uint16_t kMatched = kRowSize;
  AsciiAutomaton automaton;
  automaton.next_.resize(kRowSize, kUndecided);
  automaton.next_.resize(2 * kRowSize, kMatched);
  automaton.answers_ = {std::nullopt, true};

  std::vector<Positions> states(automaton.answers_.size());
  std::unordered_map<Positions, uint16_t> rows;
  const auto row_of = [&](const Positions& state) {
    if (state[kAccepted]) return kMatched;
    const auto [entry, added] = rows.try_emplace(state, states.size() * kRowSize);
    if (added) states.push_back(state);
    return entry->second;
  };
  automaton.start_ = row_of(graph.Start());
  while (automaton.answers_.size() < states.size()) {
    if (states.size() > kMostStates) return std::nullopt;
    const Positions state = states[automaton.answers_.size()];
    for (size_t byte = 0; byte < kRowSize; ++byte) {
      automaton.next_.push_back(byte < kAscii ? row_of(graph.After(state, byte)) : kUndecided);
    }
    automaton.answers_.emplace_back(graph.AcceptsAtEnd(state));
  }
  return automaton;
}

}  // namespace lakepact::contract
