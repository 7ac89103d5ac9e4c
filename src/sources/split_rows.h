#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sources/source.h"
#include "sources/split.h"

namespace lakepact::source {

/// The rows of a split, with the inputs and the numbers that they have in the whole source.
class SplitRows final : public Source {
 public:
  /// Gives a source that has one input for each of the split's parts, in their order.
  using OpenParts = std::function<std::unique_ptr<Source>(const Split&, const Notify&)>;

  SplitRows(Split split, const OpenParts& open);

  /// Those that the split does not describe are blank.
  const std::vector<Input>& inputs() const override { return inputs_; }
  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override { return parts_->Fingerprint(); }

  /// The split's parts, which must be whole inputs, with the larger ones cut to about `size` bytes.
  std::vector<Part> CutParts(int64_t size);
  /// For `Source::Learn` in the process that made the split. Call it when no scan is running.
  ReaderNotes notes() const;

 private:
  Split split_;
  std::vector<Input> inputs_;
  std::mutex mutex_;
  ReaderNotes notes_;
  std::unique_ptr<Source> parts_;
};

}  // namespace lakepact::source
