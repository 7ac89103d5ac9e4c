#include "support/sql/faults.h"

#include <fmt/format.h>
#include <utility>

#include "support/sql/restricted.h"

namespace lakepact::sql {

std::string Unless(std::string_view condition, Fault fault, std::string_view value) {
  return fmt::format("CASE WHEN {}(CASE WHEN {} THEN {} END) THEN {} END", kFaultFunction,
                     condition, std::to_underlying(fault), value);
}

Error FaultError(int64_t fault) {
  if (fault == std::to_underlying(Fault::kDivisionByZero)) {
    return {codes::kQueryFailed, "the query divides by zero", "divide by NULLIF(divisor, 0)"};
  }
  if (fault == std::to_underlying(Fault::kMatchLimit)) {
    return {codes::kQueryFailed, "a regular expression gave up on a value",
            "write it with less backtracking"};
  }
  if (fault == std::to_underlying(Fault::kNoSuchElement)) {
    return {codes::kQueryFailed, "the query reads past the end of an array",
            "test the array's length first"};
  }
  return {codes::kSqlRefused,
          "the SQL met text that the contract's server casts or matches by settings of its own, "
          "such as a date that is not in ISO 8601",
          "declare the column with its type and its format, or test its spelling with a pattern "
          "that lists its characters"};
}

}  // namespace lakepact::sql
