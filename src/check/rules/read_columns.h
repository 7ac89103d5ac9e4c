#pragma once

#include <string_view>

#include "check/cast/typed_source.h"
#include "contract/model.h"

namespace lakepact::rules {

/// Whether `name` occurs in `sql` as a whole word, in any case.
bool Mentions(std::string_view sql, std::string_view name);

/// Whether `rule` may read the top-level `column`. `owner` is the field that it stands on, or null.
bool Reads(const contract::Rule& rule, const cast::FieldRef* owner, const cast::FieldRef& column);

}  // namespace lakepact::rules
