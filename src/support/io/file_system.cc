#include "lakepact/file_system.h"

#include "lakepact/diagnostic.h"
#include "support/io/path.h"

namespace lakepact {

std::string InputFile::ReadAll() const {
  std::string bytes(size(), '\0');
  bytes.resize(ReadAt(0, bytes));
  return bytes;
}

std::vector<FileInfo> FileSystem::ListStartingWith(std::string_view directory,
                                                   std::string_view start) {
  std::vector<FileInfo> entries = List(directory);
  std::erase_if(
      entries, [&](const FileInfo& entry) { return !io::BaseName(entry.path).starts_with(start); });
  return entries;
}

std::string FileSystem::Read(std::string_view path) { return Open(path)->ReadAll(); }

std::optional<std::string> FileSystem::ReadIfExists(std::string_view path) {
  try {
    return Read(path);
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    return std::nullopt;
  }
}

void FileSystem::WriteNew(std::string_view path, std::string_view bytes) {
  const auto file = Create(path);
  file->Write(bytes);
  file->Close();
}

}  // namespace lakepact
