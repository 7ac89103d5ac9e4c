#include <fmt/format.h>

#include "contract/label_words.h"
#include "contract/labels.h"
#include "contract/masks.h"
#include "support/base/text.h"

namespace lakepact::contract {

Glossary::Glossary(const Node& root, Reader& reader) {
  Search(root, reader);
  for (const Node& asset : Either(root["resources"], root["schema"]).items()) {
    Glossary misplaced;
    misplaced.Search(asset, reader);
    if (misplaced.masks_.empty()) continue;
    reader.Fail(asset, codes::kUnknownKey, fmt::format("\"{}\" has no effect here", kLabelsSetting),
                "set it on the contract");
  }
}

std::optional<Mask> Glossary::Find(std::string_view label) const {
  if (masks_.empty()) return std::nullopt;
  const auto found = masks_.find(Squash(label));
  return found == masks_.end() ? std::nullopt : std::optional(found->second);
}

void Glossary::Search(const Node& mapping, Reader& reader) {
  static constexpr std::string_view kHolders[] = {"customProperties", "lakelogic", "lakepact",
                                                  "metadata", "lakepact.carried"};
  const auto visit = [&](const Node& key, const Node& value) {
    const std::string name = Squash(key.text());
    if (key.text() == kLabelsSetting) {
      if (!reader.IsMapping(value)) return;
      for (const auto& [label, meaning] : value.entries()) Add(label, meaning, reader);
    } else if (name == "lakepactlabels" || IsOneSlipApart(name, "lakepactlabels")) {
      reader.Fail(key, codes::kUnknownKey, fmt::format("unknown key \"{}\"", key.text()),
                  fmt::format("did you mean \"{}\"?", kLabelsSetting));
    } else if (FindName(key.text(), kHolders)) {
      Search(value, reader);
    }
  };
  for (const auto& [key, value] : mapping.entries()) visit(key, value);
  for (const Node& entry : mapping.items()) visit(entry["property"], entry["value"]);
}

void Glossary::Add(const Node& label, const Node& meaning, Reader& reader) {
  // In the order of Mask, whose first two have a second name here.
  static constexpr std::string_view kMeanings[] = {"open", "protected", "nullify",
                                                   "hash", "partial",   "encrypt"};
  if (!meaning.has_value()) {
    reader.WrongKind(label, "a label with its meaning", "write open, protected or a mask after it");
  }
  std::optional<size_t> index = FindName(meaning.text(), kMaskNames);
  if (!index) index = reader.Choice(meaning, kMeanings, "a meaning of a label");
  if (!index) return;
  const auto mask = static_cast<Mask>(*index);
  if (masks_.try_emplace(Squash(label.text()), mask).first->second == mask) return;
  reader.Fail(label, codes::kDuplicateName,
              fmt::format("the label \"{}\" is given two meanings", label.text()), "keep one");
}

}  // namespace lakepact::contract
