// What a caller of the model can ask for, and the ODCS reader cannot produce.

#include "contract/export/export.h"

#include <gmock/gmock.h>

#include "contract/export/codes.h"

namespace lakepact::schema_export {
namespace {

using contract::TypeKind;
using testing::ElementsAre;
using testing::HasSubstr;

std::optional<std::string> ExportAsset(const contract::Asset& asset, const Target& target,
                                       Diagnostics& findings) {
  return Export({}, asset, target, findings);
}

Code OnlyCode(const Diagnostics& findings) {
  return findings.all().size() == 1 ? findings.all().front().code : codes::kInternal;
}

TEST(Export, KeepsAnOptionalFieldNotNull) {
  Diagnostics findings;
  const auto document = ExportAsset({.name = "t", .fields = {{.name = "f", .nullable = false}}},
                                    FindTarget("iceberg-json", ""), findings);
  EXPECT_THAT(document.value_or(""), HasSubstr("\"required\": true"));
  EXPECT_EQ(OnlyCode(findings), codes::kSchemaRequired);
}

TEST(Export, RefusesAPaimonKeyThatIsNullableMissingOrRepeated) {
  for (const std::vector<std::string>& key :
       std::vector<std::vector<std::string>>{{"open"}, {"absent"}, {"id", "id"}}) {
    const contract::Asset asset{
        .name = "t",
        .fields = {{.name = "id", .required = true, .nullable = false}, {.name = "open"}},
        .primary_key = key};
    Diagnostics findings;
    EXPECT_FALSE(ExportAsset(asset, FindTarget("paimon-json", ""), findings));
    EXPECT_EQ(OnlyCode(findings), codes::kSchemaKey);
  }
}

std::vector<std::string> TypesOf(const std::vector<FieldExport>& exports) {
  std::vector<std::string> types;
  types.reserve(exports.size());
  for (const FieldExport& each : exports) types.push_back(each.type);
  return types;
}

TEST(DescribeField, GivesTheTypeAndLossesInEachTarget) {
  const contract::Field element{.type = {.kind = TypeKind::kInteger, .bits = 16}};
  const auto exports =
      DescribeField({.name = "f", .type = {.kind = TypeKind::kArray, .children = {element}}});
  EXPECT_THAT(TypesOf(exports), ElementsAre("list<int>", "ARRAY<SMALLINT>", "array<int>",
                                            "array<int>", "array<short>", "array<short>"));
  EXPECT_EQ(OnlyCode(exports[0].findings), codes::kSchemaWidened);
  EXPECT_TRUE(exports[1].findings.empty());
}

TEST(DescribeField, LeavesAWideDecimalToGenericAvro) {
  const auto exports =
      DescribeField({.name = "f", .type = {.kind = TypeKind::kDecimal, .precision = 39}});
  EXPECT_THAT(TypesOf(exports), ElementsAre("", "", "decimal(39, 0)", "", "", ""));
  EXPECT_EQ(OnlyCode(exports[0].findings), codes::kSchemaType);
  EXPECT_EQ(OnlyCode(exports[3].findings), codes::kSchemaProfile);
}

}  // namespace
}  // namespace lakepact::schema_export
