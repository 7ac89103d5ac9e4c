#include "front/lsp/server.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "front/lsp/framing.h"
#include "front/lsp/message.h"
#include "front/lsp/requests.h"
#include "support/base/json.h"

namespace lakepact::lsp {
namespace {

struct Request {
  std::string_view method;
  Json (*answer)(Workspace& workspace, const Json& params);
};

constexpr Request kRequests[] = {
    {"textDocument/codeAction", CodeActions},
    {"textDocument/completion", CompletionList},
    {"textDocument/hover", HoverContents},
    {"textDocument/documentSymbol", DocumentSymbols},
    {"textDocument/definition", DefinitionLocation},
    {"lakepact/listFormats", ListFormats},
    {"lakepact/listAssets", ListAssets},
    {"lakepact/exportSchema", ExportSchema},
};

// In the order of Encoding.
constexpr std::string_view kEncodings[] = {"utf-8", "utf-16", "utf-32"};

// The first that the client offers and the protocol defines.
Encoding ChooseEncoding(const Json& offers) {
  for (const Json& offer : offers) {
    if (!offer.is_string()) continue;
    const auto* const found = std::ranges::find(kEncodings, offer.get<std::string>());
    if (found != std::end(kEncodings)) return static_cast<Encoding>(found - kEncodings);
  }
  return Encoding::kUtf16;
}

Json Initialize(Workspace& workspace, const Json& params) {
  constexpr int kIncremental = 2;
  const Json& client = Member(params, "capabilities");
  workspace.encoding = ChooseEncoding(Member(client, "general.positionEncodings"));
  workspace.markdown = std::ranges::any_of(Member(client, "textDocument.hover.contentFormat"),
                                           [](const Json& format) { return format == "markdown"; });
  workspace.nested_symbols =
      Member(client, "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport") == true;
  Json server{{"positionEncoding", kEncodings[std::to_underlying(workspace.encoding)]},
              {"textDocumentSync", {{"openClose", true}, {"change", kIncremental}, {"save", true}}},
              {"hoverProvider", true},
              {"documentSymbolProvider", true},
              {"definitionProvider", true}};
  server["completionProvider"]["triggerCharacters"] = Json::array({"\"", ".", "#", "/"});
  server["codeActionProvider"]["codeActionKinds"] = Json::array({"quickfix"});
  return {{"capabilities", std::move(server)},
          {"serverInfo", {{"name", "lakepact"}, {"version", LAKEPACT_VERSION}}}};
}

// Applies all of the changes or, if one is malformed, none.
void ApplyChanges(File& file, const Json& changes, Encoding encoding) {
  TextBuffer buffer = file.buffer();
  for (const Json& change : changes) {
    const std::string& text = TextAt(change, "text");
    if (Member(change, "range").is_null()) {
      buffer = TextBuffer(text, encoding);
    } else {
      buffer.Replace(PositionAt(change, "range.start"), PositionAt(change, "range.end"), text);
    }
  }
  file.Edit() = std::move(buffer);
}

std::string Failure(const Json& id, const Diagnostic& cause) {
  return ErrorResponse(
      id, cause.code == codes::kInvalidArgument ? RpcCode::kInvalidParams : RpcCode::kInternalError,
      cause.hint.empty() ? cause.message : fmt::format("{} ({})", cause.message, cause.hint),
      {{"code", cause.code.name}});
}

std::string Log(std::string_view method, const Diagnostic& cause) {
  constexpr int kError = 1;
  return Notification(
      "window/logMessage",
      {{"type", kError}, {"message", fmt::format("{}: {}", method, cause.message)}});
}

// What `work` returns, or else what `report` makes of its failure.
template <typename Work, typename Report>
std::string Guard(const Work& work, const Report& report) {
  try {
    return work();
  } catch (const Error& error) {
    return report(error.diagnostic());
  } catch (const std::exception& error) {
    return report(Diagnostic{.message = fmt::format("unexpected failure: {}", error.what())});
  }
}

}  // namespace

class Server::Impl {
 public:
  enum class State { kNew, kRunning, kShutDown };

  Impl(FileSystem& fs, Send send) : workspace_{fs}, send_(std::move(send)) {}

  void Receive(std::string_view bytes) {
    if (exited) return;
    std::vector<Message> messages;
    std::set<std::string> cancelled;
    for (const Frame& frame : frames_.Feed(bytes)) {
      const Message& message = messages.emplace_back(ParseMessage(frame));
      if (message.method == "$/cancelRequest")
        cancelled.insert(ExactJsonText(Member(message.params, "id")));
    }
    for (const Message& message : messages) {
      if (exited) return;
      if (message.method == "shutdown") PublishChanged();
      Emit(Handle(message, cancelled.contains(ExactJsonText(message.id))));
    }
    PublishChanged();
  }

  State state = State::kNew;
  bool exited = false;

 private:
  void Emit(const std::string& bytes) const {
    if (!bytes.empty()) send_(bytes);
  }

  // The bytes to send, if any.
  std::string Handle(const Message& message, bool cancelled) {
    if (message.fault) return ErrorResponse(message.id, *message.fault, message.problem);
    if (message.id.is_null()) {
      return Guard([&] { return Note(message.method, message.params); },
                   [&](const Diagnostic& cause) { return Log(message.method, cause); });
    }
    return Guard([&] { return Answer(message, cancelled); },
                 [&](const Diagnostic& cause) { return Failure(message.id, cause); });
  }

  std::string Answer(const Message& request, bool cancelled) {
    const Json& id = request.id;
    if (state == State::kNew) {
      if (request.method != "initialize") {
        return ErrorResponse(id, RpcCode::kNotInitialized, "send \"initialize\" first");
      }
      state = State::kRunning;
      return Response(id, Initialize(workspace_, request.params));
    }
    if (state == State::kShutDown) {
      return ErrorResponse(id, RpcCode::kInvalidRequest, "the server has shut down");
    }
    if (request.method == "initialize") {
      return ErrorResponse(id, RpcCode::kInvalidRequest, "the server is already initialized");
    }
    if (request.method == "shutdown") {
      state = State::kShutDown;
      return Response(id, nullptr);
    }
    const Request* const known = std::ranges::find(kRequests, request.method, &Request::method);
    if (known == std::end(kRequests)) {
      return ErrorResponse(id, RpcCode::kMethodNotFound,
                           fmt::format("there is no method \"{:.80}\"", request.method));
    }
    if (cancelled) return ErrorResponse(id, RpcCode::kCancelled, "the request was cancelled");
    return Response(id, known->answer(workspace_, request.params));
  }

  std::string Note(std::string_view method, const Json& params) {
    if (method == "exit") exited = true;
    if (state != State::kRunning) return {};
    if (method == "textDocument/didOpen") {
      const std::string& uri = TextAt(params, "textDocument.uri");
      TextBuffer buffer(TextAt(params, "textDocument.text"), workspace_.encoding);
      workspace_.files.erase(uri);
      workspace_.files.try_emplace(uri, uri, std::move(buffer), workspace_.fs);
      Touch(uri, params);
    } else if (method == "textDocument/didChange") {
      File& file = workspace_.Named(params);
      ApplyChanges(file, ListAt(params, "contentChanges"), workspace_.encoding);
      Touch(file.uri(), params);
    } else if (method == "textDocument/didClose") {
      return Close(TextAt(params, "textDocument.uri"));
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      RecheckPackages();
    }
    return {};
  }

  void Touch(const std::string& uri, const Json& params) {
    const Json& version = Member(params, "textDocument.version");
    versions_[uri] = version.is_number_integer() ? version : Json();
    changed_.insert(uri);
  }

  std::string Close(const std::string& uri) {
    workspace_.files.erase(uri);
    versions_.erase(uri);
    changed_.erase(uri);
    return Notification(kPublish, {{"uri", uri}, {"diagnostics", Json::array()}});
  }

  // Only a Data Package includes other files.
  void RecheckPackages() {
    for (auto& [uri, file] : workspace_.files) {
      if (file.analysis().standard() != contract::Standard::kDataPackage) continue;
      file.Forget();
      changed_.insert(uri);
    }
  }

  std::string Publication(const File& file, std::span<const Diagnostic> findings) {
    Json params{{"uri", file.uri()}};
    if (const Json& version = versions_[file.uri()]; !version.is_null())
      params["version"] = version;
    Json& list = params["diagnostics"] = Json::array();
    for (const Diagnostic& finding : findings) {
      list.push_back(DiagnosticOf(file, finding));
    }
    return Notification(kPublish, std::move(params));
  }

  void PublishChanged() {
    for (const std::string& uri : std::exchange(changed_, {})) {
      File& file = workspace_.files.at(uri);
      Emit(Guard([&] { return Publication(file, file.analysis().findings().all()); },
                 [&](const Diagnostic& cause) { return Publication(file, {&cause, 1}); }));
    }
  }

  static constexpr std::string_view kPublish = "textDocument/publishDiagnostics";

  Workspace workspace_;
  Send send_;
  FrameReader frames_;
  /// Both by URI.
  std::map<std::string, Json> versions_;
  std::set<std::string> changed_;
};

Server::Server(FileSystem& fs, Send send) : impl_(std::make_unique<Impl>(fs, std::move(send))) {}

Server::~Server() = default;

void Server::Receive(std::string_view bytes) { impl_->Receive(bytes); }

bool Server::exited() const { return impl_->exited; }

bool Server::shut_down() const { return impl_->state == Impl::State::kShutDown; }

}  // namespace lakepact::lsp
