#include "lake/catalogs/thrift.h"

#include <fmt/format.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>
#include <algorithm>
#include <limits>
#include <utility>

namespace lakepact::catalog::thrift {
namespace {

namespace protocol = apache::thrift::protocol;
namespace transport = apache::thrift::transport;
using enum protocol::TType;
using protocol::TProtocol;
using protocol::TType;

constexpr int kMaxDepth = 32;
constexpr int32_t kMaxThriftBytes = 128 << 20;

[[noreturn]] void ThrowMalformed() {
  throw protocol::TProtocolException(protocol::TProtocolException::INVALID_DATA);
}

class Reader {
 public:
  explicit Reader(TProtocol& in) : in_(in) {}

  Value Read(TType type, int depth = 0) {
    Value value{.type = static_cast<int8_t>(type)};
    if (depth > kMaxDepth || bytes_ > kMaxThriftBytes) ThrowMalformed();
    switch (type) {
      case T_BOOL:
      case T_BYTE:
        value.number = Number(&TProtocol::readByte);
        break;
      case T_I16:
        value.number = Number(&TProtocol::readI16);
        break;
      case T_I32:
        value.number = Number(&TProtocol::readI32);
        break;
      case T_I64:
      case T_DOUBLE:
        value.number = Number(&TProtocol::readI64);
        break;
      case T_STRING:
        in_.readBinary(value.text);
        break;
      case T_STRUCT:
        ReadFields(value, depth);
        break;
      case T_MAP:
      case T_SET:
      case T_LIST:
        ReadItems(value, depth);
        break;
      default:
        ThrowMalformed();
    }
    bytes_ += sizeof(Value) + value.text.size();
    return value;
  }

 private:
  template <typename Integer>
  int64_t Number(uint32_t (TProtocol::*read)(Integer&)) {
    Integer number = 0;
    (in_.*read)(number);
    return number;
  }

  void ReadFields(Value& value, int depth) {
    for (;;) {
      std::string name;
      TType type = T_STOP;
      int16_t id = 0;
      in_.readFieldBegin(name, type, id);
      if (type == T_STOP) return;
      value.items.emplace_back(Read(type, depth + 1)).id = id;
    }
  }

  void ReadItems(Value& value, int depth) {
    TType key = T_STOP;
    TType item = T_STOP;
    uint32_t count = 0;
    if (value.type == T_MAP) {
      in_.readMapBegin(key, item, count);
    } else {
      in_.readListBegin(item, count);
    }
    value.key_type = static_cast<int8_t>(key);
    value.item_type = static_cast<int8_t>(item);
    for (uint32_t i = 0; i < count; ++i) {
      if (value.type == T_MAP) value.items.push_back(Read(key, depth + 1));
      value.items.push_back(Read(item, depth + 1));
    }
  }

  TProtocol& in_;
  size_t bytes_ = 0;
};

void Write(TProtocol& out, const Value& value) {
  const auto count = static_cast<uint32_t>(value.items.size());
  switch (value.type) {
    case T_BOOL:
    case T_BYTE:
      out.writeByte(static_cast<int8_t>(value.number));
      return;
    case T_I16:
      out.writeI16(static_cast<int16_t>(value.number));
      return;
    case T_I32:
      out.writeI32(static_cast<int32_t>(value.number));
      return;
    case T_I64:
    case T_DOUBLE:
      out.writeI64(value.number);
      return;
    case T_STRING:
      out.writeBinary(value.text);
      return;
    case T_STRUCT:
      for (const Value& field : value.items) {
        out.writeFieldBegin("", static_cast<TType>(field.type), field.id);
        Write(out, field);
      }
      out.writeFieldStop();
      return;
    case T_MAP:
      out.writeMapBegin(static_cast<TType>(value.key_type), static_cast<TType>(value.item_type),
                        count / 2);
      break;
    default:
      out.writeListBegin(static_cast<TType>(value.item_type), count);
  }
  for (const Value& item : value.items) Write(out, item);
}

Reply ReadReply(TProtocol& in, const std::string& method) {
  std::string name;
  protocol::TMessageType kind = protocol::T_CALL;
  int32_t sequence = 0;
  in.readMessageBegin(name, kind, sequence);
  Value body = Reader(in).Read(T_STRUCT);
  in.getTransport()->readEnd();
  if (kind == protocol::T_EXCEPTION) return {.fault = -1, .message = body[1].text};
  if (kind != protocol::T_REPLY || name != method) ThrowMalformed();
  if (body.items.empty()) return {};
  Value& outcome = body.items.front();
  if (outcome.id == 0) return {.result = std::move(outcome)};
  return {.fault = outcome.id, .message = outcome[1].text};
}

}  // namespace

const Value& Value::operator[](int16_t field) const {
  static const Value kAbsent;
  const auto found = std::ranges::find(items, field, &Value::id);
  return found == items.end() ? kAbsent : *found;
}

void Value::Set(int16_t field, Value value) {
  std::erase_if(items, [&](const Value& each) { return each.id == field; });
  items.emplace_back(std::move(value)).id = field;
}

Strings Value::ToStrings() const {
  Strings entries;
  for (size_t i = 0; i + 1 < items.size(); i += 2) entries[items[i].text] = items[i + 1].text;
  return entries;
}

Value Bool(bool value) { return {.type = T_BOOL, .number = value ? 1 : 0}; }
Value Int32(int32_t number) { return {.type = T_I32, .number = number}; }
Value Int64(int64_t number) { return {.type = T_I64, .number = number}; }
Value Text(std::string_view text) { return {.type = T_STRING, .text = std::string(text)}; }

Value Struct(std::vector<Field> fields) {
  Value value{.type = T_STRUCT};
  for (Field& field : fields) value.Set(field.id, std::move(field.value));
  return value;
}

Value StructList(std::vector<Value> items) {
  return {.type = T_LIST, .item_type = T_STRUCT, .items = std::move(items)};
}

Value TextList(const std::vector<std::string>& items) {
  Value value{.type = T_LIST, .item_type = T_STRING};
  for (const std::string& item : items) value.items.push_back(Text(item));
  return value;
}

Value TextMap(const Strings& entries) {
  Value value{.type = T_MAP, .key_type = T_STRING, .item_type = T_STRING};
  for (const auto& [key, item] : entries) {
    value.items.push_back(Text(key));
    value.items.push_back(Text(item));
  }
  return value;
}

struct Connection::Impl {
  explicit Impl(const std::shared_ptr<transport::TSocket>& socket)
      : wire(std::make_shared<transport::TBufferedTransport>(socket), kMaxThriftBytes,
             kMaxThriftBytes, /*strict_read=*/true, /*strict_write=*/true) {}

  protocol::TBinaryProtocol wire;
  int32_t calls = 0;
};

Connection::Connection(const std::string& host, int port, std::chrono::milliseconds timeout) {
  // The library would print to standard error what it also throws.
  [[maybe_unused]] static const bool kSilenced = [] {
    apache::thrift::GlobalOutput.setOutputFunction([](const char*) {});
    return true;
  }();
  const auto socket = std::make_shared<transport::TSocket>(host, port);
  const auto millis =
      static_cast<int>(std::min<int64_t>(timeout.count(), std::numeric_limits<int>::max()));
  socket->setConnTimeout(millis);
  socket->setRecvTimeout(millis);
  socket->setSendTimeout(millis);
  try {
    socket->open();
  } catch (const apache::thrift::TException& error) {
    throw Error(codes::kNoReply, error.what());
  }
  impl_ = std::make_unique<Impl>(socket);
}

Connection::~Connection() = default;

Reply Connection::Call(const std::string& method, std::vector<Field> arguments) {
  try {
    impl_->wire.writeMessageBegin(method, protocol::T_CALL, ++impl_->calls);
    Write(impl_->wire, Struct(std::move(arguments)));
    impl_->wire.getTransport()->flush();
    Reply reply = ReadReply(impl_->wire, method);
    responsive_ = true;
    return reply;
  } catch (const transport::TTransportException& error) {
    const bool timed_out = error.getType() == transport::TTransportException::TIMED_OUT;
    responsive_ &= !timed_out;
    throw Error(codes::kNoReply,
                fmt::format("{} {}", method, timed_out ? "timed out" : "lost its connection"));
  } catch (const apache::thrift::TException&) {
    throw Error(codes::kNoReply,
                fmt::format("the reply to {} is not in Thrift's binary protocol", method));
  }
}

}  // namespace lakepact::catalog::thrift
