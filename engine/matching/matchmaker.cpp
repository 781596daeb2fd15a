#include "muster/matchmaker.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "matching/engine.hpp"

namespace muster {
namespace {

using matching::CommandKind;
using matching::Engine;

void require_range(const char* option, std::size_t value, std::size_t least, std::size_t most) {
  if (least <= value && value <= most) return;
  throw std::invalid_argument{std::string{"Options::"} + option + " must be from " +
                              std::to_string(least) + " to " + std::to_string(most)};
}

std::unique_ptr<Engine> make_engine(Rules rules, const Options& options) {
  if (const auto error = validate(rules)) throw std::invalid_argument{error->message};
  constexpr std::size_t most_tickets = 30'000'000;
  require_range("threads", options.threads, 0, 1024);
  require_range("queue_bytes", options.queue_bytes, matching::Ingress::least_bytes,
                matching::Ingress::most_bytes);
  require_range("submitting_threads", options.submitting_threads, 1, 4096);
  require_range("max_tickets", options.max_tickets, 1, most_tickets);
  require_range("max_pools", options.max_pools, 1, most_tickets);
  require_range("expected_players", options.expected_players, 0, most_tickets);
  return std::make_unique<Engine>(std::move(rules), options);
}

}  // namespace

Matchmaker::Matchmaker(Rules rules, const Options& options)
    : engine_{make_engine(std::move(rules), options)} {}

Matchmaker::~Matchmaker() = default;

Result<TicketId> Matchmaker::enqueue(const TicketRequest& request) {
  return engine_->submit(request, CommandKind::enqueue);
}

Result<TicketId> Matchmaker::requeue(const TicketRequest& request) {
  return engine_->submit(request, CommandKind::requeue);
}

Result<RequestId> Matchmaker::cancel(TicketId ticket) {
  return engine_->submit(
      {.kind = CommandKind::cancel_ticket, .subject = static_cast<std::uint64_t>(ticket)});
}

Result<RequestId> Matchmaker::cancel(PlayerId player) {
  return engine_->submit(
      {.kind = CommandKind::cancel_player, .subject = static_cast<std::uint64_t>(player)});
}

Result<RequestId> Matchmaker::ask(std::uint64_t tag) {
  return engine_->submit({.kind = CommandKind::ask, .subject = tag});
}

QueueCounts Matchmaker::counts() const {
  return engine_->room().head_count().total();
}

QueueCounts Matchmaker::counts(ModeId mode) const {
  return engine_->room().head_count().of(mode);
}

std::optional<ModeId> Matchmaker::find_mode(std::string_view name) const {
  const std::vector<ModeRules>& modes = rules().modes;
  const auto mode = std::ranges::find(modes, name, &ModeRules::name);
  if (mode == modes.end()) return std::nullopt;
  return static_cast<ModeId>(mode - modes.begin());
}

void Matchmaker::tick(Time now, Listener& listener) {
  engine_->run(Engine::Step::tick, now, listener);
}

void Matchmaker::admit(Time now, Listener& listener) {
  engine_->run(Engine::Step::admit, now, listener);
}

std::optional<Time> Matchmaker::next_due() const {
  const auto alarm_ns = engine_->room().pools().next_alarm_ns();
  if (!alarm_ns) return std::nullopt;
  return std::max(matching::from_ns(*alarm_ns), engine_->now());
}

std::optional<Ticket> Matchmaker::find_ticket(PlayerId player) const {
  const matching::Slot slot = engine_->room().find(player);
  if (slot == matching::no_slot) return std::nullopt;
  return engine_->room()[slot].view();
}

const Rules& Matchmaker::rules() const {
  return engine_->rules();
}

}  // namespace muster
