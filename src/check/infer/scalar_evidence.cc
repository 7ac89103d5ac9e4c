#include "check/infer/scalar_evidence.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <algorithm>

#include "check/cast/caster.h"
#include "contract/physical_type.h"
#include "contract/reader.h"
#include "contract/storage_type.h"
#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::infer {
namespace {

using contract::DefaultType;
using contract::Type;
using contract::TypeKind;

std::optional<Type> OwnNumberType(const arrow::DataType& type) {
  if (arrow::is_integer(type.id())) {
    return Type{.kind = TypeKind::kInteger,
                .bits = type.bit_width(),
                .is_unsigned = arrow::is_unsigned_integer(type.id())};
  }
  if (arrow::is_floating(type.id())) {
    return Type{.kind = TypeKind::kFloat, .bits = std::max(type.bit_width(), 32)};
  }
  if (!arrow::is_decimal(type.id())) return std::nullopt;
  const auto& decimal = static_cast<const arrow::DecimalType&>(type);
  if (!contract::DecimalProblem(decimal.precision(), decimal.scale()).empty()) return std::nullopt;
  return Type{
      .kind = TypeKind::kDecimal, .precision = decimal.precision(), .scale = decimal.scale()};
}

// Whether a finer fraction may be dropped is left to the cast that confirms the type.
std::optional<DateTime> ParseCutToMicros(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  const size_t kept = point + 1 + contract::kDefaultTimePrecision;
  const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
  if (end <= kept) return ParseIsoDateTime(text);
  return ParseIsoDateTime(std::string(text).erase(kept, end - kept));
}

bool Casts(const columnar::ArrayPtr& values, Type type) {
  const contract::Field field{.type = std::move(type)};
  Diagnostics none;
  return cast::Caster(field, none).Cast(values).failed.empty();
}

}  // namespace

void ScalarEvidence::Widen(Kind kind) {
  const Kind low = std::min(kind, kind_);
  const Kind high = std::max(kind, kind_);
  const bool fits = low == high || low == Kind::kNone || high == Kind::kBinary ||
                    (low == Kind::kDate && high == Kind::kLocal);
  kind_ = fits ? high : Kind::kText;
}

void ScalarEvidence::AddText(std::string_view text, Place place) {
  if (kind_ >= Kind::kText) return;
  if (own_) own_.reset();
  text = Trim(text);
  Widen(Classify(text, /*quoted=*/place == Place::kJsonString));
  if (kind_ != Kind::kNumber) return;
  const size_t exponent = text.find_first_of("eE");
  const bool is_signed = exponent != std::string_view::npos &&
                         text.find_first_of("+-", exponent) != std::string_view::npos;
  has_float_syntax_ |= is_signed || text.contains('.');
  may_be_code_ |= exponent != std::string_view::npos && place == Place::kCell;
}

ScalarEvidence::Kind ScalarEvidence::Classify(std::string_view text, bool quoted) {
  // The cast also takes 0, 1 and single letters, which are as likely to be counts and codes.
  static constexpr std::string_view kBooleans[] = {"no", "yes", "false", "true"};
  if (!quoted && AddNumber(text)) return Kind::kNumber;
  if (const auto word = quoted ? std::nullopt : contract::FindName(text, kBooleans)) {
    convincing_ |= *word > 0;
    return Kind::kBoolean;
  }
  convincing_ = true;
  const std::optional<DateTime> moment = ParseCutToMicros(text);
  if (!moment) return Kind::kText;
  if (!moment->day) return moment->offset ? Kind::kText : Kind::kTime;
  if (!moment->time) return Kind::kDate;
  return moment->offset ? Kind::kZoned : Kind::kLocal;
}

// A number that starts with a plus or a needless zero is a code, such as a telephone number.
bool ScalarEvidence::AddNumber(std::string_view text) {
  static constexpr std::string_view kSpecial[] = {"nan", "inf", "infinity"};
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (!IsDecimalNumber(text)) {
    const bool special = contract::FindName(digits, kSpecial).has_value();
    floating_ |= special;
    return special;
  }
  const size_t whole = std::min(digits.find_first_of(".eE"), digits.size());
  if (text.starts_with('+') || (whole > 1 && digits.starts_with('0'))) return false;
  convincing_ = true;
  least_whole_digits_ = std::min(least_whole_digits_, static_cast<int>(whole));
  whole_digits_ = std::max(whole_digits_, static_cast<int>(whole));
  if (whole == digits.size()) {
    beyond_int64_ |= whole > 18 && !ParseInt64(text);
    beyond_double_ |= whole > 15;
  } else if (digits.find_first_of("eE") != std::string_view::npos) {
    floating_ = true;
  } else {
    const auto scale = static_cast<int>(digits.size() - whole - 1);
    least_scale_ = std::min(least_scale_, scale);
    most_scale_ = std::max(most_scale_, scale);
    // A double is printed with at most 17 digits and a point.
    beyond_double_ |= digits.size() - std::min(digits.find_first_not_of("0."), digits.size()) > 18;
  }
  return true;
}

void ScalarEvidence::AddType(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  convincing_ = true;
  if (const std::optional<Type> number = OwnNumberType(type)) {
    const bool same = own_ && own_->bits == number->bits && Describe(*own_) == Describe(*number);
    own_ = empty() || same ? number : std::nullopt;
    const bool is_integer = number->kind == TypeKind::kInteger;
    whole_digits_ = std::max(whole_digits_, is_integer ? 20 : number->precision - number->scale);
    most_scale_ = std::max(most_scale_, number->scale);
    floating_ |= number->kind == TypeKind::kFloat;
    beyond_int64_ |= number->precision > 18 || id == arrow::Type::UINT64;
    beyond_double_ |= number->kind == TypeKind::kDecimal;
    Widen(Kind::kNumber);
  } else if (id == arrow::Type::TIMESTAMP) {
    const bool zoned = !static_cast<const arrow::TimestampType&>(type).timezone().empty();
    Widen(zoned ? Kind::kZoned : Kind::kLocal);
  } else if (id == arrow::Type::BINARY || id == arrow::Type::FIXED_SIZE_BINARY) {
    Widen(Kind::kBinary);
  } else if (id == arrow::Type::TIME32 || id == arrow::Type::TIME64) {
    Widen(Kind::kTime);
  } else if (id == arrow::Type::DATE32) {
    Widen(Kind::kDate);
  } else {
    Widen(id == arrow::Type::BOOL ? Kind::kBoolean : Kind::kText);
  }
}

void ScalarEvidence::Confirm(const columnar::ArrayPtr& values, contract::Rounding rounding) {
  Type candidate = Candidate();
  if (contract::IsTemporal(candidate)) candidate.rounding = rounding;
  if (Casts(values, std::move(candidate))) return;
  Widen(Casts(values, DefaultType(TypeKind::kString)) ? Kind::kText : Kind::kBinary);
}

Type ScalarEvidence::type() const {
  if (kind_ == Kind::kNumber && may_be_code_ && !has_float_syntax_) {
    return DefaultType(TypeKind::kString);
  }
  return convincing_ || kind_ == Kind::kBinary ? Candidate() : DefaultType(TypeKind::kString);
}

Type ScalarEvidence::Candidate() const {
  switch (kind_) {
    case Kind::kBoolean:
      return DefaultType(TypeKind::kBoolean);
    case Kind::kNumber:
      return own_ ? *own_ : NumberType();
    case Kind::kDate:
      return DefaultType(TypeKind::kDate);
    case Kind::kTime:
      return DefaultType(TypeKind::kTime);
    case Kind::kLocal:
    case Kind::kZoned: {
      Type type = DefaultType(TypeKind::kTimestamp);
      type.has_timezone = kind_ == Kind::kZoned;
      return type;
    }
    default:
      return DefaultType(kind_ == Kind::kBinary ? TypeKind::kBinary : TypeKind::kString);
  }
}

Type ScalarEvidence::NumberType() const {
  if (!floating_ && most_scale_ == 0 && !beyond_int64_) return DefaultType(TypeKind::kInteger);
  const bool fixed_point =
      most_scale_ == 2 || (least_scale_ == most_scale_ && most_scale_ > 2 && most_scale_ <= 9);
  const int digits = whole_digits_ + most_scale_;
  const bool must_be_exact = beyond_double_ || beyond_int64_;
  if (!floating_ && (fixed_point || must_be_exact) && digits <= contract::kMaxDecimalPrecision) {
    // Later data may be larger, so leave room.
    return {.kind = TypeKind::kDecimal,
            .precision = digits <= 15 ? 18 : contract::kMaxDecimalPrecision,
            .scale = most_scale_};
  }
  return DefaultType(must_be_exact ? TypeKind::kString : TypeKind::kFloat);
}

}  // namespace lakepact::infer
