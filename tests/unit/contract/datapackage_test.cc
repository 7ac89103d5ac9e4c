#include <gtest/gtest.h>

#include "contract/load.h"
#include "contract/reader.h"
#include "contract/spelled_values.h"
#include "support/base/text.h"
#include "support/base/yaml.h"
#include "support/memory_file_system.h"

namespace lakepact::contract {
namespace {

using Strings = std::vector<std::string>;

class DataPackage : public ::testing::Test {
 protected:
  Asset Resource(const std::string& keys) {
    const Document document{"p/datapackage.yaml", "resources: [{name: t, " + keys + "}]"};
    Diagnostics findings;
    Asset asset = Load(document, findings, fs_).value().assets.at(0);
    said_.clear();
    for (const Diagnostic& finding : findings.all()) said_ += RenderText(finding, &document);
    return asset;
  }

  Field ValidField(const std::string& keys) {
    Field field = Resource("schema: {fields: [{name: c, " + keys + "}]}").fields.at(0);
    EXPECT_EQ(said_, "");
    return field;
  }

  testing::MemoryFileSystem fs_;
  std::string said_;
};

TEST_F(DataPackage, ReadsEveryType) {
  using enum TypeKind;
  using enum ValueForm;
  const std::tuple<const char*, TypeKind, ValueForm> cases[] = {
      {"title: untyped", kString, kPlain},
      {"type: any", kString, kPlain},
      {"type: string, format: binary", kBinary, kBase64},
      {"type: integer", kInteger, kPlain},
      {"type: number", kFloat, kPlain},
      {"type: boolean", kBoolean, kPlain},
      {"type: date", kDate, kPlain},
      {"type: time", kTime, kPlain},
      {"type: datetime", kTimestamp, kPlain},
      {"type: object", kObject, kPlain},
      {"type: array", kArray, kPlain},
      {"type: year", kInteger, kYear},
      {"type: yearmonth", kString, kYearMonth},
      {"type: duration", kString, kDuration},
      {"type: geopoint, format: array", kString, kGeopointArray},
      {"type: geojson, format: topojson", kObject, kTopojson}};
  for (const auto& [keys, kind, form] : cases) {
    const Field field = ValidField(keys);
    EXPECT_TRUE(field.type.kind == kind && field.spelling.form == form) << keys;
  }
  EXPECT_EQ(ValidField("type: list, itemType: date").type.children.at(0).type.kind, kDate);
  EXPECT_EQ(ValidField("type: date, format: 'fmt:%d.%m.%Y'").spelling.strptime, "%d.%m.%Y");
}

TEST_F(DataPackage, ReadsConstraints) {
  EXPECT_EQ(ValidField("constraints: {pattern: a|b}").constraints.pattern.value().text,
            "^(?:a|b)$");
  EXPECT_EQ(ValidField("type: array, constraints: {minLength: 2}").constraints.min_items, 2);
  const Field number =
      ValidField("type: number, decimalChar: ',', constraints: {exclusiveMinimum: '1,5'}");
  EXPECT_EQ(number.constraints.minimums.at(0).value.text, "1.5");
  EXPECT_TRUE(number.constraints.minimums.at(0).exclusive);
  const Field coded = ValidField("type: integer, categories: [{value: 7, label: seven}]");
  EXPECT_EQ(coded.constraints.allowed_values.value().at(0).text, "7");
  EXPECT_EQ(coded.custom_properties.at(0).name, "categories");
}

TEST_F(DataPackage, WarnsOfMisplacedKeys) {
  Resource("primaryKey: a, schema: {fields: [{name: a, required: true}]}");
  EXPECT_TRUE(said_.contains("move it into the resource's schema")) << said_;
  EXPECT_TRUE(said_.contains("move it into the field's constraints")) << said_;
}

TEST_F(DataPackage, ReadsKeys) {
  const Asset asset = Resource(
      "schema: {fields: [{name: a}, {name: b}, {name: c}], primaryKey: b, uniqueKeys: [[a], [c, "
      "a]], foreignKeys: [{fields: c, reference: {fields: b}}]}");
  EXPECT_EQ(said_, "");
  EXPECT_EQ(asset.primary_key, Strings{"b"});
  EXPECT_FALSE(asset.fields.at(1).nullable);
  EXPECT_TRUE(asset.fields.at(0).unique);
  EXPECT_EQ(asset.rules.at(0).columns, (Strings{"c", "a"}));
  EXPECT_EQ(asset.relationships.at(0).to.at(0).text, "t.b");
}

TEST_F(DataPackage, ReadsSchemaAndDialectBesideTheContract) {
  fs_.Put("p/schema.json", "{\"fields\": [\n{\"name\": \"a\", \"type\": \"intger\"}]}");
  fs_.Put("p/more/dialect.yaml", "delimiter: ;");
  const Asset asset = Resource("schema: schema.json, dialect: more/dialect.yaml");
  EXPECT_EQ(asset.text_format.dialect.delimiter, ";");
  EXPECT_TRUE(said_.starts_with("p/datapackage.yaml:1:31: error[unknown-logical-type]")) << said_;
  EXPECT_TRUE(said_.contains("fields[0].type in schema.json:2:23")) << said_;
}

TEST_F(DataPackage, RefusesWithAPosition) {
  fs_.Put("p/broken.json", "{\n[");
  const std::pair<const char*, const char*> cases[] = {
      {"schema: 'https://example.invalid/s.json'", "is a URL"},
      {"schema: a/../../s.json", "not a path inside"},
      {"dialect: /s.json", "not a path inside"},
      {"path: [a.csv, ../b.csv]", "not a path inside"},
      {"schema: absent.json", "absent.json"},
      {"schema: broken.json", "[syntax]: broken.json:"},
      {"path: a.csv, data: []", "both a path and data"},
      {"dialect: {delimter: ;}", "did you mean \"delimiter\""},
      {"schema: {fields: [{name: a}, {name: a}]}", "two fields"},
      {"schema: {fields: [{name: a}], primaryKey: [b]}", "no field \"b\""},
      {"schema: {fields: [{name: a}], foreignKeys: [{fields: a, reference: {fields: [a, b]}}]}",
       "do not pair up"},
      {"schema: {fields: [{name: a, type: date, format: DD/MM}]}", "not a strptime pattern"},
      {"schema: {fields: [{name: a, type: number, groupChar: .}]}", "character of its own"},
      {"schema: {fields: [{name: a, constraints: {pattern: '[a-z-[e]]'}}]}", "class subtraction"},
      {"schema: {fields: [{name: a, constraints: {requird: true}}]}", "did you mean"}};
  for (const auto& [keys, words] : cases) {
    Resource(keys);
    EXPECT_TRUE(said_.starts_with("p/datapackage.yaml:1:") && said_.contains(" error[") &&
                said_.contains(words))
        << keys << "\n"
        << said_;
  }
}

TEST_F(DataPackage, SettingsSurviveBeingWritten) {
  const Asset asset = Resource(
      "data: [[a], [1]], encoding: latin1, dialect: {nullSequence: '', header: false, headerRows: "
      "[1, 2]}, schema: {missingValues: [], fieldsMatch: subset, fields: [{name: a, type: year, "
      "bareNumber: false, missingValues: [{value: '-'}]}]}");
  const FieldSpelling& spelling = asset.fields.at(0).spelling;
  EXPECT_EQ(spelling.missing_values, Strings{"-"});
  Diagnostics findings;
  Reader reader(findings);
  EXPECT_TRUE(ReadTextFormat(WriteTextFormat(asset.text_format), reader) == asset.text_format);
  EXPECT_TRUE(ReadFieldSpelling(WriteFieldSpelling(spelling), reader) == spelling);
  EXPECT_FALSE(asset.text_format == TextFormat{});
  EXPECT_FALSE(WriteTextFormat({}).has_value());
}

TEST(PlainNumber, DropsOnlyWhatCannotChangeTheValue) {
  const FieldSpelling spelling{.decimal_char = ",", .group_char = ".", .bare_number = false};
  const std::pair<const char*, const char*> cases[] = {
      {"1.250,75 kr", "1250.75"}, {"kr -2.000", "-2000"}, {"-$5", "-5"},
      {"\u22125", "-5"},          {"$,5", ".5"},          {"1e-3 g", "1e-3"},
      {"-INF", "-INF"},           {"(5)", "none"},        {"5-", "none"},
      {"1,250.75", "none"}};
  for (const auto& [text, plain] : cases) {
    EXPECT_EQ(PlainNumber(text, spelling).value_or("none"), plain) << text;
  }
}

TEST(DataPackageCorpus, LoadsOrSaysWhere) {
  const std::string folder = "../shared/corpus/datapackage/";
  const Strings names = LocalFileSystem().ListNames(folder);
  if (names.empty()) GTEST_SKIP() << folder << " is absent";
  for (const std::string& name : names) {
    const Document document = ReadDocument(LocalFileSystem(), folder + name);
    Diagnostics findings;
    EXPECT_FALSE(Load(document, findings).value().assets.empty()) << name;
    for (const Diagnostic& finding : findings.all()) {
      EXPECT_TRUE(finding.span && finding.severity != Severity::kError)
          << RenderText(finding, &document);
    }
  }
}

}  // namespace
}  // namespace lakepact::contract
