#pragma once

// Brings together the stored and the incoming rows of each key, in bounded memory.

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "lake/write/options.h"
#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// The position of a row that readers of the target see.
inline constexpr int64_t kStored = -1;
/// The position of the row that stands for the unknown member of a dimension.
inline constexpr int64_t kUnknownMember = -2;
/// The position of a row that the target holds and hides from its readers.
inline constexpr int64_t kRemembered = -3;

/// What a row does beyond bringing its values.
struct RowTraits {
  bool deletes = false;
  /// As `table::BatchRole::remembered`.
  bool remembered = false;
  /// The columns that its input lacks, ascending.
  std::vector<int> lacks;

  auto operator<=>(const RowTraits&) const = default;
};

/// All the rows of some keys: by key, and then by position.
struct KeyRows {
  /// The target's columns. An incoming row is null in those that the write was not given.
  BatchPtr rows;
  /// Where each key's rows begin, and then the end.
  std::vector<int32_t> starts;
  /// Each row's position. That of an incoming row holds the rank of its input in place of the
  /// input's index.
  std::span<const int64_t> positions;
  /// The sequence number that a row has, or that its arrival gives it; 0 if there is none.
  std::span<const int64_t> numbers;
  std::span<const int64_t> trait_ids;
  std::span<const RowTraits> all_traits;
  /// Keeps the spans alive.
  BatchPtr sorted;

  const RowTraits& traits(int32_t row) const { return all_traits[trait_ids[row]]; }
  bool is_incoming(int32_t row) const { return positions[row] >= 0; }
  int64_t RankOf(int32_t row) const { return positions[row] >> kRowBits; }
};

class KeyGroups {
 public:
  /// Gives the next keys, and then nullopt.
  using Stream = std::function<std::optional<KeyRows>()>;

  /// Rows have `width` columns. `arrivals` is as in `table::WriteOptions`.
  KeyGroups(int width, std::vector<int> key, std::vector<table::Arrival> arrivals,
            int64_t memory_limit);

  /// Thread-safe. `role.absent` must index the columns of `rows`.
  void AddIncoming(const arrow::RecordBatch& rows, const table::BatchRole& role);
  /// Thread-safe. Takes versioned rows, as `table::Writer::ReadStored` gives them.
  void AddStored(const arrow::RecordBatch& rows);
  /// For another attempt, with other stored rows.
  void ForgetStored();

  /// May be repeated.
  Stream Read();

 private:
  lsm::RowOrder Order() const;
  std::vector<int64_t> TraitIds(const table::BatchRole& role, int64_t count);
  BatchPtr Numbered(const arrow::RecordBatch& rows, std::vector<int64_t> positions,
                    std::vector<int64_t> numbers, std::vector<int64_t> trait_ids);
  KeyRows Split(BatchPtr sorted, std::vector<int32_t> starts) const;

  int width_;
  std::vector<int> key_;
  std::vector<table::Arrival> arrivals_;
  int64_t memory_limit_;
  SortedRows incoming_;
  std::optional<SortedRows> stored_;
  std::atomic<int64_t> added_ = 0;
  std::mutex mutex_;
  std::vector<RowTraits> traits_ = {RowTraits()};
  std::map<RowTraits, int64_t> trait_ids_ = {{RowTraits(), 0}};
};

/// A column of nulls, or of zeros or empty values if `field` cannot be null.
ArrayPtr BlankColumn(const DataField& field, int64_t count);

/// `rows` as `table::Writer::ReadStored` gives them, for a target that has no sequence numbers.
BatchPtr AsStored(const arrow::RecordBatch& rows, bool remembered);

}  // namespace lakepact::sink
