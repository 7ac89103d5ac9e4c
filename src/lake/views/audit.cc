#include "lake/views/audit.h"

#include <fmt/format.h>
#include <utility>

#include "support/io/path.h"

namespace lakepact::publish {

bool Audit::HasSeen(const std::string& uri) const { return sizes_.contains(io::Absolute(uri)); }

void Audit::Report(Code code, std::string message, std::string hint) {
  if (!reported_.insert(message).second) return;
  findings_.Add({.code = code, .message = std::move(message), .hint = std::move(hint)});
}

void Audit::Guard(const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    const bool missing = error.code() == codes::kNotFound;
    if (!missing && error.code() != codes::kCorrupt) throw;
    Report(missing ? codes::kMissingFile : codes::kDamagedFile, error.what(),
           error.diagnostic().hint);
  }
}

bool Audit::CheckFile(const std::string& uri, std::optional<int64_t> recorded) {
  const std::string path = io::Absolute(uri);
  const auto [known, fresh] = sizes_.try_emplace(path);
  std::optional<int64_t>& size = known->second;
  if (fresh)
    size = store_.fs().Stat(path).transform([](const FileInfo& file) { return file.size; });
  result_.files = std::ssize(sizes_);
  if (!size) {
    Report(codes::kMissingFile, path + " is missing");
  } else if (recorded && size != recorded) {
    Report(codes::kDamagedFile, fmt::format("{} has {} bytes, not {}", path, *size, *recorded));
  } else {
    return true;
  }
  return false;
}

}  // namespace lakepact::publish
