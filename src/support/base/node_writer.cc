#include "support/base/node_writer.h"

#include <fmt/format.h>
#include <yaml.h>
#include <algorithm>
#include <charconv>
#include <cstdint>

#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact {
namespace {

using Kind = Node::Kind;

// Every number, date and time of either YAML version starts with one of these characters.
bool WouldBeRetyped(std::string_view text) {
  static constexpr std::string_view kWords[] = {"y",    "n",     "yes",  "no", "on", "off",
                                                "true", "false", "null", "~",  "=",  "<<"};
  if (text.empty() || std::ranges::contains(kWords, AsciiLower(text))) return true;
  return std::string_view("0123456789+-.").contains(text.front());
}

// Anything but text and collections.
std::string BareText(const Node& node) {
  if (!node.has_value()) return "null";
  return node.kind() == Kind::kBool ? AsciiLower(node.text()) : PortableNumber(node.text());
}

class YamlWriter {
 public:
  YamlWriter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(&emitter_, Append, &text_);
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  std::string Document(const Node& root) && {
    Emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    Emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    Value(root);
    Emit(yaml_document_end_event_initialize(&event_, 1));
    Emit(yaml_stream_end_event_initialize(&event_));
    return std::move(text_);
  }

 private:
  static int Append(void* text, unsigned char* bytes, size_t size) {
    try {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    } catch (const std::exception&) {
      return 0;
    }
  }

  void Emit(int initialized) {
    if (initialized == 0) throw Error(codes::kInvalidArgument, "a text is not valid UTF-8");
    if (yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw Error(codes::kInternal, fmt::format("cannot write YAML: {}", emitter_.problem));
    }
  }

  void Scalar(const std::string& text, yaml_scalar_style_t style) {
    Emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr,
                                      reinterpret_cast<const yaml_char_t*>(text.c_str()),
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  // libyaml falls back to quotes wherever the style asked for cannot hold the text.
  void Text(const std::string& text) {
    // Only YAML 1.1 takes these for line breaks, so they have to be escaped.
    const bool odd_break = text.contains("\u0085") || text.contains("\u2028") ||
                           text.contains("\u2029") || text.contains('\r');
    if (odd_break) return Scalar(text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    if (text.contains('\n')) return Scalar(text, YAML_LITERAL_SCALAR_STYLE);
    Scalar(text, WouldBeRetyped(text) ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
  }

  void Value(const Node& node) {
    if (node.is_mapping()) {
      Emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                               YAML_BLOCK_MAPPING_STYLE));
      for (const auto& [key, value] : node.entries()) {
        Text(key.text());
        Value(value);
      }
      Emit(yaml_mapping_end_event_initialize(&event_));
    } else if (node.is_sequence()) {
      Emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                YAML_BLOCK_SEQUENCE_STYLE));
      for (const Node& item : node.items()) Value(item);
      Emit(yaml_sequence_end_event_initialize(&event_));
    } else if (node.kind() == Kind::kString) {
      Text(node.text());
    } else {
      Scalar(BareText(node), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

// Not nlohmann's writer, which would take each number through a double.
class JsonWriter {
 public:
  std::string Document(const Node& root) && {
    Value(root, 0);
    return std::move(text_) + '\n';
  }

 private:
  void Text(std::string_view text) {
    text_ += '"';
    for (const char c : text) {
      if (c == '"' || c == '\\') {
        text_ += {'\\', c};
      } else if (c == '\n') {
        text_ += "\\n";
      } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
        text_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      } else {
        text_ += c;
      }
    }
    text_ += '"';
  }

  void Break(size_t depth) { text_.append("\n").append(depth * 2, ' '); }

  void Member(const Node& item, size_t depth) { Value(item, depth); }
  void Member(const NodeEntry& entry, size_t depth) {
    Text(entry.key.text());
    text_ += ": ";
    Value(entry.value, depth);
  }

  template <typename T>
  void Collection(std::span<const T> members, std::string_view brackets, size_t depth) {
    text_ += brackets.front();
    for (const T& member : members) {
      if (&member != members.data()) text_ += ',';
      Break(depth + 1);
      Member(member, depth + 1);
    }
    if (!members.empty()) Break(depth);
    text_ += brackets.back();
  }

  void Value(const Node& node, size_t depth) {
    if (node.is_mapping()) return Collection(node.entries(), "{}", depth);
    if (node.is_sequence()) return Collection(node.items(), "[]", depth);
    if (node.kind() == Kind::kString) return Text(node.text());
    const std::string bare = BareText(node);
    if (node.has_value() && node.kind() != Kind::kBool && !IsDecimalNumber(bare)) return Text(bare);
    text_ += bare;
  }

  std::string text_;
};

std::string FromRadix(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0o")) return std::string(text);
  uint64_t value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(&text[1] + 1, last, value, text[1] == 'x' ? 16 : 8);
  return error == std::errc() && end == last ? std::to_string(value) : std::string(text);
}

}  // namespace

std::string WriteYaml(const Node& root) { return YamlWriter().Document(root); }

std::string WriteJson(const Node& root) { return JsonWriter().Document(root); }

std::string PortableNumber(std::string_view text) {
  if (!IsDecimalNumber(text)) return FromRadix(text);
  std::string number = text.starts_with('-') ? "-" : "";
  text.remove_prefix(text.find_first_not_of("+-"));
  const size_t exponent = std::min(text.find_first_of("eE"), text.size());
  const size_t point = std::min(text.find('.'), exponent);
  const size_t first = std::min(text.find_first_not_of('0'), point);
  number += first == point ? "0" : text.substr(first, point - first);
  if (point == text.size()) return number;
  number += exponent - point > 1 ? text.substr(point, exponent - point) : ".0";
  if (exponent == text.size()) return number;
  const std::string_view power = text.substr(exponent + 1);
  return fmt::format("{}e{}{}", number, power.starts_with('-') || power.starts_with('+') ? "" : "+",
                     power);
}

}  // namespace lakepact
