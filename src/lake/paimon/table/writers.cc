#include "lake/paimon/table/writers.h"

#include <arrow/buffer.h>
#include <utility>

#include <fmt/format.h>
#include <algorithm>
#include "lake/paimon/table/append_files.h"
#include "lake/paimon/table/key_files.h"
#include "lake/paimon/table/key_versions.h"
#include "lake/paimon/table/stored_rows.h"
#include "lake/paimon/table/write_messages.h"
#include "support/columnar/ipc.h"

namespace lakepact::table {
namespace {

class AppendWriter final : public Writer {
 public:
  AppendWriter(std::shared_ptr<const Binding> binding, const WriteOptions& options)
      : binding_(std::move(binding)), overwrite_(options.overwrite), files_(*binding_, options) {}

  void Add(const BatchPtr& batch, const BatchRole& role) override { files_.Add(*batch, role); }

  WrittenFiles Finish() override {
    files_.Finish();
    NewFiles files = NewFiles::Of(files_.Request(overwrite_), *binding_);
    files.deliveries = files_.FindDeliveries();
    return files.Describe(*binding_);
  }

  void KeepFiles(bool keep) override { files_.KeepFiles(keep); }

 private:
  std::shared_ptr<const Binding> binding_;
  bool overwrite_;
  AppendFiles files_;
};

class KeyWriter final : public Writer {
 public:
  KeyWriter(std::shared_ptr<const Binding> binding, const WriteOptions& options,
            KeyFiles::Base base, WriterShare share = {})
      : binding_(std::move(binding)),
        base_(std::move(base)),
        files_(*binding_, options, base_, share),
        versioner_(files_.plan(), options) {}

  void Add(const BatchPtr& batch, const BatchRole& role) override {
    versioner_.Add(*batch, role, files_.input());
  }

  // The router has given the rows their versions.
  void Receive(std::string_view parcel) override {
    files_.input().Add(columnar::FromIpc(arrow::Buffer::FromString(std::string(parcel))));
  }

  void ReadStored(const Consumer& consume) override {
    ReadStoredRows(binding_->store, binding_->schema, base_(), consume);
  }

  WrittenFiles Finish() override {
    paimon::CommitRequest request =
        std::exchange(finished_, true) ? files_.Redo() : files_.Finish();
    WrittenFiles written = NewFiles::Of(std::move(request), *binding_).Describe(*binding_);
    written.rows_superseded = files_.rows_superseded();
    return written;
  }

  void KeepFiles(bool keep) override { files_.KeepFiles(keep); }

 private:
  std::shared_ptr<const Binding> binding_;
  KeyFiles::Base base_;
  KeyFiles files_;
  Versioner versioner_;
  bool finished_ = false;
};

// Rows that are rewritten in the columns of `binding` would lose their values in a newer one.
void RequireSameColumns(const Binding& binding) {
  const std::optional<paimon::TableSchema> latest = binding.store.LatestSchema();
  const auto is_same = [](const DataField& a, const DataField& b) {
    return a.id == b.id && ToString(a.type) == ToString(b.type);
  };
  if (!latest || latest->id <= binding.schema.id ||
      std::ranges::equal(latest->fields, binding.schema.fields, is_same)) {
    return;
  }
  throw Error(
      codes::kConflict,
      fmt::format("another writer changed the columns of {} meanwhile", binding.store.root()),
      "run again");
}

// It reads and writes the same snapshot. A rewritten row keeps its values in the columns that the
// definition has dropped, so its batches have all of the table's.
std::unique_ptr<Writer> NewDerivedWriter(const Binding& binding, const WriteOptions& options) {
  std::optional<paimon::Snapshot> base = binding.store.LatestSnapshot();
  RequireSameColumns(binding);
  auto whole = std::make_shared<Binding>(binding);
  whole->Give(binding.schema.fields);
  return std::make_unique<KeyWriter>(std::move(whole), options,
                                     [base = std::move(base)] { return base; });
}

}  // namespace

std::unique_ptr<Writer> NewPaimonWriter(std::shared_ptr<const Binding> binding,
                                        const WriteOptions& options) {
  if (binding->schema.primary_keys.empty()) {
    return std::make_unique<AppendWriter>(std::move(binding), options);
  }
  if (options.derived) return NewDerivedWriter(*binding, options);
  const auto newest = [&store = binding->store] { return store.LatestSnapshot(); };
  return std::make_unique<KeyWriter>(std::move(binding), options, newest);
}

std::unique_ptr<Writer> OpenPaimonWriter(FileSystem& fs, const WriteOrder& order, int lane) {
  const auto state = Decode<OrderState>(order.state);
  std::shared_ptr<const Binding> binding = state.Bind(fs, order.root);
  if (order.lanes <= 1) return NewPaimonWriter(std::move(binding), order.options);
  const auto shared = [state, &store = binding->store] { return state.ReadBase(store); };
  return std::make_unique<KeyWriter>(std::move(binding), order.options, shared,
                                     WriterShare{lane, order.lanes});
}

}  // namespace lakepact::table
