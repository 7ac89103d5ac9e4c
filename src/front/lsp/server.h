#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "lakepact/file_system.h"

namespace lakepact::lsp {

/// The language server, from bytes to bytes: it has no thread, clock or stream of its own, and it
/// reads files only through `fs`. Not thread-safe.
class Server {
 public:
  /// Takes one whole message, with its header. What it throws, `Receive` passes on.
  using Send = std::function<void(std::string_view)>;

  /// `fs` must outlive the server.
  Server(FileSystem& fs, Send send);
  ~Server();

  /// Takes any bytes, cut anywhere, and answers each request that they complete, unless they also
  /// cancel it. Then it publishes the diagnostics of what changed, once for any number of edits.
  void Receive(std::string_view bytes);

  /// The client has sent `exit`. Further bytes are ignored.
  bool exited() const;
  /// The client has asked for `shutdown`, so that the end is an orderly one.
  bool shut_down() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::lsp
