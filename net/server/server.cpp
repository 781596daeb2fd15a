#include "server/server.hpp"

#include <stdexcept>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "server/fleet/controller.hpp"
#include "server/observe/dashboard/dashboard.hpp"
#include "server/observe/http_server.hpp"
#include "server/observe/recording/traffic_recorder.hpp"
#include "server/serving_epoch.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds maintenance_period{50};
/// When it hands over, for clients to read its last words. They can do without.
constexpr std::chrono::milliseconds time_to_send_the_rest{250};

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
  Parts(Rules first_rules, Settings given, const Log& given_log)
      : settings{std::move(given)},
        log{given_log},
        rules{std::move(first_rules)},
        listen_at_{guarded_address(settings.listen, settings.keys.guards_backends(),
                                   "a backend or admin key")} {
    if (!settings.storage.folder.empty())
      durable_ = open_sqlite_log(settings.storage, log, metrics_);
    load_certificate();
    if (!settings.http.empty()) open_http();
    if (!settings.record_file.empty())
      traffic_.emplace(settings.record_file, settings.recorded_columns, log);
    const Address bound = loop.listen(listen_at_, tls_, [this](std::unique_ptr<Stream> stream) {
      epoch->read_clocks();
      epoch->connections().add(std::move(stream));
    });
    address = bound.numeric().text();
    public_address = HostPort{settings.spawn.public_address, bound.numeric().port}.text();
    if (!settings.storage.cluster.empty())
      durable_ = open_nats_log(settings.storage, public_address);
    if (settings.runs_games()) open_controller(bound.numeric().port);
    storage_name_ =
        durable_ ? durable_->name() : "none: it keeps nothing, so all is lost when it stops";
    if (durable_) {
      be_absent(
          failure(Code::unavailable, "the server is reading its log", std::chrono::seconds{1}));
    } else {
      epoch.emplace(std::make_shared<State>(rules, host(), steady_now(), wall_us()),
                    [this] { wake(); });
      state().rules_text = state().file_text = settings.rules_text;
      begin_serving();
    }
  }

  void run() {
    if (durable_)
      commit_thread_.emplace(std::move(durable_), commit_hooks(), settings.storage, log, metrics_);
    // With a folder of its own, it has either recovered or failed before anybody is told to come.
    if (settings.storage.folder.empty()) announce();
    watch_the_wall_clock();
    tick_when_due();
    loop.every(maintenance_period, [this] { maintain(); });
    if (controller) hear_game_servers();
    loop.run();
    if (commit_thread_ && controller) controller->processes().leave_running();
    commit_thread_.reset();
    if (fault_) std::rethrow_exception(fault_);
    log.info("stopped");
  }

  // What is stored goes on under the next owner, so then nothing is withdrawn or stopped.
  void drain() {
    if (health_.is_draining.exchange(true)) return;
    epoch->read_clocks();
    log.info("draining");
    if (commit_thread_) {
      epoch->hand_over();
      send_the_rest_by_ = steady_now() + time_to_send_the_rest;
    } else {
      state().begin_draining();
      if (controller) controller->processes().stop_all(steady_now());
    }
    loop.at(steady_now() + settings.limits.drain_time, [this] { loop.stop(); });
    wake();
  }

  void load_certificate() {
    if (!settings.certificate_file.empty())
      tls_ = tls_for_server(settings.certificate_file, settings.certificate_key_file);
  }

  /// Rules that an administrator has sent stay, until the file changes.
  [[nodiscard]] std::optional<RulesError> follow_rules_file() {
    if (state().absence || state().file_text == settings.rules_text) return std::nullopt;
    epoch->read_clocks();
    return state().replace_rules(rules, settings.rules_text, State::Source::file);
  }

  [[nodiscard]] State& state() { return epoch->state(); }

  Settings settings;
  const Log& log;
  Rules rules;  ///< Those of the file.
  std::string address;
  std::string public_address;
  std::string controller_address;

 private:
  [[nodiscard]] State::Host host() {
    State::Host host{settings, log, metrics_, controller.get()};
    if (dashboard_) host.observers.push_back(&dashboard_->activity);
    if (traffic_) host.observers.push_back(&*traffic_);
    return host;
  }

  void open_http() {
    dashboard_.emplace(steady_now());
    const auto ask_dashboard = [this](PageRequest request) {
      const auto task =
          std::make_shared<std::packaged_task<PageReply()>>([this, request = std::move(request)] {
            epoch->read_clocks();
            return dashboard_->answer(state(), request, steady_now());
          });
      std::future<PageReply> reply = task->get_future();
      loop.post([task] { (*task)(); });
      return reply;
    };
    HttpServer::Certificate certificate;
    if (settings.http_has_tls)
      certificate = {settings.certificate_file, settings.certificate_key_file};
    http_.emplace(address_from(settings.http), std::move(certificate),
                  HttpServer::Sources{metrics_, health_, ask_dashboard});
  }

  // Game servers outlive a server that stores them, so they must find the next on the same port.
  void open_controller(std::uint16_t listening_port) {
    const std::string usual =
        HostPort{"127.0.0.1", durable_ ? listening_port : std::uint16_t{0}}.text();
    controller = std::make_unique<Controller>(
        guarded_address(settings.controller.empty() ? usual : settings.controller,
                        settings.keys.guards_game_servers(), "a game-server key"),
        settings, log, metrics_);
    controller_address = controller->socket().address().numeric().text();
  }

  void announce() {
    if (std::exchange(is_announced_, true)) return;
    log.info("listening", {{"address", address},
                           {"http", http_ ? http_->address().text() : ""},
                           {"controller", controller_address},
                           {"storage", storage_name_}});
    if (!settings.storage.cluster.empty() && !settings.spawn.command.empty() &&
        settings.spawn.advertised_controller.empty())
      log.warn("no_advertise", {{"reason", "spawned game servers will not find the next owner"}});
    if (!listen_at_.is_loopback() && !tls_)
      log.warn("no_tls", {{"reason", "keys cross the network in the clear"}});
    if (http_ && !address_from(settings.http).is_loopback() && !settings.http_has_tls &&
        settings.keys.guards_backends())
      log.warn("no_tls", {{"reason", "the dashboard's key crosses the network in the clear"}});
  }

  [[nodiscard]] CommitThread::Hooks commit_hooks() {
    const auto on_loop = [this](auto step) {
      return [this, step](auto... news) {
        loop.post([this, step, news...] {
          step(news...);
          if (!fault_) announce();
          wake();
        });
      };
    };
    return {.make_journal =
                [first = rules, text = settings.rules_text, host = host()] {
                  return std::make_unique<StateJournal>(first, text, host);
                },
            .on_owner = on_loop(
                [this](const std::shared_ptr<StateJournal>& journal) { take_over(journal); }),
            .on_committed = on_loop([this] { epoch->note_committed(); }),
            .on_absent = on_loop([this](const wire::Outcome& cause) { be_absent(cause); }),
            .on_unreadable = on_loop([this](const std::exception_ptr& fault) {
              fault_ = fault;
              loop.stop();
            })};
  }

  void take_over(const std::shared_ptr<StateJournal>& journal) {
    if (health_.is_draining) return;
    if (controller) controller->begin(journal->state);
    epoch.emplace(journal, *commit_thread_, [this] { wake(); });
    if (const auto error = follow_rules_file())
      log.error("reload_failed", {{"what", "rules"}, {"reason", error->message}});
    begin_serving();
    log.info("owner", {{"storage", storage_name_},
                       {"epoch", state().epochs.present},
                       {"tickets", state().matchmaker().counts().tickets}});
  }

  void begin_serving() {
    if (controller && !epoch->is_stored()) controller->begin(state());
    state().measure();
    health_.is_serving = true;
    metrics_.is_owner.Set(1);
  }

  /// An empty state stands in, and turns every hello away.
  void be_absent(const wire::Outcome& cause) {
    if (!epoch || epoch->is_stored()) {
      if (controller) controller->end();
      epoch.emplace(std::make_shared<State>(Rules::defaults(), State::Host{settings, log, metrics_},
                                            steady_now(), 0),
                    [this] { wake(); });
    }
    state().absence = cause;
    state().measure();
    health_.is_serving = false;
    metrics_.is_owner.Set(0);
  }

  /// All that leaves the server does so in a turn.
  void wake() {
    if (std::exchange(has_turn_coming_, true)) return;
    loop.post([this] {
      has_turn_coming_ = false;
      epoch->read_clocks();
      epoch->turn();
      if (controller) controller->transmit(epoch->commits());
      if (is_handing_over()) finish_handing_over();
    });
  }

  [[nodiscard]] bool is_handing_over() const { return commit_thread_ && health_.is_draining; }

  // It looks again after each pause, as new rules may have another interval.
  void tick_when_due() {
    epoch->read_clocks();
    const Time now = steady_now();
    const Duration interval = state().matchmaker().rules().tick_interval;
    if (now >= next_tick(interval)) {
      if (!state().absence) state().tick();
      ticked_at_ = now;
      tick_time_ = steady_now() - now;
      metrics_.tick_seconds.Observe(seconds_of(tick_time_));
      if (dashboard_) dashboard_->activity.note_tick(tick_time_);
      wake();
    }
    loop.at(std::min(next_tick(interval), now + maintenance_period), [this] { tick_when_due(); });
  }

  // A tick that overruns is followed by a pause half as long, so that requests are still served.
  [[nodiscard]] Time next_tick(Duration interval) const {
    return ticked_at_ + std::max(interval, tick_time_ + tick_time_ / 2);
  }

  void maintain() {
    epoch->read_clocks();
    health_.turned_at = steady_now();
    watch_the_wall_clock();
    if (!is_handing_over()) {
      if (controller) controller->maintain();
      state().maintain();
      if (health_.is_draining) finish_draining();
    }
    if (dashboard_) dashboard_->activity.measure(steady_now(), state().hub);
    if (traffic_) traffic_->flush();
    epoch->connections().cut_the_slow();
    wake();
  }

  // The two readings of the steady clock keep a stall between them from passing for a step.
  void watch_the_wall_clock() {
    using std::chrono::milliseconds;
    const Time before = steady_now();
    const Duration ahead = std::chrono::microseconds{wall_us()} - before.time_since_epoch();
    if (steady_now() - before > milliseconds{100}) return;
    const Duration step = ahead - std::exchange(wall_ahead_, ahead).value_or(ahead);
    if (std::chrono::abs(step) <= std::chrono::seconds{1}) return;
    metrics_.clock_steps.Increment();
    log.warn("clock_stepped", {{step > Duration{} ? "forward_ms" : "back_ms",
                                std::chrono::round<milliseconds>(std::chrono::abs(step)).count()}});
  }

  void finish_handing_over() {
    if (epoch->is_committed() &&
        (epoch->connections().has_sent_all() || steady_now() >= send_the_rest_by_))
      loop.stop();
  }

  void finish_draining() {
    const bool has_children = controller && controller->processes().size() > 0;
    if (has_children || state().matchmaker().counts().tickets > 0 ||
        state().subscriptions.oldest_needed() < state().events.end())
      return;
    epoch->connections().end_all(failure(Code::shutting_down, "the server is shutting down"));
    if (epoch->connections().has_sent_all()) loop.stop();
  }

  void hear_game_servers() {
    if (is_handing_over()) return;
    epoch->read_clocks();
    const bool may_have_more = controller->receive();
    wake();
    if (may_have_more) return loop.post([this] { hear_game_servers(); });
    loop.when_readable(controller->socket().descriptor(), [this] { hear_game_servers(); });
  }

  const Address listen_at_;
  Metrics metrics_;
  Health health_;
  std::optional<Dashboard> dashboard_;
  std::optional<TrafficRecorder> traffic_;
  std::shared_ptr<Tls> tls_;
  std::unique_ptr<DurableLog> durable_;  // Until the commit thread has it.
  std::string storage_name_;
  std::exception_ptr fault_;
  bool is_announced_ = false;
  bool has_turn_coming_ = false;
  Time ticked_at_ = steady_now();
  Duration tick_time_{};
  Time send_the_rest_by_{};
  std::optional<Duration> wall_ahead_;  // Of the steady clock.

 public:
  // Each uses those before it.
  std::unique_ptr<Controller> controller;
  Loop loop;
  std::optional<ServingEpoch> epoch;

 private:
  std::optional<CommitThread> commit_thread_;
  std::optional<HttpServer> http_;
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

void Server::introduce(const Server& sibling) {
  parts_->settings.other_shards[sibling.parts_->settings.storage.shard] =
      sibling.parts_->public_address;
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

void Server::replace_rules(Rules rules, std::string text) {
  std::swap(parts_->rules, rules);
  std::swap(parts_->settings.rules_text, text);
  if (const auto error = parts_->follow_rules_file()) {
    parts_->rules = std::move(rules);
    parts_->settings.rules_text = std::move(text);
    throw std::invalid_argument{error->message};
  }
}

void Server::replace_keys(AccessKeys keys) {
  AccessKeys& present = parts_->settings.keys;
  if ((present.guards_backends() && !keys.guards_backends()) ||
      (present.guards_game_servers() && !keys.guards_game_servers()))
    throw std::invalid_argument{"the new keys would leave a socket without any"};
  present = std::move(keys);
  parts_->epoch->connections().review_keys();
  if (parts_->controller) parts_->controller->review_keys();
  parts_->log.info("keys_replaced");
}

void Server::reload_certificate() {
  parts_->load_certificate();
}

}  // namespace muster::net
