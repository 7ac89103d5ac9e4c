#include "contract/lint/forms.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>

#include "contract/lint/checks.h"
#include "contract/matcher.h"
#include "contract/reader.h"
#include "support/base/calendar.h"
#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

using Verdict = std::optional<Diagnostic>;

bool IsText(const Node& node) { return node.kind() == Node::Kind::kString; }

bool IsNumber(const Node& node) {
  return node.kind() == Node::Kind::kInteger || node.kind() == Node::Kind::kFloat;
}

bool IsWhole(const Node& node) {
  if (node.kind() != Node::Kind::kFloat) return node.kind() == Node::Kind::kInteger;
  const std::optional<Number> number = Number::Parse(node.text());
  return number && number->fraction_digits() == 0;
}

bool IsId(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
  });
}

class Judge {
 public:
  Judge(const Node& node, Version version) : node_(node), version_(version) {}

  Verdict Against(const Value& value) const {
    switch (value.form) {
      case Form::kAny:
        return std::nullopt;
      case Form::kScalar:
        return Kind(!node_.is_mapping() && !node_.is_sequence(), "a single value",
                    "put it in quotes if it is text");
      case Form::kBoolean:
        return Kind(node_.kind() == Node::Kind::kBool, "a boolean",
                    "write true or false, without quotes");
      case Form::kInteger:
      case Form::kCount:
        return Integer(value.form == Form::kCount);
      case Form::kNumber:
        return Kind(IsNumber(node_), "a number",
                    "write the number itself, without quotes or a unit");
      case Form::kRange:
        return Range();
      case Form::kNames:
        return Names();
      case Form::kReferences:
        return References();
      case Form::kMapping:
      case Form::kTeam:
        return Kind(node_.is_mapping(), "a mapping", "write \"key: value\" pairs");
      case Form::kTextOrMapping:
        return Kind(IsText(node_) || node_.is_mapping(), "text or a mapping",
                    "put it in quotes if it is text");
      default:
        return Text(value);
    }
  }

 private:
  Verdict Kind(bool fits, std::string_view expected, std::string_view hint) const {
    if (fits) return std::nullopt;
    return WrongKind(node_, expected, std::string(hint), version_);
  }

  Diagnostic Invalid(std::string_view what, std::string hint) const {
    const std::string subject =
        node_.is_scalar() ? fmt::format("\"{:.60}\"", node_.text()) : "this";
    return Problem(node_.origin(), codes::kInvalidValue,
                   fmt::format("{} is not {} in ODCS {}", subject, what, VersionName(version_)),
                   std::move(hint));
  }

  // What a variable stands for is unknown until a run.
  bool HasVariable() const { return version_ >= Version::k320 && node_.text().contains("${"); }

  Verdict Integer(bool is_count) const {
    if (HasVariable()) return std::nullopt;
    if (!IsWhole(node_)) return Kind(false, "a whole number", "write digits, without quotes");
    const std::optional<Number> number = Number::Parse(node_.text());
    if (is_count && number && number->sign() < 0) return Invalid("a count", "write 0 or more");
    return std::nullopt;
  }

  Verdict Text(const Value& value) const {
    if (!IsText(node_)) {
      return Kind(false, "text", node_.is_scalar() ? "put it in quotes" : "write a single value");
    }
    const std::string& text = node_.text();
    if (HasVariable()) return std::nullopt;
    if (value.form == Form::kId && !IsId(text)) {
      return Invalid("a valid id", "use only letters, digits, _ and -");
    }
    if (value.form == Form::kSftpUrl && !text.starts_with("sftp://")) {
      return Invalid("an SFTP location", "start it with sftp://");
    }
    if (value.form == Form::kMoment && !StartsWithDate()) {
      return AsWarning(Invalid("a date", "write it like 2024-01-31 or 2024-01-31T08:00:00Z"));
    }
    if (value.choices.empty() || IsAmong(text, value.choices)) return std::nullopt;
    return Invalid("an allowed value", SuggestOneOf(text, Split(value.choices, ' ')));
  }

  bool StartsWithDate() const {
    return ParseIsoDateTime(std::string_view(node_.text()).substr(0, 10))
        .value_or(DateTime{})
        .day.has_value();
  }

  Verdict Range() const {
    const auto ends = node_.items();
    if (ends.size() != 2) return Kind(false, "a list of two numbers", "write [lowest, highest]");
    for (const Node& end : ends) {
      if (Verdict verdict = Judge(end, version_).Against({Form::kNumber})) return verdict;
    }
    if (Number::Parse(ends[0].text()).value_or(Number()) != Number::Parse(ends[1].text()))
      return std::nullopt;
    return Invalid("a range", "give two different ends, or use mustBe");
  }

  Verdict Names() const {
    if (node_.items().empty())
      return Kind(false, "a list of one name or more", "write [a, b], or remove it");
    std::unordered_set<std::string_view> seen;
    for (const Node& item : node_.items()) {
      const Judge judge(item, version_);
      if (Verdict verdict = judge.Text({})) return verdict;
      if (!seen.insert(item.text()).second) return judge.Invalid("allowed twice", "remove one");
    }
    return std::nullopt;
  }

  Verdict References() const {
    if (node_.items().empty()) return Reference();
    for (const Node& item : node_.items()) {
      if (Verdict verdict = Judge(item, version_).Reference()) return verdict;
    }
    return std::nullopt;
  }

  Verdict Reference() const {
    Diagnostics none;
    static const auto by_name = CompileMatcher({R"(^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$)"}, none);
    static const auto by_id = CompileMatcher(
        {R"(^((https?://)?[\w./-]+\.yaml#)?/?[A-Za-z_]\w*/[\w-]+(/[A-Za-z_]\w*/[\w-]+)*$)"}, none);
    if (Verdict verdict = Text({})) return verdict;
    const std::string& text = node_.text();
    const bool depth_allowed = version_ >= Version::k320 || std::ranges::count(text, '.') == 1;
    if (HasVariable() || (depth_allowed && by_name->Finds(text)) || by_id->Finds(text)) {
      return std::nullopt;
    }
    return Invalid("a reference", "write table.column, or schema/ID/properties/ID");
  }

  const Node& node_;
  Version version_;
};

}  // namespace

std::optional<Diagnostic> Misfit(const Node& node, const Value& value, Version version) {
  return Judge(node, version).Against(value);
}

Diagnostic WrongKind(const Node& node, std::string_view expected, std::string hint,
                     Version version) {
  return Problem(
      node.origin(), codes::kWrongKind,
      fmt::format("ODCS {} expects {}, found {}", VersionName(version), expected, Describe(node)),
      node.has_value() ? std::move(hint) : "give it a value, or remove it");
}

}  // namespace lakepact::contract::lint
