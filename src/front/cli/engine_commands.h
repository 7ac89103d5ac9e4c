#pragma once

#include <array>

namespace lakepact::cli {

/// A command that touches rows. `lakepact` hands it to `lakepact-engine`, which alone pays for
/// loading Arrow and DuckDB.
struct EngineCommand {
  const char* name;
  const char* summary;
};

inline constexpr EngineCommand kCheck{"check",
                                      "Check every row against a contract, and write nothing"};
inline constexpr EngineCommand kRun{"run",
                                    "Check, quarantine and mask rows, and commit them to a table"};
inline constexpr EngineCommand kInit{"init", "Write a starting contract for some data"};
inline constexpr EngineCommand kQuery{"query",
                                      "Run SQL over a warehouse's tables, or over Iceberg tables"};
inline constexpr EngineCommand kStatus{
    "status", "Say of each table whether it is fresh and its last run passed"};
inline constexpr EngineCommand kDecrypt{"decrypt",
                                        "Decrypt masked values, one a line, from standard input"};
inline constexpr EngineCommand kTable{"table", "Create, write, inspect and maintain tables"};

inline constexpr std::array kEngineCommands = {kCheck,  kRun,     kInit, kQuery,
                                               kStatus, kDecrypt, kTable};

}  // namespace lakepact::cli
