#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <span>
#include <system_error>
#include <vector>

#include "front/cli/core/commands.h"
#include "front/cli/output.h"
#include "front/lsp/server.h"

namespace lakepact::cli {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;

// Waits for input and returns what has come, which is nothing only at its end.
std::string_view ReadSome(std::span<char> chunk) {
  while (true) {
    const ssize_t count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
    if (count >= 0) return {chunk.data(), static_cast<size_t>(count)};
    if (errno == ECONNRESET) return {};
    if (errno == EAGAIN) {
      pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
      ::poll(&input, 1, -1);
    } else if (errno != EINTR) {
      throw Error(codes::kIo,
                  "cannot read standard input: " + std::generic_category().message(errno));
    }
  }
}

Exit Serve() {
  if (::isatty(STDIN_FILENO) != 0) {
    PrintMessage("This server is for an editor to start. Ctrl-D ends it.\n");
  }
  std::signal(SIGPIPE, SIG_IGN);
  bool heard = true;
  lsp::Server server(LocalFileSystem(),
                     [&](std::string_view message) { heard = heard && PrintWhileRead(message); });
  std::vector<char> chunk(kChunkBytes);
  while (heard && !server.exited()) {
    const std::string_view bytes = ReadSome(chunk);
    if (bytes.empty()) break;
    server.Receive(bytes);
  }
  // The protocol asks for exit code 1 when the end comes without a shutdown.
  return server.shut_down() ? Exit::kDone : Exit::kFindings;
}

}  // namespace

Command LspCommand() {
  const auto stdio = std::make_shared<bool>();
  return {.name = "lsp",
          .summary = "Serve an editor with the Language Server Protocol",
          .example = "lakepact lsp --stdio",
          .options = {{"--stdio", "", "Use standard input and output, as without this flag",
                       stdio.get()}},
          .run = [stdio] { return Serve(); }};
}

}  // namespace lakepact::cli
