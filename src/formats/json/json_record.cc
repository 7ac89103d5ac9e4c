#include "formats/json/json_record.h"

#include <simdjson.h>
#include <algorithm>
#include <string>

#include "formats/input/text_options.h"
#include "formats/json/json_cut.h"
#include "formats/text/text_buffer.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

namespace json = simdjson::ondemand;

static_assert(TextBuffer::kPadding >= simdjson::SIMDJSON_PADDING);
constexpr int kMaxDepth = 512;

std::string_view TrimEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kJsonSpace) + 1);
}

// The grammar alone. simdjson would refuse a number that is too large for a double.
bool IsNumber(std::string_view text) {
  const auto take = [&](char a, char b) {
    const bool found = text.starts_with(a) || text.starts_with(b);
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
    text.remove_prefix(count);
    return count > 0;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (take('e', 'E')) {
    take('+', '-');
    if (!take_digits()) return false;
  }
  return text.empty();
}

template <typename Visit>
bool VisitMembers(simdjson::simdjson_result<json::object> result, Visit visit) {
  json::object object;
  if (std::move(result).get(object)) return false;
  for (auto member : object) {
    std::string_view key;
    json::value value;
    if (member.unescaped_key().get(key) || member.value().get(value)) return false;
    if (!visit(key, value)) return false;
  }
  return true;
}

bool ReadValue(json::value value, int depth, std::optional<std::string_view>& text);

bool CheckValue(json::value value, int depth) {
  std::optional<std::string_view> ignored;
  return depth < kMaxDepth && ReadValue(value, depth, ignored);
}

template <typename Visit>
bool VisitElements(simdjson::simdjson_result<json::array> result, Visit visit) {
  json::array array;
  if (std::move(result).get(array)) return false;
  for (auto element : array) {
    json::value value;
    if (std::move(element).get(value) || !visit({}, value)) return false;
  }
  return true;
}

// Consumes all of `value`, since simdjson checks only what is read.
bool ReadValue(json::value value, int depth, std::optional<std::string_view>& text) {
  const std::string_view token = value.raw_json_token();
  if (token.starts_with('"')) return !value.get_string().get(text.emplace());
  if (token.starts_with('{') || token.starts_with('[')) {
    const auto check = [&](std::string_view, json::value v) { return CheckValue(v, depth + 1); };
    const bool valid = token.front() == '{' ? VisitMembers(value.get_object(), check)
                                            : VisitElements(value.get_array(), check);
    const char* next = nullptr;
    if (!valid || value.current_location().get(next)) return false;
    text = TrimEnd({&token.front(), next});
    return true;
  }
  const std::string_view word = TrimEnd(token);
  if (word == "null") return true;
  text = word;
  return IsNumber(word) || word == "true" || word == "false";
}

// Puts a space in place of each comma that follows a value and that no value follows.
void BlankTrailingCommas(std::string& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') at = std::min(FindJsonStringEnd(text, at), text.size() - 1);
    if (text[at] != ',') continue;
    const std::string_view before = TrimEnd(std::string_view(text).substr(0, at));
    const size_t next = text.find_first_not_of(kJsonSpace, at + 1);
    const bool ends = next == std::string::npos || text[next] == '}' || text[next] == ']';
    if (ends && !before.ends_with('{') && !before.ends_with('[')) text[at] = ' ';
  }
}

}  // namespace

struct JsonRecordParser::Impl {
  json::parser parser;
};

JsonRecordParser::JsonRecordParser() : impl_(std::make_unique<Impl>()) {}
JsonRecordParser::~JsonRecordParser() = default;

JsonRecordParser::Outcome JsonRecordParser::Parse(std::string_view text) {
  const Outcome outcome = ParseStrictly(text);
  if (outcome != Outcome::kInvalid) return outcome;
  mended_.assign(text);
  BlankTrailingCommas(mended_);
  if (mended_ == text) return outcome;
  mended_.reserve(text.size() + TextBuffer::kPadding);
  return ParseStrictly(mended_);
}

JsonRecordParser::Outcome JsonRecordParser::ParseStrictly(std::string_view text) {
  text_ = text;
  members_.clear();
  // simdjson reads a bare scalar by other calls than a nested one, so nest it.
  std::string wrapped;
  const bool is_object = Trim(text).starts_with('{');
  const bool is_array = !is_object && Trim(text).starts_with('[');
  if (!is_object && !is_array) {
    wrapped.reserve(text.size() + 2 + TextBuffer::kPadding);
    text = wrapped.append("[").append(text).append("]");
  }
  json::document document;
  const size_t capacity = text.size() + TextBuffer::kPadding;
  if (impl_->parser.iterate(text, capacity).get(document)) return Outcome::kInvalid;
  bool is_too_wide = false;
  const auto keep = [&](std::string_view key, json::value value) {
    is_too_wide = members_.size() == kMaxFields;
    if (is_too_wide) return false;
    Member& member = members_.emplace_back(key);
    member.is_string = value.raw_json_token().starts_with('"');
    return ReadValue(value, 1, member.value);
  };
  const bool valid = is_object ? VisitMembers(document.get_object(), keep)
                               : VisitElements(document.get_array(), keep);
  if (is_too_wide) return Outcome::kTooWide;
  if (!valid || !document.at_end()) return Outcome::kInvalid;
  if (is_array) return Outcome::kArray;
  return is_object ? Outcome::kObject : Outcome::kOtherValue;
}

}  // namespace lakepact::source
