// A checkpoint's file has three lines: a checksum of the other two, a header in JSON, and the
// state.

#include "lake/journal/checkpoint_files.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "lake/journal/checked_text.h"
#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kFileVersion = 1;
constexpr std::string_view kExtension = ".checkpoint";
constexpr std::string_view kEpochFile = "epoch";

Json HeaderOf(const StoredCheckpoint& checkpoint, const std::string& epoch) {
  Json runs = Json::array();
  for (const CommittedRun& each : checkpoint.runs) {
    runs.push_back({{"commit", each.snapshot_id},
                    {"id", each.run.id},
                    {"fingerprint", each.run.fingerprint},
                    {"properties", each.run.properties}});
  }
  return {{"version", kFileVersion},
          {"epoch", epoch},
          {"commit", checkpoint.commit},
          {"identity", checkpoint.identity},
          {"runs", std::move(runs)}};
}

StoredCheckpoint FromHeader(const Json& header) {
  StoredCheckpoint checkpoint;
  header.at("commit").get_to(checkpoint.commit);
  header.at("identity").get_to(checkpoint.identity);
  for (const Json& stored : header.at("runs")) {
    CommittedRun& each = checkpoint.runs.emplace_back();
    stored.at("commit").get_to(each.snapshot_id);
    stored.at("id").get_to(each.run.id);
    stored.at("fingerprint").get_to(each.run.fingerprint);
    stored.at("properties").get_to(each.run.properties);
  }
  return checkpoint;
}

}  // namespace

CheckpointFiles::CheckpointFiles(FileSystem& fs, std::string folder)
    : fs_(&fs), folder_(std::move(folder)), epoch_(ReadEpoch()) {}

std::vector<std::string> CheckpointFiles::Names() const {
  std::vector<std::string> names = fs_->ListNames(folder_);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(kExtension); });
  for (std::string& name : names) name.resize(name.size() - kExtension.size());
  return names;
}

std::optional<StoredCheckpoint> CheckpointFiles::Read(std::string_view name) const {
  const std::string text = fs_->ReadIfExists(PathOf(name)).value_or("");
  const std::string_view body = CheckedText(text).value_or("");
  if (body.empty()) return std::nullopt;
  const size_t header_size = body.find('\n');
  try {
    const Json header = ReadJson(body.substr(0, header_size));
    if (header.at("version") != kFileVersion || header.at("epoch") != epoch_) return std::nullopt;
    StoredCheckpoint checkpoint = FromHeader(header);
    checkpoint.state = body.substr(header_size + 1);
    return checkpoint;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void CheckpointFiles::Write(std::string_view name, const StoredCheckpoint& checkpoint) const {
  const std::string body = JsonText(HeaderOf(checkpoint, epoch_)) + '\n' + checkpoint.state;
  io::BestEffort([&] { PutInEpoch(PathOf(name), WithChecksum(body)); });
}

Pack CheckpointFiles::Open(const PackFile& pack) const {
  return {*fs_, io::Join(folder_, pack.name)};
}

// Racing runs that pack the same runs thus write the same file, and neither removes the other's.
void CheckpointFiles::AddPack(std::string_view name, PackBuilder pack,
                              std::vector<PackFile>& packs) const {
  MergeSmallPacks(*fs_, folder_, packs, pack);
  const std::string bytes = std::move(pack).Finish();
  packs.push_back({fmt::format("{}-{:010x}.pack", name, PackKey(bytes) >> 24), std::ssize(bytes)});
  PutInEpoch(io::Join(folder_, packs.back().name), bytes);
}

void CheckpointFiles::RemoveOthers(std::string_view name,
                                   const std::vector<PackFile>& packs) const {
  const std::string_view kind = name.substr(0, name.find('-') + 1);
  io::BestEffort([&] {
    if (ReadEpoch() != epoch_) return;
    for (const std::string& file : fs_->ListNames(folder_)) {
      const std::string path = io::Join(folder_, file);
      if (file.starts_with(kind) && path != PathOf(name) &&
          !std::ranges::contains(packs, file, &PackFile::name)) {
        fs_->Delete(path);
      }
    }
  });
}

void CheckpointFiles::Discard(bool has_edited) const {
  const auto is_epoch = [](const std::string& name) { return name.contains(kEpochFile); };
  if (!has_edited && std::ranges::all_of(fs_->ListNames(folder_), is_epoch)) return;
  const std::string epoch = io::Join(folder_, kEpochFile);
  fs_->Put(epoch, NewUuid());
  // A writer that died may have left a temporary file too.
  for (const std::string& name : fs_->ListNames(folder_)) {
    if (!is_epoch(name)) fs_->Delete(io::Join(folder_, name));
  }
  // This makes the removals durable.
  fs_->Put(epoch, NewUuid());
}

std::string CheckpointFiles::PathOf(std::string_view name) const {
  return io::Join(folder_, fmt::format("{}{}", name, kExtension));
}

void CheckpointFiles::PutInEpoch(const std::string& path, std::string_view bytes) const {
  if (ReadEpoch() != epoch_) return;
  fs_->Put(path, bytes);
  // `Discard` may have run between the check and the write.
  if (ReadEpoch() != epoch_) fs_->Delete(path);
}

// Returns a checksum of the epoch file, so that even a damaged file gives text that fits a header.
std::string CheckpointFiles::ReadEpoch() const {
  return WithChecksum(fs_->ReadIfExists(io::Join(folder_, kEpochFile)).value_or("")).substr(0, 8);
}

}  // namespace lakepact::table
