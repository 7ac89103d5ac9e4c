#include "contract/writer/odcs_writer.h"

#include <algorithm>
#include <utility>

#include "contract/lakelogic/lakelogic.h"
#include "contract/masks.h"
#include "contract/odcs/odcs.h"
#include "contract/writer/draft.h"

namespace lakepact::contract::odcs {
namespace {

constexpr int kLastMinor = 2;

int SourceMinor(const Contract& contract) {
  if (contract.standard != Standard::kOdcs) return 0;
  const std::optional<lint::Version> version = lint::NearestVersion(contract.api_version);
  if (version == lint::Version::k320) return 2;
  return version == lint::Version::k310 ? 1 : 0;
}

// ODCS has one flag for both presence and nulls, and an object's list of the keys it must hold.
void WritePresence(const Field& field, const Field* parent, Draft& draft) {
  draft.SetFlag("required", !field.nullable);
  const bool listed =
      parent != nullptr &&
      std::ranges::contains(parent->constraints.required_properties, field.stored_name());
  if (field.required == !field.nullable || (field.required && listed)) return;
  draft.Hide("required", BoolNode(field.required)).Hide("nullable", BoolNode(field.nullable));
}

// ODCS has only labels, so whatever the reader would not conclude from them is hidden.
void WriteProtection(const Field& field, const Glossary& glossary, Draft& draft) {
  draft.SetText("classification", field.classification);
  if (field.classification.empty() && !draft.Has("criticalDataElement")) {
    if (field.pii || field.sensitive) {
      draft.Assume("classification", TextNode(field.pii ? "PII" : "confidential"));
    }
    if (field.sensitive) draft.Assume("criticalDataElement", BoolNode(true));
  }
  const auto concluded = [&] {
    Diagnostics ignored;
    Reader reader(ignored);
    Field read;
    ReadLabels(RestoreKeys(draft.Build()), glossary, read, reader);
    return read;
  };
  if (concluded().pii != field.pii) draft.Hide("pii", BoolNode(field.pii));
  if (concluded().sensitive != field.sensitive) draft.Hide("sensitive", BoolNode(field.sensitive));
  // Naming the mask would settle an unknown label, which must go on stopping a run.
  if (field.mask_cause == MaskCause::kUnknownLabel) return;
  const Field read = concluded();
  const bool is_named = field.mask_cause == MaskCause::kNamed;
  if (read.mask != field.mask || (is_named && read.mask_cause != MaskCause::kNamed)) {
    draft.Hide("masking", TextNode(kMaskNames[std::to_underlying(field.mask)]));
  }
  if (concluded().mask_format != field.mask_format) {
    draft.Hide("masking_format", TextNode(field.mask_format));
  }
  if (concluded().already_masked != field.already_masked) {
    draft.Hide("alreadyMasked", BoolNode(field.already_masked));
  }
}

void WriteKey(const std::vector<std::string>& key, const Field& field, std::string_view flag,
              std::string_view position, Draft& draft) {
  const auto found = std::ranges::find(key, field.stored_name());
  if (found != key.end()) draft.SetFlag(flag, true).SetCount(position, found - key.begin() + 1);
}

// LakeLogic keeps a rule on one column with the asset, and ODCS with the property.
bool BelongsToColumn(const Rule& rule, const Field& field) {
  return rule.native && rule.columns.size() == 1 && rule.columns[0] == field.stored_name();
}

class AssetWriter {
 public:
  AssetWriter(const Asset& asset, const Glossary& glossary, Target& target)
      : asset_(asset), glossary_(glossary), target_(target) {}

  Node Write() {
    const auto write_rule = [this](const Rule& rule) {
      const auto has_it = [&](const Field& field) { return BelongsToColumn(rule, field); };
      return std::ranges::any_of(asset_.fields, has_it) ? Node()
                                                        : WriteRule(rule, nullptr, target_);
    };
    return Draft()
        .SetText("id", asset_.id)
        .SetText("name", asset_.name)
        .SetText("physicalName", asset_.physical_name)
        .SetText("description", asset_.description)
        .AddCustom(asset_.custom_properties, WriteTextFormat(asset_.text_format))
        .Carry(asset_.carried, CarriesAssetKey)
        .Set("properties",
             ListOf(asset_.fields, [this](const Field& each) { return WriteField(each, nullptr); }))
        .Set("relationships", ListOf(asset_.relationships, WriteRelationship))
        .Set("quality", ListOf(asset_.rules, write_rule))
        .Build();
  }

 private:
  Node WriteField(const Field& field, const Field* parent) {
    const TypeKind holder = parent == nullptr ? TypeKind::kObject : parent->type.kind;
    Draft draft;
    draft.SetText("id", field.id);
    if (holder == TypeKind::kObject || (holder == TypeKind::kArray && field.name != "element")) {
      draft.Set("name", TextNode(field.name));
    }
    draft.SetText("physicalName", field.physical_name).SetText("description", field.description);
    draft.AddCustom(field.custom_properties, WriteFieldSpelling(field.spelling));
    std::vector<Node> parts;
    parts.reserve(field.type.children.size());
    for (const Field& child : field.type.children) parts.push_back(WriteField(child, &field));
    const bool is_key =
        parent == nullptr && std::ranges::contains(asset_.primary_key, field.stored_name());
    WriteType(field, is_key, std::move(parts), draft, target_);
    WritePresence(field, parent, draft);
    draft.SetFlag("unique", field.unique);
    if (parent == nullptr) {
      WriteKey(asset_.primary_key, field, "primaryKey", "primaryKeyPosition", draft);
      WriteKey(asset_.partition_by, field, "partitioned", "partitionKeyPosition", draft);
      if (const auto period = asset_.partition_periods.find(field.stored_name());
          period != asset_.partition_periods.end()) {
        draft.Hide("partitionPeriod", TextNode(table::NameOf(period->second)));
      }
    }
    if (field.default_value != FindCustom(field.custom_properties, "default")) {
      draft.Hide("default", field.default_value);
    }
    draft.Carry(field.carried, CarriesFieldKey);
    WriteProtection(field, glossary_, draft);
    draft.Set("relationships", ListOf(field.relationships, WriteRelationship));
    WriteChecks(field, parent == nullptr, draft);
    return draft.Build();
  }

  void WriteChecks(const Field& field, bool top_level, Draft& draft) {
    std::vector<Node> rules;
    // An enum with labels is carried, and so is in the draft already.
    if (const auto& values = field.constraints.allowed_values; values && !draft.Has("enum")) {
      if (values->empty() || std::max(target_.minor, target_.source_minor) < 2) {
        rules.push_back(WriteEnumRule(field, target_));
      } else {
        draft.Set("enum", ListOf(*values, [&](const Literal& value) {
                    return Draft().Set("value", ValueNode(value, field.type.kind)).Build();
                  }));
      }
    }
    for (const Rule& rule : field.rules) rules.push_back(WriteRule(rule, &field, target_));
    for (const Rule& rule : asset_.rules) {
      if (top_level && BelongsToColumn(rule, field)) {
        rules.push_back(WriteRule(rule, &field, target_));
      }
    }
    draft.Set("quality", ListOf(rules, std::identity()));
  }

  const Asset& asset_;
  const Glossary& glossary_;
  Target& target_;
};

Node WriteServer(const Server& server) {
  return Draft()
      .SetText("server", server.name)
      .SetText("type", server.type)
      .SetText("environment", server.environment)
      .SetText("format", server.format)
      .Carry(server.carried)
      .Build();
}

Node WriteServiceLevel(const ServiceLevel& level) {
  return Draft()
      .SetText("property", level.property)
      .Set("value", level.value)
      .SetText("unit", level.unit)
      .SetText("element", level.element)
      .Carry(level.carried)
      .Build();
}

// LakeLogic's freshness, in the largest unit that divides it.
Node WriteFreshness(const Asset& asset) {
  static constexpr std::pair<const char*, int64_t> kUnits[] = {
      {"d", 86400}, {"h", 3600}, {"minutes", 60}, {"s", 1}};
  const ServiceLevels& levels = asset.execution.service_levels;
  if (!levels.freshness_seconds) return {};
  const int64_t seconds = *levels.freshness_seconds;
  const auto& [unit, length] =
      *std::ranges::find_if(kUnits, [&](const auto& each) { return seconds % each.second == 0; });
  const std::string& field = levels.freshness_field;
  return WriteServiceLevel({.property = "latency",
                            .value = IntegerNode(seconds / length),
                            .unit = unit,
                            .element = field.empty() ? "" : asset.name + "." + field});
}

Node WriteSkipped(const Rule& rule) {
  if (rule.derived) return {};
  return Draft()
      .SetText("name", rule.name)
      .SetText("description", rule.description)
      .SetText("skipReason", rule.skip_reason)
      .Build();
}

void SetMandatory(std::string_view key, std::string_view text, std::string_view fallback,
                  Draft& draft) {
  if (text.empty()) draft.Assume(key, TextNode(fallback));
  draft.SetText(key, text);
}

void WriteInfo(const Contract& contract, Draft& draft) {
  const std::string first = contract.assets.empty() ? "contract" : contract.assets.front().name;
  SetMandatory("id", contract.id, contract.name.empty() ? first : contract.name, draft);
  draft.SetText("name", contract.name);
  SetMandatory("version", contract.version, "1.0.0", draft);
  SetMandatory("status", contract.status, "active", draft);
  draft.SetText("domain", contract.domain)
      .SetText("dataProduct", contract.data_product)
      .SetText("tenant", contract.tenant)
      .Set("tags", ListOf(contract.tags, TextNode))
      .Set("description", Draft().SetText("purpose", contract.description).BuildIfAny())
      .Carry(contract.carried, CarriesContractKey);
  if (!contract.owner.empty() && !draft.Has("team") && OwnerOf(draft.Build()) != contract.owner) {
    const Node member =
        Draft().SetText("username", contract.owner).SetText("role", "owner").Build();
    draft.Assume("team", Node::Sequence({member}));
  }
  const Node written = draft.Build();
  if (OwnerOf(written) != contract.owner) draft.Hide("owner", TextNode(contract.owner));
  if (DescriptionOf(written["description"]) != contract.description) {
    draft.Hide("summary", TextNode(contract.description));
  }
}

// What the reader will take labels to mean, given the root's keys and the LakeLogic block.
Glossary GlossaryOf(Draft root, const Contract& contract) {
  Diagnostics ignored;
  Reader reader(ignored);
  return {root.Set("lakelogic", lakelogic::Block(contract)).Build(), reader};
}

Node WriteVersion(const Contract& contract, Target& target) {
  Draft draft;
  draft.SetText("apiVersion", lint::VersionName(VersionOf(target))).SetText("kind", "DataContract");
  draft.AddCustom(contract.custom_properties);
  WriteInfo(contract, draft);
  draft.Set("servers", ListOf(contract.servers, WriteServer));
  const Glossary glossary = GlossaryOf(draft, contract);
  draft.Set("schema", ListOf(contract.assets, [&](const Asset& asset) {
              return AssetWriter(asset, glossary, target).Write();
            }));
  draft.Set("slaProperties", ListOf(contract.service_levels, WriteServiceLevel));
  if (contract.service_levels.empty()) {
    draft.Assume("slaProperties", ListOf(contract.assets, WriteFreshness));
  }
  draft.Hide("skipped", ListOf(contract.rules, WriteSkipped));
  if (const Node block = lakelogic::Block(contract); block.has_value()) {
    const CustomProperty property{"lakelogic", block};
    draft.AddCustom({&property, 1});
  }
  return Conform(draft.Build(), target);
}

}  // namespace

Node WriteContract(const Contract& contract) {
  Node best;
  int fewest = INT32_MAX;
  for (int minor = 0; minor <= kLastMinor && fewest > 0; ++minor) {
    Target target{.minor = minor,
                  .source_minor = SourceMinor(contract),
                  .system = SystemOf(contract.servers)};
    Node document = WriteVersion(contract, target);
    if (target.misfits >= fewest) continue;
    fewest = target.misfits;
    best = std::move(document);
  }
  return best;
}

}  // namespace lakepact::contract::odcs
