#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <utility>
#include "lake/write/transaction.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "schemas/table/definition.h"
#include "schemas/table/location.h"
#include "schemas/table/types.h"

namespace lakepact::codes {
/// A table option is stored, but has no effect in lakepact.
inline constexpr Code kUnusedOption{"unused-option"};
/// The table has a field id 0, which some Iceberg readers refuse.
inline constexpr Code kFieldIdZero{"field-id-zero"};
/// The commit changed the table's schema. This is only a notice.
inline constexpr Code kSchemaEvolved{"schema-evolved"};
/// The table has a column that the contract lacks.
inline constexpr Code kColumnLeftOut{"column-left-out"};
}  // namespace lakepact::codes

namespace lakepact::paimon {
struct TableSchema;
}  // namespace lakepact::paimon

namespace lakepact::table {

struct Binding;

/// One table in both formats. Not thread-safe: use one per writer.
class Table {
 public:
  /// Binds `definition` to the table at `location`, which need not exist yet. Writes nothing.
  /// `fs` must outlive the table. Throws Error with kSchemaMismatch, kUnsupported (naming the
  /// feature), kInvalidArgument (a bad name or option) or kCorrupt.
  static Table Bind(FileSystem& fs, Location location, Definition definition,
                    Diagnostics& findings);

  /// The options that the table has, or will be created with.
  const std::map<std::string, std::string>& options() const;

  /// The schema that the table has, or will be created with.
  const paimon::TableSchema& schema() const;

  /// Stores the schema of a new table, without a snapshot. False if the table exists.
  [[nodiscard]] bool Create();

  /// How `schema` differs from the stored one, as notices for after the commit.
  const std::vector<Diagnostic>& evolution() const;

  /// Lets an existing table evolve without a write. Does nothing if another writer came first.
  void StoreEvolvedSchema();

  /// As `sink::Sink::NewCommitter`.
  std::unique_ptr<Committer> NewCommitter(const WriteOptions& options, int max_lanes) const;

  /// A write on this process's threads.
  std::unique_ptr<Write> BeginWrite(const WriteOptions& options) const;

  const Binding& binding() const;

  /// The commit that this run id made, even if its snapshot has expired.
  std::optional<CommittedRun> FindRun(const std::string& id);

  /// Brings the Iceberg view up to the newest snapshot; safe to repeat and to race. Returns the
  /// current metadata file's absolute path, or nullopt if the table has no view or no snapshot.
  std::optional<std::string> Publish();

 private:
  explicit Table(std::shared_ptr<const Binding> binding) : binding_(std::move(binding)) {}

  std::shared_ptr<const Binding> binding_;
};

}  // namespace lakepact::table
