#include "contract/export/catalog.h"

#include <fmt/format.h>
#include <algorithm>
#include <vector>

#include "contract/export/formats.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::schema_export {
namespace {

constexpr Target kTargets[] = {
    {&kIceberg, nullptr, ".iceberg.schema.json", "Iceberg format version 2"},
    {&kPaimon, nullptr, ".paimon.schema.json", "Paimon 1.2, schema format 3"},
    {&kAvro, nullptr, ".avsc", "Avro 1.12"},
    {&kAvro, &kHudi, ".hudi.avsc", "Hudi 1.0.2, table version 8, on Spark 3.5"},
    {&kSpark, nullptr, ".spark.schema.json", "Spark 3.5"},
    {&kSpark, &kDelta, ".delta.schema.json", "Delta 3.3.0, reader 1, writer 2, no column mapping"},
};

}  // namespace

std::span<const Target> Targets() { return kTargets; }

const Target& FindTarget(std::string_view format, std::string_view profile) {
  std::vector<std::string_view> formats;
  std::vector<std::string_view> profiles;
  const Target* chosen = nullptr;
  for (const Target& target : kTargets) {
    (target.profile == nullptr ? formats : profiles).push_back(target.name());
    if (target.name() == (profile.empty() ? format : profile)) chosen = &target;
  }
  if (!std::ranges::contains(formats, format)) {
    throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not an output format", format),
                chosen != nullptr && profile.empty()
                    ? fmt::format("it is a profile of {}", chosen->format->name)
                    : SuggestOneOf(format, formats));
  }
  if (chosen == nullptr || (!profile.empty() && chosen->profile == nullptr)) {
    throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not a profile", profile),
                SuggestOneOf(profile, profiles));
  }
  if (chosen->format->name != format) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the profile {} does not apply to {}", profile, format),
                fmt::format("it goes with the format {}", chosen->format->name));
  }
  return *chosen;
}

}  // namespace lakepact::schema_export
