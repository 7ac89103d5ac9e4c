#include "table_call.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "support/base/json.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"
#include "support/io/path.h"
#include "support/tasks/forwarding_file_system.h"

namespace lakepact::python {
namespace {

bool IsInBucket(std::string_view path) {
  constexpr std::string_view kStart = "bucket-";
  const std::string_view folder = io::BaseName(io::Parent(path));
  return folder.starts_with(kStart) && ParseInt64(folder.substr(kStart.size())).has_value();
}

class CancellableStorage final : public distributed::ForwardingFileSystem {
 public:
  explicit CancellableStorage(const Cancelled& cancelled)
      : ForwardingFileSystem(cloud::Storage()), cancelled_(cancelled) {}

  std::unique_ptr<InputFile> Open(std::string_view path) override {
    StopAtDataFile(path);
    return base().Open(path);
  }

  std::unique_ptr<OutputFile> Create(std::string_view path) override {
    StopAtDataFile(path);
    NoteChange();
    return base().Create(path);
  }

  void Put(std::string_view path, std::string_view bytes) override {
    NoteChange();
    base().Put(path, bytes);
  }

  void Delete(std::string_view path) override {
    NoteChange();
    base().Delete(path);
  }

  bool PutIfAbsent(std::string_view path, std::string_view bytes) override {
    NoteChange();
    if (const size_t end = path.rfind("/snapshot/snapshot-"); end != path.npos) {
      const std::scoped_lock lock(mutex_);
      committed_roots_.emplace(path.substr(0, end));
    }
    return base().PutIfAbsent(path, bytes);
  }

 private:
  void NoteChange() {
    if (cancelled_ && !has_changed_) ThrowCancelled();
    has_changed_ = true;
  }

  void StopAtDataFile(std::string_view path) {
    if (!cancelled_ || !IsInBucket(path)) return;
    const std::scoped_lock lock(mutex_);
    // A table's root is also the start of its quarantine's.
    const auto holds_it = [&](const std::string& root) { return path.starts_with(root); };
    if (std::ranges::none_of(committed_roots_, holds_it)) ThrowCancelled();
  }

  const Cancelled& cancelled_;
  std::atomic<bool> has_changed_ = false;
  std::mutex mutex_;
  std::set<std::string> committed_roots_;
};

}  // namespace

std::string CallOnTables(const TableWork& work, const Document* contract, CallingThread* caller) {
  Diagnostics findings;
  const auto report = [&](const Cancelled& cancelled) {
    CancellableStorage fs(cancelled);
    Json json = work(fs, cancelled, findings);
    json["diagnostics"] = ReadJson(DumpFindings(findings, contract));
    return JsonText(json);
  };
  try {
    return Call(report, caller);
  } catch (const Error& error) {
    Raise(error, findings, contract);
  }
}

}  // namespace lakepact::python
