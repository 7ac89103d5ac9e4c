#pragma once

// LakeLogic's native format, the Open Lakehouse Contract, on its own or as a block inside ODCS.

#include <optional>
#include <string_view>

#include "contract/labels.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact::contract::lakelogic {

/// Whether a document that has no `kind` looks like a native contract.
bool IsContract(const Node& root);

Contract ReadContract(const Node& root, Diagnostics& findings);

/// Applies the value of `customProperties.lakelogic`, once, to a contract that is otherwise read.
/// It goes to the asset that is named like the contract, or else to the first. What the block says
/// wins; its rules are added, and an entry of `model.fields` amends the field of that name.
/// Returns false, having only checked the block, if there is no asset to take it.
bool ApplyBlock(const Node& block, const Glossary& glossary, Contract& contract,
                Diagnostics& findings);

/// The block that holds what ODCS cannot say, or an absent node: `Asset::execution`, the rules that
/// have `Rule::native`, and the masks and labels that LakeLogic's form gave to fields. Write all
/// else as ODCS, and `ApplyBlock` restores an equal contract.
Node Block(const Contract& contract);

/// The type of that name in a field or a cast; empty if there is none.
std::optional<Type> ParseType(std::string_view name);

}  // namespace lakepact::contract::lakelogic
