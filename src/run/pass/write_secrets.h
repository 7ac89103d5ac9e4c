#pragma once

#include <cstdint>
#include <map>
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

/// The first bytes of the hashes of some values, both with the environment's salt and without a
/// salt.
struct NotedHashes {
  /// Adds the values of the batch that the mask `hash` applies to.
  void Add(const std::vector<cast::FieldRef>& fields, const cast::Batch& batch);

  std::unordered_set<uint64_t> salted;
  std::unordered_set<uint64_t> unsalted;
};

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

  /// A target without a check value may have been hashed without a salt. Only finding the unsalted
  /// hashes of known values in it can show that. Returns how many values to note for this, or 0 for
  /// any other target.
  size_t hashes_to_note() const;
  /// After the last row. Throws Error with kMaskKey if the target has such hashes.
  void RequireSameSalt(const NotedHashes& noted) const;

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

  bool doubts_salt_ = false;
};

}  // namespace lakepact::pipeline
