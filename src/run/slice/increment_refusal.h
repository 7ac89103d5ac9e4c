#pragma once

#include <optional>
#include <string_view>

#include "run/slice/context.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// Adds the error that the run cannot go on from what it last read of its source, because of
/// `cause`. `restored` is the source's snapshot that a rollback went back to, if that is the cause.
void RefuseIncrement(SliceContext& context, const source::TableSource& table,
                     std::string_view cause, std::optional<int64_t> restored = std::nullopt);

}  // namespace lakepact::app
