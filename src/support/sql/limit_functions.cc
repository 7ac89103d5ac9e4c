#include "support/sql/limit_functions.h"

#include <fmt/format.h>
#include <algorithm>
#include <memory>

#include "support/base/prefix.h"
#include "support/base/text.h"
#include "support/sql/database.h"
#include "support/sql/faults.h"

namespace lakepact::sql {
namespace {

constexpr int kMaxJsonDepth = 1000;
constexpr const char* kTooDeep = "lakepact: too deep";
constexpr std::string_view kFaultPrefix = "lakepact: fault ";
constexpr const char* kTooLarge = "lakepact: too large";

bool IsTooDeep(std::string_view json) {
  if (json.size() <= kMaxJsonDepth) return false;
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxJsonDepth) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

// Calls `visit` with each value that is not null, and makes the result true for every row.
template <typename T, typename Visit>
void VisitValues(duckdb_data_chunk input, duckdb_vector output, const Visit& visit) {
  duckdb_vector argument = duckdb_data_chunk_get_vector(input, 0);
  auto* const values = static_cast<T*>(duckdb_vector_get_data(argument));
  uint64_t* const validity = duckdb_vector_get_validity(argument);
  const idx_t rows = duckdb_data_chunk_get_size(input);
  for (idx_t row = 0; row < rows; ++row) {
    if (duckdb_validity_row_is_valid(validity, row)) visit(values[row]);
  }
  std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), rows, true);
}

void RequireShallow(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  VisitValues<duckdb_string_t>(input, output, [&](duckdb_string_t& text) {
    if (IsTooDeep({duckdb_string_t_data(&text), duckdb_string_t_length(text)})) {
      duckdb_scalar_function_set_error(info, kTooDeep);
    }
  });
}

void RequireFits(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  double total = 0;
  VisitValues<double>(input, output, [&](double bytes) { total += bytes > 0 ? bytes : 0; });
  const double memory = *static_cast<double*>(duckdb_scalar_function_get_extra_info(info));
  // A chunk of one row is how the engine computes a constant. It then holds that in a far larger
  // form, so the limit is lower.
  const int share = duckdb_data_chunk_get_size(input) == 1 ? 10 : 3;
  if (total > memory / share) duckdb_scalar_function_set_error(info, kTooLarge);
}

void RequireNoFault(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  VisitValues<int32_t>(input, output, [&](int32_t fault) {
    duckdb_scalar_function_set_error(info, fmt::format("{}{}", kFaultPrefix, fault).c_str());
  });
}

void Register(duckdb_connection connection, const char* name, duckdb_type argument,
              duckdb_scalar_function_t call, int64_t memory_limit) {
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), name);
  duckdb_scalar_function_add_parameter(function.get(),
                                       TypeHandle(duckdb_create_logical_type(argument)).get());
  duckdb_scalar_function_set_return_type(
      function.get(), TypeHandle(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)).get());
  duckdb_scalar_function_set_function(function.get(), call);
  duckdb_scalar_function_set_special_handling(function.get());
  duckdb_scalar_function_set_extra_info(
      function.get(), std::make_unique<double>(memory_limit).release(),
      [](void* owned) { std::default_delete<double>()(static_cast<double*>(owned)); });
  if (duckdb_register_scalar_function(connection, function.get()) != DuckDBSuccess) {
    throw Error(codes::kInternal, fmt::format("the SQL engine refused the function {}", name));
  }
}

}  // namespace

void RegisterLimitFunctions(duckdb_connection connection, int64_t memory_limit) {
  Register(connection, kShallowFunction, DUCKDB_TYPE_VARCHAR, RequireShallow, memory_limit);
  Register(connection, kFitsFunction, DUCKDB_TYPE_DOUBLE, RequireFits, memory_limit);
  Register(connection, kFaultFunction, DUCKDB_TYPE_INTEGER, RequireNoFault, memory_limit);
}

std::optional<Error> LimitError(std::string_view message) {
  if (TakePrefix(message, kFaultPrefix)) return FaultError(ParseInt64(message).value_or(0));
  if (message == kTooDeep) {
    return Error(
        codes::kSqlLimit,
        fmt::format("the SQL met JSON that is nested more than {} levels deep", kMaxJsonDepth),
        "mend the value, or pass over it with CASE WHEN, such as by its length");
  }
  if (message == kTooLarge) {
    return Error(codes::kSqlLimit, "the SQL would build text or lists too large for its memory",
                 "ask for less in range, repeat, lpad or the like, or raise --memory-limit");
  }
  return std::nullopt;
}

}  // namespace lakepact::sql
