#include "front/reports/failed_rows_file.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "run/pass/failed_rows.h"
#include "run/plan/asset_sources.h"
#include "run/plan/input_choice.h"
#include "run/plan/variables.h"
#include "sinks/files/data_file.h"
#include "sinks/files/formula_cells.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"
#include "support/io/staged_file.h"
#include "support/tasks/forwarding_file_system.h"

namespace lakepact::app {
namespace {

using formats::Format;

// Remembers which local files were read, under whatever names.
class InputWatch final : public distributed::ForwardingFileSystem {
 public:
  explicit InputWatch(FileSystem& base) : ForwardingFileSystem(base) {
    struct stat status{};
    if (::fstat(STDIN_FILENO, &status) == 0) read_.emplace(status.st_dev, status.st_ino);
  }

  std::unique_ptr<InputFile> Open(std::string_view path) override {
    if (const std::optional<Identity> file = Identify(path)) {
      const std::scoped_lock lock(mutex_);
      read_.insert(*file);
    }
    return base().Open(path);
  }

  bool HasRead(std::string_view path) const {
    const std::optional<Identity> file = Identify(path);
    return file && read_.contains(*file);
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;

  static std::optional<Identity> Identify(std::string_view path) {
    struct stat status{};
    if (::stat(std::string(io::StripFileScheme(path)).c_str(), &status) != 0) return std::nullopt;
    return Identity(status.st_dev, status.st_ino);
  }

  std::mutex mutex_;
  std::set<Identity> read_;
};

class StagedOutput final : public OutputFile {
 public:
  explicit StagedOutput(io::StagedFile& file) : file_(file) {}
  void Write(std::string_view bytes) override { file_.Write(bytes); }
  void Close() override {}

 private:
  io::StagedFile& file_;
};

Format FormatOfFailedRows(const std::string& path) {
  for (const Format format : {Format::kCsv, Format::kParquet}) {
    if (AsciiLower(path).ends_with(sink::ExtensionOf(format))) return format;
  }
  throw Error(codes::kInvalidArgument,
              fmt::format("--failed-rows cannot tell the format of {}", path),
              "end the name with .csv or .parquet");
}

// A quarantine ends in `_run_id`, so it does not count.
bool HoldsFailedRows(const std::string& path) {
  constexpr std::array<std::string_view, 3> kLast = {"_errors", "_source", "_row"};
  try {
    const std::vector<std::string> names = sink::ReadColumnNames(path, FormatOfFailedRows(path));
    return names.size() > kLast.size() && std::ranges::equal(std::span(names).last(3), kLast);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    return false;
  }
}

// What the flags name, and what the contract names for a run without them.
std::vector<std::string> ListSources(FileSystem& fs, const Document& document,
                                     const CheckRequest& request) {
  std::vector<std::string> sources = request.sources;
  for (const std::string& source : request.sources) {
    sources.push_back(source.substr(source.find('=') + 1));
  }
  Diagnostics said_by_the_check;
  const auto contract = LoadContract(fs, document, request, said_by_the_check);
  if (!contract) return sources;
  for (const contract::Asset& asset : contract->assets) {
    Diagnostics refusals;
    // It throws for an asset whose data the contract does not name.
    io::BestEffort([&] {
      const auto choice =
          ChooseInput(*contract, asset, document.name, {.server = request.server}, refusals);
      if (choice) sources.append_range(choice->locations);
    });
  }
  return sources;
}

// The next check or run of that source would take the file for data.
void RefuseAmongSources(const std::string& path, const std::vector<std::string>& sources) {
  std::error_code unknown;
  const std::string file = std::filesystem::weakly_canonical(io::Absolute(path), unknown);
  for (const std::string& source : sources) {
    const std::string folder = std::filesystem::canonical(source, unknown);
    const bool is_inside = !unknown && file.starts_with(folder + "/");
    const bool matches =
        ::fnmatch(io::Absolute(source).c_str(), io::Absolute(path).c_str(), FNM_PATHNAME) == 0;
    if (!is_inside && !matches) continue;
    throw Error(codes::kInvalidArgument,
                fmt::format("--failed-rows would write {} into the source {}", path, source),
                "choose a file that is not among the sources");
  }
}

void RequirePlaceForRows(const std::string& path, const std::vector<std::string>& sources) {
  RefuseAmongSources(path, sources);
  FileSystem& disk = LocalFileSystem();
  if (const std::optional<FileInfo> info = disk.Stat(path)) {
    if (!info->is_directory && HoldsFailedRows(path)) return;
    throw Error(codes::kAlreadyExists,
                fmt::format("{} exists, and is not a file of failed rows", path),
                "only such a file is overwritten: choose another name, or remove it first");
  }
  const std::string_view folder = io::Parent(path);
  if (folder.empty() || disk.Stat(folder).value_or(FileInfo()).is_directory) return;
  throw Error(codes::kNotFound, fmt::format("cannot write {}: there is no folder {}", path, folder),
              "create the folder first");
}

void WriteFailedRows(const std::shared_ptr<const pipeline::FailedRows>& rows,
                     const std::string& path, const std::atomic<bool>* cancelled) {
  const Format format = FormatOfFailedRows(path);
  const auto reader = pipeline::FailedRows::Read(rows);
  const auto next = [&]() -> sink::BatchPtr {
    if (cancelled != nullptr && *cancelled) throw Error(codes::kCancelled, "interrupted");
    sink::BatchPtr batch = columnar::Unwrap(reader->Next(), codes::kIo);
    if (!batch || format != Format::kCsv) return batch;
    std::vector<columnar::ArrayPtr> columns = batch->columns();
    std::ranges::transform(columns, columns.begin(), sink::GuardFormulas);
    return sink::BatchOf(columns);
  };
  io::StagedFile file(path);
  sink::WriteDataFile(std::make_unique<StagedOutput>(file), format, rows->fields(), next);
  file.Place();
}

// An asset's name must not lead to another folder.
std::string PathForAsset(const std::string& path, std::string asset) {
  std::ranges::replace(asset, '/', '_');
  if (asset.starts_with('.')) asset.front() = '_';
  return FillAssetName(path, {.name = std::move(asset)});
}

}  // namespace

AssetReports CheckToFile(FileSystem& fs, const Document& contract, CheckRequest request,
                         const std::string& path, Diagnostics& findings) {
  FormatOfFailedRows(path);
  const std::vector<std::string> sources = ListSources(fs, contract, request);
  if (!HoldsAssetName(path)) RequirePlaceForRows(path, sources);
  request.keeps_failed_rows = true;
  InputWatch watch(fs);
  AssetReports result = request.all_assets ? ForAllAssets(watch, contract, {.check = request},
                                                          /*commit=*/false, findings)
                                           : CheckAssets(watch, contract, request, findings);
  std::map<std::string, std::shared_ptr<const pipeline::FailedRows>> files;
  for (const pipeline::Report& report : result.reports) {
    const std::string file = PathForAsset(path, report.asset);
    if (!files.emplace(file, report.failed_rows).second) {
      throw Error(codes::kInvalidArgument, "--failed-rows names one file for several assets",
                  "write it like --failed-rows 'failed-{model}.csv'");
    }
    if (watch.HasRead(file)) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("--failed-rows would replace {}, which the check reads", file),
                  "choose another name");
    }
    if (report.failed_rows) RequirePlaceForRows(file, sources);
  }
  for (const auto& [file, rows] : files) {
    if (rows) WriteFailedRows(rows, file, request.cancelled);
  }
  return result;
}

}  // namespace lakepact::app
