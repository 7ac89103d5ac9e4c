#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "check/cast/typed_source.h"
#include "contract/model.h"
#include "lakepact/file_system.h"
#include "sinks/connector.h"
#include "sinks/stored_target.h"
#include "support/secrets/secrets.h"

namespace lakepact::pipeline {

/// The salt and the key of one write.
class WriteSecrets {
 public:
  /// `held` are the masks that the values of `fields` come with. A write that `replaces_all` of a
  /// target of files owes nothing to what they were written with. `fs` must outlive it.
  /// Throws Error with kMaskKey unless the environment, the input and the target agree.
  WriteSecrets(FileSystem& fs, sink::Destination target, const std::vector<contract::Field>& fields,
               const table::StoredMasks& held, bool replaces_all = false);

  /// The table options that hold the check values.
  const std::map<std::string, std::string>& options() const { return options_; }
  /// Every mask that the written values will have been through, with its check value.
  const table::StoredMasks& masks() const { return masks_; }

  /// A target without a check value may have been hashed without a salt, which only the hashes of
  /// known values can tell. Thread-safe, and does nothing for any other target.
  void Note(const std::vector<cast::FieldRef>& fields, const cast::Batch& batch);
  /// After the last row. Throws Error with kMaskKey if the target has such hashes.
  void RequireSameSalt() const;

 private:
  struct Need;
  std::string Settle(table::Secret secret, const Need& need);
  void RequireOpeningKey() const;
  void VisitStored(std::string_view strategy, const sink::StoredTarget::VisitValue& visit) const;

  FileSystem& fs_;
  sink::Destination target_;
  table::StoredMasks stored_;
  table::StoredMasks masks_;
  std::map<std::string, std::string> options_;

  /// Empty unless stored hashes are to be compared.
  std::string doubted_salt_;
  std::mutex mutex_;
  /// How the hashes of the first values begin.
  std::unordered_set<uint64_t> salted_;
  std::unordered_set<uint64_t> unsalted_;
};

}  // namespace lakepact::pipeline
