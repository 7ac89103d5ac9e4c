#include "support/sql/text_function.h"

#include <memory>
#include <utility>

namespace lakepact::sql {
namespace {

struct TextState {
  std::function<std::string(std::string_view)> function;
  ScanFunction* failures = nullptr;
};

void CallText(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const TextState& state = *static_cast<TextState*>(duckdb_scalar_function_get_extra_info(info));
  duckdb_vector argument = duckdb_data_chunk_get_vector(input, 0);
  auto* const values = static_cast<duckdb_string_t*>(duckdb_vector_get_data(argument));
  uint64_t* const validity = duckdb_vector_get_validity(argument);
  duckdb_vector_ensure_validity_writable(output);
  try {
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(input); ++row) {
      if (!duckdb_validity_row_is_valid(validity, row)) {
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
        continue;
      }
      const std::string result = state.function(std::string_view(
          duckdb_string_t_data(&values[row]), duckdb_string_t_length(values[row])));
      duckdb_vector_assign_string_element_len(output, row, result.data(), result.size());
    }
  } catch (...) {
    state.failures->Remember(std::current_exception());
    duckdb_scalar_function_set_error(info, "a function failed");
  }
}

}  // namespace

void RegisterTextFunction(duckdb_connection connection, const std::string& name,
                          std::function<std::string(std::string_view)> function,
                          ScanFunction& failures) {
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> scalar(
      duckdb_create_scalar_function());
  const TypeHandle text(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
  duckdb_scalar_function_set_name(scalar.get(), name.c_str());
  duckdb_scalar_function_add_parameter(scalar.get(), text.get());
  duckdb_scalar_function_set_return_type(scalar.get(), text.get());
  duckdb_scalar_function_set_function(scalar.get(), CallText);
  // Otherwise the engine may call it early, on values that a filter would have left out.
  duckdb_scalar_function_set_volatile(scalar.get());
  duckdb_scalar_function_set_extra_info(
      scalar.get(), std::make_unique<TextState>(std::move(function), &failures).release(),
      [](void* state) { std::default_delete<TextState>()(static_cast<TextState*>(state)); });
  if (duckdb_register_scalar_function(connection, scalar.get()) != DuckDBSuccess) {
    throw Error(codes::kInternal, "the SQL engine refused the function " + name);
  }
}

}  // namespace lakepact::sql
