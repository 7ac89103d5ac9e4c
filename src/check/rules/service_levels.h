#pragma once

// Service levels as rules on the whole input.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "check/rules/masked_input.h"
#include "check/rules/sql_rules.h"

namespace lakepact::rules {

/// A promise of how recent an asset's rows are.
struct Freshness {
  std::string rule;
  /// The stored names on the way to a date or a time. Empty if the promise names none.
  std::vector<std::string> column;
  int64_t limit_ms = 0;
};

/// The contract's latency, or else its frequency, and LakeLogic's freshness.
std::vector<Freshness> ListFreshness(const contract::Contract& contract,
                                     const contract::Asset& asset);

/// In the largest unit that gives a whole number, such as `36 hours`.
std::string LengthOfTime(double seconds);

class ServiceLevelBinder {
 public:
  /// `sql` starts the engine. The arguments outlive the rules.
  ServiceLevelBinder(const contract::Contract& contract, const contract::Asset& asset,
                     const cast::TypedSource& source, const MaskedInput& masked,
                     std::function<SqlRules&()> sql)
      : contract_(contract),
        asset_(asset),
        source_(source),
        masked_(masked),
        sql_(std::move(sql)) {}

  /// A rule for each element of an entry of `slaProperties`, other than those of other assets.
  std::vector<Rule> Bind(const contract::ServiceLevel& level, const std::string& name) const;

  /// `objective` is a key of LakeLogic's `service_levels`. The test sees the accepted rows.
  Rule BindNative(std::string_view objective) const;

 private:
  Rule Age(const std::vector<const contract::Field*>& path, std::string_view extreme,
           double seconds, bool accepted_rows_only) const;
  Rule Availability() const;
  const cast::FieldRef* FindColumn(std::string_view name) const;

  const contract::Contract& contract_;
  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  const MaskedInput& masked_;
  std::function<SqlRules&()> sql_;
};

}  // namespace lakepact::rules
