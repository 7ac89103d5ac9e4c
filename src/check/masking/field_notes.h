#pragma once

// Between a contract's fields and what a table remembers of them.

#include <functional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "schemas/table/definition.h"
#include "schemas/table/masks.h"

namespace lakepact::pipeline {

/// Calls `visit` with each field and its path, such as `stops[].berth`, outermost first. It enters
/// a field only if `visit` returns true.
void VisitFields(std::vector<contract::Field>& fields,
                 const std::function<bool(contract::Field&, const std::string&)>& visit);

/// The masks that apply, without those that lie inside a masked field, and without check values.
table::StoredMasks MasksOf(const std::vector<contract::Field>& fields);

/// Throws Error with kUnsupported for a strategy that this release does not know.
contract::Mask StrategyOf(const table::StoredMask& mask);

/// Gives `masks` to the fields that name none of their own, not even the mask `none`.
void AddMasks(std::vector<contract::Field>& fields, const table::StoredMasks& masks);

/// Gives `to` the mask of `from`, at every depth.
void CopyMask(const contract::Field& from, contract::Field& to);

/// Gives each field of `to`, at every depth, the mask of the field in its place in `from`.
void CopyMasks(const std::vector<contract::Field>& from, std::vector<contract::Field>& to);

/// The ids and masks of `fields`, at every depth. Of `held`, it notes those that do not bind.
table::FieldNotes NotesOf(const std::vector<contract::Field>& fields,
                          const table::StoredMasks& held = {});

/// The ids of a quarantine's `columns`, which begin with `fields`, and the masks that they hold.
table::FieldNotes QuarantineNotesOf(const std::vector<contract::Field>& fields,
                                    const std::vector<DataField>& columns,
                                    const table::StoredMasks& held);

/// `email=hash,card.number=redact`; empty if nothing is masked.
std::string ListMasks(const std::vector<contract::Field>& fields);

}  // namespace lakepact::pipeline
