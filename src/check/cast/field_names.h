#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"

namespace lakepact::cast {

/// `fields` and those inside them, by `FieldRef::name`.
inline std::map<std::string, const contract::Field*> FieldsByName(
    const std::vector<FieldRef>& fields) {
  std::map<std::string, const contract::Field*> named;
  for (const FieldRef& field : fields) {
    named.emplace(field.name, &field.field());
    named.merge(FieldsByName(field.Children()));
  }
  return named;
}

}  // namespace lakepact::cast
