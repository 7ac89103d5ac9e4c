#include "support/columnar/to_text.h"

#include <arrow/array/builder_binary.h>
#include <arrow/scalar.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <algorithm>
#include <functional>

#include "support/base/ascii.h"
#include "support/base/calendar.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/infinity.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/uuids.h"

namespace lakepact::columnar {
namespace {

// Appends the text of one row that is not null.
using Printer = std::function<void(int64_t, std::string&)>;

template <typename T, typename Format>
Printer PrintValues(const ArrayPtr& array, Format format) {
  return [array, format, values = ValueBytes(*array)](int64_t i, std::string& out) {
    T value{};
    values[i].copy(reinterpret_cast<char*>(&value), sizeof value);
    out += format(value);
  };
}

template <typename T>
Printer PrintNumbers(const ArrayPtr& array) {
  return PrintValues<T>(array, [](T value) { return fmt::format("{}", value); });
}

int64_t TicksPerSecond(arrow::TimeUnit::type unit) {
  return static_cast<int64_t>(PowerOfTen(3 * static_cast<int>(unit)));
}

template <typename T>
Printer PrintTimes(const ArrayPtr& array) {
  const int64_t ticks = TicksPerSecond(static_cast<const arrow::TimeType&>(*array->type()).unit());
  return PrintValues<T>(array, [ticks](T value) { return FormatTime(value, ticks); });
}

template <typename T, typename Format>
Printer PrintMoments(const ArrayPtr& array, Format format) {
  return PrintValues<T>(array, [format](T count) -> std::string {
    if (IsInfinite(count)) return count > 0 ? "infinity" : "-infinity";
    std::string text = format(count);
    // ISO 8601 wants a sign before a year of more than four digits.
    if (count > 0 && text[4] != '-') text.insert(0, "+");
    return text;
  });
}

Printer UuidPrinter(const ArrayPtr& bytes) {
  return [bytes, values = ValueBytes(*bytes)](int64_t i, std::string& out) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    const std::string_view uuid = values[i];
    for (size_t at = 0; at < uuid.size(); ++at) {
      if (at == 4 || at == 6 || at == 8 || at == 10) out += '-';
      const auto byte = static_cast<unsigned char>(uuid[at]);
      out += kDigits[byte >> 4];
      out += kDigits[byte & 0xF];
    }
  };
}

Printer ScalarPrinter(const ArrayPtr& array) {
  switch (array->type_id()) {
    case arrow::Type::BOOL:
      return [array](int64_t i, std::string& out) {
        out += static_cast<const arrow::BooleanArray&>(*array).Value(i) ? "true" : "false";
      };
    case arrow::Type::INT8:
    case arrow::Type::INT16:
    case arrow::Type::INT32:
    case arrow::Type::INT64:
      return PrintNumbers<int64_t>(TryCast(array, arrow::int64()));
    case arrow::Type::UINT8:
    case arrow::Type::UINT16:
    case arrow::Type::UINT32:
    case arrow::Type::UINT64:
      return PrintNumbers<uint64_t>(TryCast(array, arrow::uint64()));
    case arrow::Type::HALF_FLOAT:
    case arrow::Type::FLOAT:
      return PrintNumbers<float>(TryCast(array, arrow::float32()));
    case arrow::Type::DOUBLE:
      return PrintNumbers<double>(array);
    case arrow::Type::DECIMAL128: {
      const int scale = static_cast<const arrow::DecimalType&>(*array->type()).scale();
      return PrintValues<Int128>(array, [scale](Int128 n) { return FormatDecimal(n, scale); });
    }
    case arrow::Type::DATE32:
      return PrintMoments<int32_t>(array, FormatDate);
    case arrow::Type::TIME32:
      return PrintTimes<int32_t>(array);
    case arrow::Type::TIME64:
      return PrintTimes<int64_t>(array);
    case arrow::Type::TIMESTAMP: {
      const auto& type = static_cast<const arrow::TimestampType&>(*array->type());
      return PrintMoments<int64_t>(
          array, [ticks = TicksPerSecond(type.unit()), zone = type.timezone().empty() ? "" : "Z"](
                     int64_t value) { return FormatTimestamp(value, ticks) + zone; });
    }
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return
          [array, values = ValueBytes(*array)](int64_t i, std::string& out) { out += values[i]; };
    default:
      return
          [array](int64_t i, std::string& out) { out += Unwrap(array->GetScalar(i))->ToString(); };
  }
}

Printer Quoted(Printer print) {
  return [print = std::move(print)](int64_t i, std::string& out) {
    std::string text;
    print(i, text);
    AppendJsonString(text, out);
  };
}

Printer JsonPrinter(const ArrayPtr& source, NullFields null_fields);

Printer StructPrinter(const ArrayPtr& array, NullFields null_fields) {
  const std::vector<ArrayPtr> fields = Split(array).children;
  std::vector<Printer> printers;
  printers.reserve(fields.size());
  for (const ArrayPtr& field : fields) printers.push_back(JsonPrinter(field, null_fields));
  return [=](int64_t i, std::string& out) {
    const size_t start = out.size() + 1;
    out += '{';
    for (int field = 0; field < std::ssize(fields); ++field) {
      if (null_fields == NullFields::kOmit && fields[field]->IsNull(i)) continue;
      if (out.size() > start) out += ',';
      AppendJsonString(array->type()->field(field)->name(), out);
      out += ':';
      printers[field](i, out);
    }
    out += '}';
  };
}

// Lists, and maps as objects.
Printer CollectionPrinter(const ArrayPtr& array, NullFields null_fields) {
  NestedParts parts = Split(array);
  const bool is_map = parts.children.size() == 2;
  Printer key = is_map ? Quoted(ScalarPrinter(ToText(parts.children.front()))) : nullptr;
  Printer value = JsonPrinter(parts.children.back(), null_fields);
  return [offsets = std::move(parts.offsets), key = std::move(key), value = std::move(value)](
             int64_t i, std::string& out) {
    out += key ? '{' : '[';
    for (int32_t item = offsets[i]; item < offsets[i + 1]; ++item) {
      if (item > offsets[i]) out += ',';
      if (key) {
        key(item, out);
        out += ':';
      }
      value(item, out);
    }
    out += key ? '}' : ']';
  };
}

Printer JsonValuePrinter(const ArrayPtr& array, NullFields null_fields) {
  const arrow::Type::type id = array->type_id();
  if (id == arrow::Type::STRUCT) return StructPrinter(array, null_fields);
  if (arrow::is_nested(id)) return CollectionPrinter(array, null_fields);
  Printer print = ScalarPrinter(array);
  if (id == arrow::Type::BOOL || arrow::is_integer(id) || arrow::is_decimal(id)) return print;
  if (!arrow::is_floating(id)) return Quoted(print);
  return [print](int64_t i, std::string& out) {
    std::string text;
    print(i, text);
    // JSON has no spelling for "nan" and "inf".
    out += text.contains('n') ? '"' + text + '"' : text;
  };
}

Printer JsonPrinter(const ArrayPtr& source, NullFields null_fields) {
  const ArrayPtr array = IsUuid(*source->type()) ? ToText(source) : Plain(source);
  return [array, print = JsonValuePrinter(array, null_fields)](int64_t i, std::string& out) {
    if (array->IsNull(i)) {
      out += "null";
    } else {
      print(i, out);
    }
  };
}

ArrayPtr PrintAll(const arrow::Array& array, const Printer& print) {
  arrow::StringBuilder builder;
  std::string text;
  for (int64_t i = 0; i < array.length(); ++i) {
    if (array.IsNull(i)) {
      Check(builder.AppendNull());
      continue;
    }
    text.clear();
    print(i, text);
    Check(builder.Append(text));
  }
  return Unwrap(builder.Finish());
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : EscapeInvalidUtf8(text)) {
    if (c == '"' || c == '\\') out += '\\';
    if (static_cast<unsigned char>(c) < 0x20) {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

ArrayPtr ToText(const ArrayPtr& source, NullFields null_fields) {
  if (IsUuid(*source->type())) return PrintAll(*source, UuidPrinter(Plain(source)));
  ArrayPtr array = Plain(source);
  if (array->type_id() == arrow::Type::STRING) return array;
  if (array->type_id() == arrow::Type::BINARY) return Unwrap(array->View(arrow::utf8()));
  return PrintAll(*array, arrow::is_nested(array->type_id()) ? JsonPrinter(array, null_fields)
                                                             : ScalarPrinter(array));
}

Rows InvalidUtf8Rows(const arrow::Array& array) {
  if (array.length() == 0) return {};
  const auto* const offsets = array.data()->GetValues<int32_t>(1);
  const auto* const bytes = array.data()->GetValues<char>(2, 0);
  if (IsAscii({bytes + offsets[0], bytes + offsets[array.length()]})) return {};
  arrow::util::InitializeUTF8();
  return SelectBytes(array, [](std::string_view text) { return !arrow::util::ValidateUTF8(text); });
}

ArrayPtr ToValidText(const ArrayPtr& array) {
  ArrayPtr text = ToText(array);
  if (InvalidUtf8Rows(*text).empty()) return text;
  const ValueBytes values(*text);
  return PrintAll(*text, [&](int64_t i, std::string& out) { out += EscapeInvalidUtf8(values[i]); });
}

}  // namespace lakepact::columnar
