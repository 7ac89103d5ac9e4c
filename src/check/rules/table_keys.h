#pragma once

// Keeps keys unique in the table that a run leaves, and not only in its input.

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "check/rules/changes.h"
#include "check/rules/context.h"
#include "check/rules/row_set.h"
#include "check/rules/rule.h"

namespace lakepact::rules {

/// Finds, before the pass, the rows whose key another row of the resulting table would have: a
/// stored row, or one of an earlier input. Stored files whose bounds hold no key of the input are
/// not read. The keys are settled together, since a row that one rejects does not count for
/// another.
class TableKeys {
 public:
  /// Runs the other row rules.
  using Prejudge = std::function<std::unique_ptr<Verdicts>()>;

  /// The arguments outlive it. `context.kept` may be null.
  TableKeys(const contract::Asset& asset, const cast::TypedSource& source, const Changes& changes,
            const Context& context, int64_t memory_limit, Prejudge prejudge);

  /// `rejects` says that the rows which the test picks are quarantined.
  RowTest Add(std::vector<cast::FieldRef> key, bool rejects);

 private:
  struct Key {
    std::vector<cast::FieldRef> fields;
    bool rejects = false;
    std::shared_ptr<RowSet> picks;
  };
  class Search;

  KeptRows::Layout Layout() const;
  bool RejectsMore() const;

  const contract::Asset& asset_;
  const cast::TypedSource& source_;
  const Changes& changes_;
  const Context& context_;
  int64_t memory_limit_;
  Prejudge prejudge_;
  std::vector<Key> keys_;
  std::once_flag settled_;
};

}  // namespace lakepact::rules
