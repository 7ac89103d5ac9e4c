#include "lake/paimon/lsm/rewrite.h"

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "lake/paimon/lsm/file_stream.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/lsm/run_writer.h"
#include "support/io/cleanup.h"

namespace lakepact::lsm {
namespace {

// Each run costs an open file and a batch of whole rows.
constexpr size_t kMaxMergedRuns = 16;

class Rewriter {
 public:
  Rewriter(const paimon::DataFiles& data, const Rewrite& rewrite, int64_t memory_limit)
      : data_(data), rewrite_(rewrite), memory_limit_(memory_limit) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;

  ~Rewriter() {
    for (const auto& files : interim_) RemoveFiles(data_, files);
  }

  std::vector<paimon::ManifestEntry> Run() {
    if (data_.schema().primary_keys.empty()) {
      return Write(Read(rewrite_.inputs, data_.schema().fields));
    }
    const Layout layout(data_.schema());
    std::vector<Entries> runs = InputRuns(layout);
    while (runs.size() > kMaxMergedRuns) MergeSmallest(runs, layout);
    const RunStream merged = MergeRuns(runs, layout);
    KeptDeletes deletes(data_, layout, rewrite_);
    auto& files = interim_.emplace_back(Write([&] {
      auto batch = merged();
      if (batch && rewrite_.keep) batch = rewrite_.keep(batch);
      return batch && rewrite_.drop_retractions ? deletes.Divert(batch) : batch;
    }));
    files.append_range(deletes.Finish());
    return std::exchange(files, {});
  }

 private:
  std::vector<Entries> InputRuns(const Layout& layout) const {
    std::deque<KeyedFile> files;
    KeyedFiles all;
    for (const auto* entry : rewrite_.inputs) all.push_back(&files.emplace_back(*entry, layout));
    SortByFirstKey(all);
    std::vector<Entries> runs;
    for (const KeyedFiles& run : SplitIntoRuns(all)) runs.push_back(EntriesOf(run));
    return runs;
  }

  void MergeSmallest(std::vector<Entries>& runs, const Layout& layout) {
    std::ranges::sort(runs, std::greater(), [](const Entries& run) { return CountBytes(run); });
    const size_t kept = std::max(runs.size() - kMaxMergedRuns, kMaxMergedRuns - 1);
    const auto& files =
        interim_.emplace_back(Write(MergeRuns({runs.begin() + kept, runs.end()}, layout)));
    runs.resize(kept);
    Entries& merged = runs.emplace_back();
    for (const paimon::ManifestEntry& file : files) merged.push_back(&file);
  }

  RunStream MergeRuns(std::vector<Entries> runs, const Layout& layout) const {
    // If two versions of a key have the same sequence number, readers take the one from the file
    // with the higher maximum number. The runs are ordered so that the merge does the same.
    std::ranges::sort(runs, {}, [](const Entries& run) {
      return std::tie(run.back()->file.max_sequence_number, run.back()->file.file_name);
    });
    std::vector<RunStream> streams;
    streams.reserve(runs.size());
    for (const Entries& run : runs) streams.push_back(Read(run, layout.row_fields()));
    return Merge(std::move(streams), {.order = layout.order()});
  }

  RunStream Read(const Entries& files, const std::vector<DataField>& fields) const {
    return ReadChain(data_, {.files = files, .options = [&fields](size_t) {
                               return paimon::FileReadOptions{.fields = fields,
                                                              .keep_dictionaries = true};
                             }});
  }

  std::vector<paimon::ManifestEntry> Write(const RunStream& rows) const {
    const paimon::ManifestEntry& model = *rewrite_.inputs.front();
    RunWriter writer(data_.store(), data_.schema(),
                     {.partition = model.partition,
                      .bucket = model.bucket,
                      .total_buckets = model.total_buckets,
                      .level = rewrite_.level,
                      .from_compaction = true},
                     memory_limit_);
    while (const auto batch = rows()) writer.Write(batch);
    return writer.Finish();
  }

  const paimon::DataFiles& data_;
  const Rewrite& rewrite_;
  int64_t memory_limit_;
  // The runs that earlier passes wrote.
  std::deque<std::vector<paimon::ManifestEntry>> interim_;
};

}  // namespace

std::vector<paimon::ManifestEntry> RewriteFiles(const paimon::DataFiles& data,
                                                const Rewrite& rewrite, int64_t memory_limit) {
  return Rewriter(data, rewrite, memory_limit).Run();
}

void RemoveFiles(const paimon::DataFiles& data, std::span<const paimon::ManifestEntry> files) {
  for (const paimon::ManifestEntry& file : files) {
    io::BestEffort([&] { data.store().fs().Delete(data.paths().FilePath(file)); });
  }
}

}  // namespace lakepact::lsm
