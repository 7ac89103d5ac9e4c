#include "sinks/target/derived_write.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <mutex>
#include <utility>

#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"

namespace lakepact::target {
namespace {

// A bit for each hash of an incoming key spares most other stored rows the sort.
constexpr uint32_t kHashBits = 1 << 25;

class DerivedWrite final : public table::Write {
 public:
  DerivedWrite(Target& target, const std::vector<paimon::DataField>& given,
               const std::vector<std::string>& key, table::WriteOptions options,
               std::unique_ptr<Derivation> derivation)
      : target_(target),
        fields_(target.schema().fields),
        conformer_(LenientConformer(given, fields_)),
        key_(table::ColumnIndexes(fields_, key)),
        options_(std::move(options)),
        derivation_(std::move(derivation)),
        groups_(static_cast<int>(fields_.size()), key_, options_.arrivals, options_.memory_limit) {}

  void Add(const BatchPtr& batch, const table::BatchRole& role) override {
    const BatchPtr rows = BatchOf(conformer_.Conform(*batch)->columns());
    if (role.position >= 0) derivation_->Note(*rows);
    groups_.AddIncoming(*rows, InTargetColumns(role));
    const std::vector<int32_t> hashes = table::HashKeys(*rows, key_, fields_);
    const std::scoped_lock lock(mutex_);
    for (const int32_t hash : hashes) hashes_[static_cast<uint32_t>(hash) % kHashBits] = true;
  }

  void Prepare() override {}

  table::CommitResult Commit(const table::CommitOptions& options) override {
    // Rows that only their arrival orders keep its sequence numbers, by which a replay goes.
    table::WriteOptions amend{.memory_limit = options_.memory_limit / 2,
                              .partition = options_.partition,
                              .order_by = options_.order_by,
                              .overwrite = options_.overwrite};
    if (!derivation_->IsOrdered()) {
      amend.arrivals = options_.arrivals;
      amend.replays = options_.replays;
    }
    int64_t left_out = 0;
    const auto derive = [&](const StoredRows& read, table::Write& write) {
      groups_.ForgetStored();
      read([&](const BatchPtr& rows) { AddIfWanted(*BatchOf(rows->columns())); });
      left_out = Derive(write, /*with_positions=*/!amend.arrivals.empty());
    };
    table::CommitResult result = target_.Amend(amend, derive, options);
    if (!result.already_committed) result.rows_superseded += left_out;
    return result;
  }

 private:
  table::BatchRole InTargetColumns(table::BatchRole role) const {
    for (auto& [column, rows] : std::exchange(role.absent, {})) {
      const size_t index = *paimon::FindField(fields_, conformer_.given()[column].name);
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
    const std::vector<int32_t> hashes = table::HashKeys(rows, key_, fields_);
    std::vector<int32_t> wanted;
    for (int32_t row = 0; row < std::ssize(hashes); ++row) {
      if (!needed.empty() && !needed[row]) continue;
      if (hashes_[static_cast<uint32_t>(hashes[row]) % kHashBits]) wanted.push_back(row);
    }
    if (!wanted.empty()) groups_.AddStored(*table::TakeRows(rows, wanted));
  }

  // Returns how many replayed rows were left out.
  int64_t Derive(table::Write& write, bool with_positions) {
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

  Target& target_;
  std::vector<paimon::DataField> fields_;
  table::Conformer conformer_;
  std::vector<int> key_;
  table::WriteOptions options_;
  std::unique_ptr<Derivation> derivation_;
  KeyGroups groups_;
  std::mutex mutex_;
  std::vector<bool> hashes_ = std::vector<bool>(kHashBits);
};

}  // namespace

std::unique_ptr<table::Write> BeginDerivedWrite(Target& target,
                                                const std::vector<paimon::DataField>& given,
                                                const std::vector<std::string>& key,
                                                const table::WriteOptions& options,
                                                std::unique_ptr<Derivation> derivation) {
  return std::make_unique<DerivedWrite>(target, given, key, options, std::move(derivation));
}

}  // namespace lakepact::target
