// A checkpoint's file has three lines: a checksum of the other two, a header in JSON, and the
// state.

#include "lake/journal/checkpoint_files.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kFileVersion = 1;
constexpr std::string_view kExtension = ".checkpoint";
constexpr std::string_view kEpochFile = "epoch";

std::string ChecksumLine(std::string_view text) {
  return fmt::format("{:08x}\n", libdeflate_crc32(0, text.data(), text.size()));
}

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
  const std::string_view body = std::string_view(text).substr(text.find('\n') + 1);
  if (!text.starts_with(ChecksumLine(body))) return std::nullopt;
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
  io::BestEffort([&] {
    if (ReadEpoch() != epoch_) return;
    fs_->Put(PathOf(name), ChecksumLine(body) + body);
    // `Discard` may have run between the check and the write.
    if (ReadEpoch() != epoch_) fs_->Delete(PathOf(name));
  });
}

void CheckpointFiles::Discard(bool has_edited) const {
  if (!has_edited && Names().empty()) return;
  const std::string epoch = io::Join(folder_, kEpochFile);
  fs_->Put(epoch, NewUuid());
  // A writer that died may have left a temporary file too.
  for (const std::string& name : fs_->ListNames(folder_)) {
    if (!name.contains(kEpochFile)) fs_->Delete(io::Join(folder_, name));
  }
  // This makes the removals durable.
  fs_->Put(epoch, NewUuid());
}

std::string CheckpointFiles::PathOf(std::string_view name) const {
  return io::Join(folder_, fmt::format("{}{}", name, kExtension));
}

// Returns a checksum of the epoch file, so that even a damaged file gives text that fits a header.
std::string CheckpointFiles::ReadEpoch() const {
  return ChecksumLine(fs_->ReadIfExists(io::Join(folder_, kEpochFile)).value_or("")).substr(0, 8);
}

}  // namespace lakepact::table
