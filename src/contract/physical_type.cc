#include "contract/physical_type.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

#include "contract/type_names.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

using enum TypeKind;

constexpr int kMaxDepth = 64;

// ClickHouse's `Decimal64(2)` has its precision in its name. Zero for other names.
int64_t PrecisionInName(std::string_view name) {
  static constexpr std::pair<std::string_view, int> kPrecisions[] = {
      {"decimal32", 9}, {"decimal64", 18}, {"decimal128", 38}, {"decimal256", 76}};
  for (const auto& [known, precision] : kPrecisions) {
    if (name == known) return precision;
  }
  return 0;
}

// Whether the type's own system has such a decimal, though no table format does.
bool ExistsAtSource(std::string_view name, System system, int64_t precision, int64_t scale) {
  constexpr int64_t kMostDigits = 1000;
  if (precision < 1 || precision > kMostDigits || scale < -kMostDigits || scale > kMostDigits) {
    return false;
  }
  if (system == System::kPostgres) return true;
  if (system == System::kOracle) return precision <= kMaxDecimalPrecision;
  const bool is_wide = system == System::kMySql || name.contains("big") || name == "decimal256";
  return is_wide && scale >= 0 && scale <= precision;
}

// The decimal of at most 38 digits that comes closest. Whole digits go before a long fraction.
void FitDigits(int64_t precision, int64_t scale, Type& type) {
  const int64_t whole = std::clamp<int64_t>(precision - scale, 0, kMaxDecimalPrecision);
  const int64_t room = std::max<int64_t>(kMaxDecimalPrecision - whole, kOpenDecimalScale);
  type.scale = static_cast<int>(std::clamp<int64_t>(scale, 0, room));
  type.precision = std::min(static_cast<int>(whole) + type.scale, kMaxDecimalPrecision);
  type.is_implied = true;
}

bool IsWordCharacter(char c) { return !std::string_view(" \t\r\n<>()[],:\"'`").contains(c); }

class Parser {
 public:
  Parser(std::string_view text, System system) : rest_(text), system_(system) {}

  PhysicalType Parse() {
    PhysicalType result;
    Field field;
    const bool known = ParseInto(field, 0);
    if (!known) return result;
    if (!rest_.empty()) Fail(fmt::format("unexpected \"{:.20}\"", rest_));
    result.open_decimal = open_decimal_ && field.type.kind == kDecimal;
    result.type = std::move(field.type);
    result.problem = std::move(problem_);
    return result;
  }

 private:
  // Dropping the rest of the text ends every loop.
  void Fail(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
    rest_ = {};
  }

  bool Take(char c) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void Expect(char c) {
    if (!Take(c)) Fail(fmt::format("\"{}\" is missing", c));
  }

  // The closing bracket, if an opening one was taken.
  char Open() {
    if (Take('<')) return '>';
    return Take('(') ? ')' : '\0';
  }

  // A bare word or a quoted text, in which a doubled quote stands for itself.
  std::string Word() {
    for (const char quote : {'"', '`', '\''}) {
      if (!Take(quote)) continue;
      std::string word;
      while (true) {
        word += rest_.substr(0, rest_.find(quote));
        rest_.remove_prefix(std::min(rest_.find(quote), rest_.size()));
        Expect(quote);
        if (!rest_.starts_with(quote)) return word;
        word += quote;
        rest_.remove_prefix(1);
      }
    }
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, IsWordCharacter));
    rest_.remove_prefix(word.size());
    return word;
  }

  // Returns whether the name was known.
  bool ParseInto(Field& field, int depth) {
    if (depth > kMaxDepth) Fail(fmt::format("it is nested more than {} levels deep", kMaxDepth));
    const std::string_view start = Trim(rest_);
    const std::string name = AsciiLower(Word());
    if (name.empty()) Fail("a type name is missing");
    if ((name == "nullable" || name == "lowcardinality") && Take('(')) {
      const bool known = ParseInto(field, depth + 1);
      Expect(')');
      return known;
    }
    const Type* const found = FindTypeName(name, system_);
    if (found != nullptr) field.type = *found;
    const TypeKind kind = field.type.kind;
    if (kind == kObject || kind == kArray || kind == kMap) ParseChildren(field.type, depth + 1);
    ParseModifiers(name, field);
    // An export has to repeat the name, since nothing else gives the same type.
    if (field.type.is_implied) {
      field.physical_type = Trim(start.substr(0, start.size() - Trim(rest_).size()));
    }
    return ParseArraySuffixes(field, depth) || found != nullptr;
  }

  bool ParseArraySuffixes(Field& field, int depth) {
    bool any = false;
    while (Take('[')) {
      if (++depth > kMaxDepth) Fail("it has too many dimensions");
      Word();
      Expect(']');
      Type array{.kind = kArray};
      array.children.push_back({.name = "element",
                                .type = std::move(field.type),
                                .physical_type = std::exchange(field.physical_type, "")});
      field.type = std::move(array);
      ParseModifiers("", field);
      any = true;
    }
    return any;
  }

  void ParseChildren(Type& type, int depth) {
    const char close = Open();
    if (close == '\0' || Take(close)) return;
    std::unordered_set<std::string> names;
    do {
      Field& child = type.children.emplace_back();
      if (type.kind == kArray) child.name = "element";
      if (type.kind == kObject) {
        child.name = Word();
        if (child.name.empty() || !names.insert(child.name).second) {
          Fail("each member needs a name of its own");
        }
        Take(':');
      }
      ParseInto(child, depth);
    } while (Take(','));
    Expect(close);
    if (type.kind == kArray && type.children.size() != 1) Fail("an array has one element type");
    if (type.kind == kMap && type.children.size() != 2) Fail("a map has a key and a value type");
    if (!problem_.empty()) type.children.clear();
    if (type.kind == kMap && !type.children.empty()) {
      type = MapOf(std::move(type.children[0]), std::move(type.children[1]));
    }
  }

  // The arguments and words after a name, as in `timestamp(3) with time zone not null`.
  void ParseModifiers(std::string_view name, Field& field) {
    std::vector<std::string> arguments;
    std::string words = " ";
    while (true) {
      if (const char close = Open()) {
        do {
          arguments.push_back(Word());
          while (!Word().empty()) continue;  // As in `varchar2(10 char)`.
        } while (Take(','));
        Expect(close);
      } else if (rest_.starts_with('\'') || rest_.starts_with('"')) {
        Word();  // A comment.
      } else if (const std::string word = Word(); !word.empty()) {
        words += AsciiLower(word) + " ";
      } else {
        break;
      }
    }
    Type& type = field.type;
    if (words.contains(" not null ")) field.required = true;
    field.nullable = !field.required;
    if (type.kind == kInteger && words.contains(" unsigned ")) type.is_unsigned = true;
    if (name == "long" && words.contains(" raw ")) type = {.kind = kBinary};
    if (type.kind == kTime || type.kind == kTimestamp) {
      if (words.contains(" time zone ")) {
        type.has_timezone = !words.contains(" without ");
        type.is_implied = type.epoch.has_value();
        type.has_implied_zone = false;
      }
    }
    ApplyArguments(name, arguments, type);
  }

  void ApplyArguments(std::string_view name, const std::vector<std::string>& arguments,
                      Type& type) {
    if (type.kind == kDecimal) return ApplyDigits(name, arguments, type);
    if (arguments.empty()) return;
    const int64_t number = ParseInt64(arguments.back()).value_or(-1);
    if (name == "float" && !type.is_implied && arguments.size() == 1 && number > 0 &&
        number <= 24) {
      type.bits = 32;
    }
    if (type.kind == kVector && number > 0 && number <= INT32_MAX) {
      type.dimensions = static_cast<int>(number);
    }
    if ((type.kind == kTime || type.kind == kTimestamp) && number >= 0) {
      type.precision = static_cast<int>(std::min<int64_t>(number, 9));
    }
  }

  void ApplyDigits(std::string_view name, const std::vector<std::string>& arguments, Type& type) {
    if (arguments.empty() ||
        (arguments.size() == 1 && (arguments[0] == "*" || arguments[0].empty()))) {
      if (type.precision > 0) return;
      open_decimal_ = true;
      return FitDigits(kMaxDecimalPrecision, kOpenDecimalScale, type);
    }
    std::optional<int64_t> precision =
        arguments[0] == "*" ? kMaxDecimalPrecision : ParseInt64(arguments[0]);
    std::optional<int64_t> scale = arguments.size() > 1 ? ParseInt64(arguments[1]) : 0;
    if (arguments.size() == 1 && PrecisionInName(name) > 0) {
      scale = std::exchange(precision, PrecisionInName(name));
    }
    if (!precision || !scale || arguments.size() > 2) {
      return Fail("a decimal takes a precision and a scale, both whole numbers");
    }
    if (std::string problem = DecimalProblem(*precision, *scale); !problem.empty()) {
      if (!ExistsAtSource(name, system_, *precision, *scale)) return Fail(std::move(problem));
      FitDigits(*precision, *scale, type);
      open_decimal_ = type.scale < *scale || type.precision - type.scale < *precision - *scale;
      return;
    }
    type.precision = static_cast<int>(*precision);
    type.scale = static_cast<int>(*scale);
    // With its digits, a name that every system knows leaves nothing to imply.
    const Type* const common = FindTypeName(name, System::kNone);
    if (common != nullptr && common->kind == kDecimal) type.is_implied = common->is_implied;
  }

  std::string_view rest_;
  System system_;
  std::string problem_;
  bool open_decimal_ = false;
};

}  // namespace

PhysicalType ParsePhysicalType(std::string_view text, System system) {
  return text.empty() ? PhysicalType{} : Parser(text, system).Parse();
}

void SettleKeyType(std::string_view physical_type, Type& type) {
  if (type.is_implied && EqualsIgnoreAsciiCase(physical_type, "number")) type.scale = 0;
}

std::string DecimalProblem(int64_t precision, int64_t scale) {
  if (precision < 1 || precision > kMaxDecimalPrecision) {
    return fmt::format("a decimal has 1 to {} digits, not {}", kMaxDecimalPrecision, precision);
  }
  if (scale < 0 || scale > precision) {
    return fmt::format("a decimal of {0} digits has a scale of 0 to {0}, not {1}", precision,
                       scale);
  }
  return {};
}

Type DefaultType(TypeKind kind) {
  if (kind == kTime || kind == kTimestamp) {
    return {.kind = kind, .precision = kDefaultTimePrecision, .has_timezone = kind == kTimestamp};
  }
  return {.kind = kind, .element_type = kind == kVector ? "float32" : ""};
}

Type MapOf(Field key, Field value) {
  key.name = "key";
  key.required = true;
  key.nullable = false;
  value.name = "value";
  Type map{.kind = kMap};
  map.children.push_back(std::move(key));
  map.children.push_back(std::move(value));
  return map;
}

}  // namespace lakepact::contract
