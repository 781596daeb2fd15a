#include "lobby/fleet.hpp"

#include <cassert>
#include <tuple>
#include <utility>

namespace muster::lobby {
namespace {

using Report = InstanceReport::Kind;

constexpr std::chrono::milliseconds first_backoff{200};
constexpr std::chrono::seconds longest_backoff{1};
constexpr std::chrono::minutes retired_memory{10};
constexpr std::size_t longest_text = 255;

bool is_self_started(InstanceId id) {
  return (static_cast<std::uint64_t>(id) & self_started) != 0;
}

bool introduces(const InstanceReport& report) {
  const auto& [build, datacenter, mode] = report.spec;
  return (report.kind == Report::registered || report.kind == Report::ready) &&
         std::max({build.size(), datacenter.size(), mode.size(), report.endpoint.address.size()}) <=
             longest_text;
}

}  // namespace

std::optional<InstanceId> Fleet::claim(const InstanceSpec& spec, const InstanceCommand& set_match) {
  const std::optional<InstanceId> id = ready_spare(spec);
  if (!id) return std::nullopt;
  pause_refill(ledger.find(*id)->spec);
  ++context_.progress.warm_claims;
  book(*id, set_match);
  return id;
}

std::optional<InstanceId> Fleet::ready_spare(const InstanceSpec& spec) const {
  const auto is_ready = [this](InstanceId id) {
    return ledger.find(id)->state == Instance::State::ready;
  };
  for (const InstanceSpec& fitting : {spec, InstanceSpec{spec.build, spec.datacenter}}) {
    const auto spares = spares_.find(fitting);
    if (spares == spares_.end()) continue;
    const auto spare = std::ranges::find_if(spares->second, is_ready);
    if (spare != spares->second.end()) return *spare;
  }
  return std::nullopt;
}

std::optional<InstanceId> Fleet::spawn_for(const InstanceSpec& spec,
                                           const InstanceCommand& set_match) {
  const std::optional<InstanceId> id = outages_.may_spawn(spec) ? spawn(spec) : std::nullopt;
  if (!id) return std::nullopt;
  ++context_.progress.cold_spawns;
  book(*id, set_match);
  return id;
}

std::optional<InstanceId> Fleet::spawn(const InstanceSpec& spec) {
  const InstanceId id{context_.progress.last_instance + 1};
  const bool has_room = std::cmp_less(live_, context_.rules.instances.max_instances);
  if (has_room) ++context_.progress.last_instance;
  if (!has_room || !context_.host.spawner.spawn(id, spec)) {
    outages_.note_refusal(spec);
    return std::nullopt;
  }
  Instance& instance = ledger.put(id, {.spec = spec});
  instance.lost_at = context_.now() + context_.rules.instances.spawn_time;
  instance.is_allocated = context_.host.spawner.allocates();
  index(id, instance, true);
  return id;
}

void Fleet::book(InstanceId id, const InstanceCommand& set_match) {
  Instance& instance = *ledger.edit(id);
  index(id, instance, false);
  instance.match = set_match.match;
  index(id, instance, true);
  if (!instance.is_allocated) return command(id, set_match);
  instance.resend_at = context_.now() + context_.rules.instances.answer_time;
}

std::optional<InstanceId> Fleet::accept_late(const InstanceSpec& spec, MatchId match) {
  const std::optional<InstanceId> id = spawn(spec);
  if (id) book(*id, {.match = match});
  return id;
}

void Fleet::settle(InstanceId id, const Endpoint& endpoint) {
  Instance& instance = *ledger.edit(id);
  assert(instance.is_allocated && instance.state == Instance::State::starting);
  instance.state = Instance::State::ready;
  instance.endpoint = endpoint;
  instance.lost_at = instance.resend_at = Time::max();
  outages_.note_spare(instance.spec);
  outages_.note_join(instance.spec);
  chances_.insert(instance.spec);
}

void Fleet::command(InstanceId id, InstanceCommand command) {
  Instance& instance = *ledger.edit(id);
  command.instance = id;
  command.number = ++instance.commands;
  instance.command = std::move(command);
  instance.backoff = first_backoff;
  if (instance.state == Instance::State::ready) send(instance);
}

void Fleet::send(Instance& instance) {
  context_.outbox.post(&LobbyListener::on_instance_command, *instance.command);
  instance.resend_at = context_.now() + instance.backoff;
  instance.backoff = std::min<Duration>(2 * instance.backoff, longest_backoff);
  instance.unanswered_at =
      std::min(instance.unanswered_at, context_.now() + context_.rules.instances.answer_time);
}

void Fleet::retire(InstanceId id) {
  index(id, *ledger.find(id), false);
  if (!ledger.find(id)->is_allocated) dismiss(id);
  if (is_self_started(id)) {
    ledger.put(id, {.state = Instance::State::retired, .lost_at = context_.now() + retired_memory});
    return;
  }
  ledger.erase(id);
  context_.host.spawner.reclaim(id);
}

// It has the highest number, as the record that counted its commands may be gone.
void Fleet::dismiss(InstanceId id) {
  context_.outbox.post(
      &LobbyListener::on_instance_command,
      {.kind = InstanceCommand::Kind::shut_down, .instance = id, .number = ~std::uint64_t{0}});
}

std::optional<Fleet::News> Fleet::receive(const InstanceReport& report) {
  if (ledger.find(report.instance) == nullptr && is_self_started(report.instance)) {
    // Anything else may only have overtaken its introduction.
    if (!introduces(report)) return std::nullopt;
    adopt(report);
  }
  const Instance* const known = ledger.find(report.instance);
  if (known == nullptr || known->state == Instance::State::retired) {
    // Or the acknowledgement of a `shut_down` would be answered with another, for ever.
    if (report.kind != Report::ack && report.kind != Report::stopped) dismiss(report.instance);
    return std::nullopt;
  }
  if (report.kind == Report::stopped) return lose(report.instance);
  if (known->is_allocated) return std::nullopt;
  if (known->state == Instance::State::starting) return greet(report);

  Instance& instance = *ledger.edit(report.instance);
  instance.lost_at = context_.now() + context_.rules.instances.heartbeat_time;
  // The kinds before `ack` only show that it is alive.
  if (!instance.match || report.kind < Report::ack) return std::nullopt;
  if (report.kind != Report::ack) return News{News::Kind::report, *instance.match};
  if (!instance.command || report.number <= instance.acknowledged ||
      report.number > instance.commands)
    return std::nullopt;
  instance.acknowledged = report.number;
  if (report.number < instance.commands) {  // It is alive, and only a roster behind.
    instance.unanswered_at = context_.now() + context_.rules.instances.answer_time;
    return std::nullopt;
  }

  const bool was_set_match =
      std::exchange(instance.command, std::nullopt)->kind == InstanceCommand::Kind::set_match;
  instance.resend_at = instance.unanswered_at = Time::max();
  return News{was_set_match ? News::Kind::match_set : News::Kind::players_set, *instance.match};
}

// The second bound is for the memory of retired ones.
void Fleet::adopt(const InstanceReport& report) {
  const auto most = static_cast<std::size_t>(context_.rules.instances.max_instances);
  if (live_ >= most || ledger.size() >= 2 * most) return;
  index(report.instance,
        ledger.put(
            report.instance,
            {.spec = report.spec, .lost_at = context_.now() + context_.rules.instances.spawn_time}),
        true);
}

std::optional<Fleet::News> Fleet::greet(const InstanceReport& report) {
  if (!introduces(report)) return std::nullopt;
  if (report.spec.build != ledger.find(report.instance)->spec.build) return lose(report.instance);
  if (report.kind != Report::ready) return std::nullopt;
  Instance& instance = *ledger.edit(report.instance);
  instance.state = Instance::State::ready;
  instance.endpoint = report.endpoint;
  instance.lost_at = context_.now() + context_.rules.instances.heartbeat_time;
  if (instance.command) send(instance);
  if (!instance.is_spare()) return std::nullopt;
  chances_.insert(instance.spec);
  // What could be spawned once can be again, so all the matches that wait may try.
  if (!is_self_started(report.instance)) outages_.note_spare(instance.spec);
  return std::nullopt;
}

std::optional<Fleet::News> Fleet::lose(InstanceId id) {
  const Instance& instance = *ledger.find(id);
  const std::optional<MatchId> match = instance.match;
  if (match) {
    retire(id);
    return News{News::Kind::lost, *match};
  }
  pause_refill(instance.spec);
  chances_.insert(instance.spec);
  if (instance.state == Instance::State::starting && !is_self_started(id))
    outages_.note_failed_start(instance.spec);
  retire(id);
  return std::nullopt;
}

// Each turn ends an instance, or puts its deadline past the present.
std::optional<Fleet::News> Fleet::expire() {
  const Time now = context_.now();
  refill_pauses.expire(now);
  while (const std::optional<InstanceSpec> spec = outages_.next_retry()) chances_.insert(*spec);
  while (const auto id = ledger.first_due(now)) {
    Instance& instance = *ledger.edit(*id);
    if (instance.state == Instance::State::retired) {
      ledger.erase(*id);
    } else if (instance.is_allocated && instance.lost_at > now) {
      instance.resend_at = now + context_.rules.instances.answer_time;
      return News{News::Kind::unanswered, *instance.match};
    } else if (std::min(instance.lost_at, instance.unanswered_at) > now) {
      send(instance);
    } else if (const std::optional<News> news = lose(*id)) {
      return news;
    }
  }
  return std::nullopt;
}

std::map<InstanceSpec, std::size_t> Fleet::wanted() const {
  std::map<InstanceSpec, std::size_t> sizes;
  if (!context_.rules.warm_pool.enabled || context_.host.spawner.allocates()) return sizes;
  for (const WarmStock& stock : context_.rules.warm_pool.keep) {
    sizes[{context_.find_mode(stock.mode)->lobby.build, stock.datacenter, stock.mode}] +=
        static_cast<std::size_t>(stock.size);
  }
  return sizes;
}

void Fleet::refill() {
  for (const auto& [spec, size] : wanted()) {
    while (spares_of(spec) < size && refill_pauses.find(spec) == nullptr) {
      if (!outages_.may_spawn(spec) || !spawn(spec)) pause_refill(spec);
    }
  }
}

bool Fleet::needs_refill() const {
  return std::ranges::any_of(wanted(), [this](const auto& stock) {
    return spares_of(stock.first) < stock.second && refill_pauses.find(stock.first) == nullptr;
  });
}

// A pause that is running is not made longer, or steady claims would never let the pool refill.
void Fleet::pause_refill(const InstanceSpec& spec) {
  if (refill_pauses.find(spec) == nullptr)
    refill_pauses.put(spec, {context_.now() + context_.rules.warm_pool.cooldown});
}

void Fleet::trim() {
  for (const InstanceSpec& spec : outages_.paused()) chances_.insert(spec);  // Their probes may go.
  std::map<InstanceSpec, std::size_t> room = wanted();
  for (const auto& [spec, spares] : std::map{spares_}) {
    for (const InstanceId id : spares) {
      if (is_self_started(id)) continue;
      if (room[spec] == 0) {
        retire(id);
      } else {
        --room[spec];
      }
    }
  }
}

void Fleet::probe(const InstanceSpec& spec) {
  if (const std::optional<InstanceId> spare = ready_spare(spec))
    return outages_.note_spare(ledger.find(*spare)->spec);
  if (!outages_.may_probe(spec)) return;
  if (context_.host.spawner.allocates()) {
    // What an allocator gives cannot be handed back, so the next matches are the probe.
    outages_.note_spare(spec);
    chances_.insert(spec);
  } else if (spares_of(spec) == 0 && context_.rules.instances.spawn_attempts > 0) {
    std::ignore = spawn(spec);
  }
}

void Fleet::extend_deadlines(Time until) {
  std::vector<InstanceId> near;
  ledger.for_each([&](InstanceId id, const Instance& instance) {
    if (std::min(instance.lost_at, instance.unanswered_at) < until) near.push_back(id);
  });
  for (const InstanceId id : near) {
    Instance& instance = *ledger.edit(id);
    instance.lost_at = std::max(instance.lost_at, until);
    instance.unanswered_at = std::max(instance.unanswered_at, until);
  }
}

std::size_t Fleet::spares_of(const InstanceSpec& spec) const {
  const auto spares = spares_.find(spec);
  return spares == spares_.end() ? 0 : spares->second.size();
}

std::size_t Fleet::idle() const {
  std::size_t count = 0;
  for (const auto& [spec, spares] : spares_) {
    for (const InstanceId id : spares)
      count += ledger.find(id)->state == Instance::State::ready ? 1U : 0U;
  }
  return count;
}

void Fleet::index(InstanceId id, const Instance& instance, bool is_added) {
  if (instance.state != Instance::State::retired) is_added ? ++live_ : --live_;
  if (!instance.is_spare()) return;
  std::set<InstanceId>& spares = spares_[instance.spec];
  spares.erase(id);
  if (is_added) spares.insert(id);
  if (spares.empty()) spares_.erase(instance.spec);
}

void Fleet::restore(InstanceId id, const Instance* instance) {
  if (const Instance* old = ledger.find(id)) index(id, *old, false);
  if (instance == nullptr) return ledger.erase(id);
  index(id, ledger.put(id, *instance), true);
}

}  // namespace muster::lobby
