#include "sources/checkpoint/intake_guard.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "lakepact/diagnostic.h"
#include "sources/checkpoint/past_run.h"

namespace lakepact::source {
namespace {

class IntakeGuard final : public table::InputGuard {
 public:
  IntakeGuard(std::shared_ptr<const table::Journal> journal, int64_t seen, std::string run_id,
              Intake intake)
      : journal_(std::move(journal)),
        seen_(seen),
        run_id_(std::move(run_id)),
        ours_(std::move(intake)) {}

  void RequireCurrent(int64_t next_commit) const override {
    if (ours_.mode == Intake::Mode::kFull || next_commit == seen_ + 1) return;
    const table::LaterCommits later = journal_->After(seen_);
    if (later.has_rollback) Refuse("the table was rolled back during this run");
    for (const table::CommittedRun& committed : later.runs) {
      const std::optional<PastRun> theirs = PastRun::Of(committed);
      // The sink itself recognises a racing run with this one's id.
      if (!theirs || theirs->run_id == run_id_ || !Overlaps(theirs->intake)) continue;
      Refuse(fmt::format("the run \"{}\" has just loaded some of the same input", theirs->run_id));
    }
  }

  // A file's name proves nothing, since the next export may have replaced its content.
  bool Covers(const table::CommittedRun& committed) const override {
    const std::optional<PastRun> run = PastRun::Of(committed);
    if (!run) return false;
    if (ours_.replaces_all) return true;
    const Intake& lost = run->intake;
    if (lost.reads_table()) {
      // What an increment takes depends on the checkpoint, which leaves the lost run out.
      const bool are_increments =
          ours_.mode == Intake::Mode::kIncremental && lost.mode == ours_.mode;
      return lost.table.location == ours_.table.location &&
             (are_increments || lost.table.commit == ours_.table.commit);
    }
    std::set<std::pair<std::string_view, std::string_view>> files;
    for (const TakenFile& file : ours_.files) files.emplace(file.location, file.digest);
    return !lost.files.empty() && std::ranges::all_of(lost.files, [&](const TakenFile& file) {
      return files.contains({file.location, file.digest});
    });
  }

 private:
  [[noreturn]] static void Refuse(std::string message) {
    throw Error(codes::kConflict, std::move(message), "run again to load what is left");
  }

  bool Overlaps(const Intake& theirs) const {
    if (ours_.reads_table() && ours_.table.location == theirs.table.location) return true;
    std::set<std::string_view> locations;
    for (const TakenFile& file : ours_.files) locations.insert(file.location);
    return std::ranges::any_of(
        theirs.files, [&](const TakenFile& file) { return locations.contains(file.location); });
  }

  std::shared_ptr<const table::Journal> journal_;
  int64_t seen_;
  std::string run_id_;
  Intake ours_;
};

}  // namespace

std::shared_ptr<const table::InputGuard> GuardIntake(std::shared_ptr<const table::Journal> journal,
                                                     int64_t seen, std::string run_id,
                                                     Intake intake) {
  // A record spells a location that is not UTF-8 in its own way, so compare with that spelling.
  intake.table = ParseIntake(Serialize({.table = intake.table})).table;
  return std::make_shared<IntakeGuard>(std::move(journal), seen, std::move(run_id),
                                       std::move(intake));
}

}  // namespace lakepact::source
