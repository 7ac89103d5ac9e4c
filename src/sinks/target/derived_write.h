#pragma once

// Writes whose rows depend on what the target holds for their keys.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sinks/target/change_order.h"
#include "sinks/target/key_groups.h"
#include "sinks/target/target.h"

namespace lakepact::target {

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

/// `Add` takes the columns `given`. A commit reads the target once and sorts the rows of the
/// incoming keys. `target` must outlive the write.
std::unique_ptr<table::Write> BeginDerivedWrite(Target& target,
                                                const std::vector<paimon::DataField>& given,
                                                const std::vector<std::string>& key,
                                                const table::WriteOptions& options,
                                                std::unique_ptr<Derivation> derivation);

}  // namespace lakepact::target
