#pragma once

// Thrift's binary protocol over a socket. Values are trees without a schema, so that what a newer
// server sends can be sent back whole.

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A catalog's server cannot be reached, or its reply was lost. The call may have taken effect.
inline constexpr Code kNoReply{"no-reply"};
}  // namespace lakepact::codes

namespace lakepact::catalog::thrift {

using Strings = std::map<std::string, std::string>;

struct Value {
  /// Types are Thrift's `TType`. 0 is an absent value.
  int8_t type = 0;
  /// As a field of a struct.
  int16_t id = 0;
  int8_t key_type = 0;
  int8_t item_type = 0;
  /// A boolean, an integer, or the bits of a double.
  int64_t number = 0;
  std::string text;
  /// A struct's fields, a list's items, or a map's keys and values in turn.
  std::vector<Value> items;

  bool present() const { return type != 0; }
  /// A field, which may be absent.
  const Value& operator[](int16_t field) const;
  /// Adds or replaces a field.
  void Set(int16_t field, Value value);
  Strings ToStrings() const;
};

struct Field {
  int16_t id = 0;
  Value value;
};

Value Bool(bool value);
Value Int32(int32_t number);
Value Int64(int64_t number);
Value Text(std::string_view text);
Value Struct(std::vector<Field> fields);
Value StructList(std::vector<Value> items);
Value TextList(const std::vector<std::string>& items);
Value TextMap(const Strings& entries);

struct Reply {
  Value result;
  /// The id of the exception among those that the method declares, -1 for another, or 0 for none.
  int16_t fault = 0;
  std::string message;
};

/// Everything throws Error with kNoReply, after which the connection is of no use.
class Connection {
 public:
  Connection(const std::string& host, int port, std::chrono::milliseconds timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  Reply Call(const std::string& method, std::vector<Field> arguments);

  /// Whether the server has answered, and has since not been silent for a whole timeout.
  bool responsive() const { return responsive_; }

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
  bool responsive_ = false;
};

}  // namespace lakepact::catalog::thrift
