// From a match to its players' assignments, through a real server and UDP on loopback.

#include <algorithm>
#include <deque>
#include <filesystem>
#include <thread>

#include <poll.h>

#include "harness.hpp"
#include "muster/client.hpp"
#include "muster/game_server.hpp"
#include "server/background_server.hpp"

namespace muster::bench {
namespace {

using namespace std::chrono_literals;

/// Game servers on the library, all on one thread.
class WarmFleet {
 public:
  WarmFleet(const std::string& controller, std::size_t size) {
    while (servers_.size() < size) {
      servers_.emplace_back(GameServerOptions{.controller = controller}).ready();
      sockets_.push_back({servers_.back().descriptor(), POLLIN, 0});
    }
    thread_ = std::jthread{[this](const std::stop_token& stop) {
      while (!stop.stop_requested()) step();
    }};
  }

 private:
  void step() {
    const bool is_quiet = poll(sockets_.data(), sockets_.size(), 5) == 0;
    for (std::size_t at = 0; at < servers_.size(); ++at) {
      if (is_quiet || sockets_[at].revents != 0) servers_[at].poll();
    }
  }

  std::deque<GameServer> servers_;
  std::vector<pollfd> sockets_;
  std::jthread thread_;
};

class Backend {
 public:
  explicit Backend(const net::Settings& settings)
      : server{{.tick_interval = 10ms, .modes = {{.name = "1v1", .lobby = {.ready_check = false}}}},
               settings} {
    std::ignore = client_.call(wire::Subscribe{"bench"});
  }

  void await_idle(std::size_t instances) {
    for (int step = 0; step < 10'000; ++step) {
      for (const wire::Metric& metric : client_.call(wire::GetStatus{}).value().metrics) {
        if (metric.name == "muster_idle_instances" &&
            metric.value >= static_cast<double>(instances))
          return;
      }
      std::this_thread::sleep_for(2ms);
    }
  }

  /// Seconds from the first match to the last assignment, by the times of their events. Negative if
  /// some never came.
  double assign(std::size_t matches) {
    wire::Enqueue request;
    while (request.tickets.size() < 2 * matches)
      request.tickets.push_back({{}, {"1v1"}, {{PlayerId{request.tickets.size() + 1}, 1500}}});
    std::ignore = client_.call(request);
    std::uint64_t first_us = 0;
    std::size_t assigned = 0;
    for (int step = 0; step < 10'000; ++step) {
      for (const wire::Event& event : client_.next_events(2ms).value().events) {
        if (first_us == 0) first_us = event.time_us;
        if (std::holds_alternative<wire::Assignment>(event.body) && ++assigned == 2 * matches)
          return static_cast<double>(event.time_us - first_us) / 1e6;
      }
    }
    return -1;
  }

  net::BackgroundServer server;

 private:
  Client client_ = Client::connect({server.address()}).value();
};

void time_assignments(benchmark::State& state, bool is_warm) {
  const auto matches = static_cast<std::size_t>(state.range(0));
  net::Settings settings{.controller = "127.0.0.1:0", .limits = {.drain_time = 1ms}};
  if (!is_warm)
    settings.spawn.command = {
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("muster"), "instance",
        "--log-level", "error"};
  for ([[maybe_unused]] const auto iteration : state) {
    Backend backend{settings};
    const WarmFleet fleet{backend.server.controller_address(), is_warm ? matches : 0};
    backend.await_idle(is_warm ? matches : 0);
    const double taken = backend.assign(matches);
    if (taken < 0) return fail(state, "a match got no assignment");
    state.SetIterationTime(taken);
  }
  state.counters["matches_per_second"] = {static_cast<double>(matches),
                                          benchmark::Counter::kIsIterationInvariantRate};
}

void few_iterations(benchmark::internal::Benchmark* benchmark) {
  benchmark->Apply(timed_by_hand)->ArgName("matches")->Iterations(10);
}

BENCHMARK_CAPTURE(time_assignments, warm, true)
    ->Name("assign/warm")
    ->Apply(few_iterations)
    ->Arg(1)
    ->Arg(500);
BENCHMARK_CAPTURE(time_assignments, cold, false)
    ->Name("assign/cold")
    ->Apply(few_iterations)
    ->Arg(1)
    ->Arg(20);

}  // namespace
}  // namespace muster::bench
