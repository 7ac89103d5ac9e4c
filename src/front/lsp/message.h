#pragma once

// JSON-RPC messages, and checked access to their parameters.

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "front/lsp/framing.h"
#include "support/base/json.h"

namespace lakepact::lsp {

enum class RpcCode {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kNotInitialized = -32002,
  kCancelled = -32800,
};

struct Message {
  /// Null for a notification, and where it cannot be told.
  Json id;
  /// Empty for a client's response.
  std::string method;
  Json params;
  /// Set, with `problem`, if it is no valid message.
  std::optional<RpcCode> fault;
  std::string problem;
};

/// Invalid UTF-8 and lone surrogates become U+001A, which takes up their one position, so that a
/// buffer that holds them stays in step with the editor's.
Message ParseMessage(const Frame& frame);

/// These three give bytes for the wire.
std::string Response(const Json& id, Json result);
std::string ErrorResponse(const Json& id, RpcCode code, std::string_view message,
                          Json data = nullptr);
std::string Notification(std::string_view method, Json params);

/// The value at `path`, whose keys have dots between them; null if there is none.
const Json& Member(const Json& object, std::string_view path);

/// These throw Error with kInvalidArgument, naming the path, if its value is of another type.
const std::string& TextAt(const Json& object, std::string_view path);
/// Empty if there is none.
std::string OptionalTextAt(const Json& object, std::string_view path);
size_t CountAt(const Json& object, std::string_view path);
const Json& ListAt(const Json& object, std::string_view path);

}  // namespace lakepact::lsp
