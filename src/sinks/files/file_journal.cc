// Only the newest record can be found without its run id, so a checkpoint may lag by one commit,
// and each run stores a new one.

#include "sinks/files/file_journal.h"

#include <utility>

#include "sinks/files/file_store.h"

namespace lakepact::sink {
namespace {

// A target with fewer records needs no checkpoint.
constexpr int64_t kFewestCommits = 8;

class FileJournal final : public table::Journal {
 public:
  FileJournal(std::string path, bool is_dry_run)
      : path_(std::move(path)), is_dry_run_(is_dry_run) {}

  table::Recollection Recall(std::string_view name) const override {
    const table::CheckpointFiles files = CheckpointsOfFiles(path_);
    std::optional<table::StoredCheckpoint> stored = files.Read(name);
    const std::optional<table::CommittedRun> newest = ReadNewestFileRun(path_);
    if (!newest) return {};
    const auto covered = stored ? Find(stored->identity) : std::nullopt;
    const bool holds =
        covered && covered->snapshot_id == stored->commit && stored->commit <= newest->snapshot_id;
    table::Recollection past{.commit = newest->snapshot_id,
                             .checkpoint = holds ? std::move(stored->state) : "",
                             .runs = Between(holds ? stored->commit : 0, *newest)};
    past.files = std::make_shared<table::CheckpointFiles>(files);
    past.recorded = std::ssize(past.runs);
    if (is_dry_run_ || past.commit < kFewestCommits || past.runs.empty()) return past;
    past.keep = [files, commit = past.commit, id = newest->run.id](std::string_view as,
                                                                   std::string state) {
      files.Write(as, {.commit = commit, .identity = id, .state = std::move(state)});
    };
    return past;
  }

  table::LaterCommits After(int64_t commit) const override {
    const std::optional<table::CommittedRun> newest = ReadNewestFileRun(path_);
    return newest ? table::LaterCommits{.runs = Between(commit, *newest)} : table::LaterCommits();
  }

  std::optional<table::CommittedRun> Find(const std::string& id) const override {
    return ReadFileRun(path_, id);
  }

 private:
  // The runs after `commit`, up to `newest`.
  std::vector<table::CommittedRun> Between(int64_t commit,
                                           const table::CommittedRun& newest) const {
    if (newest.snapshot_id <= commit) return {};
    if (newest.snapshot_id == commit + 1) return {newest};
    std::vector<table::CommittedRun> runs = ReadFileRuns(path_);
    std::erase_if(runs, [&](const table::CommittedRun& run) {
      return run.snapshot_id <= commit || run.snapshot_id > newest.snapshot_id;
    });
    return runs;
  }

  std::string path_;
  bool is_dry_run_;
};

}  // namespace

std::unique_ptr<table::Journal> OpenFileJournal(FileSystem& fs, const Destination& destination) {
  return std::make_unique<FileJournal>(destination.path, fs.is_dry_run());
}

}  // namespace lakepact::sink
