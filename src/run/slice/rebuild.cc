#include "run/slice/rebuild.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "sinks/partitions/overwrite_record.h"

namespace lakepact::app {
namespace {

using Digests = std::set<std::string>;

// By location, the partitions that a file has rows in. Only an overwrite records them.
std::map<std::string, Digests> KnownPartitions(const source::Checkpoint& checkpoint) {
  std::map<std::string, Digests> known;
  for (const source::PastRun& run : checkpoint.runs) {
    std::optional<sink::OverwriteRecord> record = sink::OverwriteRecord::Parse(run.overwrite);
    const auto update = [&](const std::string& location) {
      if (record) {
        known[location] = std::move(record->files[location]);
      } else {
        known.erase(location);
      }
    };
    for (const source::TakenFile& file : run.intake.files) update(file.location);
    for (const auto& [location, origin] : run.intake.reread) update(location);
  }
  return known;
}

bool Overlap(const Digests& a, const Digests& b) {
  return std::ranges::any_of(a, [&](const std::string& digest) { return b.contains(digest); });
}

}  // namespace

void PlanRebuild(SliceContext& context, const std::map<std::string, std::string>& loaded,
                 const std::set<std::string>& changed) {
  Rebuild& rebuild = context.notes.rebuild;
  pipeline::PartitionPlan& plan = context.notes.partitions;
  std::map<std::string, Digests> known = KnownPartitions(context.checkpoint);
  for (const std::string& location : changed) plan.vacated.insert_range(known[location]);
  plan.rebuilt = rebuild.partitions;

  std::map<std::string, std::optional<Digests>> candidates;
  for (const auto& [location, origin] : loaded) {
    if (rebuild.earlier_files.contains(location)) context.intake.reread[location] = origin;
    auto partitions = known.extract(known.contains(location) ? location : origin);
    candidates[location] =
        partitions ? std::optional(std::move(partitions.mapped())) : std::nullopt;
  }
  plan.has_all_files = [&rebuild, files = std::move(candidates)](const Digests& replaced,
                                                                 bool hold_rows) {
    std::set<std::string> needed;
    for (const auto& [location, partitions] : files) {
      if (partitions ? Overlap(*partitions, replaced) : hold_rows) needed.insert(location);
    }
    rebuild.is_due = !std::ranges::includes(rebuild.earlier_files, needed) ||
                     (!needed.empty() && rebuild.partitions != replaced);
    rebuild.earlier_files = std::move(needed);
    rebuild.partitions = replaced;
    return !rebuild.is_due;
  };
}

void NoteRereadInputs(SliceContext& context, source::Source& source) {
  Rebuild& rebuild = context.notes.rebuild;
  const bool is_first = rebuild.new_files.empty();
  if (is_first) rebuild.fingerprint = source.Fingerprint();
  const std::vector<source::Input>& inputs = source.inputs();
  for (int i = 0; i < std::ssize(inputs); ++i) {
    std::string location = LocationOf(inputs[i]);
    if (context.intake.reread.contains(location)) context.notes.partitions.reread.insert(i);
    if (is_first) rebuild.new_files.insert(std::move(location));
  }
}

}  // namespace lakepact::app
