#include "contract/label_words.h"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "contract/personal_data.h"
#include "support/base/ascii.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

using Role = LabelWords::Role;
using Word = LabelWords::Word;
using enum Role;

struct Group {
  Role role;
  bool personal;
  std::string_view words;
};

// A phrase is written without its spaces.
constexpr Group kGroups[] = {
    {kTerm, true,
     "pii piis spii phi ephi gdpr ccpa cpra hipaa dsgvo rgpd lgpd personaldata personalinformation "
     "personalinfo personallyidentifiable personalidentifiable personallyidentifying "
     "protectedhealth personalhealth specialcategory specialcategories personenbezogen"},
    {kTerm, false,
     "pci pcidss cardholder paymentcard confidential confidentiel confidencial vertraulich "
     "topsecret"},
    {kPlainWord, true, "personal spi health medical biometric biometrics genetic identifiable"},
    {kPlainWord, false,
     "sensitive restricted secret secrets private protected payment creditcard chd credential "
     "credentials password passwords"},
    {kTopic, true, "healthcare clinical patient npi identifying identifier"},
    {kTopic, false, "financial payments banking classified"},
    {kOpen, false, "public internal open general none insensitive anonymous anonymized anonymised"},
    {kNegation, false, "no non not un without"},
    {kScale, false, "classification classifications sensitivity confidentiality privacy"},
    {kHolder, false,
     "tag tags labels keywords compliance regulation regulations governance security protection "
     "access "
     "meta metadata annotations extensions customproperties carried lakepact lakelogic"},
    {kSort, false, "label category categories class type kind"},
    {kFiller, false,
     "data info information is has contain contains or and for use only highly strictly very high "
     "level tier flag field fields column columns attribute value direct indirect quasi company "
     "business customer user employee email phone address name contact card key token "
     "record records history details scope relevant regulated dss false free true yes"},
    {kUnknown, false, "privatelabel"},
};

// The words whose misspellings are recognised, and ordinary words that lie as close to them.
constexpr std::string_view kGuarded =
    "personal personaldata confidential restricted sensitive secret private hipaa gdpr "
    "classification sensitivity public internal";
constexpr std::string_view kOrdinary =
    "persona personas personals secrete primate privates sensitize gdp pubic interval internals "
    "infernal clarification coincidental";
// Nearly every word of three letters is one slip from an acronym, so only these count.
constexpr std::pair<std::string_view, std::string_view> kSlips[] = {
    {"pii", "ppi piii ppii pll pil pli ipi iip"},
    {"phi", "phii pphi pih"},
    {"pci", "pcii ppci pcci"},
    {"hipaa", "hippa"}};

constexpr size_t kLongestPhrase = 48;

std::optional<Word> FindWord(std::string_view text) {
  static const auto groups = [] {
    std::unordered_map<std::string_view, const Group*> found;
    for (const Group& group : kGroups) {
      for (const std::string_view word : Split(group.words, ' ')) found[word] = &group;
    }
    return found;
  }();
  const auto found = groups.find(text);
  if (found == groups.end()) return std::nullopt;
  return Word{std::string(text), found->second->role, found->second->personal};
}

// The known words that `text` is made of, as `highlyconfidential` is. Empty if it is not.
std::vector<Word> Unglue(std::string_view text) {
  for (size_t size = text.size(); size > 1; --size) {
    std::optional<Word> first = FindWord(text.substr(0, size));
    if (!first) continue;
    std::vector<Word> rest = Unglue(text.substr(size));
    if (rest.empty() && size < text.size()) continue;
    rest.insert(rest.begin(), *std::move(first));
    return rest;
  }
  return {};
}

std::optional<Word> Correct(std::string_view text) {
  if (IsAmong(text, kOrdinary)) return std::nullopt;
  std::optional<Word> meant;
  for (const auto& [word, slips] : kSlips) {
    if (IsAmong(text, slips)) meant = FindWord(word);
  }
  static const std::vector<std::string_view> guarded = Split(kGuarded, ' ');
  for (const std::string_view word : guarded) {
    const bool both_long = std::min(word.size(), text.size()) > 10 && word != "sensitivity";
    if (IsOneSlipApart(text, word) || (both_long && text.starts_with(word.substr(0, 2)) &&
                                       !SuggestClosest(text, {&word, 1}).empty())) {
      meant = FindWord(word);
    }
  }
  if (meant) meant->misspelt = true;
  return meant;
}

// Adds the longest phrase that `pieces` start with, and returns how many of them it takes.
size_t TakePhrase(std::span<const std::string> pieces, std::vector<Word>& words) {
  std::string phrase;
  std::optional<Word> longest;
  size_t taken = 1;
  for (size_t i = 0; i < pieces.size() && phrase.size() < kLongestPhrase; ++i) {
    phrase += pieces[i];
    if (std::optional<Word> word = FindWord(phrase)) {
      longest = std::move(word);
      taken = i + 1;
    }
  }
  const std::string& first = pieces.front();
  if (longest) {
    words.push_back(*std::move(longest));
  } else if (first.size() > kLongestPhrase) {
    words.push_back({first});
  } else if (first.size() == 1 || ParseInt64(first)) {
    words.push_back({first, kFiller});
  } else if (const std::vector<Word> parts = Unglue(first); !parts.empty()) {
    words.append_range(parts);
  } else {
    words.push_back(Correct(first).value_or(Word{first}));
  }
  return taken;
}

bool Protects(const Word& word) { return word.role <= kTopic; }

void Negate(std::vector<Word>& words) {
  bool negating = false;
  for (size_t i = 0; i < words.size(); ++i) {
    Word& word = words[i];
    if (word.text == "or") {
      negating = i > 0 && words[i - 1].negated;
    } else if (!word.text.starts_with("contain")) {
      word.negated = std::exchange(negating, word.role == kNegation);
    }
    if (word.negated && word.text == "public") word = {"nonpublic", kPlainWord};
  }
  if (words.size() == 2 && IsAmong(words[1].text, "false no none free")) words[0].negated = true;
}

// Typographic dashes and spaces separate words as plain ones do.
std::vector<std::string> Pieces(std::string_view text) {
  if (IsAscii(text)) return WordsOf(text);
  std::string plain(text);
  for (const auto& [start, size] : {std::pair("\xE2\x80", 3), std::pair("\xC2", 2)}) {
    for (size_t at = 0; (at = plain.find(start, at)) != std::string::npos;) {
      plain.replace(at, size, " ");
    }
  }
  return WordsOf(plain);
}

}  // namespace

std::string Squash(std::string_view text) {
  std::string squashed;
  for (const std::string& piece : Pieces(text)) squashed += piece;
  return squashed;
}

bool IsOneSlipApart(std::string_view a, std::string_view b) {
  if (a == b) return false;
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  return (a.size() <= 1 && b.size() <= 1) ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

LabelWords::LabelWords(std::string_view text) {
  const std::vector<std::string> pieces = Pieces(text);
  for (size_t i = 0; i < pieces.size();) i += TakePhrase(std::span(pieces).subspan(i), words_);
  if (Has(kUnknown) && pieces.size() > 1) {
    if (std::optional<Word> whole = Correct(Squash(text))) words_ = {*std::move(whole)};
  }
  // "case-sensitive" is an ordinary phrase, but "sensitive-salary" is not.
  if (!words_.empty() && words_.front().text == "sensitive") words_.front().role = kTerm;
  Negate(words_);
}

std::vector<Word> LabelWords::Protecting(bool is_classification) const {
  Role weakest = kTopic;
  if (!is_classification && Has(kUnknown)) {
    weakest = kTerm;
  } else if (!is_classification && !Has("data") && !Has("information")) {
    weakest = kPlainWord;
  }
  std::vector<Word> found = words_;
  std::erase_if(found, [&](const Word& word) { return word.negated || word.role > weakest; });
  return found;
}

bool LabelWords::IsOpen() const {
  const auto opens = [](const Word& word) {
    return word.negated ? Protects(word) : word.role == kOpen;
  };
  if (Has(kNegation) && Has("free")) return false;
  return !Has(kUnknown) && Meant().empty() && std::ranges::any_of(words_, opens);
}

bool LabelWords::Has(Role role) const { return std::ranges::contains(words_, role, &Word::role); }

bool LabelWords::Has(std::string_view word) const {
  return std::ranges::contains(words_, word, &Word::text);
}

std::string_view LabelWords::Meant() const {
  const auto found = std::ranges::find_if(words_, &Word::misspelt);
  return found == words_.end() ? std::string_view() : found->text;
}

}  // namespace lakepact::contract
