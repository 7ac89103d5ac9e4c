#pragma once

// Custom properties that address a format: `lakepact.<scope>.<option>`, and the same under
// `packata` and `lakelogic`.

#include <optional>
#include <string_view>
#include <vector>

#include "contract/export/reporter.h"
#include "contract/export/table.h"
#include "contract/model.h"

namespace lakepact::schema_export {

inline constexpr std::string_view kSchemaIdOption = "schema-id";
inline constexpr std::string_view kFieldIdOption = "field-id";

/// The `<option>` of a property's name; nullopt if it addresses something else.
std::optional<std::string_view> OptionName(std::string_view property, std::string_view scope);

/// Refuses, with kSchemaProfile, every custom property at any level for which `reserved` holds.
void RefuseReserved(const Table& table, bool (*reserved)(std::string_view property),
                    Reporter& reporter);

/// Refuses the options that the target does not know where they stand, and repeated ones.
void CheckOptions(const Table& table, Reporter& reporter);

/// Null if the option is not given.
const contract::CustomProperty* FindOption(const std::vector<contract::CustomProperty>& properties,
                                           const Format& format, std::string_view option);

/// An integer, or text that spells one, within the bounds. Anything else is refused with `code`.
std::optional<int> ReadInteger(const contract::CustomProperty& option, int least, int most,
                               const Subject& subject, Code code, Reporter& reporter);

/// 0 unless the asset says otherwise.
int ReadSchemaId(const Table& table, Reporter& reporter);

/// The distinct top-level columns that an option of the asset lists, by stored or logical name.
std::vector<const Column*> ReadColumnList(const Table& table, std::string_view option,
                                          Reporter& reporter);

}  // namespace lakepact::schema_export
