#include "run/pass/quarantine.h"

#include "run/pass/output_rows.h"

namespace lakepact::pipeline {

std::string QuarantineName(const std::string& column) {
  return QuarantineFields({{.name = column}}).front().name;
}

}  // namespace lakepact::pipeline
