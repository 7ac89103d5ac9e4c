#include "pipeline/quarantine.h"

#include "pipeline/output_rows.h"

namespace lakepact::pipeline {

std::string QuarantineName(const std::string& column) {
  return QuarantineFields({{.name = column}}).front().name;
}

}  // namespace lakepact::pipeline
