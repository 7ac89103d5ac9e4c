#pragma once

#include <map>
#include <string>
#include <vector>

#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/table.h"
#include "schemas/paimon/schema.h"

namespace lakepact::table {

struct Evolution {
  /// Has the next id if it differs from the stored schema.
  paimon::TableSchema schema;
  /// What to tell the user once a commit has stored it.
  std::vector<Diagnostic> notices;
};

/// Makes the table's schema follow `definition`. Throws Error with kSchemaMismatch, which lists
/// every change, if there is one that the table cannot follow. A table that `has_commits` cannot
/// follow a new mask.
Evolution Evolve(const paimon::TableSchema& stored, const Definition& definition,
                 const Location& location, bool has_commits);

/// Throws as `Evolve` does for a table with commits, but for nothing other than new masks.
void RefuseNewMasks(const paimon::TableSchema& stored, const Definition& definition,
                    const Location& location);

/// The stored types that can neither take those of `definition` nor be widened to them with their
/// values unchanged, by the paths that it gives its fields.
std::map<std::string, DataType> TypesThatCannotFollow(const paimon::TableSchema& stored,
                                                      const Definition& definition);

/// The table's masks, by the paths that `definition` gives its fields.
StoredMasks FollowMasks(const paimon::TableSchema& stored, Definition definition);

/// Adds the definition's notes to the schema that was made from it.
void RecordNotes(const Definition& definition, paimon::TableSchema& schema);

}  // namespace lakepact::table
