// Single tickets as JSON, through a real server on loopback. Each has a UUID and an idempotency
// key, and each connection waits for one response before it sends the next request.

#include <array>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/platform/socket.hpp"
#include "harness.hpp"
#include "server/background_server.hpp"

namespace muster::bench {
namespace {

constexpr std::size_t api_connections = 32;
constexpr std::size_t api_requests = 60'000;

class HttpLoad {
 public:
  explicit HttpLoad(const std::string& address)
      : server_{net::resolve(net::HostPort::parse(address)).front()} {}

  /// They get every event, and are read as fast as the requests leave time for.
  [[nodiscard]] bool open_streams(std::size_t count) {
    while (streams_.size() < count) {
      if (!open(streams_) ||
          !send_all(streams_.back().fd, "GET /v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n"))
        return false;
    }
    return true;
  }

  /// False unless each gets a 201.
  [[nodiscard]] bool post_tickets() {
    while (posters_.size() < api_connections) {
      if (!open(posters_) || !post(posters_.back().fd)) return false;
    }
    for (std::size_t answered = 0; answered < api_requests;) {
      if (poll(posters_.data(), posters_.size(), 10'000) <= 0) return false;
      for (const pollfd& each : posters_) {
        if (each.revents == 0) continue;
        // On loopback, so short a response comes in one piece.
        const std::string_view response = receive(each.fd);
        if (!response.starts_with("HTTP/1.1 201") || !response.ends_with("}\n")) return false;
        if (sent_ < api_requests && !post(each.fd)) return false;
        if (++answered % 16 == 0 && !streams_.empty())
          streamed_bytes += receive(streams_[answered / 16 % streams_.size()].fd).size();
      }
    }
    return true;
  }

  std::size_t streamed_bytes = 0;

 private:
  bool open(std::vector<pollfd>& group) {
    const int descriptor = sockets_.emplace_back(server_, SOCK_STREAM).descriptor();
    std::ignore = connect(descriptor, server_.data(), server_.size);
    pollfd connected{descriptor, POLLOUT, 0};
    group.push_back({descriptor, POLLIN, 0});
    return poll(&connected, 1, 10'000) == 1 && connected.revents == POLLOUT;
  }

  static bool send_all(int descriptor, std::string_view bytes) {
    return send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  }

  std::string_view receive(int descriptor) {
    const ssize_t size = recv(descriptor, buffer_.data(), buffer_.size(), 0);
    return {buffer_.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
  }

  bool post(int descriptor) {
    const std::string id = fmt::format("{:08x}-0000-4000-8000-{:012x}", random_() >> 32U, ++sent_);
    const std::string body = fmt::format(
        R"({{"mode":"1v1","players":[{{"id":"{}","rating":{:.0f}}}]}})", id, rating_(random_));
    return send_all(
        descriptor,
        fmt::format(
            "POST /v1/tickets HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            "Idempotency-Key: {}\r\nContent-Length: {}\r\n\r\n{}",
            id, body.size(), body));
  }

  net::Address server_;
  std::deque<net::Socket> sockets_;
  std::vector<pollfd> posters_;
  std::vector<pollfd> streams_;
  std::mt19937_64 random_{1};
  std::normal_distribution<double> rating_{1500, 300};
  std::size_t sent_ = 0;
  std::array<char, 65536> buffer_{};
};

void time_api(benchmark::State& state) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);

  for ([[maybe_unused]] const auto iteration : state) {
    const net::BackgroundServer server{
        {.tick_interval = std::chrono::milliseconds{100}, .modes = {{.name = "1v1"}}},
        {.limits = {.drain_time = std::chrono::milliseconds{1}},
         .threads = 1,
         .api = "127.0.0.1:0"}};
    HttpLoad load{server.api_address()};
    bool has_worked = load.open_streams(static_cast<std::size_t>(state.range(0)));
    state.SetIterationTime(seconds_of([&] { has_worked = has_worked && load.post_tickets(); }));
    if (!has_worked) return fail(state, "a request got no 201");
    state.counters["streamed_mb"] = static_cast<double>(load.streamed_bytes) / 1e6;
  }
  state.counters["requests_per_second"] = {api_requests,
                                           benchmark::Counter::kIsIterationInvariantRate};
}

BENCHMARK(time_api)
    ->Name("api/tickets")
    ->Apply(timed_by_hand)
    ->ArgName("streams")
    ->Arg(0)
    ->Arg(1000)
    ->Iterations(1);

}  // namespace
}  // namespace muster::bench
