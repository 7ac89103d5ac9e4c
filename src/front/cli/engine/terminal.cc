#include "front/cli/engine/terminal.h"

#include <unistd.h>

#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <memory>
#include <utility>

#include "front/cli/command.h"
#include "front/cli/output.h"
#include "support/sql/interrupter.h"

namespace lakepact::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<Exit> exit_of_last_resort = Exit::kInterrupted;

class Bar {
 public:
  ~Bar() {
    if (percent_ >= 0) std::cerr << "\r\x1b[2K" << std::flush;
  }

  void Show(double share) {
    // At 100 the library would finish the line, and the work is not over when the reading is.
    const int percent = std::min(static_cast<int>(share * 100), 99);
    if (std::exchange(percent_, percent) != percent) bar_.set_progress(percent);
  }

 private:
  indicators::ProgressBar bar_{
      indicators::option::BarWidth{30}, indicators::option::PrefixText{"Checking "},
      indicators::option::ShowPercentage{true}, indicators::option::ShowElapsedTime{true},
      indicators::option::Stream{std::cerr}};
  int percent_ = -1;
};

}  // namespace

const std::atomic<bool>& WatchForInterrupt(Exit exit) {
  exit_of_last_resort = exit;
  sql::SetLastResort([](const Error& reason) {
    Diagnostics findings;
    findings.Add(reason.diagnostic());
    PrintFindings(findings, nullptr);
    ::_exit(static_cast<int>(exit_of_last_resort.load()));
  });
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  return interrupted;
}

std::function<void(double)> NewProgressBar() {
  if (::isatty(STDERR_FILENO) == 0) return nullptr;
  return [bar = std::make_shared<Bar>()](double share) { bar->Show(share); };
}

}  // namespace lakepact::cli
