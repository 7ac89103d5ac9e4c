#include "check/masking/partial_mask.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

// Views into one value.
using Characters = std::vector<std::string_view>;

Characters CharactersOf(std::string_view text) {
  Characters characters;
  characters.reserve(text.size());
  for (size_t start = 0, end = 1; start < text.size(); ++end) {
    if (end < text.size() && (text[end] & 0xC0) == 0x80) continue;
    characters.push_back(text.substr(start, end - start));
    start = end;
  }
  return characters;
}

bool IsDigitCharacter(std::string_view character) {
  return character[0] >= '0' && character[0] <= '9';
}

bool IsWordByte(unsigned char byte) {
  const int lower = byte | 0x20;
  return byte >= 0x80 || (byte >= '0' && byte <= '9') || (lower >= 'a' && lower <= 'z');
}

bool Tells(std::string_view character) { return IsWordByte(character[0]); }

bool IsDomain(std::string_view text) {
  const std::vector<std::string_view> labels = Split(text, '.');
  const auto is_label = [](std::string_view label) {
    return !label.empty() &&
           std::ranges::all_of(label, [](char c) { return IsWordByte(c) || c == '-'; });
  };
  // Punctuation beyond ASCII counts as a letter here. So digits at the end might belong to a number
  // that follows the address.
  return labels.size() > 1 && std::ranges::all_of(labels, is_label) &&
         (labels.back().starts_with("xn--") ||
          labels.back().find_first_of("0123456789-") == std::string_view::npos);
}

// Where the `@` is, if the text is one email address and nothing else.
std::optional<size_t> FindAt(std::string_view text) {
  const size_t at = text.find('@');
  if (at == 0 || at == std::string_view::npos) return std::nullopt;
  const auto is_local = [](char c) {
    return IsWordByte(c) || std::string_view(".!#$%&'*+=?^_`{|}~-").contains(c);
  };
  const bool is_address =
      std::ranges::all_of(text.substr(0, at), is_local) && IsDomain(text.substr(at + 1));
  return is_address ? std::optional(at) : std::nullopt;
}

// `shown` may repeat a character.
bool ShowsTooMuch(std::span<const std::string_view> part, const Characters& shown) {
  const auto telling = std::ranges::count_if(part, Tells);
  if (2 * std::ssize(shown) <= telling) return false;
  std::ptrdiff_t told = 0;
  size_t seen = 0;
  for (const std::string_view character : part) {
    const bool is_shown = std::ranges::any_of(
        shown, [&](std::string_view each) { return each.data() == character.data(); });
    seen += is_shown ? 1 : 0;
    told += is_shown && Tells(character) ? 1 : 0;
  }
  return 2 * told > telling || 2 * seen > part.size();
}

std::string ByDefault(std::string_view text) {
  if (const std::optional<size_t> at = FindAt(text)) {
    const Characters local = CharactersOf(text.substr(0, *at));
    std::string masked(ShowsTooMuch(local, {local.front()}) ? "" : local.front());
    return masked.append("***").append(text.substr(*at));
  }
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  if (digits.size() >= 7) {
    const size_t shown = std::min<size_t>(4, digits.size() / 2);
    return "***-***-" + std::string(4 - shown, '*') + digits.substr(digits.size() - shown);
  }
  const Characters all = CharactersOf(text);
  if (all.empty() || ShowsTooMuch(all, {all.front(), all.back()})) {
    return std::string(all.size(), '*');  // NOLINT(modernize-return-braced-init-list)
  }
  return std::string(all.front()).append(all.size() - 2, '*').append(all.back());
}

// Fills in a format. If its placeholders would show too much between them, all give stars.
class Formatter {
 public:
  explicit Formatter(std::string_view text)
      : text_(text), at_(FindAt(text)), all_(CharactersOf(text)), digits_(all_) {
    std::erase_if(digits_, [](std::string_view character) { return !IsDigitCharacter(character); });
    shown_.reserve(all_.size());
  }

  std::string Fill(std::string_view format) {
    while (!format.empty()) {
      const size_t end = format.front() == '{' ? format.find('}') : std::string_view::npos;
      const bool is_placeholder =
          end != std::string_view::npos && AddPlaceholder(format.substr(1, end - 1));
      if (!is_placeholder) AddText(format.substr(0, 1));
      format.remove_prefix(is_placeholder ? end + 1 : 1);
    }
    const bool hides = ShowsTooMuch(at_ ? CharactersOf(text_.substr(0, *at_)) : all_, shown_) ||
                       (takes_digits_ && ShowsTooMuch(digits_, shown_));
    return hides ? starred_ : filled_;
  }

 private:
  void AddText(std::string_view text) {
    filled_ += text;
    starred_ += text;
  }

  bool AddPlaceholder(std::string_view name) {
    if (name == "domain") {
      AddText(at_ ? text_.substr(*at_ + 1) : "***");
      return true;
    }
    if (name.empty() || name.back() < '1' || name.back() > '9') return false;
    const auto wanted = static_cast<size_t>(name.back() - '0');
    name.remove_suffix(1);
    if (name != "first" && name != "last") return false;
    const bool takes_digits = name == "last" && digits_.size() >= wanted;
    takes_digits_ = takes_digits_ || takes_digits;
    const std::span from(takes_digits ? digits_ : all_);
    const size_t count = std::min(wanted, from.size());
    for (const std::string_view character : name == "last" ? from.last(count) : from.first(count)) {
      shown_.push_back(character);
      filled_ += character;
    }
    starred_.append(wanted, '*');
    return true;
  }

  std::string_view text_;
  std::optional<size_t> at_;
  Characters all_;
  Characters digits_;
  Characters shown_;
  bool takes_digits_ = false;
  std::string filled_;
  std::string starred_;
};

}  // namespace

std::string MaskPartly(std::string_view format, std::string_view text) {
  return format.empty() || text.empty() ? ByDefault(text) : Formatter(text).Fill(format);
}

}  // namespace lakepact::pipeline
