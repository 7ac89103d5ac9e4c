#pragma once

#include <memory>
#include <string>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// An OpenLineage event or a webhook's message was not delivered, or its settings are wrong. The
/// run is not affected.
inline constexpr Code kNotDelivered{"not-delivered"};
}  // namespace lakepact::codes

namespace lakepact::notify {

struct Alert;
struct RunFacts;

struct NotifierOptions {
  /// Its runs poll a source: one that finds nothing sends no event, and one that cannot run calls
  /// the webhook only if it is the third in a row, or the last.
  bool follows = false;
  /// It is for alerts that are about no run, and so leaves OpenLineage alone.
  bool only_webhook = false;
};

/// Tells OpenLineage and the webhook of runs, as the environment says when it is made. It sends on
/// threads of its own, and what goes wrong there becomes a warning. The same trouble of the same
/// table calls the webhook at most once an hour. Not thread-safe.
class Notifier {
 public:
  explicit Notifier(NotifierOptions options = {});
  /// Gives up whatever is still unsent, which may take a second.
  ~Notifier();

  /// Whether anyone listens to runs.
  bool is_on() const;
  bool sends_lineage() const;
  bool has_webhook() const;

  void Started(const RunFacts& run);
  /// Sends the start too, if `Started` has not.
  void Ended(const RunFacts& run);
  void Call(const Alert& alert);

  /// Adds the warnings that have come up since the last call, without waiting.
  void Collect(Diagnostics& findings);
  /// Waits at most two seconds for what is unsent, and then collects. Nothing is sent afterwards.
  void Finish(Diagnostics& findings);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For a run that could not begin, because the contract at `path` could not be read.
void TellOfUnreadContract(const std::string& path, const Error& error);

}  // namespace lakepact::notify
