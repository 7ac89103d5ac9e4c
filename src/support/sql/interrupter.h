#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "lakepact/diagnostic.h"

namespace lakepact::sql {

/// The engine notices an interrupt only between vectors of rows, and one vector can take any time.
/// A program may therefore name a function that ends the process. It is called if a statement is
/// still running half a second after it was interrupted.
void SetLastResort(void (*end_process)(const Error& reason));

/// Stops the statements of one database once its owner asks for that. Thread-safe.
class Interrupter {
 public:
  /// Marks a statement as running while it lives.
  class Running {
   public:
    /// `interrupt` is called from another thread. Throws if the stop has been asked for already.
    Running(Interrupter& owner, std::function<void()> interrupt);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

   private:
    Interrupter& owner_;
  };

  /// `poll` asks for the stop by throwing Error, and may be empty. `spill_folder` is removed before
  /// the last resort.
  Interrupter(std::function<void()> poll, std::string spill_folder);

  /// Throws what `poll` threw, if it has.
  void ThrowIfStopped();

 private:
  void Watch(const std::stop_token& stop);
  /// Returns whether a statement had to be interrupted.
  bool InterruptIfAsked();

  std::function<void()> poll_;
  std::string spill_folder_;
  std::mutex mutex_;
  std::map<const Running*, std::function<void()>> running_;
  std::optional<Diagnostic> reason_;
  std::jthread watcher_;
};

}  // namespace lakepact::sql
