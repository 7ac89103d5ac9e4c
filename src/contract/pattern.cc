#include "contract/pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "contract/backtracking.h"
#include "contract/codes.h"
#include "support/base/prefix.h"

namespace lakepact::contract {
namespace {

// ECMA-262's white space and line terminators. RE2's \s is ASCII only.
constexpr std::pair<uint32_t, uint32_t> kSpaces[] = {
    {0x9, 0xD},       {0x20, 0x20},     {0xA0, 0xA0},     {0x1680, 0x1680}, {0x2000, 0x200A},
    {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};

constexpr std::pair<std::string_view, std::string_view> kCategories[] = {{"Letter", "L"},
                                                                         {"Uppercase_Letter", "Lu"},
                                                                         {"Lowercase_Letter", "Ll"},
                                                                         {"Mark", "M"},
                                                                         {"Number", "N"},
                                                                         {"Decimal_Number", "Nd"},
                                                                         {"Punctuation", "P"},
                                                                         {"Symbol", "S"},
                                                                         {"Currency_Symbol", "Sc"},
                                                                         {"Separator", "Z"},
                                                                         {"Control", "Cc"}};

std::string CodePoint(uint32_t point) { return fmt::format("\\x{{{:X}}}", point); }

std::string Range(uint32_t first, uint32_t last) {
  return CodePoint(first) + "-" + CodePoint(last);
}

std::string SpaceRanges(bool negated) {
  std::string ranges;
  uint32_t next = 0;
  for (const auto& [first, last] : kSpaces) {
    ranges += negated ? Range(next, first - 1) : Range(first, last);
    next = last + 1;
  }
  return negated ? ranges + Range(next, 0x10FFFF) : ranges;
}

// The numbers of the named groups.
using GroupNames = std::map<std::string_view, int>;

struct Translation {
  std::string text;
  /// It has lookaround or a back-reference.
  bool needs_backtracking = false;
  GroupNames groups;
};

// Rewrites ECMA-262 in the syntax that RE2 and PCRE2 share. Throws Error with kInvalidPattern.
class Translator {
 public:
  /// A reference may come before its group, so `groups` are those that an earlier pass found.
  explicit Translator(std::string_view pattern, GroupNames groups = {})
      : rest_(pattern), dot_all_(pattern.starts_with("(?s)")), groups_(std::move(groups)) {}

  Translation Translate() && {
    while (!rest_.empty()) {
      if (Take("\\")) {
        Escape();
      } else if (in_class_) {
        InsideClass();
      } else {
        OutsideClass();
      }
    }
    return {std::move(out_), needs_backtracking_, std::move(groups_)};
  }

 private:
  [[noreturn]] static void Malformed(std::string_view what, std::string_view example) {
    throw Error(codes::kInvalidPattern, fmt::format("the pattern has a malformed {}", what),
                fmt::format("write it like {}", example));
  }

  bool Take(std::string_view prefix) { return TakePrefix(rest_, prefix); }

  std::string_view TakeCount(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // After the `<`.
  std::string_view GroupName() {
    const std::string_view name = TakeCount(rest_.find('>'));
    if (name.empty() || !Take(">")) Malformed("group name", "(?<year>...)");
    return name;
  }

  // After the `(`.
  void Group() {
    out_ += '(';
    for (const std::string_view lookaround : {"?=", "?!", "?<=", "?<!"}) {
      if (!Take(lookaround)) continue;
      out_ += lookaround;
      needs_backtracking_ = true;
      return;
    }
    // To PCRE2 this would be a command, such as (*ACCEPT).
    if (rest_.starts_with('*')) Malformed("group", R"(\(* for any number of parentheses)");
    if (Take("?<") || Take("?P<")) {
      groups_[GroupName()] = ++group_count_;
    } else if (!rest_.starts_with('?')) {
      ++group_count_;
    }
  }

  // PCRE2 alone takes {,3} and { 3 } for repeats.
  bool AtPlainBrace() const {
    if (!rest_.starts_with('{')) return false;
    const size_t end = rest_.find_first_not_of("0123456789,", 1);
    return end == rest_.npos || rest_[end] != '}' || end == 1 || rest_[1] == ',';
  }

  void OutsideClass() {
    if (Take("(")) {
      Group();
    } else if (AtPlainBrace()) {
      out_ += '\\';
      out_ += TakeCount(1);
    } else if (Take("[^]")) {
      out_ += "(?s:.)";
    } else if (Take("[]")) {
      out_ += "[^" + Range(0, 0x10FFFF) + "]";
    } else if (!dot_all_ && Take(".")) {
      out_ += R"([^\n\r\x{2028}\x{2029}])";
    } else {
      in_class_ = rest_.starts_with('[');
      out_ += TakeCount(1);
    }
  }

  void InsideClass() {
    // Next to a class such as \s, a dash is no range.
    if (rest_.size() > 2 && rest_.starts_with("-\\") &&
        std::string_view("sSdDwW").contains(rest_[2])) {
      out_ += '\\';
    }
    // Not ECMA-262, but nobody who writes [[:alpha:]] means the letters a, l, p and h.
    if (rest_.starts_with("[:")) {
      const size_t end = rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 2);
      if (end != std::string_view::npos && rest_.substr(end).starts_with(":]")) {
        out_ += TakeCount(end + 2);
        return;
      }
    }
    if (rest_.starts_with('[')) out_ += '\\';
    in_class_ = !rest_.starts_with(']');
    out_ += TakeCount(1);
  }

  void Escape() {
    if (rest_.empty()) Malformed("escape at its end", R"(\\ for a backslash)");
    const char c = TakeCount(1).front();
    if (!in_class_ && c >= '1' && c <= '9') {
      BackReference(c + std::string(TakeCount(rest_.find_first_not_of("0123456789"))));
    } else if (!in_class_ && c == 'k' && Take("<")) {
      // There is no group 0 to refer to, so an unknown name does not compile.
      const auto group = groups_.find(GroupName());
      BackReference(std::to_string(group == groups_.end() ? 0 : group->second));
    } else if (c == 'v') {
      out_ += CodePoint('\v');
    } else if (c == 'x' && Take("{")) {
      out_ += fmt::format("\\x{{{}", TakeCount(rest_.find('}')));
    } else if (c == 'u') {
      out_ += CodePoint(Unicode());
    } else if (c == 's' || c == 'S') {
      out_ += in_class_ ? SpaceRanges(c == 'S') : "[" + SpaceRanges(c == 'S') + "]";
    } else if (c == 'b' && in_class_) {
      out_ += CodePoint('\b');
    } else if (c == 'c' && !rest_.empty() && (rest_[0] | 0x20) >= 'a' && (rest_[0] | 0x20) <= 'z') {
      out_ += CodePoint(TakeCount(1).front() & 0x1F);
    } else if ((c == 'p' || c == 'P') && Take("{")) {
      out_ += fmt::format("\\{}{{{}", c, Property());
    } else {
      if ((c & 0x80) == 0) out_ += '\\';
      out_ += c;
    }
  }

  void BackReference(std::string_view number) {
    out_ += fmt::format("\\g{{{}}}", number);
    needs_backtracking_ = true;
  }

  uint32_t Hex(size_t count) {
    const std::string digits(TakeCount(count));
    uint32_t value = 0;
    const char* const end = digits.data() + digits.size();
    const auto parsed = std::from_chars(digits.data(), end, value, 16);
    if (digits.size() != count || parsed.ec != std::errc() || parsed.ptr != end) {
      Malformed("\\u escape", R"(\u00E9 or \u{1F600})");
    }
    return value;
  }

  uint32_t Unicode() {
    if (Take("{")) {
      const uint32_t point = Hex(rest_.find('}'));
      Take("}");
      return point;
    }
    const uint32_t unit = Hex(4);
    const std::string_view after = rest_;
    if (unit >> 10 == 0x36 && Take("\\u") && !rest_.starts_with('{')) {
      const uint32_t low = Hex(4);
      if (low >> 10 == 0x37) return 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
    }
    rest_ = after;
    return unit;
  }

  // RE2 knows scripts by their bare names, and categories by their short ones.
  std::string_view Property() {
    Take("Script=") || Take("sc=") || Take("General_Category=") || Take("gc=");
    const std::string_view name = TakeCount(rest_.find('}'));
    for (const auto& [long_name, short_name] : kCategories) {
      if (name == long_name) return short_name;
    }
    return name;
  }

  std::string_view rest_;
  bool dot_all_;
  GroupNames groups_;
  int group_count_ = 0;
  bool in_class_ = false;
  bool needs_backtracking_ = false;
  std::string out_;
};

class LinearPattern final : public Pattern {
 public:
  explicit LinearPattern(const std::string& pattern) : compiled_(pattern, re2::RE2::Quiet) {}

  std::optional<bool> Search(std::string_view text) const override {
    return compiled_.Match(text, 0, text.size(), re2::RE2::UNANCHORED, nullptr, 0);
  }
  const re2::RE2* linear() const override { return &compiled_; }

 private:
  re2::RE2 compiled_;
};

std::unique_ptr<Pattern> Compile(std::string_view pattern) {
  Translation translated = Translator(pattern).Translate();
  if (translated.needs_backtracking) {
    return CompileBacktracking(Translator(pattern, std::move(translated.groups)).Translate().text,
                               pattern);
  }
  auto linear = std::make_unique<LinearPattern>(translated.text);
  const re2::RE2& compiled = *linear->linear();
  if (compiled.ok()) return linear;
  if (compiled.error_code() == re2::RE2::ErrorRepeatSize ||
      compiled.error_code() == re2::RE2::ErrorPatternTooLarge) {
    return CompileBacktracking(translated.text, pattern);
  }
  // After the colon RE2 quotes the translated pattern, which the user did not write.
  const std::string_view error = compiled.error();
  throw Error(codes::kInvalidPattern,
              fmt::format("\"{:.60}\" is not a usable pattern: {}", pattern,
                          error.substr(0, error.find(": "))),
              "put a backslash before each of ( ) [ ] * + ? that stands for itself");
}

}  // namespace

std::unique_ptr<Pattern> CompilePattern(const Literal& pattern, Diagnostics& findings) {
  try {
    return Compile(pattern.text);
  } catch (const Error& error) {
    Diagnostic finding = error.diagnostic();
    finding.path = pattern.origin.path;
    finding.span = pattern.origin.span;
    findings.Add(std::move(finding));
    return nullptr;
  }
}

}  // namespace lakepact::contract
