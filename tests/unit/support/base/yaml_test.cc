#include "support/base/yaml.h"

#include <gtest/gtest.h>

#include "support/base/document.h"

namespace lakepact {
namespace {

using Kind = Node::Kind;

Node Parse(std::string_view text) {
  Diagnostics findings;
  const std::optional<Node> root = ParseYaml(text, findings);
  for (const Diagnostic& finding : findings.all()) ADD_FAILURE() << finding.message;
  return root.value_or(Node());
}

std::string_view Spelling(std::string_view text, const Node& node) {
  const Span span = node.span().value_or(Span{});
  return text.substr(span.begin, span.end - span.begin);
}

// The only finding, as `line:column code`.
std::string Refusal(const std::string& text) {
  Diagnostics findings;
  ParseYaml(text, findings);
  if (findings.all().size() != 1) return std::to_string(findings.all().size()) + " findings";
  const Diagnostic& finding = findings.all()[0];
  EXPECT_FALSE(finding.hint.empty());
  const Position at = Locate({.text = text}, finding.span.value().begin);
  return std::to_string(at.line) + ":" + std::to_string(at.column) + " " +
         std::string(finding.code.name);
}

TEST(Yaml, FollowsTheCoreSchema) {
  const std::pair<Kind, std::string> lists[] = {
      {Kind::kString, "[on, NO, yes, '1', 08:00, 2024-01-01, 1_000, 1.2.3, ., !!str 5, 0x]"},
      {Kind::kInteger, "[0, -7, +7, 007, 0x1F, 0o17, !!int '5']"},
      {Kind::kFloat, "[1., .5, -1.5e-3, 1E3, -.inf, .NaN]"},
      {Kind::kBool, "[true, False, TRUE]"},
      {Kind::kNull, "[~, null, NULL]"}};
  for (const auto& [kind, text] : lists) {
    const Node list = Parse(text);
    EXPECT_TRUE(list.is_sequence());
    for (const Node& item : list.items()) EXPECT_EQ(item.kind(), kind) << item.text();
  }
}

TEST(Yaml, SpansCountBytesAcrossWideCharactersAndCrlf) {
  const std::string text = "# é😀\r\nnamé: \"日本\"\r\nlist:\r\n  - {k: ü}\r\n  - last\r\nz: 1\r\n";
  const Node root = Parse(text);
  EXPECT_EQ(Spelling(text, root["namé"]), "\"日本\"");
  EXPECT_EQ(Spelling(text, root["list"]), "- {k: ü}\r\n  - last");
  EXPECT_EQ(Spelling(text, root["list"].items()[0]["k"]), "ü");
  EXPECT_EQ(root["list"].items()[0]["k"].path(), "list[0].k");
  EXPECT_EQ(root["missing"]["deeper"].kind(), Kind::kAbsent);
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  const Node root = Parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\n---\n");
  EXPECT_EQ(root["c"].entries().size(), 3);
  EXPECT_EQ(root["c"]["x"].text() + root["c"]["y"].text() + root["c"]["z"].text(), "312");
}

TEST(Yaml, ReadsAllOfJson) {
  const std::string key(2000, 'k');
  const std::string text = "\t{\n\t\"a\"\n:\t\"\\ud83d\\ude00\\/\\\"\",\"" + key +
                           "\":[12345678901234567890123.10,true,null],\"<<\":-0}";
  const Node root = Parse(text);
  EXPECT_EQ(root["a"].text(), "😀/\"");
  EXPECT_EQ(root[key].items()[0].text(), "12345678901234567890123.10");
  EXPECT_EQ(Spelling(text, root[key]), "[12345678901234567890123.10,true,null]");
  EXPECT_EQ(root["<<"].text(), "-0");
}

TEST(Yaml, PointsAtMistakes) {
  EXPECT_EQ(Refusal("é: 1\nb: é: d\n"), "2:5 syntax");
  EXPECT_EQ(Refusal("a:\n\tb: 1\n"), "2:1 syntax");
  EXPECT_EQ(Refusal("a: 'open\nb: 1\n"), "1:4 syntax");
  EXPECT_EQ(Refusal("a: 1\nb: \xFF\n"), "2:4 syntax");
  EXPECT_EQ(Refusal("a: &x [*x]\n"), "1:8 syntax");
  EXPECT_EQ(Refusal("a: {{ var }}\n"), "1:5 syntax");
  EXPECT_EQ(Refusal("a: 1\n---\nb: 2\n"), "3:1 syntax");
  EXPECT_EQ(Refusal("<<: 1\n"), "1:1 syntax");
  EXPECT_EQ(Refusal("a: !env HOME\n"), "1:4 unsupported");
  EXPECT_EQ(Refusal("a: 1\n'a': 2\n"), "2:1 duplicate-key");
  EXPECT_EQ(Refusal("{\"a\": 1, \"a\": 2}"), "1:10 duplicate-key");
  EXPECT_EQ(Refusal("{\"a\": 1\n \"b\": 2}"), "2:2 syntax");
}

TEST(Yaml, RefusesWhatIsPastALimit) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_TRUE(Parse(nested(kMaxDocumentDepth)).is_sequence());
  EXPECT_EQ(Refusal(nested(100'000)), "1:129 limit-exceeded");
  EXPECT_EQ(Refusal("a: " + nested(100'000)), "1:131 limit-exceeded");
  EXPECT_EQ(Refusal("a: &a " + nested(127) + "\nb: [*a]"), "2:5 limit-exceeded");
  EXPECT_EQ(Refusal(std::string(kMaxDocumentBytes + 1, ' ')), "1:1 limit-exceeded");
  std::string doubling = "- &a [x]\n";
  for (int i = 0; i < 60; ++i) doubling += "- &a [*a, *a]\n";
  EXPECT_TRUE(Refusal(doubling).ends_with("limit-exceeded"));
}

}  // namespace
}  // namespace lakepact
