#pragma once

// What `table drop`, `table rename` and `table copy` have in common.

#include <optional>
#include <string>
#include <string_view>

#include "front/tables/transfer_report.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/views/view.h"

namespace lakepact::app {

/// `name` in the warehouse of `from`. Throws Error with kInvalidArgument if it is that of `from`.
table::Location LocateNewName(const table::Location& from, const std::string& name);

/// The commands as a hold names them.
std::string RenameCommand(const table::Location& from, const table::Location& to);
std::string CopyCommand(const table::Location& from, const table::Location& to);
bool IsRenameCommand(std::string_view command);

bool IsHeldBy(const paimon::Store& store, const std::string& command);

/// The newest schema that can be read, if the table exists and is a quarantine.
std::optional<paimon::TableSchema> FindQuarantineSchema(FileSystem& fs,
                                                        const table::Location& location);

/// Throws Error with kUnsupported if the table's folder is a symbolic link. `verb` is the command.
void RefuseLinkedTable(const paimon::Store& store, const std::string& name, std::string_view verb);

/// What a table's views have outside its folder. Throws Error if a catalog does not answer, so call
/// it before changing anything.
publish::Withdrawn SurveyViews(const paimon::Store& store, const paimon::Options& options,
                               const std::string& name);

/// Throws Error with kAlreadyExists if a table or any file is there, or if the place of a view
/// under `schema` is another table's.
void RequireFreeName(FileSystem& fs, const table::Location& location,
                     const paimon::TableSchema& schema);

/// For a table that has no quarantine of its own. Throws Error with kAlreadyExists if it would get
/// that of some earlier table by taking the name `to`.
void RequireNoStrangeQuarantine(FileSystem& fs, const table::Location& from,
                                const table::Location& to);

/// The schema of the own quarantine of `from`, for that of `to`.
paimon::TableSchema ForQuarantineOf(paimon::TableSchema schema, const table::Location& from,
                                    const table::Location& to);

/// Publishes the views of the table and of its own quarantine.
TransferReport ConcludeTransfer(FileSystem& fs, const table::Location& from,
                                const table::Location& to, bool committed, Diagnostics& findings);

}  // namespace lakepact::app
