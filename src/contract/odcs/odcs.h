#pragma once

// The reader of the Open Data Contract Standard. Each part is in the odcs_*.cc file named above it.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/labels.h"
#include "contract/model.h"
#include "contract/reader.h"
#include "contract/server_system.h"
#include "support/base/node.h"

namespace lakepact::contract::odcs {

/// A reader that knows what the root of the contract settles for its parts.
struct Context : Reader {
  using Reader::Reader;
  /// v3.0 has no timestamp type.
  bool date_covers_timestamps = false;
  /// Whose names the `physicalType`s are.
  System system = System::kNone;
  Glossary glossary;
};

/// A custom property with this prefix stands for the key after it, in the mapping that holds it.
inline constexpr std::string_view kKeyPrefix = "lakepact.";
/// A custom rule for this engine stands for the rule that is its `implementation`.
inline constexpr std::string_view kEngine = "lakepact";

// odcs_contract.cc
Contract ReadContract(const Node& document, Diagnostics& findings);
/// Whether the reader carries this key of the root without a finding. So too for the other levels.
bool CarriesContractKey(std::string_view key);

// odcs_extensions.cc
/// The document with the keys that `kKeyPrefix` and `kEngine` stand for.
Node RestoreKeys(const Node& root);
/// Whether `key` is listed under `assumed`: an export wrote it only because ODCS expects it.
bool IsAssumed(const Node& owner, std::string_view key);
/// The value under `key`, or an absent node if it is assumed.
const Node& Stated(const Node& owner, std::string_view key);
/// The entries of `mapping` that are not modelled, and those under its key `carried`.
Carried Carry(const Node& mapping, const std::function<bool(std::string_view)>& is_modelled);
Carried Carry(const Node& mapping, Names modelled, Names more = {});
/// The `customProperties` of `owner`, written as a list or as a mapping.
std::vector<CustomProperty> ReadCustomProperties(const Node& owner, Reader& reader);
/// The first value of that name, or an absent node.
Node FindCustom(const std::vector<CustomProperty>& properties, std::string_view name);
/// The value of the property `lakepact`. Only its entries besides `keys` stay in `properties`.
Node TakeSettings(std::vector<CustomProperty>& properties, Names keys, Reader& reader);

// odcs_info.cc
/// The first team member or stakeholder, else a role's approver, else the team's name.
std::string OwnerOf(const Node& root);
/// The text itself, or its purpose, usage and limitations in one.
std::string DescriptionOf(const Node& description);

// odcs_servers.cc
std::vector<Server> ReadServers(const Node& list, Reader& reader);
bool IsProduction(const Server& server);
/// The production server, else the first; null if there is none.
const Server* DefaultServer(const Contract& contract);

// odcs_relationships.cc
Relationship::Reference ParseReference(const Literal& literal);
/// Also adds a skipped rule for each to `rules`.
std::vector<Relationship> ReadRelationships(const Node& owner, std::vector<Rule>& rules,
                                            Reader& reader);

// odcs_assets.cc
Asset ReadAsset(const Node& node, Context& context);
bool CarriesAssetKey(std::string_view key);

// odcs_fields.cc
/// The `properties` of `owner`: one field for each entry that is a mapping.
std::vector<Field> ReadProperties(const Node& owner, Context& context, bool top_level);
/// An array's element or a map's key or value, which needs no name of its own.
Field ReadPart(const Node& node, std::string_view default_name, Context& context);
bool CarriesFieldKey(std::string_view key);
/// `ReadProtection`, and the label `criticalDataElement`, which masks nothing.
void ReadLabels(const Node& property, const Glossary& glossary, Field& field, Reader& reader);

// odcs_types.cc
/// Sets the field's type from `property` and from the field's custom properties. Returns false if
/// the type is in error, so that nothing should be judged by it.
bool ReadType(const Node& property, Field& field, Context& context);
/// Whether a temporal `format` only names the ISO 8601 spelling, and is no pattern.
bool NamesIsoFormat(std::string_view format);

// odcs_constraints.cc
/// The keys of `logicalTypeOptions`.
Names OptionNames();
/// Sets the constraints of a field that has its type.
void ReadConstraints(const Node& property, Field& field, Reader& reader);

// odcs_quality.cc
/// Adds the rules and relationships of `property` to a field that has its constraints.
void ReadFieldRules(const Node& property, Field& field, Reader& reader);
/// The same for an asset that has its fields. A metric of one column goes to that field.
void ReadAssetRules(const Node& node, Asset& asset, Reader& reader);
bool CarriesRuleKey(std::string_view key);
bool IsRuleKey(std::string_view key);
/// The keys of the operators, in the order of Operator.
Names OperatorNames();
/// A derived rule: a check that is declared at `node` and that a run reports as skipped.
Rule SkippedRule(const Node& node, std::string default_name, std::string reason);

}  // namespace lakepact::contract::odcs
