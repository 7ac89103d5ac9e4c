#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/part.h"
#include "formats/input/text_options.h"
#include "lakepact/file_system.h"
#include "sources/source.h"
#include "sources/split.h"

namespace lakepact::source {

inline constexpr std::string_view kFilesConnector = "files";

/// Files whose formats are known, or parts of them.
class FileSource final : public Source {
 public:
  /// `fs` must outlive the source.
  FileSource(FileSystem& fs, TextOptions text);
  /// Each of the split's parts is an input. Only whole files give warnings, since `Cut` has given
  /// those of the others.
  FileSource(FileSystem& fs, const Split& split, Notify notify);

  void Add(Input input, const Part& part = {});

  const std::vector<Input>& inputs() const override { return inputs_; }
  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override;

  Abilities abilities() const override;
  std::unique_ptr<Source> DeclaredTypes() override;
  Split MakeSplit(const std::vector<Part>& parts) const override;
  /// It takes a pass over a text file. One that is compressed or in another encoding is not cut,
  /// nor one whose records depend on those before them.
  std::vector<Part> Cut(size_t index, int64_t size) override;
  void Learn(const ReaderNotes& notes) override;

  /// Throws Error with kIo if the file no longer has the size that `input` notes.
  OpenFile Reopen(const Input& input) const;

 private:
  FileSystem& fs_;
  /// The paths came from another process, and may be relative to its working directory.
  bool opens_locations_ = false;
  TextOptions text_;
  TextOptions quiet_text_;
  std::vector<Input> inputs_;
  std::vector<Part> parts_;
};

}  // namespace lakepact::source
