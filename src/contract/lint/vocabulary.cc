#include "contract/lint/vocabulary.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

using enum Part;
using enum Version;

constexpr std::array<std::string_view, 5> kVersions = {"v3.0.0", "v3.0.1", "v3.0.2", "v3.1.0",
                                                       "v3.2.0"};

constexpr Value kBoolean{Form::kBoolean};
constexpr Value kInteger{Form::kInteger};
constexpr Value kNumber{Form::kNumber};
constexpr Value kCount{Form::kCount};
constexpr Value kTexts{.list = true};
constexpr Value One(Part part) { return {Form::kMapping, part}; }
constexpr Value Many(Part part) { return {Form::kMapping, part, true}; }
constexpr Value OneOf(std::string_view words) { return {.choices = words}; }

// Keys that hold the same thing wherever they stand. Other keys hold text unless their row differs.
constexpr Key kUsualValues[] = {
    {"id", {Form::kId}},
    {"tags", kTexts},
    {"port", kInteger},
    {"deprecated", kBoolean},
    {"roles", Many(kRole)},
    {"quality", Many(kRule)},
    {"properties", Many(kProperty)},
    {"synonyms", Many(kSynonym)},
    {"context", {Form::kTextOrMapping, kContext}},
    {"customProperties", Many(kCustomProperty)},
    {"authoritativeDefinitions", Many(kDefinition)},
};

// Some keys of a part; `!` marks a required one. A later row replaces an earlier row's key.
struct Row {
  Part part;
  std::string_view names;
  std::optional<Value> value = std::nullopt;
  std::string_view variants;
  Version since = k300;
  Version until = k320;
  bool slip = false;

  constexpr Row When(this Row row, std::string_view words) {
    row.variants = words;
    return row;
  }
  constexpr Row Since(this Row row, Version version) {
    row.since = version;
    return row;
  }
  constexpr Row Until(this Row row, Version version) {
    row.until = version;
    return row;
  }
  constexpr Row Slip(this Row row) {
    row.slip = true;
    return row;
  }
};

// Each version's list is the front of the next one's.
constexpr std::string_view kServerTypes =
    "api athena azure bigquery clickhouse cloudsql custom databricks db2 denodo dremio duckdb glue "
    "informix kafka kinesis local mysql oracle postgres postgresql presto pubsub redshift s3 sftp "
    "snowflake sqlserver synapse trino vertica hive impala zen "
    "exasol hana iceberg ingres poet teradata vectorwise versant";
constexpr std::string_view kLogicalTypes =
    "string date number integer object array boolean timestamp time map vector";

constexpr Value Before(std::string_view words, std::string_view first_left_out) {
  return OneOf(words.substr(0, words.find(first_left_out) - 1));
}

constexpr std::string_view kFiles = "azure s3 sftp";
constexpr std::string_view kNumbers = "integer number";
constexpr std::string_view kMoments = "date time timestamp";
constexpr std::string_view kExclusive = "exclusiveMinimum exclusiveMaximum";
constexpr std::string_view kOrderings =
    "mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo";

constexpr Row kRows[] = {
    Row{kContract, "apiVersion!", OneOf("v3.0.0 v3.0.1 v3.0.2 v3.1.0 v3.2.0")},
    Row{kContract, "kind!", OneOf("DataContract")},
    Row{kContract, "id!", Value{}},
    Row{kContract,
        "version! status! name tenant domain dataProduct tags roles slaDefaultElement "
        "customProperties"},
    Row{kContract, "description", One(kDescription)},
    Row{kContract, "servers", Many(kServer)},
    Row{kContract, "schema", Many(kAsset)},
    Row{kContract, "support", Many(kSupport)},
    Row{kContract, "price", One(kPrice)},
    Row{kContract, "team", Many(kMember)},
    Row{kContract, "slaProperties", Many(kServiceLevel)},
    Row{kContract, "contractCreatedTs", Value{Form::kMoment}},
    Row{kContract, "authoritativeDefinitions"}.Since(k301),
    Row{kContract, "team", Value{Form::kTeam}}.Since(k310),
    Row{kContract, "status context"}.Since(k320),
    Row{kDescription, "purpose usage limitations"},
    Row{kDescription, "authoritativeDefinitions customProperties"}.Since(k301),

    Row{kServer, "server! description environment roles customProperties"},
    Row{kServer, "type!", Before(kServerTypes, "hive")},
    Row{kServer, "type!", Before(kServerTypes, "exasol")}.Since(k310),
    Row{kServer, "type!", OneOf(kServerTypes)}.Since(k320),
    Row{kServer, "id"}.Since(k310),
    Row{kServer, "encoding"}.Since(k320),
    Row{kServer, "location!"}.When("api"),
    Row{kServer, "schema! stagingDir catalog regionName"}.When("athena"),
    Row{kServer, "staging_dir!", Value{Form::kAny}}.When("athena").Until(k301).Slip(),
    Row{kServer, "stagingDir!"}.When("athena").Since(k302).Until(k310),
    Row{kServer, "workgroup"}.When("athena").Since(k320),
    Row{kServer, "location! format delimiter"}.When(kFiles),
    Row{kServer, "format!"}.When("azure"),
    Row{kServer, "format", OneOf("parquet delta json csv")}.When("s3 sftp").Until(k302),
    Row{kServer, "format!", OneOf("parquet delta json csv")}.When("azure").Until(k302),
    Row{kServer, "delimiter", OneOf("new_line array")}.When(kFiles).Until(k302),
    Row{kServer, "endpointUrl"}.When("s3"),
    Row{kServer, "location!", Value{Form::kSftpUrl}}.When("sftp"),
    Row{kServer, "path! format!"}.When("local"),
    Row{kServer, "project! dataset!"}.When("bigquery"),
    Row{kServer, "host! port! database!"}.When("clickhouse mysql synapse"),
    Row{kServer, "host! port! database! schema!"}.When("cloudsql postgres postgresql vertica"),
    Row{kServer, "host! port! database! schema"}.When("db2"),
    Row{kServer, "host! port database!"}.When("informix hive impala zen"),
    Row{kServer, "host! port database! schema!"}.When("sqlserver"),
    Row{kServer, "host catalog! schema!"}.When("databricks"),
    Row{kServer, "host! port! database"}.When("denodo"),
    Row{kServer, "host! port! schema"}.When("dremio"),
    Row{kServer, "database! schema"}.When("duckdb"),
    Row{kServer, "schema", kInteger}.When("duckdb").Until(k302).Slip(),
    Row{kServer, "account! database! location format"}.When("glue"),
    Row{kServer, "host! format"}.When("kafka"),
    Row{kServer, "region format"}.When("kinesis"),
    Row{kServer, "host! port! serviceName!"}.When("oracle"),
    Row{kServer, "host! catalog schema"}.When("presto"),
    Row{kServer, "project!"}.When("pubsub"),
    Row{kServer, "database! schema! host region account"}.When("redshift"),
    Row{kServer, "account! database! schema! host port warehouse"}.When("snowflake"),
    Row{kServer, "host! port! catalog! schema!"}.When("trino"),
    Row{kServer, "catalog catalogUrl namespace warehouse"}.When("iceberg"),
    Row{kServer, "host port database schema"}.When(
        "exasol hana ingres poet teradata vectorwise versant"),
    Row{kServer,
        "account catalog database dataset delimiter endpointUrl format host location path "
        "port project region regionName schema serviceName stagingDir warehouse"}
        .When("custom"),
    Row{kServer, "stream"}.When("custom").Since(k310),

    Row{kAsset,
        "name! physicalName physicalType description businessName properties quality tags "
        "dataGranularityDescription authoritativeDefinitions customProperties"},
    Row{kAsset, "logicalType", OneOf("object")},
    Row{kAsset, "id"}.Since(k310),
    Row{kAsset, "relationships", Many(kAssetRelationship)}.Since(k310),
    Row{kAsset, "synonyms context deprecated"}.Since(k320),

    // An element has these too, but needs no name.
    Row{kProperty,
        "name! physicalType description businessName classification encryptedName tags "
        "transformLogic transformDescription quality authoritativeDefinitions customProperties"},
    Row{kProperty, "logicalType", Before(kLogicalTypes, "timestamp")},
    Row{kProperty, "logicalType", Before(kLogicalTypes, "map")}.Since(k310),
    Row{kProperty, "logicalType", OneOf(kLogicalTypes)}.Since(k320),
    Row{kProperty, "logicalTypeOptions", One(kOptions)},
    Row{kProperty, "logicalTypeOptions", Value{Form::kMapping}}.When("boolean map"),
    Row{kProperty, "required unique primaryKey partitioned criticalDataElement", kBoolean},
    Row{kProperty, "primaryKeyPosition partitionKeyPosition", kInteger},
    Row{kProperty, "transformSourceObjects", kTexts},
    Row{kProperty, "examples", Value{.form = Form::kAny, .list = true}},
    Row{kProperty, "properties"}.When("object untyped"),
    Row{kProperty, "items", One(kElement)}.When("array untyped"),
    Row{kProperty, "physicalName"}.Since(k302),
    Row{kProperty, "id"}.Since(k310),
    Row{kProperty, "relationships", Many(kPropertyRelationship)}.Since(k310),
    Row{kProperty, "synonyms deprecated"}.Since(k320),
    Row{kProperty, "semanticType", OneOf("column measure dimension")}.Since(k320),
    Row{kProperty, "enum", Many(kEnumValue)}.Since(k320),
    Row{kProperty, "map!", One(kMap)}.When("untyped").Since(k320).Slip(),
    Row{kProperty, "map!", One(kMap)}.When("map").Since(k320),
    Row{kElement, "name"},
    Row{kElement, "properties"}.Until(k302),
    Row{kMap, "key! value!", One(kElement)},
    Row{kEnumValue, "value!", Value{Form::kScalar}},
    Row{kEnumValue, "id label description tags authoritativeDefinitions customProperties"},

    Row{kOptions, "minLength maxLength", kCount}.When("string"),
    Row{kOptions, "pattern format"}.When("string"),
    Row{kOptions, "minimum maximum format"}.When(kMoments),
    Row{kOptions, kExclusive}.When(kMoments),
    Row{kOptions, "timezone", kBoolean}.When("time timestamp"),
    Row{kOptions, "defaultTimezone"}.When("time timestamp"),
    Row{kOptions, "minimum maximum multipleOf exclusiveMinimum exclusiveMaximum", kNumber}.When(
        kNumbers),
    Row{kOptions, kExclusive, kBoolean}.When("date integer number").Until(k302),
    Row{kOptions, "format", OneOf("i8 i16 i32 i64 i128 u8 u16 u32 u64 u128")}.When("integer"),
    Row{kOptions, "format", OneOf("f32 f64")}.When("number"),
    Row{kOptions, "minProperties maxProperties", kCount}.When("object"),
    Row{kOptions, "required", Value{Form::kNames}}.When("object"),
    Row{kOptions, "minItems maxItems", kCount}.When("array"),
    Row{kOptions, "uniqueItems", kBoolean}.When("array"),
    Row{kOptions, "dimensions", kCount}.When("vector"),
    Row{kOptions, "elementType", OneOf("float32 float16 bfloat16 float64 int8 uint8 binary")}.When(
        "vector"),

    Row{kRule,
        "name description businessImpact method schedule scheduler severity unit tags "
        "authoritativeDefinitions customProperties"},
    Row{kRule, "type", OneOf("library sql text custom")},
    Row{kRule, "dimension",
        OneOf("accuracy completeness conformity consistency coverage timeliness uniqueness")},
    Row{kRule, "id"}.Since(k310),
    Row{kRule, "rule!"}.When("library").Until(k302),
    Row{kRule, "rule"}.When("library").Since(k310),
    Row{kRule, "metric!", OneOf("nullValues missingValues invalidValues duplicateValues rowCount")}
        .When("library")
        .Since(k310),
    Row{kRule, "arguments", Value{Form::kMapping}}.When("library").Since(k310),
    Row{kRule, "mustBe mustNotBe", Value{Form::kAny}}.When("compared"),
    Row{kRule, kOrderings, kNumber}.When("compared"),
    Row{kRule, "mustBeBetween mustNotBeBetween", Value{Form::kRange}}.When("compared"),
    Row{kRule, "query!"}.When("sql"),
    Row{kRule, "engine!"}.When("custom"),
    Row{kRule, "implementation!", Value{Form::kTextOrMapping}}.When("custom"),

    // A relationship of an asset has these too.
    Row{kPropertyRelationship, "to!", Value{Form::kReferences}},
    Row{kPropertyRelationship, "type", OneOf("foreignKey")},
    Row{kPropertyRelationship, "customProperties"},
    Row{kAssetRelationship, "from!", Value{Form::kReferences}},

    Row{kDefinition, "url! type!"},
    Row{kDefinition, "id description"}.Since(k310),
    Row{kCustomProperty, "property"},
    Row{kCustomProperty, "value", Value{Form::kAny}},
    Row{kCustomProperty, "property! id description"}.Since(k310),
    Row{kCustomProperty, "value!", Value{Form::kAny}}.Since(k310),
    Row{kCustomProperty, "vendor"}.Since(k320),
    Row{kSupport, "channel! url! description tool scope invitationUrl"},
    Row{kSupport, "url id customProperties"}.Since(k310),
    Row{kPrice, "priceAmount", kNumber},
    Row{kPrice, "priceCurrency priceUnit"},
    Row{kPrice, "id"}.Since(k310),
    Row{kTeam, "id name description tags authoritativeDefinitions customProperties"},
    Row{kTeam, "members", Many(kMember)},
    Row{kMember, "username role replacedByUsername"},
    Row{kMember, "dateIn dateOut", Value{Form::kMoment}},
    Row{kMember, "name description"}.Since(k302),
    Row{kMember, "username! id tags authoritativeDefinitions customProperties"}.Since(k310),
    Row{kRole, "role! description access firstLevelApprovers secondLevelApprovers"},
    Row{kRole, "customProperties"}.Since(k301),
    Row{kRole, "id"}.Since(k310),
    Row{kServiceLevel, "property! unit element driver"},
    Row{kServiceLevel, "value! valueExt", Value{Form::kScalar}},
    Row{kServiceLevel, "id description scheduler schedule"}.Since(k310),
    Row{kSynonym, "synonym! id description locale source status customProperties"},
    Row{kContext, "instructions"},
    Row{kContext, "verifiedStatements", Many(kStatement)},
    Row{kContext, "constraints", Many(kConstraint)},
    Row{kStatement, "question! answer id", Value{}},
    Row{kStatement, "tags authoritativeDefinitions customProperties"},
    Row{kConstraint, "constraint! id", Value{}},
    Row{kConstraint, "tags authoritativeDefinitions customProperties"},
};

// In the order of Part.
constexpr std::string_view kNouns[] = {"a contract",
                                       "a description",
                                       "a server",
                                       "an asset",
                                       "a property",
                                       "an element",
                                       "logicalTypeOptions",
                                       "a map",
                                       "an enum value",
                                       "a rule",
                                       "an asset's relationship",
                                       "a property's relationship",
                                       "a definition",
                                       "a custom property",
                                       "a support channel",
                                       "a price",
                                       "a team",
                                       "a team member",
                                       "a role",
                                       "a service level",
                                       "a synonym",
                                       "a context",
                                       "a statement",
                                       "a constraint"};
static_assert(std::size(kNouns) == std::to_underlying(kConstraint) + 1);

bool IsClosed(Part part, Version version) {
  static constexpr Part kAlways[] = {kContract, kAsset, kProperty, kElement, kOptions};
  return version >= k310 ? part != kDescription : std::ranges::contains(kAlways, part);
}

bool Applies(const Row& row, Part part, std::string_view variant, Version version) {
  const bool inherited = (part == kElement && row.part == kProperty) ||
                         (part == kAssetRelationship && row.part == kPropertyRelationship);
  if ((row.part != part && !inherited) || version < row.since || version > row.until) return false;
  return row.variants.empty() || variant == kAnyVariant ||
         std::ranges::any_of(Split(variant, ' '),
                             [&](std::string_view word) { return IsAmong(word, row.variants); });
}

Key MakeKey(std::string_view word, const Row& row) {
  Key key{
      .name = word.substr(0, word.find('!')), .required = word.ends_with('!'), .slip = row.slip};
  const Key* usual = std::ranges::find(kUsualValues, key.name, &Key::name);
  key.value = row.value.value_or(usual == std::end(kUsualValues) ? Value{} : usual->value);
  return key;
}

std::string RuleVariant(const Node& rule, Version version) {
  std::string type = rule["type"].text();
  if (rule["type"].has_value() && !IsAmong(type, "library sql text custom")) {
    return std::string(kAnyVariant);
  }
  if (version < k310) return type.empty() || type == "library" ? "library compared" : type;
  if (rule["metric"].kind() == Node::Kind::kString) type += " library";
  return type.contains("library") || type == "sql" ? type + " compared" : type;
}

}  // namespace

std::string_view VersionName(Version version) { return kVersions[std::to_underlying(version)]; }

std::optional<Version> NearestVersion(std::string_view api_version) {
  if (api_version.empty()) return k310;
  const std::string name =
      (api_version.starts_with('v') ? "" : "v") + std::string(api_version) + ".";
  for (size_t i = 0; i < kVersions.size(); ++i) {
    if (name == std::string(kVersions[i]) + ".") return static_cast<Version>(i);
  }
  if (name.starts_with("v3.0.")) return k302;
  if (name.starts_with("v3.1.")) return k310;
  return name.starts_with("v3.") ? std::optional(k320) : std::nullopt;
}

const Key* Shape::Find(std::string_view name) const {
  const auto found = std::ranges::find(keys, name, &Key::name);
  return found == keys.end() ? nullptr : &*found;
}

std::string VariantOf(Part part, const Node& mapping, Version version) {
  if (part == kRule) return RuleVariant(mapping, version);
  if (part == kServer) {
    const std::string& type = mapping["type"].text();
    return IsAmong(type, kServerTypes) ? type : std::string(kAnyVariant);
  }
  if (part != kProperty && part != kElement) return "";
  const Node& type = mapping["logicalType"];
  if (type.kind() == Node::Kind::kAbsent) return "untyped";
  return IsAmong(type.text(), kLogicalTypes) ? type.text() : std::string(kAnyVariant);
}

Shape ShapeOf(Part part, std::string_view variant, Version version) {
  Shape shape{.noun = kNouns[std::to_underlying(part)], .closed = IsClosed(part, version)};
  for (const Row& row : kRows) {
    if (!Applies(row, part, variant, version)) continue;
    for (const std::string_view word : Split(row.names, ' ')) {
      Key key = MakeKey(word, row);
      const auto earlier = std::ranges::find(shape.keys, key.name, &Key::name);
      if (variant == kAnyVariant && !row.variants.empty()) {
        if (earlier != shape.keys.end()) continue;
        key = {.name = key.name, .value = key.value.part ? key.value : Value{Form::kAny}};
      }
      (earlier == shape.keys.end() ? shape.keys.emplace_back() : *earlier) = key;
    }
  }
  return shape;
}

}  // namespace lakepact::contract::lint
