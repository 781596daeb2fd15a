#include "lobby/outages.hpp"

#include <algorithm>

namespace muster::lobby {
namespace {

constexpr std::chrono::milliseconds first_retry{250};
constexpr std::chrono::seconds slowest_retry{30};
constexpr int rounds_before_a_pause = 3;
constexpr int most_rounds = 16;
constexpr std::chrono::seconds after_a_refusal{1};
constexpr std::chrono::seconds after_a_refused_probe{5};
constexpr std::chrono::minutes memory_of_failures{10};

}  // namespace

// One failure may be chance, and costs no time. Instances that were started together fail together,
// so a back-off counts only the first of them.
void Outages::note_failed_start(const InstanceSpec& spec) {
  ++context_.progress.failed_starts;
  context_.outbox.post(&LobbyListener::on_start_failed, {context_.now(), spec});
  StartFailures& failures = edit(spec);
  if (failures.rounds == 0 && !failures.is_paused) {
    failures.rounds = 1;
    return;
  }
  if (failures.rounds > 1 && failures.retry_at != Time::max()) return;
  failures.retry_at =
      context_.now() + std::min<Duration>(first_retry * (1 << failures.rounds), slowest_retry);
  failures.rounds = std::min(failures.rounds + 1, most_rounds);
  if (failures.rounds >= rounds_before_a_pause) set_paused(spec, true);
}

void Outages::note_refusal(const InstanceSpec& spec) {
  StartFailures& failures = edit(spec);
  if (failures.retry_at != Time::max()) return;
  failures.retry_at =
      context_.now() + (failures.is_paused ? after_a_refused_probe : after_a_refusal);
}

void Outages::note_shortage(const InstanceSpec& spec) {
  note_refusal(spec);
  set_paused(spec, true);
}

// One with no mode can play any.
void Outages::note_spare(const InstanceSpec& spec) {
  for (const InstanceSpec& stopped : paused()) {
    if (stopped.build == spec.build && stopped.datacenter == spec.datacenter &&
        (spec.mode.empty() || stopped.mode == spec.mode))
      set_paused(stopped, false);
  }
}

// During a pause, it is one that started before the failures.
void Outages::note_join(const InstanceSpec& spec) {
  const StartFailures* const failures = ledger.find(spec);
  if (failures != nullptr && failures->rounds > 0 && !failures->is_paused)
    ledger.edit(spec)->rounds = 0;
}

void Outages::review() {
  for (const InstanceSpec& spec : paused()) {
    if (!may_pause(spec)) set_paused(spec, false);
  }
  has_changed_ = true;
}

bool Outages::may_spawn(const InstanceSpec& spec) const {
  const StartFailures* const failures = ledger.find(spec);
  return failures == nullptr || (failures->retry_at == Time::max() && !failures->is_paused);
}

bool Outages::may_probe(const InstanceSpec& spec) const {
  return is_paused(spec) && ledger.find(spec)->retry_at == Time::max();
}

bool Outages::is_paused(const InstanceSpec& spec) const {
  const StartFailures* const failures = ledger.find(spec);
  return failures != nullptr && failures->is_paused;
}

std::vector<InstanceSpec> Outages::paused() const {
  std::vector<InstanceSpec> specs;
  ledger.for_each([&](const InstanceSpec& spec, const StartFailures& failures) {
    if (failures.is_paused) specs.push_back(spec);
  });
  return specs;
}

std::optional<InstanceSpec> Outages::next_retry() {
  while (std::optional<InstanceSpec> spec = ledger.first_due(context_.now())) {
    if (std::exchange(ledger.edit(*spec)->retry_at, Time::max()) != Time::max()) return spec;
    ledger.erase(*spec);
  }
  return std::nullopt;
}

void Outages::publish() {
  Matchmaker* const matchmaker = context_.host.matchmaker;
  if (!std::exchange(has_changed_, false) || matchmaker == nullptr) return;
  std::vector<InstanceSpec> specs = paused();
  if (specs == published_) return;
  std::vector<Outage> outages;
  for (const InstanceSpec& spec : specs) {
    if (const std::optional<ModeId> mode = matchmaker->find_mode(spec.mode))
      outages.push_back({*mode, matchmaker->find_datacenter(spec.datacenter)});
  }
  matchmaker->set_outages(outages);
  published_ = std::move(specs);
}

StartFailures& Outages::edit(const InstanceSpec& spec) {
  StartFailures* const known = ledger.edit(spec);
  StartFailures& failures = known != nullptr ? *known : ledger.put(spec, {});
  if (!failures.is_paused) failures.forgotten_at = context_.now() + memory_of_failures;
  return failures;
}

bool Outages::may_pause(const InstanceSpec& spec) const {
  const ModeRules* const mode = context_.find_mode(spec.mode);
  if (mode == nullptr || mode->lobby.build != spec.build ||
      std::ranges::count(mode->same, "build") > 0)
    return false;
  return mode->base_ping ? std::ranges::count(context_.rules.datacenters, spec.datacenter) > 0
                         : spec.datacenter.empty();
}

void Outages::set_paused(const InstanceSpec& spec, bool is_paused) {
  if (is_paused == this->is_paused(spec) || (is_paused && !may_pause(spec))) return;
  StartFailures& failures = edit(spec);
  failures.is_paused = is_paused;
  failures.forgotten_at = is_paused ? Time::max() : context_.now() + memory_of_failures;
  has_changed_ = true;
  context_.outbox.post(&LobbyListener::on_outage_changed, {context_.now(), spec, is_paused});
}

}  // namespace muster::lobby
