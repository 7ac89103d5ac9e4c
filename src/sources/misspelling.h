#pragma once

#include <string_view>

namespace lakepact::source {

/// Whether one of two column names is likely a slip for the other: `discuont` for `discount`, or
/// `orderId` for `order_id`. Names that differ in a number, in a short word or in a whole word,
/// such as `address1` and `address2` or `pos_x` and `pos_y`, are different names.
bool IsMisspelling(std::string_view name, std::string_view other);

}  // namespace lakepact::source
