#pragma once

// What the words of a label say, whatever their case, separators and place in a contract.

#include <string>
#include <string_view>
#include <vector>

namespace lakepact::contract {

/// The letters and digits of `text` in lower case, so that all spellings of a label are equal.
std::string Squash(std::string_view text);

/// Whether one added, dropped, changed or swapped character turns `a` into `b`.
bool IsOneSlipApart(std::string_view a, std::string_view b);

/// A label, or the key that holds one, taken apart into known words.
class LabelWords {
 public:
  enum class Role {
    /// Protects wherever it stands in a tag: `pii`.
    kTerm,
    /// Protects in a tag that has no unknown word: `sensitive`, but not in `case-sensitive`.
    kPlainWord,
    /// Protects only in a classification: `financial`.
    kTopic,
    kOpen,
    kNegation,
    /// As a key, its value is a classification: `sensitivity`.
    kScale,
    /// As a key, it holds tags or further keys: `compliance`.
    kHolder,
    /// As a key, it may hold a label or something else: `category`.
    kSort,
    /// Changes no meaning: `data`, `highly`.
    kFiller,
    kUnknown,
  };

  struct Word {
    std::string text;
    Role role = Role::kUnknown;
    bool personal = false;
    /// As in `non-PII` and `pii-free`.
    bool negated = false;
    /// The label misspells `text`.
    bool misspelt = false;
  };

  explicit LabelWords(std::string_view text);

  /// The words that ask for protection. Outside a classification, ordinary phrases have none.
  std::vector<Word> Protecting(bool is_classification) const;
  /// For a classification that has no protecting word: whether it says that the data is open.
  bool IsOpen() const;
  bool Has(Role role) const;
  bool Has(std::string_view word) const;
  /// The first word that is misspelt, as it should be; empty if there is none.
  std::string_view Meant() const;

 private:
  std::vector<Word> words_;
};

}  // namespace lakepact::contract
