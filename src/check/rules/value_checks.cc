#include "check/rules/value_checks.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <unordered_set>

#include "check/rules/string_formats.h"
#include "contract/ascii_automaton.h"
#include "contract/pattern.h"
#include "contract/storage_type.h"
#include "support/base/number.h"
#include "support/base/origin.h"
#include "support/base/pool.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::rules {
namespace {

using cast::Column;
using columnar::Rows;
using contract::TypeKind;

ValueCheck Unusable(const contract::Literal& literal, std::string_view wanted,
                    Diagnostics& findings) {
  findings.Add(
      At(literal.origin, {.code = codes::kUnusableOption,
                          .message = fmt::format("\"{}\" is not a {}", literal.text, wanted),
                          .hint = "write it the way a value of this field is written"}));
  return nullptr;
}

bool IsExactNumber(const contract::Type& type) {
  return type.kind == TypeKind::kInteger || type.kind == TypeKind::kDecimal;
}

// The bound may be finer than the type: a minimum of 0.5 on integers means 1.
ValueCheck IntegerBound(Number::Scaled limit, bool exclusive, Side side) {
  const Int128 lowest = limit.floor + (exclusive || !limit.exact ? 1 : 0);
  const Int128 highest = limit.floor - (exclusive && limit.exact ? 1 : 0);
  return [=](const Column& column) {
    return side == Side::kMinimum ? columnar::SelectOutside(*column.values, lowest, kMaxDecimal)
                                  : columnar::SelectOutside(*column.values, -kMaxDecimal, highest);
  };
}

// NaN is within no bound.
template <typename T>
bool Within(const T& value, const T& limit, bool exclusive, Side side) {
  if (side == Side::kMinimum) return exclusive ? value > limit : value >= limit;
  return exclusive ? value < limit : value <= limit;
}

template <typename T>
ValueCheck FloatBound(T limit, bool exclusive, Side side) {
  return [=](const Column& column) {
    return columnar::SelectValues<T>(
        *column.values, [&](T value) { return !Within(value, limit, exclusive, side); });
  };
}

ValueCheck TemporalBound(const columnar::ArrayPtr& limit, bool exclusive, Side side) {
  switch (limit->type_id()) {
    case arrow::Type::DATE32:
      return IntegerBound({.floor = *limit->data()->GetValues<int32_t>(1)}, exclusive, side);
    case arrow::Type::TIMESTAMP:
      return IntegerBound({.floor = *limit->data()->GetValues<int64_t>(1)}, exclusive, side);
    default:  // Times are stored in a spelling that sorts.
      return [=](const Column& column) {
        const std::string_view time = columnar::ValueBytes(*limit)[0];
        return columnar::SelectBytes(*column.values, [&](std::string_view value) {
          return !Within(value, time, exclusive, side);
        });
      };
  }
}

// A float stands for its shortest decimal spelling, so 0.3 is a multiple of 0.1.
ValueCheck FloatMultiple(const Number& step) {
  const int scale = static_cast<int>(step.fraction_digits());
  return [scale, units = step.Scale(scale).floor](const Column& column) {
    return columnar::SelectBytes(*columnar::ToText(column.values), [&](std::string_view text) {
      const std::optional<Int128> value = ParseDecimal(text, scale);
      return !value || *value % units != 0;
    });
  };
}

int64_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

bool IsText(const arrow::Array& array) {
  return array.type_id() == arrow::Type::STRING || array.type_id() == arrow::Type::DICTIONARY;
}

class ByteSet {
 public:
  void Add(std::string_view value) {
    list_.emplace_back(value);
    set_.emplace(value);
  }
  bool Has(std::string_view value) const {
    return list_.size() <= 8 ? std::ranges::contains(list_, value) : set_.contains(value);
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::vector<std::string> list_;
  std::unordered_set<std::string, Hash, std::equal_to<>> set_;
};

}  // namespace

ValueCheck BoundCheck(const cast::Caster& caster, const contract::Bound& bound, Side side,
                      Diagnostics& findings) {
  const contract::Type& type = caster.field().type;
  if (contract::IsTemporal(type)) {
    const columnar::ArrayPtr limit = caster.scalar()->CastLiteral(bound.value.text);
    if (!limit) return Unusable(bound.value, contract::Describe(type), findings);
    return TemporalBound(limit, bound.exclusive, side);
  }
  if (!IsExactNumber(type) && type.kind != TypeKind::kFloat) return nullptr;
  const std::optional<Number> limit = Number::Parse(bound.value.text);
  if (!limit) return Unusable(bound.value, "number", findings);
  if (IsExactNumber(type)) return IntegerBound(limit->Scale(type.scale), bound.exclusive, side);
  const double nearest = limit->ToDouble();
  if (type.bits != 32) return FloatBound(nearest, bound.exclusive, side);
  // A float stands for its shortest spelling, which may lie on either side of the bound.
  const auto narrow = static_cast<float>(nearest);
  const std::optional<Number> spelt = Number::Parse(fmt::format("{}", narrow));
  const bool is_outside =
      !spelt || *spelt == *limit ? bound.exclusive : (*spelt < *limit) == (side == Side::kMinimum);
  return FloatBound(narrow, is_outside, side);
}

ValueCheck MultipleCheck(const cast::Caster& caster, const contract::Literal& step,
                         Diagnostics& findings) {
  const contract::Type& type = caster.field().type;
  if (!IsExactNumber(type) && type.kind != TypeKind::kFloat) return nullptr;
  const std::optional<Number> number = Number::Parse(step.text);
  if (!number || number->sign() <= 0 || number->fraction_digits() > 38) {
    return Unusable(step, "number above zero", findings);
  }
  if (type.kind == TypeKind::kFloat) return FloatMultiple(*number);
  // A step finer than the type, such as 2.5 on integers, is reduced to the type's units: 5.
  const int scale = std::max(type.scale, static_cast<int>(number->fraction_digits()));
  Int128 units = number->Scale(scale).floor;
  for (int extra = type.scale; extra < scale; ++extra) {
    if (units % 2 == 0) units /= 2;
    if (units % 5 == 0) units /= 5;
  }
  return [units](const Column& column) {
    return columnar::SelectIntegers(*column.values,
                                    [&](Int128 value) { return value % units != 0; });
  };
}

ValueCheck LengthCheck(const contract::Type& type, int64_t limit, Side side) {
  if (type.kind != TypeKind::kString && type.kind != TypeKind::kBinary) return nullptr;
  return [limit, side, is_text = type.kind == TypeKind::kString](const Column& column) {
    return columnar::SelectBytes(*column.values, [&](std::string_view value) {
      if (side == Side::kMaximum && std::ssize(value) <= limit) return false;
      return !Within(is_text ? CountCharacters(value) : std::ssize(value), limit, false, side);
    });
  };
}

ValueCheck PatternCheck(const contract::Literal& pattern, Diagnostics& findings) {
  const auto compiled = contract::CompilePattern(pattern, findings);
  if (!compiled) return nullptr;
  // Threads that share an RE2 contend for its lock on every match.
  const auto pool = std::make_shared<Pool<contract::Pattern>>([pattern] {
    Diagnostics none;
    return contract::CompilePattern(pattern, none);
  });
  const re2::RE2* const linear = compiled->linear();
  auto quick =
      linear != nullptr ? contract::AsciiAutomaton::Build(linear->pattern()) : std::nullopt;
  return [pool, quick = std::move(quick)](const Column& column) {
    const auto text = IsText(*column.values) ? column.values : columnar::ToText(column.values);
    return pool->With([&](const contract::Pattern& expression) {
      return columnar::SelectBytes(*text, [&](std::string_view value) {
        if (const auto matches = quick ? quick->Matches(value) : std::nullopt) return !*matches;
        // A search that gave up has not shown the value to be valid.
        return !expression.Search(value).value_or(false);
      });
    });
  };
}

ValueCheck FormatCheck(std::string_view format) {
  const FormatTest test = FindStringFormat(format);
  if (test == nullptr) return nullptr;
  return [test](const Column& column) {
    return columnar::SelectBytes(*column.values,
                                 [&](std::string_view text) { return !test(text); });
  };
}

ValueCheck ListedCheck(const cast::Caster& caster, const std::vector<contract::Literal>& listed,
                       bool pick_listed) {
  if (!caster.scalar()) return nullptr;
  ByteSet typed;
  ByteSet spelled;
  for (const contract::Literal& literal : listed) {
    spelled.Add(literal.text);
    if (const auto value = caster.scalar()->CastLiteral(literal.text)) {
      typed.Add(columnar::ValueBytes(*value)[0]);
    }
  }
  return [typed, spelled, pick_listed](const Column& column) {
    const auto pick = [&](const ByteSet& set, const arrow::Array& values) {
      return columnar::SelectBytes(values,
                                   [&](std::string_view v) { return set.Has(v) == pick_listed; });
    };
    if (column.failed.empty()) return pick(typed, *column.values);
    Rows uncast = pick(spelled, *columnar::ToText(columnar::Take(column.raw, column.failed)));
    for (int32_t& position : uncast) position = column.failed[position];
    return columnar::Union(pick(typed, *column.values), uncast);
  };
}

ValueCheck Either(ValueCheck a, ValueCheck b) {
  if (!a || !b) return a ? a : b;
  return [a = std::move(a), b = std::move(b)](const Column& column) {
    return columnar::Union(a(column), b(column));
  };
}

Rows PickNulls(const Column& column) {
  return columnar::Difference(
      columnar::Difference(columnar::NullRows(*column.values), column.failed),
      column.without_parent);
}

}  // namespace lakepact::rules
