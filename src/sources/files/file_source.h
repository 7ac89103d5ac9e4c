#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/cursor.h"
#include "formats/input/part.h"
#include "formats/input/text_options.h"
#include "lakepact/file_system.h"
#include "sources/files/source.h"

namespace lakepact::source {

/// Throws Error with kIo if the file no longer has the size that `input` notes.
OpenFile Reopen(FileSystem& fs, const Input& input);

/// Files whose formats are known, or parts of them.
class FileSource final : public Source {
 public:
  /// `fs` must outlive the source.
  FileSource(FileSystem& fs, TextOptions text);

  /// Each part of a file is an input of its own. It gives no warning, since `Split` has.
  void Add(Input input, const Part& part = {});

  const std::vector<Input>& inputs() const override { return inputs_; }
  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override;
  std::string Fingerprint() override;

  const TextOptions& text() const { return text_; }
  /// For what another process has found out: the digest, or the keys of a JSON file.
  Input& input(size_t index) { return inputs_.at(index); }

  /// Cuts an input into parts of about `size` bytes, which takes a pass over a text file. Empty if
  /// it is compressed or in another encoding, or if its records depend on those before them.
  std::vector<Part> Split(size_t index, int64_t size);

 private:
  std::unique_ptr<Cursor> OpenCursor(size_t index, const std::vector<std::string>& wanted,
                                     const TextOptions& text);

  FileSystem& fs_;
  TextOptions text_;
  TextOptions quiet_text_;
  std::vector<Input> inputs_;
  std::vector<Part> parts_;
};

}  // namespace lakepact::source
