#include "support/sql/errors.h"

#include <fmt/format.h>
#include <optional>
#include <string>

#include "support/sql/database.h"
#include "support/sql/limit_functions.h"

namespace lakepact::sql {
namespace {

constexpr std::string_view kNoColumn = "there is no column \"";

std::string_view Between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t mark = text.find(before);
  if (mark == std::string_view::npos) return {};
  text.remove_prefix(mark + before.size());
  return text.substr(0, text.find(after));
}

std::string_view FirstLine(std::string_view engine_message) {
  const std::string_view line = engine_message.substr(0, engine_message.find('\n'));
  const std::string_view rest = Between(line, "Error: ", "\n");
  return rest.empty() ? line : rest;
}

}  // namespace

Error NoColumnError(std::string_view column, std::string hint) {
  return {codes::kInvalidSql, fmt::format("{}{}\"", kNoColumn, column), std::move(hint)};
}

std::string_view MissingColumnOf(const Diagnostic& error) {
  return error.code == codes::kInvalidSql ? Between(error.message, kNoColumn, "\"") : "";
}

Error BindError(std::string_view engine_message) {
  const std::string_view line = FirstLine(engine_message);
  if (std::optional<Error> error = LimitError(line)) return *std::move(error);
  const auto fail = [](std::string message, std::string hint) {
    return Error(codes::kInvalidSql, std::move(message), std::move(hint));
  };
  const std::string dialect = "write it in DuckDB's SQL dialect";

  if (const auto column = Between(line, "Referenced column \"", "\" "); !column.empty()) {
    const auto candidate = Between(engine_message, "Candidate bindings: \"", "\"");
    return NoColumnError(column, candidate.empty()
                                     ? "use a column's stored name"
                                     : fmt::format("did you mean \"{}\"?", candidate));
  }
  if (const auto column = Between(line, "have a column named \"", "\""); !column.empty()) {
    return NoColumnError(column, "use a column's stored name");
  }
  if (const auto name = Between(line, "Function with name ", " does not exist"); !name.empty()) {
    return fail(fmt::format("there is no function \"{}\"", name), dialect);
  }
  if (const auto call = Between(line, "given name and argument types '", "'."); !call.empty()) {
    return fail(fmt::format("{} does not take these types", call), "add a CAST");
  }
  if (line.starts_with("syntax error")) {
    const auto word = Between(line, "at or near ", "\n");
    return fail(word.empty() ? "the SQL ends too early" : fmt::format("the SQL breaks at {}", word),
                dialect);
  }
  return fail(fmt::format("the SQL cannot run: {}", line), dialect);
}

Error RunError(duckdb_error_type type, std::string_view engine_message) {
  if (std::optional<Error> error = LimitError(FirstLine(engine_message))) return *std::move(error);
  switch (type) {
    case DUCKDB_ERROR_INTERNAL:
    case DUCKDB_ERROR_FATAL:
      return {codes::kInternal, "the SQL engine failed", "write the SQL in another way"};
    case DUCKDB_ERROR_CONVERSION:
      return {codes::kQueryFailed, "the query met a value that it cannot convert", "use TRY_CAST"};
    case DUCKDB_ERROR_OUT_OF_RANGE:
    case DUCKDB_ERROR_DIVIDE_BY_ZERO:
      return {codes::kQueryFailed, "a calculation in the query went out of range"};
    case DUCKDB_ERROR_OUT_OF_MEMORY:
      return {codes::kIo, "an SQL query ran out of memory", "raise --memory-limit"};
    case DUCKDB_ERROR_IO:
      return {codes::kIo, "an SQL query could not spill to the temporary folder",
              "free some space there, set TMPDIR or raise --memory-limit"};
    default:
      return {codes::kQueryFailed, "the query met a value that one of its functions refuses"};
  }
}

Error QuotingRunError(duckdb_error_type type, std::string_view engine_message) {
  Diagnostic failure = RunError(type, engine_message).diagnostic();
  if (failure.code == codes::kQueryFailed || failure.code == codes::kInternal) {
    failure.message += fmt::format(": {}", FirstLine(engine_message));
  }
  return Error(std::move(failure));
}

}  // namespace lakepact::sql
