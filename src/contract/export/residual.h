#pragma once

#include "contract/export/catalog.h"
#include "contract/export/table.h"
#include "support/base/json.h"

namespace lakepact::schema_export {

/// Adds to `owner`, under the key `lakepact`, a versioned record of what the format's types cannot
/// say of a named column and of its elements, keys and values. Adds nothing if that is nothing.
/// `written_name` is the column's name in the document.
void AddResidual(Json& owner, const Column& column, std::string_view written_name,
                 const Abilities& abilities);

}  // namespace lakepact::schema_export
