#include "sources/files/declared_types.h"

#include <algorithm>
#include <utility>

#include "formats/reading/reading.h"
#include "sources/input_scan.h"

namespace lakepact::source {
namespace {

class Footers final : public Source {
 public:
  Footers(FileSource& files, const TextOptions& options)
      : files_(files), options_(options), inputs_(files.inputs()) {}

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t i) {
      return OpenCursor(files_.Reopen(inputs_[i]), options_,
                        {.columns = wanted, .types_only = true}, inputs_[i]);
    });
  }

  std::string Fingerprint() override { return files_.Fingerprint(); }

 private:
  FileSource& files_;
  const TextOptions& options_;
  std::vector<Input> inputs_;
};

}  // namespace

std::unique_ptr<Source> ReadDeclaredTypes(FileSource& files, const TextOptions& options) {
  if (!std::ranges::all_of(files.inputs(), &Input::is_typed)) return nullptr;
  return std::make_unique<Footers>(files, options);
}

}  // namespace lakepact::source
