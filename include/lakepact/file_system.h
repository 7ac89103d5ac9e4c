#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact {

struct FileInfo {
  /// The path that was asked for; from `List`, the folder as given, a slash and the name.
  std::string path;
  bool is_directory = false;
  /// As stored. An object with a `Content-Encoding` can have another size once it is open.
  int64_t size = 0;
  int64_t modified_ms = 0;
};

/// A file open for reading. Thread-safe.
class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual int64_t size() const = 0;
  /// Fills `out` from `offset` and returns the count, which is short only at the file's end.
  virtual size_t ReadAt(int64_t offset, std::span<char> out) const = 0;
  /// All of it. An object that is compressed as its `Content-Encoding` says comes decompressed.
  virtual std::string ReadAll() const;
};

/// A new file, written front to back by one thread at a time. Destroying it without a successful
/// `Close` removes it.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void Write(std::string_view bytes) = 0;
  /// The content and the name are durable on return.
  virtual void Close() = 0;
};

/// The one seam between lakepact and storage. Thread-safe. Every method throws Error with kIo or
/// kDenied, and the path, when the store refuses. Writes create missing parent folders.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::optional<FileInfo> Stat(std::string_view path) = 0;
  /// The entries directly in `directory`, sorted by name; none if it does not exist.
  virtual std::vector<FileInfo> List(std::string_view directory) = 0;
  /// The names alone, which is cheaper than `List` in a large folder.
  virtual std::vector<std::string> ListNames(std::string_view directory) = 0;
  /// Those of `List` whose names start with `start`. S3 finds them without listing the rest.
  virtual std::vector<FileInfo> ListStartingWith(std::string_view directory,
                                                 std::string_view start);
  /// Throws Error with kNotFound if there is no such file.
  virtual std::unique_ptr<InputFile> Open(std::string_view path) = 0;
  /// Starts a file under a name that nobody else uses. Readers may see it half written.
  virtual std::unique_ptr<OutputFile> Create(std::string_view path) = 0;
  /// Creates or replaces a file atomically and durably.
  virtual void Put(std::string_view path, std::string_view bytes) = 0;
  /// Creates a file atomically and durably, or returns false if it exists. After a throw the
  /// file may be there or not, but never in part.
  [[nodiscard]] virtual bool PutIfAbsent(std::string_view path, std::string_view bytes) = 0;
  /// Removes a file or an empty folder; a missing one is no error.
  virtual void Delete(std::string_view path) = 0;

  /// Whether it only pretends to write. No catalog may then hear of its files.
  virtual bool is_dry_run() const { return false; }

  /// A whole file. Throws Error with kNotFound if there is none.
  std::string Read(std::string_view path);
  std::optional<std::string> ReadIfExists(std::string_view path);
  /// Writes a whole file through `Create`.
  void WriteNew(std::string_view path, std::string_view bytes);
};

/// The local disk. Takes bare paths, `file:/abs` and `file:///abs`; nothing is percent-decoded.
FileSystem& LocalFileSystem();

}  // namespace lakepact
