#include "check/rules/string_formats.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "support/base/calendar.h"
#include "support/base/text.h"

namespace lakepact::rules {
namespace {

bool IsLetter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
bool IsHex(char c) { return IsDigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
bool IsNonAscii(char c) { return static_cast<unsigned char>(c) >= 0x80; }

bool MadeOf(std::string_view text, std::string_view others, bool non_ascii = false) {
  return std::ranges::all_of(text, [&](char c) {
    return IsLetter(c) || IsDigit(c) || others.contains(c) || (non_ascii && IsNonAscii(c));
  });
}

bool IsDomain(std::string_view text, bool non_ascii) {
  return text.size() <= 253 && std::ranges::all_of(Split(text, '.'), [&](std::string_view label) {
           return !label.empty() && label.size() <= 63 && label.front() != '-' &&
                  label.back() != '-' && MadeOf(label, "-", non_ascii);
         });
}

bool IsHostname(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  return IsDomain(text, /*non_ascii=*/false);
}

bool IsEmail(std::string_view text) {
  const size_t at = text.rfind('@');
  if (at == std::string_view::npos || at == 0 || !IsDomain(text.substr(at + 1), true)) return false;
  const std::string_view local = text.substr(0, at);
  if (local.size() > 2 && local.front() == '"' && local.back() == '"') return true;
  return local.front() != '.' && local.back() != '.' && !local.contains("..") &&
         MadeOf(local, ".!#$%&'*+-/=?^_`{|}~", /*non_ascii=*/true);
}

bool IsUuid(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (dash ? text[i] != '-' : !IsHex(text[i])) return false;
  }
  return text.size() == 36;
}

bool IsUri(std::string_view text) {
  const size_t colon = text.find(':');
  return colon != std::string_view::npos && IsLetter(text.front()) &&
         MadeOf(text.substr(0, colon), "+-.") &&
         MadeOf(text, "-._~:/?#[]@!$&'()*+,;=%", /*non_ascii=*/true);
}

template <int kFamily>
bool IsAddress(std::string_view text) {
  std::array<unsigned char, 16> address{};
  return !text.contains('\0') && ::inet_pton(kFamily, std::string(text).c_str(), &address) == 1;
}

bool IsBase64(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_not_of('=') + 1);
  return text.size() % 4 == 0 && text.size() - digits.size() <= 2 && MadeOf(digits, "+/");
}

template <bool kDay, bool kTime>
bool IsMoment(std::string_view text) {
  const std::optional<DateTime> moment = ParseIsoDateTime(text);
  return moment && moment->day.has_value() == kDay && moment->time.has_value() == kTime;
}

constexpr std::array<std::pair<std::string_view, FormatTest>, 12> kFormats = {{
    {"byte", IsBase64},
    {"date", IsMoment<true, false>},
    {"date-time", IsMoment<true, true>},
    {"datetime", IsMoment<true, true>},
    {"email", IsEmail},
    {"hostname", IsHostname},
    {"ipv4", IsAddress<AF_INET>},
    {"ipv6", IsAddress<AF_INET6>},
    {"time", IsMoment<false, true>},
    {"uri", IsUri},
    {"url", IsUri},
    {"uuid", IsUuid},
}};

}  // namespace

FormatTest FindStringFormat(std::string_view name) {
  for (const auto& [known, test] : kFormats) {
    if (EqualsIgnoreAsciiCase(known, name)) return test;
  }
  return nullptr;
}

std::string SuggestStringFormat(std::string_view name) {
  // Forms in their own right, although they are spelt much like one of ours.
  if (std::ranges::contains(Split("iri urn guid ulid cuid uid mime", ' '), AsciiLower(name))) {
    return "";
  }
  std::vector<std::string_view> names;
  names.reserve(kFormats.size());
  for (const auto& [known, test] : kFormats) names.push_back(known);
  return SuggestClosest(name, names);
}

}  // namespace lakepact::rules
