#include "check/cast/value_forms.h"

#include <re2/re2.h>
#include <algorithm>
#include <cmath>

#include "check/cast/json_text.h"
#include "contract/spelled_values.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::cast {
namespace {

using columnar::Rows;
using contract::ValueForm;
using Texts = std::vector<std::string_view>;

bool IsYear(std::string_view text) {
  const std::optional<int64_t> year = ParseInt64(Trim(text));
  return year && *year >= 0 && *year <= 9999;
}

bool IsDuration(std::string_view text) {
  static const re2::RE2 pattern(
      R"(-?P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?))");
  return !text.ends_with('P') && !text.ends_with('T') && re2::RE2::FullMatch(text, pattern);
}

bool IsAngle(std::string_view text, double limit) {
  const std::optional<Number> degrees = Number::Parse(Trim(text));
  return degrees && std::abs(degrees->ToDouble()) <= limit;
}

bool IsPoint(const Texts& parts) {
  return parts.size() == 2 && IsAngle(parts[0], 180) && IsAngle(parts[1], 90);
}

// `cells` holds an array's elements, or an object's keys and values in turn.
std::string_view Member(const Texts& cells, std::string_view key) {
  for (size_t i = 0; i < cells.size(); i += 2) {
    if (cells[i] == key) return cells[i + 1];
  }
  return {};
}

bool IsPointObject(const Texts& cells) {
  return cells.size() == 4 && IsPoint({Member(cells, "lon"), Member(cells, "lat")});
}

bool IsGeojson(const Texts& cells) {
  static constexpr std::string_view kTypes[] = {
      "Point",        "MultiPoint",         "LineString", "MultiLineString",  "Polygon",
      "MultiPolygon", "GeometryCollection", "Feature",    "FeatureCollection"};
  return std::ranges::contains(kTypes, Member(cells, "type"));
}

bool IsTopojson(const Texts& cells) { return Member(cells, "type") == "Topology"; }

Rows Unlike(const arrow::Array& text, bool (*test)(std::string_view)) {
  return columnar::SelectBytes(text, [&](std::string_view value) { return !test(value); });
}

Rows UnlikeJson(const arrow::Array& text, const Unpacked& json, bool (*test)(const Texts&)) {
  std::vector<columnar::ValueBytes> children;
  children.reserve(json.parts.children.size());
  for (const columnar::ArrayPtr& child : json.parts.children) children.emplace_back(*child);
  Texts cells;
  return columnar::SelectRows(text, [&](int32_t row) {
    cells.clear();
    for (int32_t i = json.parts.offsets[row]; i < json.parts.offsets[row + 1]; ++i) {
      for (const columnar::ValueBytes& child : children) cells.push_back(child[i]);
    }
    return !test(cells);
  });
}

}  // namespace

Rows RowsNotInForm(const arrow::Array& text, ValueForm form) {
  switch (form) {
    case ValueForm::kYear:
      return Unlike(text, IsYear);
    case ValueForm::kYearMonth:
      return Unlike(text, contract::IsYearMonth);
    case ValueForm::kDuration:
      return Unlike(text, IsDuration);
    case ValueForm::kGeopoint:
      return Unlike(text, [](std::string_view value) { return IsPoint(Split(value, ',')); });
    case ValueForm::kGeopointArray:
      return UnlikeJson(text, UnpackJsonArrays(text), IsPoint);
    case ValueForm::kGeopointObject:
      return UnlikeJson(text, UnpackJsonObjects(text), IsPointObject);
    case ValueForm::kGeojson:
      return UnlikeJson(text, UnpackJsonObjects(text), IsGeojson);
    case ValueForm::kTopojson:
      return UnlikeJson(text, UnpackJsonObjects(text), IsTopojson);
    case ValueForm::kBase64:
      return Unlike(text, [](std::string_view value) { return DecodeBase64(value).has_value(); });
    case ValueForm::kPlain:
      break;
  }
  return {};
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  static constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string_view digits = text.substr(0, text.find_last_not_of('=') + 1);
  if (text.size() % 4 != 0 || text.size() - digits.size() > 2) return std::nullopt;
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char digit : digits) {
    const size_t value = kAlphabet.find(digit);
    if (value == std::string_view::npos) return std::nullopt;
    bits = bits << 6 | static_cast<uint32_t>(value);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count & 0xFF);
  }
  return bytes;
}

}  // namespace lakepact::cast
