#include <gtest/gtest.h>

#include "contract/equality.h"
#include "contract/load.h"
#include "contract/odcs/odcs.h"
#include "contract/service_levels.h"

namespace lakepact::contract {
namespace {

using Strings = std::vector<std::string>;
using odcs::FindCustom;

Contract Read(const std::string& body) {
  const Document document{"c.yaml", "kind: DataContract\napiVersion: v3.0.2\n" + body};
  Diagnostics findings;
  Contract contract = Load(document, findings).value();
  EXPECT_FALSE(findings.has_errors()) << RenderText(findings.all()[0], &document) << body;
  return contract;
}

Asset ReadTable(const std::string& keys) {
  return Read("schema: [{name: t, " + keys + "}]").assets.at(0);
}

Field ReadColumn(const std::string& keys) {
  return ReadTable("properties: [{name: c, " + keys + "}]").fields.at(0);
}

Rule ReadRule(const std::string& keys) {
  return ReadColumn("quality: [{" + keys + "}]").rules.at(0);
}

TEST(OdcsMapping, Fundamentals) {
  const Contract contract = Read(
      "id: urn:c\nname: c\nversion: 2.1.0\nstatus: active\ndomain: sales\ndataProduct: My Shop\n"
      "tenant: acme\ntags: [gold, gdpr]\ncustomProperties: [{property: cost, value: 7}]");
  EXPECT_EQ((Strings{contract.api_version, contract.id, contract.title(), contract.version,
                     contract.status, contract.domain, contract.data_product, contract.tenant}),
            (Strings{"v3.0.2", "urn:c", "c", "2.1.0", "active", "sales", "My Shop", "acme"}));
  EXPECT_EQ(contract.tags, (Strings{"gold", "gdpr"}));
  EXPECT_EQ(FindCustom(contract.custom_properties, "cost").text(), "7");
}

TEST(OdcsMapping, VersionAndTitleFallBack) {
  EXPECT_EQ(Read("id: i").version, "v3.0.2");
  EXPECT_EQ(Read("id: i\ndataset: d").title(), "i");
  EXPECT_EQ(Read("dataset: d").title(), "d");
}

TEST(OdcsMapping, DescriptionJoinsItsParts) {
  EXPECT_EQ(Read("description: {limitations: C., usage: '', purpose: A.}").description, "A. C.");
  EXPECT_EQ(Read("description: Plain.").description, "Plain.");
}

TEST(OdcsMapping, Owner) {
  const std::pair<const char*, const char*> cases[] = {
      {"team: [{role: idle}, {username: u, name: n}]\nstakeholders: [{name: s}]", "u"},
      {"team: {name: t, members: [{name: n}]}", "n"},
      {"stakeholders: [{email: e}]\nroles: [{role: r, firstLevelApprovers: a}]", "e"},
      {"roles: [{role: r}, {role: q, firstLevelApprovers: a}]", "a"},
      {"team: {name: t}", "t"},
      {"id: i", ""}};
  for (const auto& [body, owner] : cases) EXPECT_EQ(Read(body).owner, owner) << body;
}

TEST(OdcsMapping, TablesAndKeys) {
  const Asset asset = ReadTable(
      "physicalName: p, properties: ["
      "{name: a, primaryKey: true, primaryKeyPosition: 2, partitioned: true, description: A},"
      "{name: b, primaryKey: true, primaryKeyPosition: 1, unique: true},"
      "{name: c, partitioned: true, partitionKeyPosition: 1, required: true}, {name: d}]");
  EXPECT_EQ(asset.stored_name(), "p");
  EXPECT_EQ(asset.primary_key, (Strings{"b", "a"}));
  EXPECT_EQ(asset.partition_by, (Strings{"c", "a"}));
  EXPECT_EQ(asset.fields[0].description, "A");
  EXPECT_TRUE(asset.fields[1].unique);
  for (const Field& field : asset.fields) EXPECT_EQ(field.nullable, field.name == "d");
}

TEST(OdcsMapping, TypesFallBackToPhysicalThenLegacy) {
  using enum TypeKind;
  const std::pair<const char*, TypeKind> cases[] = {
      {"logicalType: string", kString},   {"logicalType: integer", kInteger},
      {"logicalType: number", kFloat},    {"logicalType: boolean", kBoolean},
      {"logicalType: date", kDate},       {"logicalType: object", kObject},
      {"logicalType: array", kArray},     {"physicalType: bigint, type: date", kInteger},
      {"type: 'decimal(5,2)'", kDecimal}, {"type: number", kFloat}};
  for (const auto& [keys, kind] : cases) EXPECT_EQ(ReadColumn(keys).type.kind, kind) << keys;
}

TEST(OdcsMapping, Protection) {
  struct Case {
    const char* keys;
    bool pii;
    bool sensitive;
    Mask mask;
  };
  using enum Mask;
  const Case cases[] = {{"classification: PII", true, false, kRedact},
                        {"classification: personal", true, false, kRedact},
                        {"classification: confidential", false, true, kRedact},
                        {"classification: restricted", false, true, kRedact},
                        {"classification: sensitive", false, true, kRedact},
                        {"classification: secret", false, true, kRedact},
                        {"classification: public", false, false, kNone},
                        {"criticalDataElement: true", false, true, kNone},
                        {"criticalDataElement: true, classification: PII", true, false, kRedact},
                        {"pii: true", true, false, kRedact},
                        {"sensitive: true, masking: hash", false, true, kHash},
                        {"customProperties: {lakepact.masking: hash}", false, false, kHash},
                        {"customProperties: {lakelogic.pii: true}", true, false, kRedact}};
  for (const auto& [keys, pii, sensitive, mask] : cases) {
    const Field field = ReadColumn(keys);
    EXPECT_EQ(std::tie(field.pii, field.sensitive, field.mask), std::tie(pii, sensitive, mask))
        << keys;
  }
}

TEST(OdcsMapping, PresenceNullsAndDefaults) {
  const Field field = ReadColumn("customProperties: {packata.nullable: false, packata.default: 5}");
  EXPECT_FALSE(field.required);
  EXPECT_FALSE(field.nullable);
  EXPECT_EQ(field.default_value.text(), "5");
}

TEST(OdcsMapping, Quality) {
  using enum RuleKind;
  const std::tuple<const char*, RuleKind, size_t> cases[] = {
      {"type: sql, query: c > 0", kSql, 0},
      {"type: custom, query: c > 0", kSql, 0},
      {"type: custom, query: SELECT 1, mustBe: 1", kSql, 1},
      {"rule: nullCount, mustBe: 0", kNullValues, 1},
      {"rule: nullCheck", kNullValues, 1},
      {"rule: duplicateCount", kDuplicateValues, 1},
      {"rule: uniqueCheck", kDuplicateValues, 1},
      {"type: library, validValues: [a]", kInvalidValues, 1},
      {"rule: avg, mustBeGreaterThan: 1, mustBeLessThan: 5", kAverage, 2},
      {"rule: sum, mustBe: 1", kSum, 1},
      {"rule: min, mustBe: 1", kMin, 1},
      {"rule: max, mustBe: 1", kMax, 1},
      {"rule: rowCount, mustBe: 1", kRowCount, 1},
      {"type: text, description: Prose.", kNotRunnable, 0}};
  for (const auto& [keys, kind, thresholds] : cases) {
    EXPECT_EQ(ReadRule(keys).kind, kind) << keys;
    EXPECT_EQ(ReadRule(keys).thresholds.size(), thresholds) << keys;
  }
}

TEST(OdcsMapping, OperatorsKeepTheirMeaning) {
  using enum Operator;
  const std::pair<std::string, Operator> cases[] = {{"mustBe: 1", kEqual},
                                                    {"mustNotBe: 1", kNotEqual},
                                                    {"mustBeGreaterThan: 1", kGreater},
                                                    {"mustBeGreaterOrEqualTo: 1", kGreaterOrEqual},
                                                    {"mustBeLessThan: 1", kLess},
                                                    {"mustBeLessOrEqualTo: 1", kLessOrEqual},
                                                    {"mustBeBetween: [1, 2]", kBetween},
                                                    {"mustNotBeBetween: [1, 2]", kNotBetween}};
  for (const auto& [keys, op] : cases) {
    EXPECT_EQ(ReadRule("rule: sum, " + keys).thresholds.at(0).op, op) << keys;
  }
}

TEST(OdcsMapping, ServiceLevelsAreLengthsOfTime) {
  using enum ServiceLevel::Kind;
  constexpr int64_t kHour = 3'600'000;
  const std::tuple<std::string, ServiceLevel::Kind, std::optional<int64_t>> cases[] = {
      {"frequency, value: 1, unit: d", kFrequency, 24 * kHour},
      {"Latency, value: 1.5, unit: hours", kLatency, kHour * 3 / 2},
      {"freshness, value: 6h", kLatency, 6 * kHour},
      {"ly, value: 60, unit: m", kLatency, kHour},
      {"re, value: 1, unit: m", kRetention, kHour * 24 * 30},
      {"retention, value: P1Y1DT60M", kRetention, kHour * (366 * 24 + 1)},
      {"latency, value: 4", kLatency, std::nullopt},
      {"latency, value: 99999999999999, unit: y", kLatency, std::nullopt},
      {"availability, value: 99.9, unit: percent", kOther, std::nullopt}};
  for (const auto& [keys, kind, milliseconds] : cases) {
    const Contract contract = Read("slaProperties: [{element: t.c, property: " + keys + "}]");
    const ServiceLevel& level = contract.service_levels.at(0);
    EXPECT_EQ(std::tie(level.kind, level.milliseconds), std::tie(kind, milliseconds)) << keys;
    EXPECT_EQ(level.element, "t.c");
    EXPECT_EQ(Freshness(contract) != nullptr, milliseconds && kind != kRetention) << keys;
  }
}

TEST(OdcsMapping, Servers) {
  using enum Server::Kind;
  Contract contract = Read(
      "servers:\n- {server: a, type: kafka, host: h}\n"
      "- {server: b, type: s3, environment: prod, location: 's3://b/k', format: csv}\n"
      "- {server: c, type: bigquery, project: p, dataset: d}\n- {server: d, type: local, path: f}");
  const std::pair<Server::Kind, std::string> expected[] = {
      {kStream, ""}, {kLanding, "s3://b/k"}, {kTable, "d"}, {kLanding, "f"}};
  for (size_t i = 0; i < std::size(expected); ++i) {
    EXPECT_EQ(std::pair(contract.servers.at(i).kind, contract.servers.at(i).path), expected[i]);
  }
  EXPECT_EQ(odcs::DefaultServer(contract)->format, "csv");
  contract.servers[1].environment = "dev";
  EXPECT_EQ(odcs::DefaultServer(contract)->name, "a");
}

TEST(OdcsMapping, Relationships) {
  const Asset asset =
      ReadTable("relationships: [{from: [t.a, b], to: [u.a.x, 'o.yaml#/schema/i/properties/j']}]");
  const Relationship& key = asset.relationships.at(0);
  EXPECT_EQ(key.from.at(1).asset, "");
  EXPECT_EQ(key.to.at(0).asset, "u");
  EXPECT_EQ(key.to.at(0).path, (Strings{"a", "x"}));
  const Relationship::Reference& far = key.to.at(1);
  EXPECT_TRUE(far.by_id);
  EXPECT_EQ((Strings{far.file, far.asset, far.path.at(0)}), (Strings{"o.yaml", "i", "j"}));
  EXPECT_TRUE(asset.rules.at(0).derived);
}

TEST(OdcsMapping, OverridesWinAndTheirRulesAreAdded) {
  const std::string block =
      "{tier: silver, info: {owner: o}, source: {type: file, path: in.csv},"
      " materialization: {strategy: merge}, quality: {row_rules: [{not_null: a}]}}";
  for (const std::string& custom : {"{lakelogic: " + block + "}", "{lakepact: " + block + "}",
                                    "[{property: lakelogic, value: " + block + "}]"}) {
    const Contract contract = Read(
        "team: [{username: u}]\nschema: [{name: t, quality: [{rule: rowCount, mustBe: 1}],"
        " properties: [{name: a, primaryKey: true, partitioned: true}]}]\ncustomProperties: " +
        custom);
    const Asset& asset = contract.assets.at(0);
    EXPECT_EQ(contract.owner, "o");
    EXPECT_EQ(asset.execution.tier, "silver");
    EXPECT_EQ(asset.execution.source.value().place.path, "in.csv");
    EXPECT_EQ(asset.execution.materialization.strategy, Strategy::kMerge);
    EXPECT_EQ(asset.partition_by, Strings{"a"});
    EXPECT_EQ(asset.rules.size(), 2U);
    EXPECT_TRUE(contract.custom_properties.empty());
  }
}

TEST(OdcsMapping, UnknownKeysAreCarriedAtEveryLevel) {
  const Contract contract = Read(
      "zz: 0\nservers: [{zz: 1}]\nslaProperties: [{zz: 2}]\n"
      "customProperties: [{property: p, zz: 3}]\nschema: [{name: t, zz: 4, properties: [{name: c,"
      " zz: 5, items: {zz: 6}, quality: [{rule: nullCount, zz: 7}], relationships: [{zz: 8}]}]}]");
  const Field& field = contract.assets.at(0).fields.at(0);
  int level = 0;
  for (const Carried& carried :
       {contract.carried, contract.servers.at(0).carried, contract.service_levels.at(0).carried,
        contract.custom_properties.at(0).carried, contract.assets[0].carried, field.carried,
        field.type.children.at(0).carried, field.rules.at(0).carried,
        field.relationships.at(0).carried}) {
    EXPECT_EQ(FindCustom(carried, "zz").text(), std::to_string(level++));
  }
}

TEST(OdcsMapping, LegacyFlatForm) {
  const Contract contract = Read(
      "dataset: people\nschema: [{name: id, type: integer, required: true},"
      " {name: mail, type: string, pii: true}]\ncustomProperties: {lakelogic: {materialization:"
      " {strategy: merge, primary_key: [id], target_path: silver.people}}}");
  EXPECT_EQ(contract.standard, Standard::kLegacyOdcs);
  const Asset& asset = contract.assets.at(0);
  EXPECT_EQ(asset.name, "people");
  EXPECT_EQ(asset.fields.at(0).type.bits, 64);
  EXPECT_EQ(asset.fields.at(1).mask, Mask::kRedact);
  EXPECT_EQ(asset.primary_key, Strings{"id"});
  const Place& target = asset.execution.materialization.target;
  EXPECT_EQ((Strings{target.database, target.table, target.path}),
            (Strings{"silver", "people", ""}));
}

TEST(Equality, NamesTheFirstDifferenceAndIgnoresSpelling) {
  const auto with = [](const std::string& keys) {
    return Read("schema: [{name: t, properties: [{name: a}, {name: b, logicalType: number, " +
                keys + "}]}]");
  };
  const Contract original = with("tags: [x], examples: [.5], logicalTypeOptions: {minimum: +1}");
  EXPECT_EQ(FirstDifference(original,
                            with("logicalTypeOptions: {minimum: 1}, examples: [0.5], tags: [x]")),
            "");
  EXPECT_EQ(FirstDifference(original,
                            with("tags: [x], examples: [.5], logicalTypeOptions: {minimum: 2}")),
            "assets[0].fields[1].constraints.minimums[0].value");
  EXPECT_EQ(FirstDifference(original,
                            with("tags: [x], examples: ['.5'], logicalTypeOptions: {minimum: 1}")),
            "assets[0].fields[1].carried[0].value[0]");
}

}  // namespace
}  // namespace lakepact::contract
