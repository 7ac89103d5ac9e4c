#include "run/follow/settings.h"

#include <fmt/format.h>
#include <string_view>
#include <utility>

#include "lakepact/diagnostic.h"
#include "schemas/paimon/options.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::app {

RunRequest ForFollowing(RunRequest request) {
  const auto refuse_if = [](bool is_given, std::string_view flag, std::string hint) {
    if (!is_given) return;
    throw Error(codes::kInvalidArgument, fmt::format("--follow and {} exclude each other", flag),
                std::move(hint));
  };
  refuse_if(!request.run_id.empty(), "--run-id",
            "leave it out: each commit gets an id from its input, so a restart repeats none");
  refuse_if(request.dry_run, "--dry-run",
            "to see what it would load first, pass --load-mode incremental in place of --follow");
  refuse_if(request.replay, "--replay",
            "replay with a command of its own, which may run meanwhile");
  refuse_if(request.load_mode == "full", "--load-mode full", "a follower loads only what is new");
  refuse_if(request.allow_empty, "--allow-empty", "that is for an overwrite");
  refuse_if(request.allow_shrink, "--allow-shrink", "that is for an overwrite");
  if (request.load_mode.empty()) request.load_mode = "incremental";
  return request;
}

int64_t ParseInterval(const std::string& text) {
  constexpr int64_t kLongest = int64_t{24} * 3'600'000;
  if (text.empty()) return 5000;
  int64_t millis = 0;
  // A table option would take a bare number as milliseconds, which nobody means here.
  if (!IsDigit(text.back())) {
    io::BestEffort([&] { millis = paimon::DurationOption({{"interval", text}}, "interval", 0); });
  }
  if (millis >= 10 && millis <= kLongest) return millis;
  throw Error(codes::kInvalidArgument, fmt::format("--interval does not take \"{}\"", text),
              "give a whole number and a unit, such as 500ms, 5s or 10min, from 10ms to 24h");
}

int64_t ParseCommitSize(const std::string& text) {
  if (text.empty()) return int64_t{256} << 20;
  if (const int64_t bytes = ParseByteSize(text).value_or(0); bytes > 0) return bytes;
  throw Error(codes::kInvalidArgument, fmt::format("--commit-size does not take \"{}\"", text),
              "give a size such as 64MiB");
}

}  // namespace lakepact::app
