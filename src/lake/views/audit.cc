#include "lake/views/audit.h"

#include <fmt/format.h>
#include <utility>

#include "support/io/path.h"

namespace lakepact::publish {

bool Audit::HasSeen(const std::string& uri) const { return sizes_.contains(io::Absolute(uri)); }

void Audit::Report(Code code, std::string message, std::string hint) {
  Diagnostic fault{.code = code, .message = std::move(message), .hint = std::move(hint)};
  if (doubted_) {
    doubted_->push_back(std::move(fault));
  } else if (reported_.insert(fault.message).second) {
    findings_.Add(std::move(fault));
  }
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

void Audit::GuardExpiring(const std::function<void()>& check,
                          const std::function<bool()>& has_left) {
  doubted_.emplace();
  Guard(check);
  std::vector<Diagnostic> faults = *std::exchange(doubted_, std::nullopt);
  if (faults.empty() || has_left()) return;
  for (Diagnostic& fault : faults) {
    Report(fault.code, std::move(fault.message), std::move(fault.hint));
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
