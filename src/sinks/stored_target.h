#pragma once

// What a destination holds and remembers, for a run to read before it opens the sink.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "check/rules/kept_rows.h"
#include "contract/model.h"
#include "schemas/table/definition.h"
#include "schemas/table/masks.h"
#include "schemas/table/schema.h"
#include "support/columnar/arrays.h"

namespace lakepact::sink {

/// The property in which a run records `Memory::masks`, for a sink that has no `keeps_masks`.
inline constexpr const char* kMasksProperty = "lakepact.stored-masks";

/// What binds every writer of a destination.
struct Memory {
  /// A table has been created there, or a run has written files there.
  bool exists = false;
  /// Nullopt unless it is a table that exists.
  std::optional<table::Schema> table;
  /// The operation column of the last run that had one.
  std::string op_column;
  /// The masks that its values have been through, by their stored paths. Nullopt if it was written
  /// before masks were recorded.
  std::optional<table::StoredMasks> masks = table::StoredMasks();

  /// Those of `masks` that every writer must apply. Without a record they are the `assumed` ones.
  table::StoredMasks BindingMasks(const table::StoredMasks& assumed = {}) const {
    table::StoredMasks binding = masks.value_or(assumed);
    std::erase_if(binding, [](const auto& entry) { return !entry.second.binds; });
    return binding;
  }
};

/// The columns that say which of two changes to a key is the newer.
struct OrderColumns {
  std::vector<std::string> all;
  /// Those that the table's own readers compare. Text in any other must spell a number or a time.
  std::vector<std::string> native;
};

struct KeptRowsOptions {
  rules::KeptRows::Layout layout;
  /// The digests of the partitions that the run replaces even if it has no rows for them.
  std::set<std::string> vacated_partitions;
  const std::atomic<bool>* cancelled = nullptr;
};

/// It takes no lock and writes nothing, and the destination need not exist. `fields` are an
/// asset's, with their shapes completed. The file system must outlive it and all that it returns.
class StoredTarget {
 public:
  using Fields = std::vector<contract::Field>;
  /// Returns whether to go on.
  using VisitValue = std::function<bool(std::string_view)>;

  virtual ~StoredTarget() = default;

  /// As it was when the destination was inspected.
  virtual const Memory& memory() const = 0;

  /// The partition columns that it has, or would get under `definition`.
  virtual table::PartitionColumns PartitionsUnder(const table::Definition& definition) const;

  /// The order that it has, or would get, under the keys and options of `definition`.
  virtual OrderColumns OrderUnder(const table::Definition& /*definition*/) const { return {}; }

  /// The stored types that can neither take those of `fields` nor be widened to them, by the paths
  /// of `fields`.
  virtual std::map<std::string, DataType> FixedTypes(const Fields& fields) const = 0;

  /// Its binding masks by the paths of `fields`, which may be renaming its columns.
  virtual table::StoredMasks MasksFor(const Fields& /*fields*/) const {
    return memory().BindingMasks();
  }

  /// Throws Error with kSchemaMismatch if it holds rows that lack a mask of `fields`.
  virtual void RequireMasks(const Fields& fields) const = 0;

  /// Hands `visit` the text values at these paths. Of files it reads only top-level columns.
  virtual void VisitText(const std::vector<std::string>& paths, const VisitValue& visit) const = 0;

  /// The rows that a run's rules compare its own with, as they are when a rule first asks.
  virtual std::unique_ptr<rules::KeptRows> OpenKeptRows(KeptRowsOptions options) const = 0;

  virtual bool HasCommits() const { return memory().exists; }

  /// The rows of a table that exists, with all its columns. `filter` names columns by their ids,
  /// and only helps to skip files.
  virtual sql::TableSource ReadTable(const Predicate& /*filter*/) const {
    throw Error(codes::kInternal, "only a table can be read as one");
  }
};

/// Visits the values of an array of text that are not null, and of any other array none. False if
/// `visit` has said to stop.
bool VisitTextValues(const columnar::ArrayPtr& text, const StoredTarget::VisitValue& visit);

/// The columns of `fields`, and the notes that carry them through a rename.
table::Definition DefinitionOf(const StoredTarget::Fields& fields);

}  // namespace lakepact::sink
