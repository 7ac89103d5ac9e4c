#include "sources/files/text_memory.h"

#include <utility>

#include "formats/input/fingerprint.h"
#include "formats/reading/adapters.h"
#include "sources/input_scan.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

class MemorySource final : public Source {
 public:
  MemorySource(OpenFile file, formats::Format format, TextOptions options)
      : file_(std::move(file)), adapter_(AdapterOf(format)), options_(std::move(options)) {
    Input& input = inputs_.emplace_back(Input{.path = file_.path,
                                              .size = file_.file->size(),
                                              .format = format,
                                              .location = io::Absolute(file_.path),
                                              .digest = DigestFile(*file_.file)});
    Heading heading = adapter_.ReadHeading(file_, options_);
    input.columns = std::move(heading.columns);
    input.numbering = std::move(heading.numbering);
    input.columns_known = !input.columns.empty();
  }

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t) {
      return adapter_.Open(file_, options_, {.columns = wanted}, inputs_.front());
    });
  }

  std::string Fingerprint() override { return CombineDigests({inputs_.front().digest}); }

 private:
  OpenFile file_;
  const Adapter& adapter_;
  TextOptions options_;
  std::vector<Input> inputs_;
};

}  // namespace

std::unique_ptr<Source> OpenText(std::string name, std::string text, formats::Format format,
                                 TextOptions options) {
  OpenFile file{std::move(name), FileInMemory(std::move(text))};
  return std::make_unique<MemorySource>(std::move(file), format, std::move(options));
}

}  // namespace lakepact::source
