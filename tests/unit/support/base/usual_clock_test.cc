#include <gtest/gtest.h>
#include <string>

#include "support/base/calendar.h"

namespace lakepact {
namespace {

// True if the fast way read it.
bool ExpectAgreement(const std::string& text) {
  const int64_t clock = ParseUsualClock(text);
  if (clock == kUnusualClock) return false;
  const DateTime moment = ParseIsoDateTime(text).value_or(DateTime{});
  EXPECT_TRUE(moment.day && !moment.offset) << text;
  EXPECT_EQ(clock, moment.day.value_or(0) * kMicrosPerDay + moment.time.value_or(0)) << text;
  return true;
}

TEST(ParseUsualClock, AgreesWithTheFullParserOnEveryPrefixAndChangedByte) {
  for (const std::string whole : {"2024-02-29 23:59:59.1234560", "0001-10-31T00:00:00.000001Z"}) {
    for (size_t size = 0; size <= whole.size(); ++size) {
      const bool is_usual = size == 10 || size == 19 || (size >= 21 && size <= 26);
      EXPECT_EQ(ExpectAgreement(whole.substr(0, size)), is_usual) << size;
      for (size_t at = 0; at < size; ++at) {
        std::string text = whole.substr(0, size);
        for (int byte = 0; byte < 256; ++byte) {
          text[at] = static_cast<char>(byte);
          ExpectAgreement(text);
        }
      }
    }
  }
}

}  // namespace
}  // namespace lakepact
