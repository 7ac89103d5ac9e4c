#include "contract/personal_data.h"

#include <algorithm>
#include <ranges>

#include "support/base/text.h"

namespace lakepact::contract {
namespace {

constexpr std::string_view kTerms =
    "email emailaddress emailaddr phone phonenumber phoneno phonenum telephone telephonenumber "
    "mobilenumber mobileno cellphone msisdn firstname lastname middlename fullname givenname "
    "familyname maidenname surname forename ssn socialsecuritynumber passport passportnumber "
    "passportno nationalid iban cardnumber cardno creditcard creditcardnumber ccnumber cvv dob "
    "dateofbirth birthdate birthday streetaddress homeaddress ipaddress password";

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

bool StartsWord(std::string_view name, size_t i) {
  if (i == 0) return true;
  const char before = name[i - 1];
  if (IsDigit(name[i])) return !IsDigit(before);
  if (IsLower(name[i])) return !IsLower(before) && !IsUpper(before);
  // The last capital of `PIIData` starts a word, but that of `PIIs` does not.
  const bool before_word = i + 2 < name.size() && IsLower(name[i + 1]) && IsLower(name[i + 2]);
  return !IsUpper(before) || before_word;
}

bool IsEmailAddress(std::string_view text) {
  const size_t at = text.find('@');
  if (at == 0 || at == std::string_view::npos || at != text.rfind('@')) return false;
  if (text.find_first_of(" \t\r\n,;:<>()[]\\\"") != std::string_view::npos) return false;
  const std::string_view domain = text.substr(at + 1);
  const size_t dot = domain.rfind('.');
  if (dot == 0 || dot == std::string_view::npos || dot + 1 == domain.size()) return false;
  return !domain.contains('/') && !IsDigit(domain[dot + 1]);
}

// `shape` has a 9 for each digit.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(
      text, shape, [](char c, char wanted) { return wanted == '9' ? IsDigit(c) : c == wanted; });
}

bool IsPhoneNumber(std::string_view text) {
  if (!text.starts_with('+')) {
    return HasShape(text, "999-999-9999") || HasShape(text, "(999) 999-9999") ||
           HasShape(text, "(999)999-9999") || HasShape(text, "1-999-999-9999");
  }
  const auto digits = std::ranges::count_if(text, IsDigit);
  return digits >= 10 && digits <= 15 && text[1] != '0' &&
         text.find_first_not_of("0123456789 -()", 1) == std::string_view::npos;
}

// The first digit is that of a payment network, and the last is Luhn's check digit.
bool IsCardNumber(std::string_view text) {
  if (text.size() < 14 || text.front() < '2' || text.front() > '6') return false;
  int digits = 0;
  int sum = 0;
  for (const char c : std::views::reverse(text)) {
    if (c == ' ' || c == '-') continue;
    if (!IsDigit(c)) return false;
    const int value = (c - '0') * (digits++ % 2 + 1);
    sum += value / 10 + value % 10;
  }
  return digits >= 14 && digits <= 19 && sum % 10 == 0;
}

// A country, two check digits and an account, which ISO 7064's remainder confirms.
bool IsIban(std::string_view text) {
  if (text.size() < 15 || !IsUpper(text[0]) || !IsUpper(text[1]) ||
      !HasShape(text.substr(2, 2), "99")) {
    return false;
  }
  int length = 0;
  int remainder = 0;
  for (const std::string_view part : {text.substr(4), text.substr(0, 4)}) {
    for (const char c : part) {
      if (c == ' ') continue;
      if ((!IsDigit(c) && !IsUpper(c)) || ++length > 34) return false;
      remainder = (IsDigit(c) ? remainder * 10 + (c - '0') : remainder * 100 + (c - 'A' + 10)) % 97;
    }
  }
  return remainder == 1;
}

}  // namespace

std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!IsDigit(c) && !IsUpper(c) && !IsLower(c)) continue;
    if (StartsWord(name, i)) words.emplace_back();
    words.back() += IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return words;
}

bool NamesPersonalData(std::string_view name) {
  static const std::vector<std::string_view> terms = Split(kTerms, ' ');
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty() || words.front() == "is" || words.front() == "has") return false;
  std::string ending;
  for (const std::string& word : std::views::reverse(words)) {
    if (IsDigit(word.front())) continue;
    ending.insert(0, word);
    if (std::ranges::contains(terms, ending)) return true;
  }
  return false;
}

bool LooksPersonal(std::string_view value) {
  const std::string_view text = Trim(value);
  return IsEmailAddress(text) || IsPhoneNumber(text) || HasShape(text, "999-99-9999") ||
         IsCardNumber(text) || IsIban(text);
}

}  // namespace lakepact::contract
