#include "check/cast/json_text.h"

#include <arrow/array/builder_binary.h>
#include <simdjson.h>
#include <array>
#include <optional>

#include "support/base/number.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::cast {
namespace {

namespace json = simdjson::ondemand;

struct Cell {
  std::optional<std::string_view> text;
  bool quoted = false;
};
using Cells = std::vector<Cell>;

constexpr int kMaxDepth = 128;

bool ReadMembers(json::value value, bool as_object, int depth, Cells* cells);

// The text stays valid until the parser's next document.
bool ReadCell(json::value value, int depth, Cells* cells) {
  json::json_type type{};
  if (value.type().get(type) != simdjson::SUCCESS) return false;
  std::string_view text = Trim(value.raw_json_token());
  if (type == json::json_type::object || type == json::json_type::array) {
    if (cells == nullptr)
      return ReadMembers(value, type == json::json_type::object, depth + 1, nullptr);
    if (value.raw_json().get(text) != simdjson::SUCCESS) return false;
    text = Trim(text);
  } else if (type == json::json_type::string) {
    if (value.get_string().get(text) != simdjson::SUCCESS) return false;
  } else if (text != "null" && text != "true" && text != "false" && !Number::Parse(text)) {
    return false;
  }
  if (cells != nullptr) {
    cells->push_back({type == json::json_type::null ? std::nullopt : std::optional(text),
                      type == json::json_type::string});
  }
  return true;
}

// With `cells`, collects this level and skips over those below; without, checks every level.
bool ReadMembers(json::value value, bool as_object, int depth, Cells* cells) {
  if (depth > kMaxDepth) return false;
  if (!as_object) {
    json::array items;
    if (value.get(items) != simdjson::SUCCESS) return false;
    for (auto next : items) {
      json::value item;
      if (next.get(item) != simdjson::SUCCESS || !ReadCell(item, depth, cells)) return false;
    }
    return true;
  }
  json::object members;
  if (value.get(members) != simdjson::SUCCESS) return false;
  for (auto next : members) {
    json::field member;
    std::string_view key;
    if (std::move(next).get(member) != simdjson::SUCCESS ||
        member.unescaped_key().get(key) != simdjson::SUCCESS) {
      return false;
    }
    if (cells != nullptr) cells->emplace_back(key);
    if (!ReadCell(member.value(), depth, cells)) return false;
  }
  return true;
}

class JsonTextReader {
 public:
  bool Read(std::string_view text, bool as_object, Cells& cells) {
    buffer_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    const bool has_levels = text.find_first_of("[{", 1) != std::string_view::npos;
    return (!has_levels || Walk(text.size(), as_object, nullptr)) &&
           Walk(text.size(), as_object, &cells);
  }

  bool Check(std::string_view text, bool as_object) {
    buffer_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    return Walk(text.size(), as_object, nullptr);
  }

 private:
  bool Walk(size_t size, bool as_object, Cells* cells) {
    json::document document;
    json::value root;
    return parser_.iterate(buffer_.data(), size, buffer_.size()).get(document) ==
               simdjson::SUCCESS &&
           document.get_value().get(root) == simdjson::SUCCESS &&
           ReadMembers(root, as_object, 0, cells) && document.at_end();
  }

  json::parser parser_;
  std::string buffer_;
};

Unpacked Unpack(const arrow::Array& text, bool as_object) {
  const columnar::ValueBytes values(text);
  const size_t width = as_object ? 2 : 1;
  std::array<arrow::StringBuilder, 2> builders;
  Unpacked result{.parts = {.length = text.length(), .offsets = {0}}};
  columnar::Rows nulls;
  JsonTextReader reader;
  Cells cells;
  for (int32_t row = 0; row < text.length(); ++row) {
    const std::string_view value = text.IsValid(row) ? Trim(values[row]) : "";
    cells.clear();
    if (value.empty() || value == "null") {
      nulls.push_back(row);
    } else if (!reader.Read(value, as_object, cells)) {
      cells.clear();
      nulls.push_back(row);
      result.failed.push_back(row);
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      arrow::StringBuilder& builder = builders[i % width];
      columnar::Check(cells[i].text ? builder.Append(*cells[i].text) : builder.AppendNull());
      if (i % width == width - 1) result.quoted.push_back(cells[i].quoted);
    }
    result.parts.offsets.push_back(static_cast<int32_t>(builders[0].length()));
  }
  result.parts.validity = columnar::Validity(text, nulls);
  for (size_t i = 0; i < width; ++i) {
    result.parts.children.push_back(columnar::Unwrap(builders[i].Finish()));
  }
  return result;
}

}  // namespace

Unpacked UnpackJsonArrays(const arrow::Array& text) { return Unpack(text, /*as_object=*/false); }

Unpacked UnpackJsonObjects(const arrow::Array& text) { return Unpack(text, /*as_object=*/true); }

bool IsJson(std::string_view text, bool as_object) {
  thread_local JsonTextReader reader;
  return text.starts_with(as_object ? '{' : '[') && reader.Check(text, as_object);
}

}  // namespace lakepact::cast
