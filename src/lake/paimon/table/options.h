#pragma once

#include "lake/paimon/write_settings.h"
#include "lakepact/diagnostic.h"
#include "schemas/paimon/options.h"

namespace lakepact::table {

using paimon::WriteSettings;

/// Throws Error with kInvalidArgument for a near miss of an option of lakepact or of Java Paimon.
void RefuseMisspeltOption(std::string_view key);

/// Whether lakepact acts on an option of exactly this name, other than those of the Iceberg view.
bool IsOwnOption(std::string_view key);

/// What a new table stores. Warns of the options that lakepact does not act on. This and
/// `MergeOptions` throw as `RefuseMisspeltOption` does.
paimon::Options NewTableOptions(paimon::Options given, Diagnostics& findings);

/// The options of a write to an existing table. Throws Error with kInvalidArgument if one that
/// `given` changes is fixed for the table; warns of a change to one that lakepact does not act on.
paimon::Options MergeOptions(paimon::Options stored, const paimon::Options& given,
                             Diagnostics& findings);

}  // namespace lakepact::table
