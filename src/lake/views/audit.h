#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/views/verify.h"
#include "lakepact/diagnostic.h"

namespace lakepact::publish {

/// What the checks of a table and of its views share, so that each file is looked at once and each
/// fault is told once.
class Audit {
 public:
  /// Both must outlive the audit.
  Audit(const paimon::Store& store, Diagnostics& findings) : store_(store), findings_(findings) {}

  const paimon::Store& store() const { return store_; }
  Verified& result() { return result_; }
  size_t faults() const { return reported_.size(); }
  bool HasSeen(const std::string& uri) const;

  /// Adds an error, unless one with this message has been added.
  void Report(Code code, std::string message, std::string hint = {});
  void Add(Diagnostic finding) { findings_.Add(std::move(finding)); }
  /// Reports a missing or damaged file that stops `check`, so that the other checks go on.
  void Guard(const std::function<void()>& check);
  /// As `Guard`, for something that a running writer may expire. If `check` finds faults and
  /// `has_left` then holds, they are none.
  void GuardExpiring(const std::function<void()>& check, const std::function<bool()>& has_left);
  /// Whether the file exists, with the `recorded` size if there is one. Reports it otherwise.
  bool CheckFile(const std::string& uri, std::optional<int64_t> recorded);

 private:
  const paimon::Store& store_;
  Diagnostics& findings_;
  /// Nullopt for a missing file.
  std::map<std::string, std::optional<int64_t>> sizes_;
  std::set<std::string> reported_;
  /// The faults that `GuardExpiring` has yet to judge.
  std::optional<std::vector<Diagnostic>> doubted_;
  Verified result_;
};

}  // namespace lakepact::publish
