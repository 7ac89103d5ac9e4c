#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace lakepact::io {

/// A local file that is written piece by piece under a hidden name, and then appears whole or not
/// at all. Throws Error with kIo.
class StagedFile {
 public:
  explicit StagedFile(std::string_view path);
  ~StagedFile();

  void Write(std::string_view bytes);

  /// Gives the file its name, durably, or returns false if something has that name.
  [[nodiscard]] bool PlaceIfAbsent();
  /// The same, but it replaces a file of that name.
  void Place();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::io
