#include "lake/paimon/upkeep/deep_verify.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "formats/parquet/input.h"
#include "lake/paimon/data/data_files.h"
#include "lake/paimon/table/run_repair.h"
#include "lake/paimon/upkeep/hash_repair.h"
#include "lake/paimon/upkeep/references.h"
#include "support/base/parallel.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

std::optional<Diagnostic> DamageIn(const std::function<void()>& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kNotFound) throw;
    return error.diagnostic();
  }
}

int64_t ReadAllRows(const paimon::DataFiles& data, const paimon::ManifestEntry& entry) {
  const std::string path = data.paths().FilePath(entry);
  if (path.ends_with(".parquet"))
    return datafile::ReadEveryPage(path, data.store().fs().Open(path));
  int64_t rows = 0;
  const auto batches =
      data.Open(entry, {.fields = data.SchemaById(entry.file.schema_id).fields}).ReadAll();
  while (const auto batch = batches->Next()) rows += batch->rows->num_rows();
  return rows;
}

void CheckDataFile(const paimon::DataFiles& data, const paimon::ManifestEntry& entry) {
  const int64_t rows = ReadAllRows(data, entry);
  if (rows == entry.file.row_count) return;
  throw Error(codes::kCorrupt, fmt::format("{} has {} rows, not {}", data.paths().FilePath(entry),
                                           rows, entry.file.row_count));
}

// A commit may have expired a file since it was listed. `faults` are those of `files`.
void DropExpiredFaults(const paimon::DataFiles& data,
                       const std::vector<paimon::ManifestEntry>& files,
                       std::vector<std::optional<Diagnostic>>& faults) {
  const auto is_missing = [](const auto& fault) {
    return fault && fault->code == codes::kNotFound;
  };
  if (std::ranges::none_of(faults, is_missing)) return;
  io::BestEffort([&] {
    const std::set<std::string> needed = NeededNames(data.store(), data.schema());
    for (size_t i = 0; i < files.size(); ++i) {
      if (is_missing(faults[i]) && !needed.contains(files[i].file.file_name)) faults[i].reset();
    }
  });
}

// Leaves out a fault that has been found in another way.
void Report(Diagnostic fault, Diagnostics& findings) {
  fault.code = fault.code == codes::kNotFound ? codes::kMissingFile : codes::kDamagedFile;
  const auto is_same = [&](const Diagnostic& known) {
    return fault.message.contains(known.message);
  };
  if (std::ranges::none_of(findings.all(), is_same)) findings.Add(std::move(fault));
}

}  // namespace

publish::Verified VerifyDeeply(const paimon::Store& store, Diagnostics& findings) {
  // So that both checks name a file alike.
  const paimon::Store absolute(store.fs(), io::Absolute(store.root()));
  std::vector<paimon::ManifestEntry> files;
  publish::Verified result = publish::Verify(
      absolute, findings, [&](const paimon::ManifestEntry& entry) { files.push_back(entry); });
  std::vector<std::optional<Diagnostic>> faults(files.size());
  const std::optional<Diagnostic> in_metadata = DamageIn([&] {
    const paimon::DataFiles data(absolute, store.LatestSchema().value());
    ParallelFor(files.size(),
                [&](size_t i) { faults[i] = DamageIn([&] { CheckDataFile(data, files[i]); }); });
    DropExpiredFaults(data, files, faults);
    for (table::RecordFault& fault : table::FindRecordFaults(absolute)) {
      faults.emplace_back(std::move(fault.problem));
    }
    faults.append_range(FindHashIndexFaults(absolute));
  });
  faults.push_back(in_metadata);
  for (std::optional<Diagnostic>& fault : faults) {
    if (fault) Report(*std::move(fault), findings);
  }
  return result;
}

}  // namespace lakepact::upkeep
