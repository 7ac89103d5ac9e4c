#include "lake/journal/run.h"

namespace lakepact::table {

RunIdentity RunIdentity::WithoutInput() const {
  RunIdentity run{.id = id, .fingerprint = fingerprint, .properties = properties};
  run.properties.erase(kIntakeProperty);
  return run;
}

}  // namespace lakepact::table
