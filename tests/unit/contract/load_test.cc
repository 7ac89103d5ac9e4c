#include "contract/load.h"

#include <gtest/gtest.h>

#include "support/base/text.h"
#include "support/base/yaml.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace lakepact::contract {
namespace {

using Strings = std::vector<std::string>;

Contract LoadValid(const std::string& body, const std::string& version = "v3.1.0") {
  const Document document{"c.yaml", "kind: DataContract\napiVersion: " + version + "\n" + body};
  Diagnostics findings;
  Contract contract = Load(document, findings).value();
  EXPECT_FALSE(findings.has_errors()) << RenderText(findings.all()[0], &document) << body;
  return contract;
}

Field LoadField(const std::string& keys, const std::string& version = "v3.1.0") {
  return LoadValid("schema: [{name: t, properties: [{name: c, " + keys + "}]}]", version)
      .assets.at(0)
      .fields.at(0);
}

std::string Spell(const Type& type) {
  static const Strings names = {"bool", "i",  "f",      "decimal", "string", "binary", "date",
                                "time", "ts", "object", "array",   "map",    "vector"};
  std::string text = type.is_unsigned ? "u" : names.at(static_cast<size_t>(type.kind));
  if (text.size() == 1) text += std::to_string(type.bits);
  if (type.precision > 0) text += std::to_string(type.precision);
  if (type.scale > 0) text += "." + std::to_string(type.scale);
  if (type.has_timezone) text += "z" + type.default_timezone;
  if (type.dimensions > 0) text += std::to_string(type.dimensions) + type.element_type;
  for (const Field& child : type.children) {
    text += "(" + child.name + (child.nullable ? " " : "! ") + Spell(child.type) + ")";
  }
  return text;
}

TEST(Load, ResolvesTypes) {
  const std::pair<const char*, const char*> cases[] = {
      {"logicalType: integer", "i64"},
      {"logicalType: integer, physicalType: SMALLINT UNSIGNED", "u16"},
      {"logicalType: integer, physicalType: int, logicalTypeOptions: {format: i8}", "i8"},
      {"logicalType: number, physicalType: real", "f32"},
      {"logicalType: number, physicalType: double, logicalTypeOptions: {format: f32}", "f32"},
      {"logicalType: number, physicalType: numeric", "decimal38.9"},
      {"physicalType: 'Number ( 9 , 3 )', customProperties: {precision: 5}", "decimal9.3"},
      {"physicalType: decimal, customProperties: [{property: precision, value: '22'}]",
       "decimal22"},
      {"logicalType: number, logicalTypeOptions: {precision: 7, scale: 2}", "decimal7.2"},
      {"logicalType: string, physicalType: VARBINARY(9)", "binary"},
      {"logicalType: string, physicalType: int", "string"},
      {"logicalType: date, physicalType: timestamp", "date"},
      {"logicalType: time", "time6"},
      {"logicalType: timestamp", "ts6z"},
      {"physicalType: timestamp(3) without time zone", "ts3"},
      {"physicalType: timestamp_ntz, logicalTypeOptions: {timezone: true, defaultTimezone: CET}",
       "ts6zCET"},
      {"logicalType: object", "object"},
      {"logicalType: array, physicalType: 'ARRAY<STRUCT<a: int NOT NULL, `b c` DECIMAL(4,1)[]>>'",
       "array(element object(a! i32)(b c array(element decimal4.1)))"},
      {"physicalType: 'array<int>', items: {logicalType: date, required: true}",
       "array(element! date)"},
      {"logicalType: object, physicalType: 'map<string,long>'", "map(key! string)(value i64)"},
      {"logicalType: object, physicalType: map", "map"},
      {"physicalType: map, properties: [{name: a}], customProperties: {mapKeyType: int, "
       "mapValueType: object, mapValueRequired: true}",
       "map(key! i32)(value! object(a string))"},
      {"logicalType: map, map: {key: {logicalType: string}, value: {logicalType: boolean}}",
       "map(key! string)(value bool)"},
      {"logicalType: vector, logicalTypeOptions: {dimensions: 3}", "vector3float32"}};
  for (const auto& [keys, type] : cases) EXPECT_EQ(Spell(LoadField(keys).type), type) << keys;
}

TEST(Load, AnOldDateIsATimestampOnlyWithATimePart) {
  const auto type = [](const std::string& keys) {
    return Spell(LoadField("logicalType: date, " + keys, "v3.0.2").type);
  };
  EXPECT_EQ(type("physicalType: datetime"), "ts6");
  EXPECT_EQ(type("logicalTypeOptions: {format: 'yyyy-MM-dd HH:mm'}"), "ts6z");
  EXPECT_EQ(type("logicalTypeOptions: {format: \"d'th' MMM yyyy\"}"), "date");
}

TEST(Load, ReadsBothFormsOfExclusiveBoundsAndEnums) {
  const Constraints limits =
      LoadField(
          "logicalType: number, enum: [{value: 1.50}, 2, null], logicalTypeOptions: "
          "{minimum: 0.10, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: 8}")
          .constraints;
  ASSERT_EQ(limits.minimums.size(), 1);
  EXPECT_EQ(limits.minimums[0].value.text, "0.10");
  EXPECT_TRUE(limits.minimums[0].exclusive);
  ASSERT_EQ(limits.maximums.size(), 2);
  EXPECT_FALSE(limits.maximums[0].exclusive);
  EXPECT_TRUE(limits.maximums[1].exclusive);
  ASSERT_EQ(limits.allowed_values.value().size(), 2);
  EXPECT_EQ(limits.allowed_values->front().text, "1.50");
}

TEST(Load, AnObjectsRequiredListAsksOnlyForPresence) {
  const Field object =
      LoadField("properties: [{name: a, physicalName: b}], logicalTypeOptions: {required: [a]}");
  EXPECT_TRUE(object.type.children.at(0).required);
  EXPECT_TRUE(object.type.children.at(0).nullable);
  EXPECT_EQ(object.constraints.required_properties, Strings{"b"});
}

TEST(Load, ChoosesMasks) {
  for (const char* keys : {"classification: pii", "classification: Highly CONFIDENTIAL",
                           "pii: true", "masking: scramble"}) {
    EXPECT_EQ(LoadField(keys).mask, Mask::kRedact) << keys;
  }
  for (const char* keys : {"classification: public", "classification: non-PII",
                           "classification: unrestricted", "pii: true, masking: none"}) {
    EXPECT_EQ(LoadField(keys).mask, Mask::kNone) << keys;
  }
  EXPECT_EQ(LoadField("classification: secret, masking: hash").mask, Mask::kHash);
}

TEST(Load, OrdersKeysAndResolvesStoredNames) {
  const Asset asset = LoadValid(R"(schema:
- name: t
  properties:
  - {name: A, physicalName: a, primaryKey: true, primaryKeyPosition: -1, partitioned: true}
  - {name: b, primaryKey: true, primaryKeyPosition: 2, partitioned: true, partitionKeyPosition: 1}
  - {name: c, primaryKey: true, primaryKeyPosition: 1}
  quality:
  - {metric: duplicateValues, arguments: {properties: [A, c]}, mustBe: 0}
  - {metric: nullValues, arguments: {properties: [b]}, mustBe: 0}
)")
                          .assets.at(0);
  EXPECT_EQ(asset.primary_key, (Strings{"c", "b", "a"}));
  EXPECT_EQ(asset.partition_by, (Strings{"b", "a"}));
  EXPECT_FALSE(asset.fields[0].nullable);
  EXPECT_EQ(asset.rules.at(0).columns, (Strings{"a", "c"}));
  EXPECT_EQ(asset.fields[1].rules.at(0).kind, RuleKind::kNullValues);
}

TEST(Load, ReadsEveryOperator) {
  const Rule rule =
      LoadField(
          "quality: [{id: r, name: n, rule: nullCount, unit: percent, severity: Low, mustBe: 0, "
          "mustNotBe: 1, mustBeGreaterThan: 2, mustBeGreaterOrEqualTo: 3, mustBeLessThan: 4, "
          "mustBeLessOrEqualTo: 5, mustBeBetween: [6, 8], mustNotBeBetween: [7, 9]}]")
          .rules.at(0);
  EXPECT_EQ(rule.name, "r");
  EXPECT_TRUE(rule.percent);
  EXPECT_EQ(rule.severity, Severity::kWarning);
  std::vector<Operator> operators(8);
  for (const Threshold& threshold : rule.thresholds)
    operators.at(std::stoi(threshold.value.text)) = threshold.op;
  using enum Operator;
  EXPECT_EQ(operators, (std::vector{kEqual, kNotEqual, kGreater, kGreaterOrEqual, kLess,
                                    kLessOrEqual, kBetween, kNotBetween}));
  EXPECT_EQ(rule.thresholds.at(7).upper.text, "9");
}

TEST(Load, GivesEveryCheckARule) {
  using enum RuleKind;
  const std::tuple<std::string, RuleKind, size_t> cases[] = {
      {"rule: validValues, validValues: [a]", kInvalidValues, 1},
      {"rule: uniqueCheck", kDuplicateValues, 1},
      {"metric: missingValues, arguments: {missingValues: [null, '']}", kMissingValues, 1},
      {"rule: avg, mustBeLessThan: 5", kAverage, 1},
      {"type: custom, query: SELECT true, mustBe: true", kSql, 1},
      {"type: sql, query: c > 0", kSql, 0},
      {"type: sql, query: SELECT 1", kNotRunnable, 0},
      {"rule: rowCount", kNotRunnable, 0},
      {"metric: invalidValues, mustBe: 0", kNotRunnable, 0},
      {"rule: novel, mustBe: 0", kNotRunnable, 0},
      {"type: text", kNotRunnable, 0},
      {"type: custom, engine: soda", kNotRunnable, 0}};
  for (const auto& [keys, kind, thresholds] : cases) {
    const Rule rule = LoadField("quality: [{" + keys + "}]").rules.at(0);
    EXPECT_EQ(rule.kind, kind) << keys;
    EXPECT_EQ(rule.thresholds.size(), thresholds) << keys;
    EXPECT_EQ(rule.skip_reason.empty(), kind != kNotRunnable) << keys;
  }
  EXPECT_EQ(LoadField("relationships: [{to: u.id}]").rules.at(0).name, "relationship:u.id");
  EXPECT_EQ(
      LoadValid("slaProperties: [{property: availability}, {property: Latency}]").rules.at(0).name,
      "sla:Latency");
}

TEST(Load, RefusesAFileThatIsTooLargeOrAbsent) {
  const testing::TempDir dir;
  FileSystem& fs = LocalFileSystem();
  fs.Put(dir / "big", std::string(kMaxDocumentBytes + 1, ' '));
  EXPECT_TRUE(testing::Fails([&] { ReadDocument(fs, dir / "big"); }, codes::kLimitExceeded));
  EXPECT_TRUE(testing::Fails([&] { ReadDocument(fs, dir / "none"); }, codes::kNotFound));
}

// Each contract in broken/ has its expected output beside it.
TEST(Load, ExplainsBrokenContracts) {
  const std::string folder = "tests/unit/contract/broken/";
  FileSystem& fs = LocalFileSystem();
  int cases = 0;
  for (const std::string& name : fs.ListNames(folder)) {
    if (name.ends_with(".expected")) continue;
    ++cases;
    const Document document{name, ReadDocument(fs, folder + name).text};
    Diagnostics findings;
    Load(document, findings);
    std::string output;
    for (const Diagnostic& finding : findings.all()) output += RenderText(finding, &document);
    EXPECT_TRUE(findings.has_errors()) << name;
    EXPECT_EQ(output, fs.Read(folder + name.substr(0, name.find('.')) + ".expected")) << name;
  }
  EXPECT_GT(cases, 0);
}

TEST(Load, LoadsTheCorpusOrSaysWhere) {
  const std::string folder = "../shared/corpus/";
  const std::optional<std::string> index = LocalFileSystem().ReadIfExists(folder + "SOURCES.tsv");
  if (!index) GTEST_SKIP() << folder << " is absent";
  size_t files = 0;
  for (const std::string_view line : Split(*index, '\n')) {
    if (!line.starts_with("odcs/")) continue;
    ++files;
    const std::vector<std::string_view> columns = Split(line, '\t');
    const Document document = ReadDocument(LocalFileSystem(), folder + std::string(columns[0]));
    Diagnostics findings;
    EXPECT_TRUE(Load(document, findings).has_value()) << document.name;
    for (const Diagnostic& finding : findings.all()) {
      const bool explained = finding.span && !finding.path.empty() && !finding.hint.empty();
      const bool allowed = columns.at(7) != "yes" || finding.severity != Severity::kError;
      EXPECT_TRUE(explained && allowed) << RenderText(finding, &document);
    }
  }
  EXPECT_EQ(files, LocalFileSystem().ListNames(folder + "odcs").size());
}

}  // namespace
}  // namespace lakepact::contract
