#include <fmt/format.h>

#include "fixture.h"
#include "formats/input/columns.h"
#include "formats/text/encoding.h"

namespace lakepact::source {
namespace {

using std::string_view_literals::operator""sv;

TEST(FindColumn, PrefersTheExactNameAndNeverGuesses) {
  EXPECT_EQ(FindColumn({"ID", "id"}, "id"), 1);
  EXPECT_EQ(FindColumn({"x", " ID "}, "id"), 1);
  EXPECT_EQ(FindColumn({"x", "ÄRGER"}, "ärger"), 1);
  EXPECT_EQ(FindColumn({"ID", "Id"}, "id"), std::nullopt);
  EXPECT_EQ(FindColumn({"_a_b", "ab", "A  b"}, "a_b"), 2);
  EXPECT_EQ(FindColumn({"idx"}, "id"), std::nullopt);
}

class Csv : public SourceTest {
 protected:
  Strings Ab(std::string_view text) const { return Rows("t.csv", text, {"a", "b"}); }
};

TEST_F(Csv, MatchesColumnsByName) {
  const auto source = Open("t.CSV", " B ,a,,\n1,2,,\n");
  EXPECT_THAT(source->inputs()[0].columns, ElementsAre(" B ", "a"));
  EXPECT_THAT(ReadRows(*source, {"a", "c", "b"}), ElementsAre("2|-|1"));
  EXPECT_THAT(ReadRows(*source, {}), ElementsAre(""));
}

TEST_F(Csv, ReadsQuotesNullsAndEveryLineEnd) {
  EXPECT_THAT(Ab("\xef\xbb\xbf\r\n\"a\",b\r\n,\"\"\r\n\r\n\"x\r\ny\",\"q\"\",\"\r5\" disk,\"z\""),
              ElementsAre("~|", "x\r\ny|q\",", "5\" disk|z"));
}

TEST_F(Csv, DetectsTheSeparator) {
  for (const auto* text :
       {"a;b\n1,5;2\n", "a\tb\n1,5\t2\n", "a|b\n1,5|2\n", "\"a\";\"b\";\"c,d\"\n1,5;2;3\n"}) {
    EXPECT_THAT(Ab(text), ElementsAre("1,5|2")) << text;
  }
  EXPECT_THAT(Rows("t.tsv", "a,x\tb\n1,2\t3\n", {"a,x"}), ElementsAre("1,2"));
}

TEST_F(Csv, BlankLineIsNullInASingleColumn) {
  EXPECT_THAT(Rows("t.csv", "a\r\n1\r\n\r\n2;3\r\n4,5\r\n", {"a"}),
              ElementsAre("1", "~", "2;3", "!4,5"));
}

TEST_F(Csv, RaggedLinesKeepTheirPlace) {
  const std::string wide = "x" + std::string(100'000, ',');
  EXPECT_THAT(Ab("a,b\n0\n\n1,2\n3,4,5\n" + wide + "\n6,7\n8"),
              ElementsAre("!0", "1|2", "!3,4,5", "!" + wide, "6|7", "!8"));
}

TEST_F(Csv, StrayQuoteSpoilsOnlyItsLine) {
  EXPECT_THAT(Ab("a,b\n1,\"x\n2,y\n3,\"z\"\n\"4\"5,6\n,,x\n7,\"w\n8,v"),
              ElementsAre("!1,\"x", "2|y", "3|z", "!\"4\"5,6", "!,,x", "!7,\"w", "8|v"));
}

TEST_F(Csv, EmptyFilesHaveNoRows) {
  EXPECT_FALSE(Open("t.csv", "\n")->inputs()[0].columns_known);
  EXPECT_TRUE(Open("t.csv", "a,b")->inputs()[0].columns_known);
  for (const auto* text : {"", "\n\n", "a,b", "a,b\n\n"}) EXPECT_THAT(Ab(text), IsEmpty());
}

TEST_F(Csv, RefusesABadHeader) {
  EXPECT_TRUE(Fails([&] { Open("t.csv", "a,b,a\n"); }, codes::kCorrupt, "columns 1 and 3"));
  EXPECT_TRUE(Fails([&] { Open("t.csv", "\"a,b\n1,2\n"); }, codes::kCorrupt, "header of"));
  EXPECT_TRUE(Fails([&] { Open("t.csv", "PK\3\4\0\0"sv); }, codes::kCorrupt, "header of"));
}

TEST_F(Csv, TranscodesUtf16) {
  std::u16string text = u"a,b\n";
  for (int i = 0; i < 30'000; ++i) text += u"é,😀\n";
  std::string bytes(reinterpret_cast<const char*>(text.data()), text.size() * 2);
  const Strings expected(30'000, "é|😀");
  EXPECT_EQ(Ab("\xff\xfe" + bytes), expected);
  for (size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  EXPECT_EQ(Ab("\xfe\xff" + bytes), expected);
  EXPECT_TRUE(Fails([&] { Ab("\xfe\xff" + bytes + "x"); }, codes::kWrongEncoding, "line 30002"));
}

TEST_F(Csv, NumbersRowsAcrossBlocks) {
  std::string text = "a,b\r\n";
  Strings expected;
  for (int i = 0; i < 40'000; ++i) {
    const std::string value = std::string(i == 20'000 ? 9 << 20 : i % 700, 'x') + "\n,";
    if (i % 997 == 0) {
      text += fmt::format("{},\"open\r\n", i);
      expected.push_back(fmt::format("!{},\"open", i));
    }
    text += fmt::format("{},\"y{}\"\r\n", i, value);
    expected.push_back(fmt::format("{}|y{}", i, value));
  }
  EXPECT_TRUE(Ab(text) == expected);
  EXPECT_TRUE(Rows("t.csv.zst", Zstd(text), {"a", "b"}) == expected);
}

using Json = SourceTest;

TEST_F(Json, ValuesBecomeText) {
  const auto source = Open("t.jsonl", R"({"a": "x\n\u00e9", "b": 1.50 }
{"B": {"k": [1, "]", null]} , "a": 123456789012345678901234567890e999}

{"a": null, "c": 1}
{"a": true, "b": [ ]})");
  EXPECT_FALSE(source->inputs()[0].columns_known);
  EXPECT_THAT(
      ReadRows(*source, {"a", "b"}),
      ElementsAre("x\né|1.50", R"(123456789012345678901234567890e999|{"k": [1, "]", null]})", "~|~",
                  "true|[ ]"));
  EXPECT_TRUE(source->inputs()[0].columns_known);
  EXPECT_THAT(source->inputs()[0].columns, ElementsAre("a", "b", "c"));
}

TEST_F(Json, BrokenLineSpoilsOnlyItself) {
  const std::string deep = R"({"a":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}";
  for (const std::string& line : Strings{R"({"a":1)",
                                         R"({"a":01})",
                                         R"({"a":1.})",
                                         R"({"a":tru})",
                                         R"({"a":NaN})",
                                         R"({"z":[1,,2]})",
                                         R"({"z":{"k":nul}})",
                                         R"({"a":1,,})",
                                         R"({"a":1}{"a":2})",
                                         R"({"a":1}})",
                                         R"({"a":[1}})",
                                         R"({"a":})",
                                         R"({"a":1 2})",
                                         R"({"a":"x":1})",
                                         R"({"a":"\q"})",
                                         R"({"a":1,"a":2})",
                                         "[1]",
                                         "7",
                                         "oops",
                                         deep}) {
    EXPECT_THAT(Rows("t.ndjson", "{\"a\":0}\r\n" + line + "\r\n{\"a\":9}", {"a"}),
                ElementsAre("0", "!" + line, "9"));
  }
}

TEST_F(Json, ReadsArraysAndObjects) {
  EXPECT_THAT(Rows("t.json", R"( [ {"a":"}\""} , 5, "x", {}] )", {"a"}),
              ElementsAre("}\"", "!5", "!\"x\"", "~"));
  EXPECT_THAT(Rows("t.json", "{\n\"a\": 1\n}{\"a\":2}\n{\"a\":3}", {"a"}),
              ElementsAre("1", "2", "3"));
  for (const auto* text : {"", "[]"}) {
    const auto source = Open("t.json", text);
    EXPECT_THAT(ReadRows(*source, {"a"}), IsEmpty());
    EXPECT_FALSE(source->inputs()[0].columns_known);
  }
}

TEST_F(Json, BrokenDocumentGivesItsPosition) {
  for (const auto* text : {"[{},\n {\"a\":", "[{},\n {\"a\":x}]", "[{},\n ,]", "[{}\n {}]",
                           "[]\n x", "{}\n 5", "[{}\n,", "[{},\n oops]"}) {
    EXPECT_TRUE(Fails([&] { Rows("t.json", text, {"a"}); }, codes::kCorrupt,
                      "t.json is not valid JSON at line 2, column 2"))
        << text;
  }
}

TEST_F(Json, StreamsAcrossBlocksAndBoundsTheKeys) {
  std::string lines;
  std::string array = "[";
  Strings expected;
  for (int i = 0; i < 30'000; ++i) {
    const auto record = fmt::format(R"({{"a":{0},"k{0}":"{1}"}})", i, std::string(i % 800, 'x'));
    lines += record + "\n";
    array += record + ",\n";
    expected.push_back(fmt::format("{}|~", i));
  }
  expected.emplace_back("~|1");
  for (const auto& source :
       {Open("t.jsonl", lines + R"({"late":1})"), Open("t.json", array + R"({"late":1}])")}) {
    EXPECT_TRUE(ReadRows(*source, {"a", "late"}) == expected);
    EXPECT_EQ(source->inputs()[0].columns.size(), 10'001);
    EXPECT_EQ(source->inputs()[0].columns.back(), "late");
  }
  EXPECT_TRUE(Fails([&] { Rows("t.json", array + "{x}]", {"a"}); }, codes::kCorrupt, "line 30001"));
}

}  // namespace
}  // namespace lakepact::source
