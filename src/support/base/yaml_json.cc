// libyaml refuses some valid JSON: surrogate pairs, long keys, a line break before a colon.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/base/json.h"
#include "support/base/tree_builder.h"
#include "support/base/yaml.h"

namespace lakepact {
namespace {

// nlohmann's events have no positions, so each one steps over its token, which is known to be
// valid.
class JsonEvents final : public Json::json_sax_t {
 public:
  JsonEvents(std::string_view text, TreeBuilder& builder) : text_(text), builder_(builder) {}

  bool null() override { return Word(Node::Kind::kNull); }
  bool boolean(bool /*value*/) override { return Word(Node::Kind::kBool); }
  bool number_integer(int64_t /*value*/) override { return Word(Node::Kind::kInteger); }
  bool number_unsigned(uint64_t /*value*/) override { return Word(Node::Kind::kInteger); }
  bool number_float(double /*value*/, const std::string& text) override {
    return Word(text.find_first_of(".eE") == std::string::npos ? Node::Kind::kInteger
                                                               : Node::Kind::kFloat);
  }
  bool string(std::string& value) override {
    const size_t begin = SkipSeparators();
    for (++at_; text_[at_] != '"';) at_ += text_[at_] == '\\' ? 2 : 1;
    builder_.Scalar(Node::Kind::kString, value, {begin, ++at_});
    return true;
  }
  bool key(std::string& value) override { return string(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Node::Kind::kMapping); }
  bool start_array(size_t /*size*/) override { return Open(Node::Kind::kSequence); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    builder_.Close(Bracket());
    return true;
  }

  bool parse_error(size_t end, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view reason = error.what();
    if (const size_t dash = reason.find(" - "); dash != std::string_view::npos) {
      reason.remove_prefix(dash + 3);
    }
    reason = reason.substr(0, reason.find("; last read"));
    const size_t last = std::min(end - 1, text_.size());
    builder_.Fail(codes::kSyntax, "invalid JSON: " + std::string(reason),
                  {std::min(SkipSeparators(), last), std::min(end, text_.size())},
                  "look for a missing comma, quote or bracket here or just before");
  }

 private:
  size_t SkipSeparators() {
    return at_ = std::min(text_.find_first_not_of(" \t\r\n,:", at_), text_.size());
  }
  Span Bracket() {
    const size_t begin = SkipSeparators();
    return {begin, ++at_};
  }
  bool Open(Node::Kind kind) {
    builder_.Open(kind, Bracket());
    return true;
  }
  bool Word(Node::Kind kind) {
    const size_t begin = SkipSeparators();
    at_ = std::min(text_.find_first_not_of("0123456789+-.Etruefalsn", at_), text_.size());
    builder_.Scalar(kind, std::string(text_.substr(begin, at_ - begin)), {begin, at_});
    return true;
  }

  std::string_view text_;
  TreeBuilder& builder_;
  size_t at_ = 0;
};

}  // namespace

void ParseJson(std::string_view text, TreeBuilder& builder) {
  JsonEvents events(text, builder);
  Json::sax_parse(text, &events);
}

}  // namespace lakepact
