#pragma once

#include <functional>
#include <memory>

#include "check/rules/sql_rules.h"

namespace lakepact::rules {

/// Binds the relationships of one asset. Their tests may outlive it.
class RelationshipBinder {
 public:
  /// `prejudge` runs the asset's other row rules, for a relationship into the asset itself.
  RelationshipBinder(const contract::Contract& contract, const contract::Asset& asset,
                     const cast::TypedSource& source, const Context& context,
                     std::function<std::unique_ptr<Verdicts>()> prejudge);

  /// Gives `rule` a test that picks the rows with a key which the other side's accepted rows lack.
  /// A key with a null passes. `owner` is the property that declares the relationship, or null.
  /// Throws Error with kDanglingReference or kRelationshipMismatch.
  void Bind(const contract::Relationship& relationship, const cast::FieldRef* owner, SqlRules& sql,
            Rule& rule) const;

 private:
  class OwnParents;

  const contract::Contract& contract_;
  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  const Context& context_;
  std::shared_ptr<OwnParents> parents_;
};

}  // namespace lakepact::rules
