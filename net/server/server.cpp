#include "server/server.hpp"

#include <stdexcept>
#include <utility>

#include "controller/controller.hpp"
#include "monitoring/http_server.hpp"
#include "server/connections.hpp"
#include "system/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds housekeeping_period{50};

Address address_from(const std::string& text) {
  return resolve(HostPort::parse(text)).front();
}

Address guarded_address(const std::string& text, bool has_key, const std::string& kind_of_key) {
  const Address address = address_from(text);
  if (address.is_loopback() || has_key) return address;
  throw std::invalid_argument{text + " is not a loopback address, so it needs " + kind_of_key};
}

}  // namespace

class Server::Parts {
 public:
  Parts(const Rules& rules, Settings given, const Log& log)
      : settings{std::move(given)},
        listen_at{guarded_address(settings.listen, settings.keys.guards_backends(),
                                  "a backend or admin key")},
        controller{make_controller(log)},
        state{rules, {settings, log, metrics, controller.get()}, steady_now(), epoch} {
    load_certificate();
    if (!settings.http.empty()) http_.emplace(address_from(settings.http), metrics, health_);
    address = loop.listen(listen_at, tls_,
                          [this](std::unique_ptr<Stream> stream) {
                            read_clocks();
                            connections.add(std::move(stream));
                          })
                  .numeric()
                  .text();
    if (controller) controller_address = controller->socket().address().numeric().text();
  }

  void run() {
    state.log.info("listening", {{"address", address},
                                 {"http", http_ ? http_->address().text() : ""},
                                 {"controller", controller_address},
                                 {"epoch", epoch},
                                 {"storage", "none: all is lost when it stops"}});
    if (!listen_at.is_loopback() && !tls_)
      state.log.warn("no_tls", {{"reason", "keys cross the network in the clear"}});
    tick_when_due();
    loop.every(housekeeping_period, [this] { keep_house(); });
    if (controller) hear_game_servers();
    loop.run();
    state.log.info("stopped");
  }

  void drain() {
    if (health_.is_draining.exchange(true)) return;
    read_clocks();
    state.log.info("draining");
    state.begin_draining();
    if (controller) controller->processes().stop_all(state.now);
    loop.at(state.now + settings.limits.drain_time, [this] { loop.stop(); });
    wake();
  }

  void load_certificate() {
    if (!settings.certificate_file.empty())
      tls_ = tls_for_server(settings.certificate_file, settings.certificate_key_file);
  }

  /// Each callback of the loop does, once.
  void read_clocks() {
    state.now = steady_now();
    state.wall_us = wall_us();
  }

  /// All that leaves for backends does so in a turn.
  void wake() {
    if (std::exchange(has_turn_coming_, true)) return;
    loop.post([this] {
      has_turn_coming_ = false;
      read_clocks();
      connections.turn();
    });
  }

  Settings settings;
  const std::uint64_t epoch = wall_us();
  const Address listen_at;
  Metrics metrics;
  const std::unique_ptr<Controller> controller;
  State state;
  Loop loop;
  Connections connections{state, [this] { wake(); }};
  std::string address;
  std::string controller_address;

 private:
  std::unique_ptr<Controller> make_controller(const Log& log) {
    if (!settings.runs_games()) return nullptr;
    const std::string where = settings.controller.empty() ? "127.0.0.1:0" : settings.controller;
    return std::make_unique<Controller>(
        guarded_address(where, settings.keys.guards_game_servers(), "a game-server key"), epoch,
        settings, log, metrics);
  }

  // It looks again after each pause, as new rules may have another interval.
  void tick_when_due() {
    read_clocks();
    const Duration interval = state.matchmaker().rules().tick_interval;
    if (state.now >= next_tick(interval)) {
      state.tick();
      ticked_at_ = state.now;
      tick_time_ = steady_now() - state.now;
      metrics.tick_seconds.Observe(std::chrono::duration<double>{tick_time_}.count());
      wake();
    }
    loop.at(std::min(next_tick(interval), state.now + housekeeping_period),
            [this] { tick_when_due(); });
  }

  // A tick that overruns is followed by a pause half as long, so that requests are still served.
  [[nodiscard]] Time next_tick(Duration interval) const {
    return ticked_at_ + std::max(interval, tick_time_ + tick_time_ / 2);
  }

  void keep_house() {
    read_clocks();
    health_.turned_at = state.now;
    if (controller) controller->keep_house(state);
    state.keep_house();
    connections.cut_the_slow();
    if (state.is_draining) finish_draining();
    wake();
  }

  void finish_draining() {
    const bool has_children = controller && controller->processes().size() > 0;
    if (has_children || state.subscriptions.oldest_needed() < state.events.end()) return;
    connections.end_all(*state.objection_to_tickets());
    if (connections.has_sent_all()) loop.stop();
  }

  void hear_game_servers() {
    read_clocks();
    const bool may_have_more = controller->receive(state);
    wake();
    if (may_have_more) return loop.post([this] { hear_game_servers(); });
    loop.when_readable(controller->socket().descriptor(), [this] { hear_game_servers(); });
  }

  Health health_;
  std::optional<HttpServer> http_;
  std::shared_ptr<Tls> tls_;
  bool has_turn_coming_ = false;
  Time ticked_at_ = steady_now();
  Duration tick_time_{};
};

Server::Server(const Rules& rules, Settings settings, const Log& log)
    : parts_{std::make_unique<Parts>(rules, std::move(settings), log)} {}

Server::~Server() = default;

const std::string& Server::address() const {
  return parts_->address;
}

const std::string& Server::controller_address() const {
  return parts_->controller_address;
}

Loop& Server::loop() {
  return parts_->loop;
}

void Server::run() {
  parts_->run();
}

void Server::drain() {
  parts_->drain();
}

void Server::replace_rules(Rules rules) {
  parts_->read_clocks();
  if (const auto error = parts_->state.replace_rules(std::move(rules)))
    throw std::invalid_argument{error->message};
}

void Server::replace_keys(AccessKeys keys) {
  AccessKeys& present = parts_->settings.keys;
  if ((present.guards_backends() && !keys.guards_backends()) ||
      (present.guards_game_servers() && !keys.guards_game_servers()))
    throw std::invalid_argument{"the new keys would leave a socket without any"};
  present = std::move(keys);
  parts_->connections.review_keys();
  if (parts_->controller) parts_->controller->review_keys();
  parts_->state.log.info("keys_replaced");
}

void Server::reload_certificate() {
  parts_->load_certificate();
}

}  // namespace muster::net
