#include "sinks/history/derived_write.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <mutex>
#include <utility>

#include <arrow/buffer.h>
#include <arrow/util/byte_size.h>
#include <functional>
#include <span>
#include <string_view>
#include "lake/rows/columns.h"
#include "lake/rows/keys.h"
#include "support/base/scramble.h"
#include "support/columnar/ipc.h"

namespace lakepact::sink {
namespace {

// The size of a filter with one bit for each hash of an incoming key. It keeps most of the stored
// rows of other keys out of the sort.
constexpr uint32_t kHashBits = 1 << 25;

std::vector<uint32_t> BitsOfKeys(const arrow::RecordBatch& rows, std::span<const int> columns) {
  const lsm::Keys keys(rows, columns);
  const int64_t* const integers = keys.integers();
  std::vector<uint32_t> bits(keys.size());
  for (int64_t row = 0; row < keys.size(); ++row) {
    const uint64_t hash = integers != nullptr ? Scramble(integers[row])
                                              : std::hash<std::string_view>()(keys.bytes(row));
    bits[row] = hash % kHashBits;
  }
  return bits;
}

using Parcel = std::pair<table::BatchRole, std::string>;

class DerivedWriter final : public table::Writer {
 public:
  DerivedWriter(const table::Schema& schema, const std::vector<DataField>& given,
                const std::vector<std::string>& key, table::WriteOptions options,
                std::unique_ptr<Derivation> derivation, NewStoreWriter store)
      : new_store_(std::move(store)),
        fields_(schema.fields),
        conformer_(LenientConformer(given, fields_)),
        key_(table::ColumnIndexes(fields_, key)),
        options_(std::move(options)),
        derivation_(std::move(derivation)),
        groups_(static_cast<int>(fields_.size()), key_, options_.arrivals, options_.memory_limit) {}

  void Add(const BatchPtr& batch, const table::BatchRole& role) override {
    const BatchPtr rows = BatchOf(conformer_.Conform(*batch)->columns());
    if (role.position >= 0) derivation_->Note(*rows);
    groups_.AddIncoming(*rows, InTargetColumns(role));
    const std::vector<uint32_t> bits = BitsOfKeys(*rows, key_);
    const std::scoped_lock lock(mutex_);
    for (const uint32_t bit : bits) hashes_[bit] = true;
  }

  void Receive(std::string_view parcel) override {
    auto [role, rows] = Decode<Parcel>(parcel);
    Add(columnar::FromIpc(arrow::Buffer::FromString(std::move(rows))), role);
  }

  table::WrittenFiles Finish() override {
    // If only their arrival orders the rows, they keep the sequence numbers of that arrival, since
    // a replay compares those.
    table::WriteOptions amend{.memory_limit = options_.memory_limit / 2,
                              .partition = options_.partition,
                              .order_by = options_.order_by,
                              .overwrite = options_.overwrite,
                              .derived = true};
    if (!derivation_->IsOrdered()) {
      amend.arrivals = options_.arrivals;
      amend.replays = options_.replays;
    }
    // Frees the files and the memory of an earlier attempt first.
    store_.reset();
    store_ = new_store_(amend);
    groups_.ForgetStored();
    store_->ReadStored([&](const BatchPtr& rows) { AddIfWanted(*BatchOf(rows->columns())); });
    const int64_t left_out = Derive(*store_, /*with_positions=*/!amend.arrivals.empty());
    table::WrittenFiles files = store_->Finish();
    files.rows_superseded += left_out;
    return files;
  }

  void KeepFiles(bool keep) override { store_->KeepFiles(keep); }

 private:
  table::BatchRole InTargetColumns(table::BatchRole role) const {
    for (auto& [column, rows] : std::exchange(role.absent, {})) {
      const size_t index = *FindField(fields_, conformer_.given()[column].name);
      role.absent[static_cast<int>(index)] = std::move(rows);
    }
    return role;
  }

  // The rows of one batch are all seen by readers, or all remembered.
  void AddIfWanted(const arrow::RecordBatch& rows) {
    if (rows.num_rows() == 0) return;
    const bool remembered =
        lsm::IsRetraction(*rows.column_data(rows.num_columns() - 1)->GetValues<int8_t>(1));
    const std::vector<bool> needed = remembered ? derivation_->Needs(rows) : std::vector<bool>();
    const std::vector<uint32_t> bits = BitsOfKeys(rows, key_);
    std::vector<int32_t> wanted;
    for (int32_t row = 0; row < std::ssize(bits); ++row) {
      if (!needed.empty() && !needed[row]) continue;
      if (hashes_[bits[row]]) wanted.push_back(row);
    }
    if (!wanted.empty()) groups_.AddStored(*table::TakeRows(rows, wanted));
  }

  // Returns how many replayed rows were left out.
  int64_t Derive(table::Writer& write, bool with_positions) {
    ArrivalOrder arrivals(options_);
    derivation_->Begin();
    const KeyGroups::Stream next = groups_.Read();
    while (const std::optional<KeyRows> input = next()) {
      for (const DerivedRows& derived : derivation_->Derive(*input, arrivals)) {
        if (derived.causes.empty()) continue;
        table::BatchRole role;
        role.remembered = derived.effect == DerivedRows::Effect::kRemember;
        if (derived.effect == DerivedRows::Effect::kDelete) {
          role.deletes.assign(derived.causes.size(), true);
        }
        for (size_t i = 0; with_positions && i < derived.causes.size(); ++i) {
          role.positions.push_back(arrivals.GivenPosition(*input, derived.causes[i]));
        }
        write.Add(derived.rows, role);
      }
    }
    return arrivals.left_out();
  }

  NewStoreWriter new_store_;
  std::unique_ptr<table::Writer> store_;
  std::vector<DataField> fields_;
  table::Conformer conformer_;
  std::vector<int> key_;
  table::WriteOptions options_;
  std::unique_ptr<Derivation> derivation_;
  KeyGroups groups_;
  std::mutex mutex_;
  std::vector<bool> hashes_ = std::vector<bool>(kHashBits);
};

}  // namespace

std::unique_ptr<table::Writer> NewDerivedWriter(const table::Schema& schema,
                                                const std::vector<DataField>& given,
                                                const std::vector<std::string>& key,
                                                const table::WriteOptions& options,
                                                std::unique_ptr<Derivation> derivation,
                                                NewStoreWriter store) {
  return std::make_unique<DerivedWriter>(schema, given, key, options, std::move(derivation),
                                         std::move(store));
}

std::string ToParcel(const arrow::RecordBatch& batch, const table::BatchRole& role) {
  return Encode(
      Parcel(role, columnar::ToIpc(batch, arrow::util::TotalBufferSize(batch))->ToString()));
}

}  // namespace lakepact::sink
