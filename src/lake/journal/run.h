#pragma once

// A run as its sink remembers it. A sink stores the properties and never looks into their values.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace lakepact::table {

/// The property of a run that names its contract, and the table option that names the owner.
inline constexpr const char* kContractKey = "lakepact.contract";
/// The property of a run whose contract is not the one that its target belongs to.
inline constexpr const char* kOwnerProperty = "lakepact.owner";
/// The property that says what a run took from its source. It can be large.
inline constexpr const char* kIntakeProperty = "lakepact.intake";
/// The property that says which partitions an overwrite replaced. It can be large.
inline constexpr const char* kOverwriteProperty = "lakepact.overwrite";
/// The property of a run that knows the decimal mark of its target's input. A commit that has it is
/// journalled even without a run id.
inline constexpr const char* kDecimalProperty = "lakepact.decimal";

std::optional<std::string> FindProperty(const std::map<std::string, std::string>& properties,
                                        const std::string& key);

struct CommittedRun;

/// Answers a sink's questions about the input of a run.
class InputGuard {
 public:
  virtual ~InputGuard() = default;

  /// A sink calls this before each attempt to make the commit with this number. Throws Error with
  /// kConflict if the input was chosen by a checkpoint that no longer holds for it.
  virtual void RequireCurrent(int64_t next_commit) const = 0;

  /// Whether the run loads all the input of `lost`, whose commit another program has overwritten.
  virtual bool Covers(const CommittedRun& lost) const = 0;
};

/// Makes a commit repeatable: a sink takes each run id at most once.
struct RunIdentity {
  /// For a sink beside the target, such as the quarantine, which does not track the input.
  RunIdentity WithoutInput() const;

  std::string id;
  /// A digest of the input.
  std::string fingerprint;
  /// Kept with the commit and with the run's record, such as the contract and its version.
  std::map<std::string, std::string> properties;
  /// May be null. It is never stored.
  std::shared_ptr<const InputGuard> guard;
};

struct CommittedRun {
  /// The number of its commit.
  int64_t snapshot_id = 0;
  RunIdentity run;
  std::string note;
};

}  // namespace lakepact::table
