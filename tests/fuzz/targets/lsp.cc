// An editor's session: a document's text, a zero byte, and a message on each line. The lines are
// sent with their headers, and then as they are.

#include <nlohmann/json.hpp>
#include <ranges>

#include "front/lsp/framing.h"
#include "front/lsp/server.h"
#include "fuzz/target.h"
#include "support/base/json.h"
#include "support/memory_file_system.h"

namespace lakepact::fuzz {
namespace {

// How the server reports an exception that is no `Error`.
constexpr std::string_view kSurprise = "unexpected failure: ";

std::string Opening(std::string_view text) {
  const Json document{{"uri", "file:///c.yaml"}, {"version", 1}, {"text", text}};
  const Json message{{"jsonrpc", "2.0"},
                     {"method", "textDocument/didOpen"},
                     {"params", {{"textDocument", document}}}};
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void Try(std::string_view input) {
  const size_t end = std::min(input.find('\0'), input.size());
  const std::string_view messages = input.substr(std::min(end + 1, input.size()));
  testing::MemoryFileSystem fs;
  lsp::Server server(fs, [&](std::string_view sent) {
    Expect(Json::accept(sent.substr(sent.find("\r\n\r\n"))), "every message is JSON");
    Expect(!sent.contains(kSurprise) || input.contains("unexpected"), sent);
  });
  server.Receive(lsp::WithHeader(R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{}})"));
  server.Receive(lsp::WithHeader(Opening(input.substr(0, end))));
  for (const auto line : std::views::split(messages, '\n')) {
    server.Receive(lsp::WithHeader(std::string_view(line)));
  }
  server.Receive(messages);
}

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
