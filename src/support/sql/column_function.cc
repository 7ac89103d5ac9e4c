#include "support/sql/column_function.h"

#include <arrow/type.h>
#include <memory>
#include <utility>

#include "support/columnar/arrays.h"
#include "support/sql/vectors.h"

namespace lakepact::sql {
namespace {

struct State {
  ColumnFunction function;
  std::shared_ptr<arrow::Field> result;
  ScanFunction* failures = nullptr;
};

std::string_view StringAt(duckdb_vector vector, idx_t row) {
  duckdb_string_t& value = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector))[row];
  return {duckdb_string_t_data(&value), duckdb_string_t_length(value)};
}

bool IsValid(duckdb_vector vector, idx_t row) {
  return duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row);
}

columnar::ArrayPtr ReadText(duckdb_vector vector, idx_t count) {
  std::vector<std::string_view> values(count);
  columnar::Rows nulls;
  for (idx_t row = 0; row < count; ++row) {
    if (IsValid(vector, row)) {
      values[row] = StringAt(vector, row);
    } else {
      nulls.push_back(static_cast<int32_t>(row));
    }
  }
  return columnar::WithNulls(columnar::TextArray(values), nulls);
}

// A feed only points at text, and a function's result outlives it.
void CopyStrings(duckdb_vector vector, idx_t count) {
  const TypeHandle type(duckdb_vector_get_column_type(vector));
  switch (duckdb_get_type_id(type.get())) {
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
      for (idx_t row = 0; row < count; ++row) {
        if (!IsValid(vector, row)) continue;
        const std::string value(StringAt(vector, row));
        duckdb_vector_assign_string_element_len(vector, row, value.data(), value.size());
      }
      break;
    case DUCKDB_TYPE_STRUCT:
      for (idx_t i = 0; i < duckdb_struct_type_child_count(type.get()); ++i) {
        CopyStrings(duckdb_struct_vector_get_child(vector, i), count);
      }
      break;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
      CopyStrings(duckdb_list_vector_get_child(vector), duckdb_list_vector_get_size(vector));
      break;
    default:
      break;
  }
}

void Call(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const State& state = *static_cast<State*>(duckdb_scalar_function_get_extra_info(info));
  const idx_t count = duckdb_data_chunk_get_size(input);
  try {
    ColumnFeed feed(*state.result,
                    state.function(ReadText(duckdb_data_chunk_get_vector(input, 0), count)));
    feed.Fill(output, 0, static_cast<int64_t>(count));
    CopyStrings(output, count);
  } catch (...) {
    state.failures->Remember(std::current_exception());
    duckdb_scalar_function_set_error(info, "a function failed");
  }
}

}  // namespace

void RegisterColumnFunction(duckdb_connection connection, const std::string& name,
                            const std::shared_ptr<arrow::DataType>& result, ColumnFunction function,
                            ScanFunction& failures) {
  auto state = std::make_unique<State>(std::move(function), arrow::field(name, result), &failures);
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> scalar(
      duckdb_create_scalar_function());
  const TypeHandle text(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
  duckdb_scalar_function_set_name(scalar.get(), name.c_str());
  duckdb_scalar_function_add_parameter(scalar.get(), text.get());
  duckdb_scalar_function_set_return_type(scalar.get(), ToSqlType(*state->result).get());
  duckdb_scalar_function_set_function(scalar.get(), Call);
  duckdb_scalar_function_set_special_handling(scalar.get());
  duckdb_scalar_function_set_extra_info(scalar.get(), state.release(), [](void* owned) {
    std::default_delete<State>()(static_cast<State*>(owned));
  });
  if (duckdb_register_scalar_function(connection, scalar.get()) != DuckDBSuccess) {
    throw Error(codes::kInternal, "the SQL engine refused the function " + name);
  }
}

}  // namespace lakepact::sql
