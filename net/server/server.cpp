#include "server/server.hpp"

#include <stdexcept>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "server/addresses.hpp"
#include "server/fleet/agones/agones_allocator.hpp"
#include "server/fleet/controller.hpp"
#include "server/observe/monitor.hpp"
#include "server/observe/recording/traffic_recorder.hpp"
#include "server/serving_epoch.hpp"
#include "server/storage/sqlite_archive.hpp"
#include "server/tick_schedule.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds maintenance_period{50};
constexpr std::chrono::microseconds shortest_pause{250};
/// Of a tick. With their events and history, so many take about a millisecond.
constexpr std::size_t tickets_in_a_part = 1024;
/// When it hands over, for clients to read its last words. They can do without.
constexpr std::chrono::milliseconds time_to_send_the_rest{250};

constexpr std::size_t most_monitor_connections = 256;

std::unique_ptr<Fleet> fleet_for(const Settings& settings, std::uint16_t listening_port,
                                 const Log& log, Metrics& metrics) {
  if (!settings.runs_games()) return nullptr;
  if (settings.allocator == AllocatorKind::backend) return std::make_unique<BackendAllocator>();
  if (settings.allocator == AllocatorKind::agones)
    return std::make_unique<AgonesAllocator>(settings);
  return std::make_unique<Controller>(controller_address_for(settings, listening_port), settings,
                                      log, metrics);
}

}  // namespace

class Server::Parts {
 public:
  Parts(Rules first_rules, Settings given, const Log& given_log)
      : settings{std::move(given)}, log{given_log}, rules{std::move(first_rules)} {
    const Address listen_at = address_for_backends(settings.listen, settings.keys);
    if (!settings.storage.folder.empty()) {
      durable_ = open_sqlite_log(settings.storage, log, metrics_);
      archive_.emplace(settings.storage.folder, log);
    }
    load_certificate();
    if (!settings.http.empty()) open_monitor();
    if (!settings.record_file.empty())
      traffic_.emplace(settings.record_file, settings.recorded_columns, log);

    const HostPort bound = listen(listen_at, &ServingEpoch::add);
    address = bound.text();
    public_address = HostPort{settings.spawn.public_address, bound.port}.text();
    const std::string public_api = settings.api.empty() ? "" : open_api();
    if (!settings.storage.cluster.empty())
      durable_ = open_nats_log(settings.storage, {public_address, public_api});
    fleet = fleet_for(settings, bound.port, log, metrics_);
    if (fleet) controller_address = fleet->address();
    storage_name_ =
        durable_ ? durable_->name() : "none: it keeps nothing, so all is lost when it stops";
    if (durable_) {
      be_absent(
          failure(Code::unavailable, "the server is reading its log", std::chrono::seconds{1}));
    } else {
      epoch.emplace(std::make_shared<State>(rules, host(), steady_now(), wall_us()), waker());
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
    if (fleet) fleet->listen(loop, [this](const auto& step) { enter(step); });
    loop.run();
    if (commit_thread_ && processes() != nullptr) processes()->leave_running();
    if (archive_) archive_->close();  // The last connection to close tidies the files.
    commit_thread_.reset();
    if (fault_) std::rethrow_exception(fault_);
    log.info("stopped");
  }

  // What is stored goes on under the next owner, so then nothing is withdrawn or stopped.
  void drain() {
    if (std::exchange(is_draining_, true)) return;
    epoch->read_clocks();
    log.info("draining");
    if (commit_thread_) {
      epoch->hand_over();
      send_the_rest_by_ = steady_now() + time_to_send_the_rest;
    } else {
      state().begin_draining();
      if (processes() != nullptr) processes()->stop_all(steady_now());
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
  std::string api_address;

 private:
  [[nodiscard]] State::Host host() {
    State::Host host{settings, log, metrics_, fleet.get()};
    if (monitor_) host.observers.push_back(&monitor_->dashboard.activity);
    if (traffic_) host.observers.push_back(&*traffic_);
    if (archive_) host.archive = &*archive_;
    return host;
  }

  [[nodiscard]] Processes* processes() const { return fleet ? fleet->processes() : nullptr; }

  [[nodiscard]] ServingEpoch::Waker waker() {
    return {[this] { wake(); }, [this](Time time) { loop.at(time, [this] { wake(); }); }};
  }

  HostPort listen(const Address& where, void (ServingEpoch::*add)(std::unique_ptr<Stream>)) {
    const auto on_accepted = [this, add](std::unique_ptr<Stream> stream) {
      epoch->read_clocks();
      (*epoch.*add)(std::move(stream));
    };
    return loop.listen(where, tls_, on_accepted).numeric();
  }

  /// Returns the URL that a standby sends clients to.
  std::string open_api() {
    const HostPort bound =
        listen(address_for_backends(settings.api, settings.keys), &ServingEpoch::add_to_api);
    api_address = bound.text();
    return (tls_ ? "https://" : "http://") +
           HostPort{settings.spawn.public_address, bound.port}.text();
  }

  void open_monitor() {
    const Address where = address_from(settings.http);
    monitor_.emplace(
        where, [this]() -> State& { return state(); }, steady_now());
    monitor_connections_.emplace(
        *monitor_,
        HttpConnections::Limits{most_monitor_connections, 0, settings.limits.hello_time,
                                settings.limits.stall_time},
        waker().soon);
    const auto on_accepted = [this](std::unique_ptr<Stream> stream) {
      monitor_connections_->add(std::move(stream));
    };
    monitor_address_ =
        loop.listen(where, settings.http_has_tls ? tls_ : no_tls_, on_accepted).numeric().text();
  }

  void announce() {
    if (std::exchange(is_announced_, true)) return;
    log.info("listening", {{"address", address},
                           {"api", api_address},
                           {"http", monitor_address_},
                           {"controller", controller_address},
                           {"storage", storage_name_},
                           {"threads", settings.threads}});
    warn_of_exposure(settings, log);
  }

  [[nodiscard]] CommitThread::Hooks commit_hooks() {
    const auto on_loop = [this](auto step) {
      return [this, step](const auto&... news) {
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
            .on_absent = on_loop([this](const wire::Outcome& cause, const std::string& owners_api) {
              be_absent(cause, owners_api);
            }),
            .on_unreadable = on_loop([this](const std::exception_ptr& fault) {
              fault_ = fault;
              loop.stop();
            })};
  }

  void take_over(const std::shared_ptr<StateJournal>& journal) {
    if (is_draining_) return;
    if (fleet) fleet->begin(journal->state);
    epoch.emplace(journal, *commit_thread_, waker());
    if (const auto error = follow_rules_file())
      log.error("reload_failed", {{"what", "rules"}, {"reason", error->message}});
    begin_serving();
    log.info("owner", {{"storage", storage_name_},
                       {"epoch", state().epochs.present},
                       {"tickets", state().matchmaker().counts().tickets}});
  }

  void begin_serving() {
    if (fleet && !epoch->is_stored()) fleet->begin(state());
    metrics_.is_owner.Set(1);
  }

  /// An empty state stands in, and turns every hello away.
  void be_absent(const wire::Outcome& cause, const std::string& owners_api = {}) {
    if (!epoch || epoch->is_stored()) {
      if (fleet) fleet->end();
      if (epoch) state().measure();
      epoch.emplace(std::make_shared<State>(Rules::defaults(), State::Host{settings, log, metrics_},
                                            steady_now(), 0),
                    waker());
    }
    state().absence = cause;
    state().owners_api = owners_api;
    metrics_.is_owner.Set(0);
  }

  /// All that leaves the server does so in a turn.
  void wake() {
    if (std::exchange(has_turn_coming_, true)) return;
    loop.post([this] {
      has_turn_coming_ = false;
      epoch->read_clocks();
      epoch->turn();
      if (fleet) fleet->transmit(epoch->commits());
      if (monitor_connections_) {
        monitor_connections_->serve_all();
        monitor_connections_->transmit_all({});
      }
      if (is_handing_over()) finish_handing_over();
    });
  }

  [[nodiscard]] bool is_handing_over() const { return commit_thread_ && is_draining_; }

  // It looks again after each pause, as new rules may have another interval. Two parts in one
  // commit would make replies wait twice as long for it.
  void tick_when_due() {
    epoch->read_clocks();
    const Time now = steady_now();
    const Duration interval = state().matchmaker().rules().tick_interval;
    const bool is_held_up = ticks_.is_under_way() && epoch->is_tick_uncommitted();
    if (now >= ticks_.next_part_at(interval) && !is_held_up) tick();
    loop.at(
        std::clamp(ticks_.next_part_at(interval), now + shortest_pause, now + maintenance_period),
        [this] { tick_when_due(); });
  }

  void tick() {
    ticks_.begin_part(steady_now());
    const bool is_whole = epoch->tick(tickets_in_a_part);
    if (const std::optional<Duration> time = ticks_.end_part(steady_now(), is_whole)) {
      metrics_.tick_seconds.Observe(seconds_of(*time));
      if (monitor_) monitor_->dashboard.activity.note_tick(*time);
    }
    wake();
  }

  void maintain() {
    epoch->read_clocks();
    watch_the_wall_clock();
    if (!is_handing_over()) {
      if (fleet) fleet->maintain();
      state().maintain();
      if (is_draining_) finish_draining();
    }
    if (monitor_ && !state().absence)
      monitor_->dashboard.activity.measure(steady_now(), state().hub);
    if (traffic_) traffic_->flush();
    epoch->maintain();
    if (monitor_connections_) monitor_connections_->cut_the_slow();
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
    if (epoch->is_committed() && (epoch->has_sent_all() || steady_now() >= send_the_rest_by_))
      loop.stop();
  }

  void finish_draining() {
    const bool has_children = processes() != nullptr && processes()->size() > 0;
    if (has_children || state().matchmaker().counts().tickets > 0 ||
        state().subscriptions.oldest_needed() < state().events.end())
      return;
    epoch->end_all(failure(Code::shutting_down, "the server is shutting down"));
    if (epoch->has_sent_all()) loop.stop();
  }

  void enter(const std::function<void()>& step) {
    if (is_handing_over()) return;
    epoch->read_clocks();
    step();
    wake();
  }

  Metrics metrics_;
  std::optional<Monitor> monitor_;
  std::string monitor_address_;
  std::optional<TrafficRecorder> traffic_;
  std::shared_ptr<Tls> tls_;
  const std::shared_ptr<Tls> no_tls_;
  std::unique_ptr<DurableLog> durable_;  // Until the commit thread has it.
  std::optional<SqliteArchive> archive_;
  std::string storage_name_;
  std::exception_ptr fault_;
  bool is_announced_ = false;
  bool is_draining_ = false;
  bool has_turn_coming_ = false;
  TickSchedule ticks_{steady_now()};
  Time send_the_rest_by_{};
  std::optional<Duration> wall_ahead_;  // Of the steady clock.

 public:
  // Each uses those before it.
  std::unique_ptr<Fleet> fleet;
  Loop loop;
  std::optional<ServingEpoch> epoch;

 private:
  std::optional<CommitThread> commit_thread_;
  std::optional<HttpConnections> monitor_connections_;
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

const std::string& Server::api_address() const {
  return parts_->api_address;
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
  parts_->epoch->review_keys();
  if (parts_->fleet) parts_->fleet->review_keys();
  parts_->log.info("keys_replaced");
}

void Server::reload_certificate() {
  parts_->load_certificate();
}

}  // namespace muster::net
