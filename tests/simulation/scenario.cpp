#include "simulation/scenario.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "muster/rules_toml.hpp"
#include "server/server.hpp"
#include "simulation/backend.hpp"
#include "simulation/platform.hpp"

namespace muster::simulation {
namespace {

constexpr std::string_view rules_text = R"(
tick_seconds = 0.5
[penalties]
cooldown_seconds = 5
cooldown_growth = 2
[instances]
spawn_seconds = 6
[defaults]
max_wait_seconds = 20
recent_opponent_seconds = 2
[modes.duel]
lobby = { join_seconds = 10, rejoin_seconds = 5 }
[modes.teams]
team_size = 2
lobby = { join_seconds = 10, rejoin_seconds = 5, missing = "replace", replace_seconds = 4, backfill = true }
[modes.coop]
team_size = 4
team_count = 1
min_players = 1
short_handed_after_seconds = 2
lobby = { join_seconds = 10, rejoin_seconds = 5, drop_in = true }
)";

constexpr std::chrono::seconds time_with_faults{45};
/// A finished game waits 30 s for its result to be heard, so no outage may last that long.
constexpr std::chrono::seconds longest_stall{18};

struct Node {
  int number = 0;
  Machine machine{};
  Process* process = nullptr;
  net::Server* server = nullptr;
};

/// One or two nodes of a shard, two backends, and one fault after another.
class Scenario {
 public:
  explicit Scenario(Tally& tally) : tally_{tally} {
    for (int number = world().one_in(4) ? 1 : 0; number < 2; ++number) nodes_.push_back({number});
    for (const std::uint64_t first_player : {100U, 200U})
      backends_.emplace_back(first_player, fleet_, tally);
    spawned_program = [this](const std::vector<std::string>& variables) { fleet_.run(variables); };
    world().on_log = [this](const Process& process, std::string_view event) {
      tally_.add(event);
      if (event == "owner") owner_ = &*std::ranges::find(nodes_, &process, &Node::process);
    };
    world().start_process("operator", elsewhere_, [this] { run(); });
  }

 private:
  void run() {
    for (Node& node : nodes_) start(node);
    std::vector<Process*> clients;
    clients.reserve(backends_.size());
    for (Backend& backend : backends_)
      clients.push_back(
          &world().start_process(fmt::format("backend {}", clients.size() + 1), elsewhere_,
                                 [&backend] { backend.run("127.0.0.1:7600,127.0.0.1:7601"); }));
    for (const Time end = world().now() + time_with_faults; world().now() < end;) {
      for (const Time next = world().now() + world().between(3s, 8s); world().now() < next;)
        be_calm();
      inject_a_fault();
    }
    for (Backend& backend : backends_) backend.close();
    for (const Time end = world().now() + 180s; std::ranges::any_of(clients, &Process::is_alive);
         be_calm())
      world().require(world().now() < end, "the backends' books do not close");
    wait_for([&] { return fleet_.running() == 0; }, 60s, "a game server is left running");
    World::finish();
  }

  void start(Node& node) {
    node.process =
        &world().start_process(fmt::format("node {}", node.number), node.machine, [this, &node] {
          const net::Log log{net::Log::Level::info};
          net::Server server{rules_, settings_for(node), log};
          node.server = &server;
          server.run();
        });
    world().sleep(1ms);
  }

  static net::Settings settings_for(const Node& node) {
    const auto first_port = static_cast<std::uint16_t>(7700 + 100 * node.number);
    return {.listen = fmt::format("127.0.0.1:760{}", node.number),
            .spawn = {.command = {"game"},
                      .first_port = first_port,
                      .last_port = static_cast<std::uint16_t>(first_port + 99),
                      .advertised_controller = "127.0.0.1:7600,127.0.0.1:7601"},
            .storage = {.cluster = "simulated", .shard = "all", .log_bytes = 8192},
            .rules_text = std::string{rules_text},
            .threads = 1};
  }

  static void wait_for(const std::function<bool()>& is_so, Duration most,
                       const std::string& fault) {
    for (const Time end = world().now() + most; !is_so(); world().sleep(100ms))
      world().require(world().now() < end, fault);
  }

  // The next comes only once every backend has been served again.
  void inject_a_fault() {
    using Fault = std::pair<std::string_view, void (Scenario::*)(Node&)>;
    static constexpr auto all = std::to_array<Fault>({{"sigterm", &Scenario::terminate},
                                                      {"sigkill", &Scenario::kill},
                                                      {"sigstop", &Scenario::stop},
                                                      {"hung_loop", &Scenario::hang},
                                                      {"clock_step", &Scenario::step_clock},
                                                      {"lossy_network", &Scenario::lose_datagrams},
                                                      {"reset_connections", &Scenario::reset},
                                                      {"nats_down", &Scenario::stop_nats},
                                                      {"nats_flaky", &Scenario::upset_nats},
                                                      {"failing_fleet", &Scenario::break_fleet},
                                                      {"crashed_game", &Scenario::crash_game}});
    const auto& [name, inject] = all.at(world().below(all.size()));
    Node& node = world().one_in(5) ? nodes_[world().below(nodes_.size())] : *owner_;
    world().tell(fmt::format("fault: {}, node {}", name, node.number));
    tally_.add(name);
    (this->*inject)(node);
    const Time end = world().now();
    const auto is_served = [end](const Backend& backend) { return backend.served_at > end; };
    wait_for([&] { return std::ranges::all_of(backends_, is_served); }, 20s, "nobody serves");
  }

  void be_calm() {
    world().sleep(250ms);
    for (Backend& backend : backends_) backend.calm_for += 250ms;
  }

  void restart(Node& node) {
    world().sleep(world().between(0s, 3s));
    start(node);
  }

  void terminate(Node& node) {
    node.server->loop().post([&node] { node.server->drain(); });
    wait_for([&] { return !node.process->is_alive; }, 3s, "a node does not hand over at once");
    restart(node);
  }

  void kill(Node& node) {
    World::end_process(*node.process);
    restart(node);
  }

  void stop(Node& node) {
    std::vector<Fiber*> fibers;
    const bool stops_all = world().one_in(3);
    for (const Node& one : nodes_) {
      if (stops_all || &one == &node)
        std::ranges::copy(one.process->fibers, std::back_inserter(fibers));
    }
    hold(fibers, world().between(1s, longest_stall));
  }

  // With a standby, it can go on for longer than any game would survive.
  void hang(Node& node) {
    hold({node.process->fibers.front()},
         world().between(1s, nodes_.size() == 1 ? longest_stall : 45s));
  }

  static void hold(const std::vector<Fiber*>& fibers, Duration time) {
    for (Fiber* fiber : fibers) world().hold(*fiber, true);
    world().sleep(time);
    for (Fiber* fiber : fibers) world().hold(*fiber, false);
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): they stand in one table.

  void step_clock(Node& node) {
    const Duration step = world().one_in(2) ? 45s : 1h;
    node.machine.clock_ahead += world().one_in(2) ? step : -step;
  }

  void lose_datagrams(Node& /*any*/) {
    faults.lossy_until = world().now() + 2s;
    world().sleep(2s);
  }

  void reset(Node& /*any*/) { reset_connections(); }

  void stop_nats(Node& /*any*/) {
    faults.nats_down_until = world().now() + world().between(100ms, 8s);
    world().sleep(faults.nats_down_until - world().now());
  }

  // NOLINTEND(readability-convert-member-functions-to-static)

  // A node that has just started knows least about what the log should hold.
  void upset_nats(Node& node) {
    faults.nats_flaky_until = world().now() + 8s;
    world().sleep(world().between(0s, 1s));
    if (!world().one_in(3)) kill(node);
    world().sleep(faults.nats_flaky_until - world().now());
  }

  void break_fleet(Node& /*any*/) {
    fleet_.failing_until = world().now() + world().between(3s, 40s);
  }
  void crash_game(Node& /*any*/) { fleet_.crash_one(); }

  Tally& tally_;
  const Rules rules_ = parse_rules(rules_text).value();
  Machine elsewhere_;
  std::vector<Node> nodes_;
  Node* owner_ = nullptr;
  Fleet fleet_;
  std::deque<Backend> backends_;
};

}  // namespace

void play_seed(std::uint64_t seed, bool is_verbose, Tally& tally) {
  World whole{seed, is_verbose};
  const Scenario scenario{tally};
  whole.run();
}

}  // namespace muster::simulation
