#include "front/lsp/message.h"

#include <fmt/format.h>
#include <utf8proc.h>
#include <charconv>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

// Copying a JSON value recurses.
constexpr int kMaxDepth = 128;
constexpr std::string_view kSubstitute = "\\u001a";

// 0x36 for the escape of a high surrogate at the front of `text`, 0x37 for that of a low one.
unsigned SurrogateHalf(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) {
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  }
  return unit >> 10;
}

// The length of the character or the escape at the front of `text`; negative if it is invalid.
std::ptrdiff_t FrontLength(std::string_view text) {
  if (text.front() == '\\') {
    const unsigned half = SurrogateHalf(text);
    if (half == 0x36 && SurrogateHalf(text.substr(6)) == 0x37) return 12;
    return half == 0x36 || half == 0x37 ? -6 : std::min<std::ptrdiff_t>(2, std::ssize(text));
  }
  if (static_cast<unsigned char>(text.front()) < 0x80) return 1;
  utf8proc_int32_t point = 0;
  return std::max<std::ptrdiff_t>(
      -1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                           &point));
}

// Nullopt if `body` is nested too deeply.
std::optional<std::string> Repair(std::string_view body) {
  std::string repaired;
  repaired.reserve(body.size());
  bool in_string = false;
  int depth = 0;
  while (!body.empty()) {
    const char c = body.front();
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{') && ++depth > kMaxDepth) return std::nullopt;
    if (!in_string && (c == ']' || c == '}')) --depth;
    const std::ptrdiff_t length = FrontLength(body);
    repaired += length < 0 ? kSubstitute : body.substr(0, length);
    body.remove_prefix(std::abs(length));
  }
  return repaired;
}

Message Faulty(RpcCode code, std::string problem, Json id = nullptr) {
  return {.id = std::move(id), .fault = code, .problem = std::move(problem)};
}

std::string Serialize(const Json& message) { return WithHeader(JsonText(message)); }

[[noreturn]] void ThrowNot(std::string_view path, std::string_view expected) {
  throw Error(codes::kInvalidArgument, fmt::format("\"{}\" must be {}", path, expected));
}

}  // namespace

Message ParseMessage(const Frame& frame) {
  if (!frame.problem.empty()) return Faulty(RpcCode::kParseError, frame.problem);
  const std::optional<std::string> body = Repair(frame.body);
  if (!body) return Faulty(RpcCode::kParseError, "the message is nested too deeply");
  Json json = TryReadJson(*body);
  if (json.is_discarded()) return Faulty(RpcCode::kParseError, "the message is not JSON");
  if (!json.is_object()) return Faulty(RpcCode::kInvalidRequest, "a message must be an object");
  if (!json.contains("method") && (json.contains("result") || json.contains("error"))) return {};
  const Json& id = Member(json, "id");
  if (!id.is_null() && !id.is_string() && !id.is_number()) {
    return Faulty(RpcCode::kInvalidRequest, "\"id\" must be a number or a string");
  }
  const Json& method = Member(json, "method");
  if (!method.is_string() || method.get_ref<const std::string&>().empty()) {
    return Faulty(RpcCode::kInvalidRequest, "\"method\" must be a name", id);
  }
  Message message{.id = id, .method = method.get<std::string>()};
  message.params = std::move(json["params"]);
  return message;
}

std::string Response(const Json& id, Json result) {
  return Serialize({{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}});
}

std::string ErrorResponse(const Json& id, RpcCode code, std::string_view message, Json data) {
  Json error{{"code", std::to_underlying(code)}, {"message", message}};
  if (!data.is_null()) error["data"] = std::move(data);
  return Serialize({{"jsonrpc", "2.0"}, {"id", id}, {"error", std::move(error)}});
}

std::string Notification(std::string_view method, Json params) {
  return Serialize({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

const Json& Member(const Json& object, std::string_view path) {
  static const Json null;
  const Json* value = &object;
  for (const std::string_view key : Split(path, '.')) {
    const auto found = value->find(key);
    if (found == value->end()) return null;
    value = &*found;
  }
  return *value;
}

const std::string& TextAt(const Json& object, std::string_view path) {
  const Json& value = Member(object, path);
  if (!value.is_string()) ThrowNot(path, "a string");
  return value.get_ref<const std::string&>();
}

std::string OptionalTextAt(const Json& object, std::string_view path) {
  return Member(object, path).is_null() ? std::string() : TextAt(object, path);
}

size_t CountAt(const Json& object, std::string_view path) {
  const Json& value = Member(object, path);
  if (!value.is_number_unsigned()) ThrowNot(path, "a whole number of at least 0");
  return value.get<size_t>();
}

const Json& ListAt(const Json& object, std::string_view path) {
  const Json& value = Member(object, path);
  if (!value.is_array()) ThrowNot(path, "a list");
  return value;
}

}  // namespace lakepact::lsp
