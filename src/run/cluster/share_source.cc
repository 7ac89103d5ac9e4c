#include "run/cluster/share_source.h"

#include <map>
#include <utility>

#include "run/cluster/forwarding_file_system.h"
#include "run/cluster/frame.h"

namespace lakepact::distributed {
namespace {

// An input's path is as the user gave it, and may be relative to the driver's folder.
class InputFileSystem final : public ForwardingFileSystem {
 public:
  InputFileSystem(FileSystem& base, const Share& share) : ForwardingFileSystem(base) {
    for (const auto& [index, input] : share.inputs) locations_.emplace(input.path, input.location);
  }

  std::unique_ptr<InputFile> Open(std::string_view path) override {
    return base().Open(locations_.at(std::string(path)));
  }

 private:
  std::map<std::string, std::string> locations_;
};

class ShareScan final : public source::Scan {
 public:
  ShareScan(std::unique_ptr<Scan> own, const Share& share) : own_(std::move(own)), share_(share) {}

  std::unique_ptr<Reader> NewReader() override {
    return std::make_unique<ShareReader>(own_->NewReader(), share_);
  }
  double progress() const override { return own_->progress(); }

 private:
  class ShareReader final : public Reader {
   public:
    ShareReader(std::unique_ptr<Reader> own, const Share& share)
        : own_(std::move(own)), share_(share) {}

    bool Next(source::Batch& batch) override {
      if (!own_->Next(batch)) return false;
      batch.input = share_.parts.at(batch.input).input;
      return true;
    }

   private:
    std::unique_ptr<Reader> own_;
    const Share& share_;
  };

  std::unique_ptr<Scan> own_;
  const Share& share_;
};

}  // namespace

ShareSource::ShareSource(const Executor& executor, const Share& share)
    : share_(share), inputs_(share.input_count) {
  // The driver has compared their columns with the contract's.
  for (const auto& [index, input] : share.inputs) {
    inputs_.at(index) = {.path = input.path, .format = input.format, .location = input.location};
  }
  switch (share.kind) {
    case Share::Kind::kFiles:
      OpenFiles(executor.fs);
      break;
    case Share::Kind::kTable:
      own_ = executor.open_table(share.table_files);
      break;
    case Share::Kind::kFrame:
      own_ = OpenFrame(executor.inbox, share);
      break;
  }
}

void ShareSource::OpenFiles(FileSystem& fs) {
  source::TextOptions text = share_.text;
  text.notify = [this](Code code, std::string message, source::Setting remedy) {
    const std::scoped_lock lock(mutex_);
    notes_.warnings.emplace_back(code.name, std::move(message), remedy);
  };
  fs_ = std::make_unique<InputFileSystem>(fs, share_);
  auto files = std::make_unique<source::FileSource>(*fs_, std::move(text));
  for (const source::Part& part : share_.parts) files->Add(share_.inputs.at(part.input), part);
  own_ = std::move(files);
}

std::unique_ptr<source::Scan> ShareSource::StartScan(std::vector<std::string> columns) {
  return std::make_unique<ShareScan>(own_->StartScan(std::move(columns)), share_);
}

ReaderNotes ShareSource::notes() const {
  ReaderNotes notes = notes_;
  for (size_t i = 0; share_.kind == Share::Kind::kFiles && i < share_.parts.size(); ++i) {
    const source::Input& input = own_->inputs()[i];
    if (input.is_json() && input.columns_known)
      notes.keys[share_.parts[i].input].append_range(input.columns);
  }
  return notes;
}

}  // namespace lakepact::distributed
