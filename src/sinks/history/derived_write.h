#pragma once

// Writes whose rows depend on what the target holds for their keys.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <functional>
#include "lake/write/writer.h"
#include "schemas/table/schema.h"
#include "sinks/history.h"
#include "sinks/merge/change_order.h"
#include "sinks/merge/key_groups.h"

namespace lakepact::sink {

/// Rows in the target's columns, and what is to be done with them.
struct DerivedRows {
  enum class Effect { kStore, kRemember, kDelete };

  Effect effect = Effect::kStore;
  BatchPtr rows;
  /// For each, the incoming row that led to it.
  std::vector<int32_t> causes;
};

/// Works out what to write for each key.
class Derivation {
 public:
  virtual ~Derivation() = default;

  /// Thread-safe. Sees each incoming batch, in the target's columns, before anything is derived.
  virtual void Note(const arrow::RecordBatch& /*incoming*/) {}
  /// Whether a column, and not their arrival, orders the incoming rows.
  virtual bool IsOrdered() const = 0;
  /// Thread-safe. Which of these remembered rows can matter; empty for all.
  virtual std::vector<bool> Needs(const arrow::RecordBatch& /*remembered*/) const { return {}; }

  /// Called before each attempt to commit.
  virtual void Begin() = 0;
  virtual std::vector<DerivedRows> Derive(const KeyRows& input, ArrivalOrder& arrivals) const = 0;
};

/// Makes one of the sink's own writers, for options that are `derived`.
using NewStoreWriter = std::function<std::unique_ptr<table::Writer>(const table::WriteOptions&)>;

/// `Add` takes the columns `given`. Each `Finish` reads the sink once, sorts the rows of the
/// incoming keys, and hands what it derives to a new writer from `store`.
std::unique_ptr<table::Writer> NewDerivedWriter(const table::Schema& schema,
                                                const std::vector<DataField>& given,
                                                const std::vector<std::string>& key,
                                                const table::WriteOptions& options,
                                                std::unique_ptr<Derivation> derivation,
                                                NewStoreWriter store);

/// The derived writers of the two kinds of `History`.
std::unique_ptr<table::Writer> NewVersionWriter(const table::Schema& schema, const History& history,
                                                const table::WriteOptions& options,
                                                NewStoreWriter store);
std::unique_ptr<table::Writer> NewSoftDeleteWriter(const table::Schema& schema,
                                                   const History& history,
                                                   const table::WriteOptions& options,
                                                   NewStoreWriter store);

/// A batch on its way to the `Receive` of a derived writer in another process.
std::string ToParcel(const arrow::RecordBatch& batch, const table::BatchRole& role);

}  // namespace lakepact::sink
