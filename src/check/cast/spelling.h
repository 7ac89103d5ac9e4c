#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check/cast/scalar.h"
#include "contract/model.h"

namespace lakepact::cast {

bool IsText(const arrow::DataType& type);
bool IsNumber(contract::TypeKind kind);

/// Gives each field the asset's missing values, unless it has its own, the null sequence, and
/// what the asset and LakeLogic's reader options say of numbers and dates.
void InheritSpellings(contract::Asset& asset);

/// `raw` as the casts expect it: missing values are null, numbers and booleans are plain, lists
/// are JSON and base64 is decoded. Text that is not in the field's spelling fails. Values that
/// come typed stay as they are.
ScalarResult Respell(const columnar::ArrayPtr& raw, const contract::Field& field);

/// Given the rows of `text` whose cast `failed`, `text` with the numbers and dates that can mean
/// only one thing made plain. No row depends on another. Null if nothing changes, as in a field
/// whose spelling is stated.
columnar::ArrayPtr RespellLoosely(const columnar::ArrayPtr& text, const columnar::Rows& failed,
                                  const contract::Field& field);

/// JSON's own numbers always have a decimal point. This gives each of `values` that is not `quoted`
/// the decimal mark of its field, which `field_of` may find to be null.
columnar::ArrayPtr SpellLiterals(const columnar::ArrayPtr& values, const std::vector<bool>& quoted,
                                 const std::function<const contract::Field*(int32_t)>& field_of);

/// The decimal mark that the field is declared to have, by itself or by its asset.
const std::string& DecimalMark(const contract::FieldSpelling& spelling);

/// Whether the field holds numbers, and their text has a decimal comma.
bool HasDecimalComma(const contract::Field& field);

}  // namespace lakepact::cast
