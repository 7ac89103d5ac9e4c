#include "check/dialect/patterns.h"

#include <arrow/array/array_primitive.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <cctype>
#include <functional>

#include "contract/pattern.h"
#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/sql/faults.h"

namespace lakepact::dialect {
namespace {

// Java's regular expressions and their kin, as against POSIX's and RE2.
constexpr Systems kLikeJava = kMySql | kDatabricks | kTrino;
// Of alternatives that match at one place, these take the longest and not the first.
constexpr Systems kLongestMatch = kPostgres | kRedshift | kSnowflake | kUnknown;
// In these systems é counts as a letter. In the next set it may, though in Trino only beside \b.
constexpr Systems kAnyScript = kPostgres | kMySql | kOracle;
constexpr Systems kUnsureScript = kRedshift | kTrino | kUnknown;

struct Class {
  std::string_view name;
  std::string_view ascii;
  std::string_view any_script;
};

constexpr std::string_view kWideSpaces =
    R"(\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000})";
constexpr Class kClasses[] = {
    {"digit", "0-9", "0-9"},
    {"xdigit", "0-9A-Fa-f", "0-9A-Fa-f"},
    {"alpha", "A-Za-z", R"(\p{L})"},
    {"upper", "A-Z", R"(\p{Lu})"},
    {"lower", "a-z", R"(\p{Ll})"},
    {"alnum", "0-9A-Za-z", R"(\p{L}\p{Nd})"},
    {"word", "0-9A-Za-z_", R"(\p{L}\p{Nd}_)"},
    {"space", R"(\t-\r )", kWideSpaces},
    {"blank", R"(\t )", R"(\t )"},
    {"punct", R"(!-\x2F:-@\x5B-\x60\x7B-~)", R"(\p{P}\p{S})"},
    {"print", " -~", R"(\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs})"},
    {"cntrl", R"(\x00-\x1F\x7F)", R"(\p{Cc})"},
};

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::string Escaped(char c) {
  return IsAlphanumeric(c) || (c & 0x80) != 0 ? std::string(1, c) : fmt::format("\\x{:02X}", c);
}

const std::string& LiteralOf(const Builder& builder, const Value& pattern) {
  if (pattern.literal && pattern.kind() == SqlType::Kind::kText) return *pattern.literal;
  builder.dialect().Refuse("a pattern that is not a literal string");
}

// Rewrites a server's regular expression as one that `CompilePattern` reads the same way.
class Rewriter {
 public:
  Rewriter(const Dialect& dialect, std::string_view pattern, bool extracts)
      : dialect_(dialect), rest_(pattern), extracts_(extracts) {}

  std::string Rewrite() {
    if (Take("(?i)")) out_ += "(?i)";
    while (!rest_.empty()) Step();
    return out_;
  }

  bool depends_on_script() const { return depends_on_script_; }

 private:
  bool Take(std::string_view prefix) { return TakePrefix(rest_, prefix); }

  char Next() {
    if (rest_.empty()) Refuse("an end that comes too early");
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  [[noreturn]] void Refuse(std::string_view what) const {
    dialect_.Refuse(fmt::format("a regular expression with {}", what));
  }

  void Step() {
    const char c = Next();
    if (c == '\\') {
      out_ += Escape(/*in_class=*/false);
    } else if (c == '[') {
      Brackets();
    } else if (c == '.') {
      out_ += dialect_.Is(kMySql | kDatabricks)
                  ? "."
                  : (dialect_.Is(kPostgres | kRedshift) ? "[^]" : R"([^\n])");
    } else if (c == '$' && dialect_.Is(kLikeJava)) {
      // It also matches before a last line break.
      if (extracts_) Refuse("$ in a function that gives or replaces the match");
      out_ += dialect_.Is(kTrino) ? R"(\n?$)" : R"((?:\r\n|[\n\r])?$)";
    } else if (c == '(' && Take("?")) {
      if (rest_.empty() || !std::string_view(":=!<").contains(rest_.front())) Refuse("flags");
      out_ += "(?";
    } else if (c == '|' && extracts_ && dialect_.Is(kLongestMatch)) {
      Refuse("alternatives in a function that gives or replaces the match");
    } else {
      out_ += c;
    }
  }

  std::string_view Members(std::string_view name) {
    const auto* const found = std::ranges::find(kClasses, name, &Class::name);
    if (found == std::end(kClasses)) Refuse(fmt::format("the class [:{}:]", name));
    depends_on_script_ =
        depends_on_script_ || (found->ascii != found->any_script && !dialect_.Is(kTrino));
    return dialect_.Is(kAnyScript) ? found->any_script : found->ascii;
  }

  void Brackets() {
    out_ += Take("^") ? "[^" : "[";
    if (Take("]")) out_ += "\\]";
    while (!Take("]")) {
      if (!dialect_.Is(kDatabricks | kTrino) && Take("[:")) {
        const std::string_view name = rest_.substr(0, rest_.find(":]"));
        out_ += Members(name);
        rest_.remove_prefix(name.size());
        Take(":]");
      } else if ((dialect_.Is(kLikeJava) && (Take("[") || Take("&&"))) || Take("[.") ||
                 Take("[=")) {
        Refuse("a class inside a class");
      } else if (Take("\\")) {
        // To Oracle, a backslash in brackets stands for itself.
        out_ += dialect_.Is(kOracle) ? "\\\\" : Escape(/*in_class=*/true);
      } else {
        out_ += Next();
      }
    }
    out_ += ']';
  }

  std::string Shorthand(char letter, bool in_class) {
    const bool is_negated = letter < 'a';
    const char lower = static_cast<char>(letter | 0x20);
    std::string_view members = Members(lower == 'd' ? "digit" : (lower == 's' ? "space" : "word"));
    if (lower == 'd' && dialect_.Is(kMySql | kOracle)) members = R"(\p{Nd})";
    if (!in_class) return fmt::format("[{}{}]", is_negated ? "^" : "", members);
    if (is_negated) Refuse(fmt::format("\\{} in brackets", letter));
    // A dash after it makes no range.
    return fmt::format("{}{}", members, rest_.starts_with('-') ? "\\" : "");
  }

  // `b` is either edge of a word, `m` its start and `M` its end.
  std::string WordEdge(char which) {
    const std::string word = fmt::format("[{}]", Members("word"));
    depends_on_script_ = true;
    if (!dialect_.Is(kAnyScript)) return "\\b";
    const std::string start = fmt::format("(?<!{0})(?={0})", word);
    const std::string end = fmt::format("(?<={0})(?!{0})", word);
    return which == 'b' ? fmt::format("(?:{}|{})", start, end) : (which == 'm' ? start : end);
  }

  std::string Escape(bool in_class) {
    const char c = Next();
    const auto is = [c](std::string_view letters) { return letters.contains(c); };
    if (!IsAlphanumeric(c) && !(is("<>") && dialect_.Is(kRedshift | kSnowflake | kUnknown)))
      return Escaped(c);
    if (is("dDsSwW")) return Shorthand(c, in_class);
    const bool is_common = is("tnrf") && !dialect_.Is(kOracle | kUnknown);
    if (is_common || (is("pP") && rest_.starts_with('{') && dialect_.Is(kLikeJava | kBigQuery)))
      return {'\\', c};
    if (in_class) Refuse(fmt::format("\\{} in brackets", c));
    if (is("ymM") && dialect_.Is(kPostgres)) return WordEdge(c == 'y' ? 'b' : c);
    if (c == 'b' && dialect_.Is(kLikeJava | kBigQuery | kSnowflake)) return WordEdge(c);
    if (is("123456789") && dialect_.Is(kLikeJava | kPostgres | kOracle)) return {'\\', c};
    if (c == 'A' && !dialect_.Is(kUnknown)) return "^";
    if (c == (dialect_.Is(kPostgres) ? 'Z' : 'z') && !dialect_.Is(kUnknown)) return "$";
    Refuse(fmt::format("\\{}", c));
  }

  const Dialect& dialect_;
  std::string_view rest_;
  bool extracts_;
  bool depends_on_script_ = false;
  std::string out_;
};

std::shared_ptr<const contract::Pattern> Compile(const std::string& rewritten,
                                                 const Value& written) {
  Diagnostics findings;
  if (auto compiled = contract::CompilePattern({rewritten}, findings)) return compiled;
  const Diagnostic& finding = findings.all().front();
  throw Error(codes::kInvalidSql, fmt::format("{:.60} is not a usable pattern", written.sql),
              finding.hint);
}

// Gives 1 where the pattern occurs, 0 where it does not, and -1 where the search gave up.
sql::ColumnFunction Searching(std::shared_ptr<const contract::Pattern> pattern) {
  return [pattern = std::move(pattern)](const columnar::ArrayPtr& texts) {
    const columnar::ValueBytes values(*texts);
    std::vector<int8_t> results(texts->length());
    for (int64_t row = 0; row < texts->length(); ++row) {
      const std::optional<bool> found = texts->IsValid(row) ? pattern->Search(values[row]) : false;
      results[row] = found ? static_cast<int8_t>(*found) : int8_t{-1};
    }
    return columnar::WithNulls(std::make_shared<arrow::Int8Array>(
                                   texts->length(), arrow::Buffer::FromVector(std::move(results))),
                               columnar::NullRows(*texts));
  };
}

Value Match(const Builder& builder, const Value& text, const std::string& rewritten,
            const Value& written) {
  const auto compiled = Compile(rewritten, written);
  if (const re2::RE2* const linear = compiled->linear()) {
    return builder.Make("regexp_matches($1, $2)", {text, Value::Text(linear->pattern())});
  }
  const std::string name = fmt::format("lakepact_search_{:x}", std::hash<std::string>()(rewritten));
  builder.engine().Define(name, arrow::int8(), Searching(compiled));
  return builder.Make(sql::Unless(name + "($1) < 0", sql::Fault::kMatchLimit, name + "($1) = 1"),
                      {text});
}

std::string Whole(std::string_view pattern) { return fmt::format("^(?:{})$", pattern); }

}  // namespace

Value Search(const Builder& builder, const Value& text, const Value& pattern,
             std::string_view flags) {
  if (flags.find_first_not_of("icw") != flags.npos) {
    builder.dialect().Refuse("a regular expression with flags other than i and c");
  }
  Rewriter rewriter(builder.dialect(), LiteralOf(builder, pattern), /*extracts=*/false);
  std::string rewritten = rewriter.Rewrite();
  if (flags.contains('w')) rewritten = Whole(rewritten);
  const size_t last = flags.find_last_of("ic");
  if (last != flags.npos && flags[last] == 'i') rewritten.insert(0, "(?i)");
  Value found = Match(builder, text, rewritten, pattern);
  if (!rewriter.depends_on_script() || !builder.Is(kUnsureScript)) return found;
  return builder.Make(sql::Unless("strlen($1) > length($1)", sql::Fault::kUnsureSpelling, "$2"),
                      {text, found});
}

Value ForExtraction(const Builder& builder, const Value& pattern) {
  Rewriter rewriter(builder.dialect(), LiteralOf(builder, pattern), /*extracts=*/true);
  const auto compiled = Compile((builder.Is(kMySql) ? "(?i)" : "") + rewriter.Rewrite(), pattern);
  if (compiled->linear() == nullptr ||
      (rewriter.depends_on_script() && builder.Is(kUnsureScript))) {
    builder.dialect().Refuse(fmt::format("what {:.60} matches", pattern.sql),
                             "only test whether it matches");
  }
  return Value::Text(compiled->linear()->pattern());
}

// Where the longest match counts, a repeated group or a lazy quantifier can give another one.
Value ForGroups(const Builder& builder, const Value& pattern) {
  const std::string& text = LiteralOf(builder, pattern);
  const auto is_used = [&](std::string_view mark) {
    for (size_t at = text.find(mark); at != text.npos; at = text.find(mark, at + 1)) {
      const size_t backslashes = at - (text.substr(0, at).find_last_not_of('\\') + 1);
      if (backslashes % 2 == 0) return true;
    }
    return false;
  };
  if (builder.Is(kLongestMatch) &&
      std::ranges::any_of(Split(")? )* )+ ){ *? +? ?? }?", ' '), is_used)) {
    builder.dialect().Refuse("the match of a pattern with a repeated group or a lazy quantifier");
  }
  return ForExtraction(builder, pattern);
}

Value Similar(const Builder& builder, const Value& text, const Value& pattern) {
  std::string regular;
  bool in_class = false;
  bool is_escaped = false;
  for (const char c : LiteralOf(builder, pattern)) {
    if (is_escaped || in_class) {
      regular += c;
    } else if (c == '%' || c == '_') {
      regular += c == '%' ? ".*" : ".";
    } else {
      regular += std::string_view(".^$").contains(c) ? std::string{'\\', c} : std::string{c};
    }
    // The bracket that ends [:alpha:] does not end the class.
    if (!is_escaped && (c == '[' || (c == ']' && !regular.ends_with(":]")))) in_class = c == '[';
    is_escaped = c == '\\' && !is_escaped;
  }
  return Search(builder, text, Value::Text(regular), "w");
}

Value LikeWithClasses(const Builder& builder, const Value& text, const Value& pattern,
                      std::string_view escape) {
  std::string regular;
  for (std::string_view rest = LiteralOf(builder, pattern); !rest.empty(); rest.remove_prefix(1)) {
    const size_t close = rest.starts_with('[') ? rest.find(']') : rest.npos;
    const bool is_escaped =
        rest.size() > escape.size() && !escape.empty() && TakePrefix(rest, escape);
    if (!is_escaped && close != rest.npos) {
      const std::string_view members = rest.substr(1, close - 1);
      regular += '[';
      for (const char c : members) regular += c == '-' || c == '^' ? std::string{c} : Escaped(c);
      regular += ']';
      // Accented letters sort among the others.
      if (const size_t range = regular.size() - 1;
          members.contains("a-z") || members.contains("A-Z")) {
        regular.insert(regular.find_last_not_of('-', range - 1) + 1,
                       R"(\u00DF-\u00F6\u00F8-\u017F)");
      }
      rest.remove_prefix(close);
    } else if (!is_escaped && (rest.front() == '%' || rest.front() == '_')) {
      regular += rest.front() == '%' ? "[^]*" : "[^]";
    } else {
      regular += Escaped(rest.front());
    }
  }
  return Match(builder, text, "(?i)" + Whole(regular + " *"), pattern);
}

}  // namespace lakepact::dialect
