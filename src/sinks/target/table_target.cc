#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/key_write.h"
#include "sinks/target/stored_rows.h"
#include "sinks/target/target.h"

namespace lakepact::target {
namespace {

class TableTarget final : public Target {
 public:
  TableTarget(FileSystem& fs, table::Location location, table::Definition definition,
              Diagnostics& findings)
      : fs_(fs),
        location_(std::move(location)),
        definition_(std::move(definition)),
        table_(table::Table::Bind(fs, location_, definition_, findings)) {}

  const paimon::TableSchema& schema() const override { return table_.schema(); }
  table::Table* table() override { return &table_; }

  bool HasCommits() override {
    const paimon::Store store(
        fs_, paimon::TableRoot(location_.warehouse, location_.database, location_.name));
    return store.LatestSnapshotId().has_value();
  }

  std::optional<table::CommittedRun> FindRun(const std::string& id) override {
    return table_.FindRun(id);
  }

  std::unique_ptr<table::Write> BeginWrite(const table::WriteOptions& options) override {
    return table_.BeginWrite(options);
  }

  table::CommitResult Amend(const table::WriteOptions& options, const Derive& derive,
                            const table::CommitOptions& commit) override {
    Diagnostics said_already;
    table::Binding binding = table::Binding::Make(fs_, location_, definition_, said_already);
    // A rewritten row keeps its values in the columns that the definition has dropped.
    binding.conformer = table::Conformer(schema().fields, binding.schema.fields);
    table::CommitResult result;
    const auto attempt = [&] {
      const std::optional<paimon::Snapshot> base = binding.store.LatestSnapshot();
      const StoredRows stored = [&](const Consumer& consume) {
        ReadStoredRows(binding.store, binding.schema, base, consume);
      };
      const auto write = table::BeginDerivedWrite(binding, options, base);
      derive(stored, *write);
      result = write->Commit(commit);
    };
    paimon::RedoIfStale(binding.schema, attempt, binding.settings.commit_timeout_millis);
    return result;
  }

 private:
  FileSystem& fs_;
  table::Location location_;
  table::Definition definition_;
  table::Table table_;
};

}  // namespace

std::unique_ptr<Target> OpenTable(FileSystem& fs, const table::Location& location,
                                  table::Definition definition, Diagnostics& findings) {
  return std::make_unique<TableTarget>(fs, location, std::move(definition), findings);
}

}  // namespace lakepact::target
