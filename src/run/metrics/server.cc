#include "run/metrics/server.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fmt/format.h>
#include <array>
#include <cerrno>
#include <chrono>
#include <list>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "run/metrics/metrics.h"
#include "support/base/text.h"

namespace lakepact::metrics {
namespace {

// A further client takes the place of the oldest, so stalled ones need no timeout.
constexpr size_t kMostClients = 16;
constexpr size_t kLongestRequest = 16 << 10;
constexpr int kStopCheckMillis = 200;

using Address = std::shared_ptr<const addrinfo>;

class Socket {
 public:
  explicit Socket(int descriptor = -1) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket() {
    if (is_open()) ::close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

Address ParseAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string host(colon == std::string_view::npos ? "127.0.0.1" : text.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const int64_t port = ParseInt64(text.substr(colon + 1)).value_or(-1);
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (port < 0 || port > 65535 ||
      ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    throw Error(codes::kInvalidArgument, fmt::format("--metrics-port does not take \"{}\"", text),
                "give a port, such as 9464, or an IP address and a port, such as 0.0.0.0:9464");
  }
  return {found, ::freeaddrinfo};
}

// On failure, `errno` says why.
Socket Listen(const addrinfo& address) {
  Socket listener(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int on = 1;
  if (::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(listener.get(), address.ai_addr, address.ai_addrlen) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    return Socket();
  }
  return listener;
}

std::string UrlOf(const Socket& listener) {
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  auto* const address = reinterpret_cast<sockaddr*>(&bound);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getsockname(listener.get(), address, &size);
  ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return bound.ss_family == AF_INET6
             ? fmt::format("http://[{}]:{}/metrics", host.data(), port.data())
             : fmt::format("http://{}:{}/metrics", host.data(), port.data());
}

std::string ReplyTo(std::string_view request, const std::function<std::string()>& render) {
  const bool is_known =
      request.starts_with("GET /metrics ") || request.starts_with("GET /metrics?");
  const std::string body = is_known ? render() : "Only GET /metrics is served.\n";
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
      "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
      is_known ? "200 OK" : "404 Not Found", body.size(), body);
}

struct Client {
  // Reads or writes what it can without waiting. False once it is done with.
  bool Advance(const std::function<std::string()>& render) {
    if (unsent.empty()) {
      std::array<char, 4096> bytes{};
      const ssize_t count = ::recv(socket.get(), bytes.data(), bytes.size(), 0);
      if (count <= 0) return count < 0 && errno == EAGAIN;
      request.append(bytes.data(), count);
      if (!request.contains("\r\n\r\n")) return request.size() < kLongestRequest;
      unsent = ReplyTo(request, render);
    }
    const ssize_t count = ::send(socket.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    unsent.erase(0, count);
    return !unsent.empty();
  }

  Socket socket;
  std::string request;
  std::string unsent;
};

void Serve(const std::stop_token& stop, const addrinfo& address, Socket listener,
           const std::function<std::string()>& render) {
  std::list<Client> clients;
  while (!stop.stop_requested()) {
    if (!listener.is_open()) listener = Listen(address);
    std::vector<pollfd> waits = {{listener.get(), POLLIN, 0}};
    waits.reserve(clients.size() + 1);
    for (const Client& each : clients) {
      waits.push_back({each.socket.get(), each.unsent.empty() ? short{POLLIN} : short{POLLOUT}, 0});
    }
    if (::poll(waits.data(), waits.size(), kStopCheckMillis) <= 0) continue;
    clients.remove_if([&](Client& each) { return !each.Advance(render); });
    Socket accepted(::accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (accepted.is_open()) {
      clients.push_back({.socket = std::move(accepted)});
    } else if (errno != EAGAIN) {
      // Without a free descriptor the connection stays pending, and `poll` would return at once.
      std::this_thread::sleep_for(std::chrono::milliseconds(kStopCheckMillis));
    }
    if (clients.size() > kMostClients) clients.pop_front();
  }
}

}  // namespace

Server::Server(std::string_view address, std::function<std::string()> render,
               Diagnostics& findings) {
  Address parsed = ParseAddress(address);
  Socket listener = Listen(*parsed);
  if (listener.is_open()) {
    findings.Add({.code = codes::kMetricsServed,
                  .severity = Severity::kInfo,
                  .message = "the metrics are at " + UrlOf(listener)});
  } else {
    const std::string reason = std::generic_category().message(errno);
    findings.Add({.code = codes::kNoMetrics,
                  .severity = Severity::kWarning,
                  .message = fmt::format("cannot serve the metrics on {}: {}", address, reason),
                  .hint = "they are served as soon as the port is free"});
  }
  thread_ = std::jthread([parsed = std::move(parsed), listener = std::move(listener),
                          render = std::move(render)](const std::stop_token& stop) mutable {
    Serve(stop, *parsed, std::move(listener), render);
  });
}

}  // namespace lakepact::metrics
