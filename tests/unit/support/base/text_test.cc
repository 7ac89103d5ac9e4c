#include "support/base/text.h"

#include <gtest/gtest.h>
#include <array>

namespace lakepact {
namespace {

TEST(Text, ByteSizes) {
  EXPECT_EQ(ParseByteSize("4096"), 4096);
  EXPECT_EQ(ParseByteSize("8 mb"), 8 << 20);
  EXPECT_EQ(ParseByteSize("1GiB"), 1 << 30);
  for (const char* bad : {"", "-1", "1.5g", "3 parsecs", "99999999999t"}) {
    EXPECT_FALSE(ParseByteSize(bad)) << bad;
  }
}

TEST(Text, SuggestsANearWordOrListsAll) {
  constexpr std::array<std::string_view, 2> kWords = {"integer", "date"};
  EXPECT_EQ(SuggestOneOf("intger", kWords), "did you mean \"integer\"?");
  EXPECT_EQ(SuggestOneOf("daet", kWords), "did you mean \"date\"?");
  EXPECT_EQ(SuggestOneOf("blob", kWords), "use one of: integer, date");
}

TEST(Text, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("°C\x1b[2J\xff"), "°C\\x1B[2J\\xFF");
  EXPECT_EQ(EscapeInvalidUtf8("a\n\xe9"), "a\n\\xE9");
}

}  // namespace
}  // namespace lakepact
