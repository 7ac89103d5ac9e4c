#include "support/base/number.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <cstdint>

#include "support/base/calendar.h"

namespace lakepact {
namespace {

TEST(Number, ADecimalSurvivesItsText) {
  EXPECT_TRUE(rc::check([](int64_t high, uint32_t low) {
    const Int128 value = Int128{high} * 1'000'000'007 + low;
    const int scale = static_cast<int>(low % 39);
    return ParseDecimal(FormatDecimal(value, scale), scale) == value;
  }));
}

TEST(Number, OrdersLikeIntegers) {
  EXPECT_TRUE(rc::check([](int32_t a, int32_t b) {
    const auto order =
        *Number::Parse(FormatDecimal(a, 3)) <=> *Number::Parse(std::to_string(b) + "e-3");
    RC_ASSERT((order < 0) == (a < b));
    RC_ASSERT((order == 0) == (a == b));
  }));
}

TEST(Number, ScalingRoundsDownAndSaturates) {
  EXPECT_TRUE(Number::Parse("-0.001")->Scale(2).floor == -1);
  EXPECT_FALSE(Number::Parse("-0.001")->Scale(2).exact);
  EXPECT_TRUE(Number::Parse("1e999")->Scale(0).floor == kMaxDecimal + 1);
  for (const char* bad : {"", "-", ".", "1e", "1e+-1", "1.2.3", "--1", "1 "}) {
    EXPECT_FALSE(Number::Parse(bad)) << bad;
  }
}

TEST(Calendar, ATimestampSurvivesItsText) {
  EXPECT_TRUE(rc::check([](int64_t bits) {
    const int64_t micros = bits % (700'000 * kMicrosPerDay);
    const DateTime parsed = ParseIsoDateTime(FormatTimestamp(micros)).value();
    RC_ASSERT(*parsed.day * kMicrosPerDay + *parsed.time == micros);
  }));
  EXPECT_EQ(FormatTimestamp(-1), "1969-12-31T23:59:59.999999");
}

}  // namespace
}  // namespace lakepact
