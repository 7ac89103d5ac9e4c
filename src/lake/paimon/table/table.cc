#include "lake/paimon/table/table.h"

#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/table/append_write.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/key_write.h"
#include "lake/paimon/table/runs.h"
#include "lake/views/publish.h"

namespace lakepact::table {

class Table::Impl {
 public:
  explicit Impl(Binding binding) : binding_(std::move(binding)) {}
  const Binding& binding() const { return binding_; }

 private:
  Binding binding_;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): callers hand both arguments over.
Table Table::Bind(FileSystem& fs, Location location, Definition definition, Diagnostics& findings) {
  return Table(
      std::make_unique<Impl>(Binding::Make(fs, location, std::move(definition), findings)));
}

Table::Table(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Table::Table(Table&&) noexcept = default;
Table& Table::operator=(Table&&) noexcept = default;
Table::~Table() = default;

const std::map<std::string, std::string>& Table::options() const {
  return impl_->binding().schema.options;
}

const paimon::TableSchema& Table::schema() const { return impl_->binding().schema; }

bool Table::Create() {
  const Binding& binding = impl_->binding();
  return binding.is_new && paimon::CreateTable(binding.store, binding.schema);
}

const std::vector<Diagnostic>& Table::evolution() const { return impl_->binding().evolution; }

void Table::StoreEvolvedSchema() {
  paimon::StoreIfNext(impl_->binding().store, impl_->binding().schema);
}

std::unique_ptr<Write> Table::BeginWrite(const WriteOptions& options) {
  const Binding& binding = impl_->binding();
  return binding.schema.primary_keys.empty() ? BeginAppendWrite(binding, options)
                                             : BeginKeyWrite(binding, options);
}

const Binding& Table::binding() const { return impl_->binding(); }

std::optional<CommittedRun> Table::FindRun(const std::string& id) {
  return RunLog(impl_->binding().store).Find(id);
}

std::optional<std::string> Table::Publish() {
  const paimon::Store& store = impl_->binding().store;
  return publish::Publish(store.fs(), store.root()).Of(publish::kIcebergView);
}

}  // namespace lakepact::table
