#include "contract/labels.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>
#include <vector>

#include "contract/label_words.h"
#include "contract/mask_keys.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

using enum LabelWords::Role;

// Whether it is a key of the standards that holds no label, whatever its value is. Nearly every key
// of a contract is one, and is spared the slow search for known words and their misspellings.
bool IsPlainKey(std::string_view key) {
  static const std::unordered_set<std::string_view> keys(
      std::from_range,
      Split("name type logicalType physicalType required description categories id title "
            "physicalName businessName examples example default nullable unique primaryKey "
            "primaryKeyPosition primary_key partitioned partitionKeyPosition logicalTypeOptions "
            "partitionPeriod constraints quality rules relationships properties items enum "
            "accepted_values format "
            "pattern minimum maximum min max exclusiveMinimum exclusiveMaximum multipleOf "
            "minLength maxLength min_length max_length minItems maxItems uniqueItems timezone",
            ' '));
  return keys.contains(key);
}

bool HasPlainKey(const NodeEntry& entry) { return IsPlainKey(entry.key.text()); }

int Strictness(Mask mask) {
  using enum Mask;
  static constexpr Mask kOrder[] = {kNone, kPartial, kHash, kEncrypt, kRedact, kNullify};
  return static_cast<int>(std::ranges::find(kOrder, mask) - kOrder);
}

Node TextAt(std::string_view text, const Node& at) {
  return Node::Scalar(Node::Kind::kString, std::string(Trim(text)), at.origin());
}

// Reads the marks of one mapping into a field.
class Marks {
 public:
  Marks(const Glossary& glossary, Field& field) : glossary_(glossary), field_(field) {}

  // Returns whether the key is one that bears on protection.
  bool Read(const Node& key, const Node& value) {
    const std::string_view name = WithoutOurPrefix(key.text());
    if (IsPlainKey(name)) return false;
    // `ReadLabelKey` would come to the same, but slowly.
    if (name == "tags" || name == "customProperties") return ReadTags(value);
    if (name == "fields") return ReadMembers(value);
    if (Node* const setting = Setting(name)) {
      // A key with our prefix wins over one that may be meant for another tool.
      *setting = name == key.text() ? Either(*setting, value) : Either(value, *setting);
      return true;
    }
    if (key.text() == kLabelsSetting) {
      slips_.push_back({key, codes::kUnknownKey,
                        fmt::format("\"{}\" has no effect here", key.text()),
                        "set it on the contract"});
      return true;
    }
    if (const std::string_view meant = MeantMaskKey(key.text(), value); !meant.empty()) {
      Misspelt(key, meant);
      return true;
    }
    if (!glossary_.Find(name) || !(SaysYes(value) || SaysNo(value)))
      return ReadLabelKey(key, value);
    ReadFlag(name, LabelWords(name), value);
    return true;
  }

  // Returns whether any of the entries bears on protection.
  bool ReadAll(const Node& mapping) {
    bool any = false;
    for (const auto& [key, value] : mapping.entries()) any = Read(key, value) || any;
    return any;
  }

  void Finish(Reader& reader) {
    if (masking_.has_value()) {
      field_.mask = ReadMask(masking_, reader);
      field_.mask_cause = MaskCause::kNamed;
      field_.mask_label.clear();
    }
    ReadFormat(reader);
    ReadAlreadyMasked(reader);
    for (Slip& slip : slips_) {
      // Beside a named mask, a key such as `maskingPolicy` may be meant for another tool.
      if (slip.harmless_if_named && masking_.has_value()) continue;
      reader.Fail(slip.at, slip.code, std::move(slip.message), std::move(slip.hint));
    }
  }

 private:
  struct Slip {
    Node at;
    Code code;
    std::string message;
    std::string hint;
    bool harmless_if_named = false;
  };

  Node* Setting(std::string_view name) {
    if (name == "masking") return &masking_;
    if (name == "masking_format") return &format_;
    return name == "alreadyMasked" || name == "already_masked" ? &already_ : nullptr;
  }

  void ReadFormat(Reader& reader) {
    const std::string format = reader.Text(format_);
    if (field_.mask == Mask::kPartial) {
      if (!format.empty()) field_.mask_format = format;
      return;
    }
    field_.mask_format.clear();
    if (format.empty()) return;
    reader.Warn(format_, codes::kNotApplicable, "\"masking_format\" has no effect on this mask",
                "write \"masking: partial\"");
  }

  void ReadAlreadyMasked(Reader& reader) {
    using enum Mask;
    field_.already_masked = reader.Bool(already_).value_or(field_.already_masked);
    const Mask mask = field_.mask;
    if (!field_.already_masked || mask == kHash || mask == kEncrypt || mask == kPartial) return;
    reader.Fail(
        Either(already_, masking_), codes::kNotApplicable,
        fmt::format("\"{}\" is masked already, but not with hash, encrypt or partial", field_.name),
        "name the mask that its values have been through");
  }

  // No standard has `fields` inside a field, so a mark on one of them covers the whole value.
  bool ReadMembers(const Node& members) {
    const auto is_marked = [&](const Node& member) {
      Field inner;
      Marks marks(glossary_, inner);
      marks.ReadAll(member);
      return marks.masking_.has_value() ? !SaysNo(marks.masking_) : inner.mask != Mask::kNone;
    };
    if (std::ranges::none_of(members.items(), is_marked)) return false;
    Protect("fields", Mask::kRedact);
    return true;
  }

  bool ReadLabelKey(const Node& key, const Node& value) {
    const std::string& name = key.text();
    const std::string_view own = std::string_view(name).substr(name.find_last_of(".:/") + 1);
    const LabelWords words(own);
    if (words.Has(kUnknown))
      return IsOneSlipApart(Squash(own), "tags") && ReadStrayTags(key, value);
    const bool is_flag = !words.Protecting(/*is_classification=*/false).empty();
    if (!words.Meant().empty()) {
      if (is_flag || words.Has(kScale)) Misspelt(key, words.Meant());
      return is_flag || words.Has(kScale);
    }
    const bool of_data = words.Has(kSort) && words.Has("data");
    if (is_flag) {
      ReadFlag(own, words, value);
    } else if (words.Has(kScale) ||
               (words.Has("security") && (words.Has("level") || words.Has(kSort)))) {
      ReadScale(words, value);
    } else if (words.Has(kHolder) || of_data) {
      return ReadTags(value);
    } else {
      return words.Has(kSort) && NamesTerm(value) && ReadTag(value);
    }
    return true;
  }

  // "label: Payment" may be a caption, but "label: PII" is not.
  static bool NamesTerm(const Node& value) {
    const LabelWords words(value.text());
    return words.Has(kTerm) && !words.Has(kUnknown);
  }

  bool ReadStrayTags(const Node& key, const Node& value) {
    Field other;
    if (!value.is_sequence() || !Marks(glossary_, other).ReadTags(value)) return false;
    Misspelt(key, "tags");
    return true;
  }

  void ReadFlag(std::string_view name, const LabelWords& words, const Node& value) {
    if (SaysNo(value) || (value["enabled"].has_value() && SaysNo(value["enabled"]))) return;
    if (value.is_mapping() && ReadAll(value)) return;
    if (IsOneSlipApart(Squash(value.text()), "false")) {
      slips_.push_back({value, codes::kWrongKind,
                        fmt::format("expected a boolean, found {}", Describe(value)),
                        "write true or false"});
    }
    Apply(TextAt(name, value), words, /*is_classification=*/false);
  }

  void ReadScale(const LabelWords& key, const Node& value) {
    for (const Node& item : value.items()) ReadScale(key, item);
    if (value.is_mapping() && !ReadAll(value)) {
      for (const std::string_view part : {"level", "name", "value", "label"}) {
        ReadScale(key, value[part]);
      }
    }
    const std::string text = Squash(value.text());
    // A fraction under the key `sensitivity` may be that of an instrument, and is then no label.
    if (text.empty() || (value.kind() == Node::Kind::kFloat && key.Has("sensitivity"))) return;
    const bool is_degree = !key.Has("classification") && !glossary_.Find(text);
    if (is_degree && (text == "low" || SaysNo(value))) return;
    if (is_degree && (text == "high" || text == "veryhigh" || text == "true" || text == "yes")) {
      Protect(value.text(), Mask::kRedact);
      return;
    }
    const LabelWords words(value.text());
    if (Apply(value, words, /*is_classification=*/true)) return;
    if (!words.IsOpen() && field_.mask_cause == MaskCause::kUnmarked) {
      field_.mask = Mask::kRedact;
      field_.mask_cause = MaskCause::kUnknownLabel;
      field_.mask_label = value.text();
    }
  }

  // A list, a mapping, or text with commas. An entry of a list may be a custom property.
  bool ReadTags(const Node& tags) {
    if (tags["property"].is_scalar()) return Read(tags["property"], tags["value"]);
    if (const Node& name = Either(tags["key"], tags["name"]); name.is_scalar()) {
      return tags["value"].has_value() ? Read(name, tags["value"]) : ReadTag(name);
    }
    bool any = ReadAll(tags);
    for (const Node& item : tags.items()) any = ReadTags(item) || any;
    if (!tags.is_scalar()) return any;
    for (const std::string_view tag : Split(tags.text(), ',')) {
      any = ReadTag(TextAt(tag, tags)) || any;
    }
    return any;
  }

  // A tag may be a key and its value: `pii:false`, `sensitivity=high`.
  bool ReadTag(const Node& tag) {
    const std::string_view text = tag.text();
    const size_t at = text.find_last_of(":=");
    if (at == std::string_view::npos || glossary_.Find(text)) {
      return Apply(tag, LabelWords(text), /*is_classification=*/false);
    }
    const Node value = TextAt(text.substr(at + 1), tag);
    return Read(TextAt(text.substr(0, at), tag), value) ||
           (!SaysNo(value) && Apply(tag, LabelWords(text), /*is_classification=*/false));
  }

  // Returns whether the label is explained, protected or a near miss.
  bool Apply(const Node& label, const LabelWords& words, bool is_classification) {
    std::vector<LabelWords::Word> protecting = words.Protecting(is_classification);
    const bool nearly =
        std::erase_if(protecting, [](const auto& word) { return word.misspelt; }) > 0;
    const std::optional<Mask> explained = glossary_.Find(label.text());
    if (explained) Protect(label.text(), *explained);
    for (const LabelWords::Word& word : protecting) {
      (word.personal ? field_.pii : field_.sensitive) = true;
      if (!explained) Protect(label.text(), glossary_.Find(word.text).value_or(Mask::kRedact));
    }
    if (explained || !protecting.empty()) return true;
    if (!nearly && (!is_classification || words.Meant().empty())) return false;
    slips_.push_back({label, codes::kInvalidValue,
                      fmt::format("\"{:.60}\" is nearly a known label", label.text()),
                      fmt::format("did you mean \"{}\"? If not, say what it means under {}",
                                  words.Meant(), kLabelsSetting)});
    return true;
  }

  void Protect(std::string_view label, Mask mask) {
    if (mask == Mask::kNone || field_.mask_cause == MaskCause::kNamed) return;
    if (field_.mask_cause == MaskCause::kLabel && Strictness(mask) <= Strictness(field_.mask)) {
      return;
    }
    field_.mask = mask;
    field_.mask_cause = MaskCause::kLabel;
    field_.mask_label = label;
  }

  void Misspelt(const Node& key, std::string_view meant) {
    slips_.push_back({key, codes::kUnknownKey, fmt::format("unknown key \"{}\"", key.text()),
                      fmt::format("did you mean \"{}\"?", meant), meant == "masking"});
  }

  const Glossary& glossary_;
  Field& field_;
  Node masking_;
  Node format_;
  Node already_;
  std::vector<Slip> slips_;
};

bool SaysWhatItHolds(const Field& field) {
  return field.mask_cause != MaskCause::kUnmarked || field.pii || !field.classification.empty() ||
         std::ranges::any_of(field.type.children, SaysWhatItHolds);
}

}  // namespace

void ReadProtection(const Node& node, const Glossary& glossary, Field& field, Reader& reader) {
  Marks marks(glossary, field);
  marks.ReadAll(node);
  marks.Finish(reader);
}

Node WithoutProtection(const Node& node, const Glossary& glossary) {
  if (std::ranges::all_of(node.entries(), HasPlainKey)) return node;
  Field ignored;
  Marks marks(glossary, ignored);
  std::vector<NodeEntry> rest(std::from_range, node.entries());
  std::erase_if(rest, [&](const NodeEntry& entry) { return marks.Read(entry.key, entry.value); });
  return Node::Mapping(std::move(rest), node.origin());
}

Node RefuseProtection(const Node& node, std::string_view hint, Reader& reader) {
  Node rest = WithoutProtection(node, {});
  for (const auto& [key, value] : node.entries()) {
    if (rest[key.text()].kind() != Node::Kind::kAbsent) continue;
    reader.Fail(key, codes::kUnknownKey, fmt::format("\"{}\" has no effect here", key.text()),
                std::string(hint));
  }
  return rest;
}

void ReadAssetLabels(const Node& node, const Glossary& glossary, Asset& asset) {
  if (std::ranges::any_of(asset.fields, SaysWhatItHolds)) return;
  for (const auto& [key, value] : node.entries()) {
    Field whole;
    Marks(glossary, whole).Read(key, value);
    if (!whole.pii || whole.mask_cause != MaskCause::kLabel) continue;
    asset.unplaced_label = {whole.mask_label, key.origin()};
    return;
  }
}

}  // namespace lakepact::contract
