#include "sources/files/text_memory.h"

#include <algorithm>
#include <utility>

#include "formats/csv/csv.h"
#include "formats/input/fingerprint.h"
#include "formats/json/json.h"
#include "sources/input_scan.h"
#include "support/io/path.h"

namespace lakepact::source {
namespace {

class MemoryFile final : public InputFile {
 public:
  explicit MemoryFile(std::string bytes) : bytes_(std::move(bytes)) {}

  int64_t size() const override { return std::ssize(bytes_); }
  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    return bytes_.copy(out.data(), out.size(), std::min(offset, size()));
  }

 private:
  std::string bytes_;
};

class MemorySource final : public Source {
 public:
  MemorySource(OpenFile file, formats::Format format, TextOptions options)
      : file_(std::move(file)), options_(std::move(options)) {
    Input& input = inputs_.emplace_back(Input{.path = file_.path,
                                              .size = file_.file->size(),
                                              .format = format,
                                              .location = io::Absolute(file_.path),
                                              .digest = DigestFile(*file_.file)});
    if (!input.is_json()) input.columns = ReadCsvColumns(file_, separator(), options_);
    input.columns_known = !input.columns.empty();
  }

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t) {
      Input& input = inputs_.front();
      if (!input.is_json()) return OpenCsv(file_, separator(), options_, wanted);
      const auto layout =
          input.format == formats::Format::kJson ? JsonLayout::kDocument : JsonLayout::kLines;
      return OpenJson(file_, layout, wanted, input, options_);
    });
  }

  std::string Fingerprint() override { return CombineDigests({inputs_.front().digest}); }

 private:
  char separator() const { return inputs_.front().format == formats::Format::kTsv ? '\t' : ','; }

  OpenFile file_;
  TextOptions options_;
  std::vector<Input> inputs_;
};

}  // namespace

std::unique_ptr<Source> OpenText(std::string name, std::string text, formats::Format format,
                                 TextOptions options) {
  OpenFile file{std::move(name), std::make_shared<MemoryFile>(std::move(text))};
  return std::make_unique<MemorySource>(std::move(file), format, std::move(options));
}

}  // namespace lakepact::source
