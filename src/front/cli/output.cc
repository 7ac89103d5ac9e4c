#include "front/cli/output.h"

#include <fmt/format.h>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "lakepact/file_system.h"
#include "support/base/json.h"
#include "support/io/path.h"

namespace lakepact::cli {
namespace {

// Holds back the signals that end the process, and delivers the last one when it goes. A signal
// mask would protect only the calling thread.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction record{};
    record.sa_handler = [](int signal) { Pending() = signal; };
    record.sa_flags = SA_RESTART;
    for (size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals[i], &record, &before_[i]);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals[i], &before_[i], nullptr);
    if (const int signal = Pending().exchange(0)) std::raise(signal);
  }

 private:
  static std::atomic<int>& Pending() {
    static constinit std::atomic<int> signal = 0;
    return signal;
  }

  static constexpr std::array kSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  std::array<struct sigaction, kSignals.size()> before_{};
};

// The file system would create it, and so hide a mistyped path.
void RequireFolderOf(FileSystem& fs, std::string_view path) {
  const std::string_view folder = io::Parent(path);
  if (folder.empty()) return;
  if (const auto info = fs.Stat(folder); info && info->is_directory) return;
  throw Error(codes::kNotFound, fmt::format("cannot write {}: there is no folder {}", path, folder),
              "create the folder first");
}

// Nullopt if standard output is written at once.
std::optional<std::string>& HeldResult() {
  static std::optional<std::string> held;
  return held;
}

}  // namespace

void HoldJsonResult() { HeldResult().emplace(); }

void FinishResult(const Diagnostic* failure) {
  std::optional<std::string> held = std::exchange(HeldResult(), std::nullopt);
  if (!held) return;
  if (failure != nullptr) {
    Json document = TryReadJson(*held);
    if (!document.is_object()) document = Json::object();
    document["error"] = RenderJson(*failure, nullptr);
    held = JsonText(document, 2) + "\n";
  }
  PrintResult(*held);
}

bool PrintWhileRead(std::string_view text) {
  // The plan of a very large table is printed piece by piece, so that memory stays bounded.
  constexpr size_t kMostHeld = size_t{16} << 20;
  if (std::optional<std::string>& held = HeldResult()) {
    *held += text;
    return held->size() <= kMostHeld || PrintWhileRead(std::exchange(held, std::nullopt).value());
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return true;
  }
  if (errno == EPIPE) return false;
  throw Error(codes::kIo,
              "cannot write to standard output: " + std::generic_category().message(errno));
}

void PrintResult(std::string_view text) {
  if (!PrintWhileRead(text))
    throw Error(codes::kIo, "cannot write to standard output: it is closed");
}

void ThrowTaken(std::string_view path) {
  throw Error(codes::kAlreadyExists, fmt::format("{} already exists", path),
              "nothing is overwritten: choose another name, or remove it first");
}

void RequireNewFile(std::string_view path) {
  if (LocalFileSystem().Stat(path)) ThrowTaken(path);
  RequireFolderOf(LocalFileSystem(), path);
}

void WriteOutput(std::string_view path, std::string_view text) {
  if (path.empty()) {
    PrintResult(text);
    return;
  }
  RequireNewFile(path);
  const DeferredSignals deferred;
  if (!LocalFileSystem().PutIfAbsent(path, text)) ThrowTaken(path);
}

void PrintMessage(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void PrintFindings(const Diagnostics& findings, const Document* document) {
  std::string text;
  for (const Diagnostic& finding : findings.all()) text += RenderText(finding, document);
  PrintMessage(text);
}

}  // namespace lakepact::cli
