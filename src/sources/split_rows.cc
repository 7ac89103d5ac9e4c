#include "sources/split_rows.h"

#include <ranges>
#include <utility>

#include "sources/chosen_rows.h"

namespace lakepact::source {
namespace {

// Gives each batch the index that its input has in the whole source.
class RenumberingScan final : public Scan {
 public:
  RenumberingScan(std::unique_ptr<Scan> own, const std::vector<Part>& parts)
      : own_(std::move(own)), parts_(parts) {}

  std::unique_ptr<Reader> NewReader() override {
    return std::make_unique<RenumberingReader>(*this);
  }
  double progress() const override { return own_->progress(); }

 private:
  class RenumberingReader final : public Reader {
   public:
    explicit RenumberingReader(RenumberingScan& scan)
        : own_(scan.own_->NewReader()), parts_(scan.parts_) {}

    bool Next(Batch& batch) override {
      if (!own_->Next(batch)) return false;
      batch.input = parts_.at(batch.input).input;
      return true;
    }

   private:
    std::unique_ptr<Reader> own_;
    const std::vector<Part>& parts_;
  };

  std::unique_ptr<Scan> own_;
  const std::vector<Part>& parts_;
};

}  // namespace

SplitRows::SplitRows(Split split, const OpenParts& open)
    : split_(std::move(split)), inputs_(split_.input_count) {
  for (const auto& [index, input] : split_.inputs) inputs_.at(index) = input;
  parts_ = open(split_, [this](Code code, std::string message, Setting remedy) {
    const std::scoped_lock lock(mutex_);
    notes_.warnings.emplace_back(code.name, std::move(message), remedy);
  });
  if (split_.chosen.empty()) return;
  std::vector<ChosenNumbers> chosen;
  chosen.reserve(split_.parts.size());
  for (const Part& part : split_.parts) chosen.push_back(split_.chosen.at(part.input));
  parts_ = ChooseNumbers(std::move(parts_), chosen);
}

std::unique_ptr<Scan> SplitRows::StartScan(std::vector<std::string> columns) {
  return std::make_unique<RenumberingScan>(parts_->StartScan(std::move(columns)), split_.parts);
}

std::vector<Part> SplitRows::CutParts(int64_t size) {
  std::vector<Part> parts;
  for (size_t i = 0; i < split_.parts.size(); ++i) {
    const Part& whole = split_.parts[i];
    std::vector<Part> cut = whole.bytes > size ? parts_->Cut(i, size) : std::vector<Part>();
    if (cut.empty()) cut = {whole};
    for (Part& part : cut) part.input = whole.input;
    parts.append_range(cut);
  }
  return parts;
}

ReaderNotes SplitRows::notes() const {
  ReaderNotes notes = notes_;
  for (const auto& [part, input] : std::views::zip(split_.parts, parts_->inputs())) {
    const Input& sent = split_.inputs.at(part.input);
    if (input.columns_known && !sent.columns_known) {
      notes.keys[part.input].append_range(input.columns);
    }
    if (input.digest != sent.digest) notes.digests[part.input] = input.digest;
    if (!input.unpacked.empty()) notes.unpacked[part.input] = input.unpacked;
  }
  return notes;
}

}  // namespace lakepact::source
