#include "formats/json/json_cut.h"

#include <fmt/format.h>
#include <algorithm>

namespace lakepact::source {
namespace {

// Just past the value that starts at `at`, going by brackets and strings alone.
size_t FindValueEnd(std::string_view text, size_t at) {
  if (text[at] != '{' && text[at] != '[' && text[at] != '"') {
    return text.find_first_of(",] \t\r\n", at);
  }
  for (size_t depth = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = FindJsonStringEnd(text, at);
      if (at == std::string_view::npos) break;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
    if (depth == 0) return at + 1;
  }
  return std::string_view::npos;
}

}  // namespace

size_t FindJsonStringEnd(std::string_view text, size_t open) {
  for (size_t at = open + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at;
  }
  return std::string_view::npos;
}

size_t CutJsonLines(std::string_view text, std::vector<Span>& records) {
  size_t begin = 0;
  for (size_t end = 0; (end = text.find('\n', begin)) != std::string_view::npos; begin = end + 1) {
    // Lines may also end in CR. No object holds a brace right after a brace.
    for (size_t size = 0;
         (size = text.substr(begin, end - begin).find("}\r{")) != std::string_view::npos;
         begin += size + 2) {
      records.push_back({begin, begin + size + 1});
    }
    const size_t last = text.substr(begin, end - begin).find_last_not_of(kJsonSpace);
    if (last != std::string_view::npos) records.push_back({begin, begin + last + 1});
  }
  return begin;
}

bool IsOneArray(std::string_view text) {
  const size_t open = text.find_first_not_of(kJsonSpace);
  if (open == std::string_view::npos || text[open] != '[') return false;
  const size_t first = text.find_first_not_of(kJsonSpace, open + 1);
  return first != std::string_view::npos && text[first] == '{' &&
         text.find_first_not_of(kJsonSpace, FindValueEnd(text, open)) == std::string_view::npos;
}

size_t JsonCutter::Cut(std::string_view text, bool at_end, std::vector<Span>& records) {
  size_t at = 0;
  while ((at = std::min(text.find_first_not_of(kJsonSpace, at), text.size())) < text.size()) {
    if (expect_ == Expect::kHolder || expect_ == Expect::kMember) {
      if (TakeHolder(text, at_end, at)) continue;
      break;
    }
    if (expect_ == Expect::kNothing && !property_.empty()) {
      at = text.size();
      break;
    }
    if (TakePunctuation(text[at])) {
      ++at;
      continue;
    }
    if (const std::string_view problem = Objection(text[at]); !problem.empty()) {
      FailJson(path_, position_.After(text.substr(0, at)), problem);
    }
    const size_t end = FindValueEnd(text, at);
    if (end == std::string_view::npos) {
      if (at_end)
        FailJson(path_, position_.After(text.substr(0, at)), "the record there never ends");
      break;
    }
    records.push_back({at, end});
    at = end;
    expect_ =
        expect_ == Expect::kStart || expect_ == Expect::kObject ? Expect::kObject : Expect::kComma;
  }
  if (at_end && expect_ == Expect::kMember) {
    FailJson(path_, position_.After(text.substr(0, at)), "the file ends before its object does");
  }
  const bool in_array =
      expect_ == Expect::kFirstElement || expect_ == Expect::kElement || expect_ == Expect::kComma;
  if (at_end && in_array) {
    FailJson(path_, position_.After(text.substr(0, text.find_last_not_of(kJsonSpace) + 1)),
             "the file ends before its array does");
  }
  position_ = position_.After(text.substr(0, at));
  return at;
}

// Moves past one piece of the object around the records; false to see more text.
bool JsonCutter::TakeHolder(std::string_view text, bool at_end, size_t& at) {
  if (text[at] == (expect_ == Expect::kHolder ? '{' : ',')) {
    expect_ = Expect::kMember;
    ++at;
    return true;
  }
  if (expect_ == Expect::kMember && text[at] == '"') {
    const size_t key_end = FindValueEnd(text, at);
    const size_t value = text.find_first_not_of(": \t\r\n", key_end);
    if (value == std::string_view::npos) return false;
    if (text[value] == '[' && text.substr(at + 1, key_end - at - 2) == property_) {
      expect_ = Expect::kFirstElement;
      at = value + 1;
      return true;
    }
    const size_t end = FindValueEnd(text, value);
    if (end != std::string_view::npos) at = end;
    if (end != std::string_view::npos || !at_end) return end != std::string_view::npos;
  }
  throw Error(codes::kCorrupt,
              fmt::format("{} has no array under the key \"{}\"", path_, property_),
              "set the dialect's property to the top-level key that holds the records");
}

bool JsonCutter::TakePunctuation(char c) {
  if (c == '[' && expect_ == Expect::kStart) {
    expect_ = Expect::kFirstElement;
  } else if (c == ',' && expect_ == Expect::kComma) {
    expect_ = Expect::kElement;
  } else if (c == ']' && (expect_ == Expect::kFirstElement || expect_ == Expect::kElement ||
                          expect_ == Expect::kComma)) {
    expect_ = Expect::kNothing;
  } else {
    return false;
  }
  return true;
}

// Why no record can start with `c` here; empty if one can.
std::string_view JsonCutter::Objection(char c) const {
  switch (expect_) {
    case Expect::kHolder:
    case Expect::kMember:
    case Expect::kStart:
      return c == '{' ? "" : "expected an array or an object";
    case Expect::kObject:
      return c == '{' ? "" : "expected an object";
    case Expect::kFirstElement:
    case Expect::kElement:
      return c == ',' ? "expected a record" : "";
    case Expect::kComma:
      return "expected a comma or the end of the array";
    case Expect::kNothing:
      return "text follows the end of the array";
  }
  std::unreachable();
}

void FailJson(std::string_view path, TextPosition position, std::string_view problem) {
  throw Error(codes::kCorrupt,
              fmt::format("{} is not valid JSON at line {}, column {}: {}", path, position.line,
                          position.column, problem),
              "check that the file is whole; if it has one record a line, name it .jsonl and "
              "broken lines are quarantined");
}

}  // namespace lakepact::source
