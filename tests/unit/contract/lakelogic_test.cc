#include "contract/lakelogic/lakelogic.h"

#include <gtest/gtest.h>
#include <filesystem>

#include "contract/load.h"
#include "support/base/yaml.h"

namespace lakepact::contract {
namespace {

using Strings = std::vector<std::string>;

constexpr std::string_view kModel =
    "model: {fields: [{name: id, type: long}, {name: a, type: string}]}\n";

Contract LoadText(const std::string& body) {
  const Document document{"c.yaml", "version: 1.0.0\n" + body};
  Diagnostics findings;
  Contract contract = Load(document, findings).value();
  for (const Diagnostic& finding : findings.all()) {
    EXPECT_NE(finding.severity, Severity::kError) << RenderText(finding, &document);
  }
  return contract;
}

Asset LoadAsset(const std::string& blocks) {
  return LoadText(std::string(kModel) + blocks).assets.at(0);
}

Field LoadLakeLogicField(const std::string& keys) {
  return LoadText("model: {fields: [{name: c, " + keys + "}]}").assets.at(0).fields.at(0);
}

Node Yaml(std::string_view text) {
  Diagnostics findings;
  return ParseYaml(text, findings).value();
}

TEST(LakeLogic, ReadsInfoAndCarriesTheRest) {
  const Contract contract = LoadText(std::string(kModel) + R"(
info: {title: Orders, table_name: o, owner: me, domain: sales, status: draft, target_layer: Staging}
metadata: {team: x}
zebra: 1)");
  EXPECT_EQ((Strings{contract.id, contract.name, contract.version, contract.owner, contract.domain,
                     contract.status, contract.assets[0].stored_name()}),
            (Strings{"o", "Orders", "1.0.0", "me", "sales", "draft", "o"}));
  const Execution& execution = contract.assets[0].execution;
  EXPECT_TRUE(execution.native);
  EXPECT_EQ(execution.tier, "silver");
  EXPECT_EQ(execution.materialization.strategy, Strategy::kAppend);
  EXPECT_EQ(lakelogic::Block(contract)["metadata"], Yaml("{team: x}"));
  EXPECT_EQ(lakelogic::Block(contract)["zebra"].text(), "1");
}

TEST(LakeLogic, ReadsFields) {
  const Field number = LoadLakeLogicField("type: int, nullable: false, min: 1, max: 9.5");
  EXPECT_EQ(number.type.bits, 32);
  EXPECT_FALSE(number.nullable);
  EXPECT_EQ(number.constraints.minimums.at(0).value.text, "1");
  EXPECT_EQ(number.constraints.maximums.at(0).value.text, "9.5");
  const Field text =
      LoadLakeLogicField("type: string, max_length: 3, accepted_values: [on, NO], phi: true");
  EXPECT_EQ(text.constraints.max_length, 3);
  EXPECT_EQ(text.constraints.allowed_values.value().at(1).text, "NO");
  EXPECT_TRUE(text.pii);
  EXPECT_EQ(text.mask, Mask::kRedact);
  EXPECT_EQ(LoadLakeLogicField("type: 'struct<a:int>'").type.children.at(0).name, "a");
  EXPECT_EQ(LoadLakeLogicField("type: string, masking: tokenize").mask, Mask::kEncrypt);
  EXPECT_EQ(LoadLakeLogicField("type: string, masking: blur").mask, Mask::kRedact);
  EXPECT_EQ(
      LoadLakeLogicField("type: string, masking: partial, masking_format: '{last4}'").mask_format,
      "{last4}");
  EXPECT_EQ(LoadLakeLogicField("type: int, foreign_key: {contract: x, column: y}").rules.at(0).kind,
            RuleKind::kNotRunnable);
}

TEST(LakeLogic, ExpandsShorthands) {
  const Asset asset = LoadAsset(R"(
links: [{name: ref, path: ref.csv}]
quality:
  row_rules:
    - not_null: {fields: [id, {field: a, name: has_a}], severity: info}
    - range: {field: a, min: "it's", max: 5, inclusive: false, phase: post, category: c}
    - referential_integrity: {field: id, reference: ref, key: k}
    - lifecycle_window: {event_ts: a, event_key: id, reference: ref, reference_key: k}
  dataset_rules:
    - unique: {columns: [id, a]}
    - {name: n, sql: "SELECT 1 FROM {dataset}", must_be_between: [1, 2]})");
  Strings names;
  for (const Rule& rule : asset.rules) names.push_back(rule.name);
  ASSERT_EQ(names, (Strings{"id_not_null", "has_a", "a_range", "id_referential_integrity",
                            "id_lifecycle_window", "id_a_unique", "n"}));
  EXPECT_EQ(asset.rules[1].severity, Severity::kInfo);
  EXPECT_EQ(asset.rules[2].sql.text, R"("a" > 'it''s' AND "a" < 5)");
  EXPECT_EQ(asset.rules[2].native, (NativeRule{.phase = Phase::kPost, .category = "c"}));
  EXPECT_EQ(asset.rules[3].sql.text, R"("id" IN (SELECT "k" FROM "ref"))");
  EXPECT_EQ(asset.rules[5].native, (NativeRule{.on_dataset = true, .category = "uniqueness"}));
  EXPECT_EQ(asset.rules[6].sql.text, "SELECT 1 FROM source");
  EXPECT_EQ(asset.rules[6].thresholds.at(0).upper.text, "2");
}

TEST(LakeLogic, ReadsEveryTransformation) {
  using namespace step;  // NOLINT(google-build-using-namespace)
  const Match match{"ref", "a", "k"};
  const Node one = Yaml("1");
  const std::vector<std::pair<std::string, Operation>> cases = {
      {"sql: SELECT 1", Sql{"SELECT 1"}},
      {"rename: {from: a, to: b}", Rename{{{"a", "b"}}}},
      {"rename: {mappings: {a: b}}", Rename{{{"a", "b"}}}},
      {"derive: {field: b, sql: x}", Derive{"b", "x", true}},
      {"derive: {field: b, sql: x, sql_duckdb: y}", Derive{"b", "y", false}},
      {"filter: x", Filter{"x"}},
      {"deduplicate: {on: [id], sort_by: [a], order: asc}", Deduplicate{{"id"}, {"a"}, false}},
      {"deduplicate_by_latest: {key_columns: [id], timestamp_column: a}",
       Deduplicate{{"id"}, {"a"}, true}},
      {"select: {columns: [a]}", Select{{"a"}}},
      {"drop: {columns: [a]}", Drop{{"a"}}},
      {"cast: {columns: {a: int}}", Cast{{{"a", "int"}}}},
      {"trim: {fields: [a], side: left}", step::Trim{{"a"}, step::Trim::Side::kLeft}},
      {"lower: {fields: [a]}", ChangeCase{{"a"}, false}},
      {"upper: {fields: [a]}", ChangeCase{{"a"}, true}},
      {"coalesce: {field: b, sources: [a], default: 1}", Coalesce{{"a"}, "b", one}},
      {"map_values: {field: a, mapping: {x: 1}}", MapValues{"a", "a", {{"x", one}}}},
      {"lookup: {field: b, reference: ref, on: a, key: k, value: v}", Lookup{match, "v", "b"}},
      {"join: {reference: ref, on: a, key: k, fields: [v], type: inner}",
       Join{match, Join::Kind::kInner, {"v"}}},
      {"split: {field: a, output: b}", step::Split{"a", "b", ","}},
      {"explode: {field: a}", Explode{"a", "a"}},
      {"json_extract: {field: b, source: a, path: $.x}", JsonExtract{"a", "b", "$.x"}},
      {"bucket: {field: b, source: a, bins: [{label: l, lt: 1}]}", Bucket{"a", "b", {{"l", one}}}},
      {"date_diff: {field: b, from_col: x, to_col: y}", DateDiff{"x", "y", "b", "days"}},
      {"date_range_explode: {output: b, start_col: x}", DateRangeExplode{"x", "", "b", "1d"}},
      {"rollup: {group_by: [a], aggregations: {n: count(*)}, keys: id, rollup_keys_column: k, "
       "rollup_keys_count_column: c}",
       Rollup{{"a"}, {{"n", "count(*)"}}, {"id"}, "", "k", "c"}},
      {"pivot: {id_vars: [id], pivot_col: a, value_cols: [x, y], aggs: {y: sum}, values: [1]}",
       Pivot{{"id"}, "a", {{"x", "first"}, {"y", "sum"}}, {one}, {}, {}, "_"}},
      {"unpivot: {id_vars: [id], value_vars: [a]}", Unpivot{{"id"}, {"a"}, "key", "value"}},
  };
  for (const auto& [text, expected] : cases) {
    const Asset asset =
        LoadAsset("links: [{name: ref, path: r.csv}]\ntransformations: [{" + text + "}]");
    const Transformation& read = asset.execution.transformations.at(0);
    EXPECT_TRUE(read.operation == expected) << text;
    EXPECT_EQ(read.phase, Phase::kPost);
  }
}

TEST(LakeLogic, ReadsInputs) {
  const Execution execution = LoadAsset(R"(
source: {type: table, path: "table:c.d.t", load_mode: cdc, cdc_delete_values: [D], lookback: 1d}
server: {type: local, path: out/x, mode: ingest, schema_policy: {unknown_fields: drop}}
links: [{name: r, table: d.r, columns: [k]}]
external_logic: {path: x.py}
lineage: {enabled: false})")
                                  .execution;
  EXPECT_EQ(execution.source.value().place, (Place{"c", "d", "t"}));
  EXPECT_EQ(execution.source.value().load_mode, LoadMode::kCdc);
  EXPECT_EQ(execution.server,
            (ServerSettings{.type = "local", .place = {.path = "out/x"}, .ingest = true}));
  EXPECT_EQ(execution.links.at(0), (Link{"r", {"", "d", "r"}, {"k"}}));
  EXPECT_EQ(execution.schema_policy.unknown_fields, SchemaPolicy::UnknownFields::kDrop);
  EXPECT_EQ(execution.features, (std::vector<Feature>{{"external_logic"}, {"source.lookback"}}));
}

TEST(LakeLogic, ReadsOutputs) {
  const Asset asset = LoadAsset(R"(
materialization:
  {strategy: scd2, merge_keys: [id], partition_by: [a], target_path: silver.t,
   scd2: {track_columns: [a], end_date_default: 2200-01-01, version_column: "", unknown_member: {}}}
quarantine: {target: bad.parquet, write_mode: overwrite}
service_levels: {freshness: {threshold: 1.5h, field: a}, availability: 75, row_count: {min_rows: 2}})");
  const Materialization& settings = asset.execution.materialization;
  EXPECT_EQ(asset.primary_key, Strings{"id"});
  EXPECT_FALSE(asset.fields[0].nullable);
  EXPECT_EQ(asset.partition_by, Strings{"a"});
  EXPECT_EQ(settings.target, (Place{"", "silver", "t"}));
  EXPECT_EQ(
      settings.scd2,
      (Scd2{.track_columns = {"a"}, .version_column = "", .effective_to_default = "2200-01-01"}));
  EXPECT_EQ(settings.unknown_member, UnknownMember{});
  EXPECT_EQ(asset.execution.quarantine,
            (QuarantineSettings{.place = {.path = "bad.parquet"}, .overwrite = true}));
  EXPECT_EQ(asset.execution.service_levels, (ServiceLevels{5400, "a", 0.75, "", 2}));
  EXPECT_EQ(LoadAsset("primary_key: id\nmaterialization: {primary_key: [id]}").primary_key,
            Strings{"id"});
}

TEST(LakeLogic, SaysWhatIsWrongAndWhere) {
  const std::vector<Strings> cases = {
      {"qualty: {}", "qualty", "did you mean \"quality\""},
      {"primary_key: [idd]", "primary_key[0]", "did you mean \"id\""},
      {"primary_key: [id]\nmaterialization: {merge_keys: [a]}", "materialization.merge_keys",
       "keep one"},
      {"materialization: {strategy: merge}", "materialization.strategy", "primary_key"},
      {"materialization: {strategy: apend}", "materialization.strategy", "\"append\""},
      {"transformations: [{deduplicate: {on: [id]}}]", "transformations[0].deduplicate", "sort_by"},
      {"transformations: [{sql: x, filter: y}]", "transformations[0]", "own entry"},
      {"transformations: [{cast: {columns: {a: strng}}}]", "transformations[0].cast.columns.a",
       "\"string\""},
      {"quality: {row_rules: [{name: x}]}", "quality.row_rules[0]", "not_null"},
      {"quality: {row_rules: [{referential_integrity: {field: a, reference: r, key: k}}]}",
       "quality.row_rules[0].referential_integrity.reference", "links"},
      {"service_levels: {freshness: soon}", "service_levels.freshness", "6h"},
      {"source: [a]", "source", "key: value"},
  };
  for (const Strings& each : cases) {
    Diagnostics findings;
    Load({"c.yaml", "version: 1\n" + std::string(kModel) + each[0]}, findings);
    ASSERT_EQ(findings.all().size(), 1) << each[0];
    const Diagnostic& finding = findings.all()[0];
    EXPECT_TRUE(findings.has_errors() && finding.span) << each[0];
    EXPECT_EQ(finding.path, each[1]);
    EXPECT_TRUE(finding.hint.contains(each[2])) << finding.hint;
  }
}

TEST(LakeLogic, ABlockWinsAndAddsItsRules) {
  Contract contract{.name = "t"};
  contract.assets = {{.name = "other"},
                     {.name = "t",
                      .fields = {{.name = "a", .mask = Mask::kRedact}},
                      .partition_by = {"a"},
                      .rules = {{.name = "own"}}}};
  const Node block = Yaml(R"({model: {fields: [{name: a, masking: hash}]},
    quality: {row_rules: [{not_null: a}]}, materialization: {strategy: overwrite}})");
  Diagnostics findings;
  ASSERT_TRUE(lakelogic::ApplyBlock(block, Glossary(), contract, findings));
  const Asset& asset = contract.assets[1];
  EXPECT_TRUE(findings.all().empty());
  EXPECT_FALSE(asset.execution.native);
  EXPECT_EQ(asset.fields.at(0).mask, Mask::kHash);
  EXPECT_EQ(asset.partition_by, Strings{"a"});
  EXPECT_EQ(asset.rules.size(), 2);
  EXPECT_EQ(lakelogic::Block(contract), block);
}

TEST(LakeLogic, LoadsTheCorpus) {
  const std::filesystem::path corpus = "../shared/corpus";
  if (!std::filesystem::exists(corpus)) GTEST_SKIP() << corpus << " is absent";
  size_t files = 0;
  for (const char* folder : {"lakelogic", "conformance"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(corpus / folder)) {
      if (file.path().extension() != ".yaml" || file.path().filename() == "case.yaml") continue;
      ++files;
      const Document document = ReadDocument(LocalFileSystem(), file.path().string());
      Diagnostics findings;
      EXPECT_TRUE(Load(document, findings).has_value()) << document.name;
      for (const Diagnostic& finding : findings.all()) {
        const bool explained = finding.span && !finding.path.empty() && !finding.hint.empty();
        // Some deduplicate without saying which row stays.
        const bool allowed =
            finding.severity != Severity::kError || finding.hint.contains("sort_by");
        EXPECT_TRUE(explained && allowed) << RenderText(finding, &document);
      }
    }
  }
  EXPECT_GT(files, 30);
}

}  // namespace
}  // namespace lakepact::contract
