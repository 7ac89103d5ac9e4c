#pragma once

// Recognises personal data by its look, where no label says what it is.

#include <string>
#include <string_view>
#include <vector>

namespace lakepact::contract {

/// The words of `snake_case`, `camelCase`, `PIIData` or `Plain Text`, in lower case. A run of
/// digits is a word, and characters outside ASCII count as letters.
std::vector<std::string> WordsOf(std::string_view name);

/// Whether a column's name ends in a term such as `email`, `last_name` or `phone_2`.
bool NamesPersonalData(std::string_view name);

/// Whether text is an email address, a phone number with its `+` or its punctuation, a payment
/// card's number, an IBAN or a US social security number. Bare digits pass only as a card's number.
bool LooksPersonal(std::string_view value);

}  // namespace lakepact::contract
