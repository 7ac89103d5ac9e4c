#include "lake/paimon/table/table.h"

#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/committer.h"
#include "lake/paimon/table/runs.h"
#include "lake/views/publish.h"

namespace lakepact::table {

// NOLINTNEXTLINE(performance-unnecessary-value-param): callers hand both arguments over.
Table Table::Bind(FileSystem& fs, Location location, Definition definition, Diagnostics& findings) {
  return Table(
      std::make_shared<Binding>(Binding::Make(fs, location, std::move(definition), findings)));
}

const std::map<std::string, std::string>& Table::options() const {
  return binding_->schema.options;
}

const paimon::TableSchema& Table::schema() const { return binding_->schema; }

bool Table::Create() {
  const Binding& binding = *binding_;
  return binding.is_new && paimon::CreateTable(binding.store, binding.schema);
}

const std::vector<Diagnostic>& Table::evolution() const { return binding_->evolution; }

void Table::StoreEvolvedSchema() { paimon::StoreIfNext(binding_->store, binding_->schema); }

std::unique_ptr<Committer> Table::NewCommitter(const WriteOptions& options, int max_lanes) const {
  return NewPaimonCommitter(binding_, options, max_lanes);
}

std::unique_ptr<Write> Table::BeginWrite(const WriteOptions& options) const {
  return Write::Begin(NewCommitter(options, /*max_lanes=*/1), options);
}

const Binding& Table::binding() const { return *binding_; }

std::optional<CommittedRun> Table::FindRun(const std::string& id) {
  return RunLog(binding_->store).Find(id);
}

std::optional<std::string> Table::Publish() {
  const paimon::Store& store = binding_->store;
  return publish::Publish(store.fs(), store.root()).Of(publish::kIcebergView);
}

}  // namespace lakepact::table
