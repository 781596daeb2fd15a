#include "muster/matchmaker.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>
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
  constexpr std::size_t most_tickets = 30'000'000;
  require_range("threads", options.threads, 0, 1024);
  require_range("queue_bytes", options.queue_bytes, matching::Ingress::least_bytes,
                matching::Ingress::most_bytes);
  require_range("submitting_threads", options.submitting_threads, 1, 4096);
  require_range("max_tickets", options.max_tickets, 1, most_tickets);
  require_range("max_pools", options.max_pools, 1, most_tickets);
  require_range("expected_players", options.expected_players, 0, most_tickets);
  require_range("max_offers", options.max_offers, 0, most_tickets);
  return std::make_unique<Engine>(std::move(rules), options);
}

template <class Id>
std::optional<Id> find_in(const matching::NameTable& names, std::string_view name) {
  const std::optional<std::size_t> number = names.find(name);
  return number ? std::optional{static_cast<Id>(*number)} : std::nullopt;
}

}  // namespace

std::string_view name_of(Phase phase) {
  constexpr auto names =
      std::to_array<std::string_view>({"done", "admission", "backfill", "overdue", "within_bands",
                                       "across_bands", "timeouts", "release", "delivery"});
  return names.at(static_cast<std::size_t>(phase));
}

Matchmaker::Matchmaker(Rules rules, const Options& options)
    : engine_{make_engine(std::move(rules), options)} {}

Matchmaker::~Matchmaker() = default;

Result<TicketId> Matchmaker::enqueue(const TicketRequest& request) {
  return engine_->submit(request, CommandKind::enqueue);
}

Result<TicketId> Matchmaker::requeue(const TicketRequest& request) {
  return engine_->submit(request, CommandKind::requeue);
}

Result<RequestId> Matchmaker::update(TicketId ticket, TicketRequest request) {
  request.trace = static_cast<TraceId>(ticket);
  const Result<TicketId> stamp = engine_->submit(request, CommandKind::update);
  if (!stamp) return stamp.error();
  return static_cast<RequestId>(stamp.value());
}

Result<RequestId> Matchmaker::cancel(TicketId ticket) {
  return engine_->submit(
      {.kind = CommandKind::cancel_ticket, .subject = static_cast<std::uint64_t>(ticket)});
}

Result<RequestId> Matchmaker::cancel(PlayerId player) {
  return engine_->submit(
      {.kind = CommandKind::cancel_player, .subject = static_cast<std::uint64_t>(player)});
}

void Matchmaker::withdraw(TicketId ticket, Code cause) {
  std::ignore = engine_->submit({.kind = CommandKind::withdraw,
                                 .cause = cause,
                                 .subject = static_cast<std::uint64_t>(ticket)});
}

Result<RequestId> Matchmaker::ask(std::uint64_t tag) {
  return engine_->submit({.kind = CommandKind::ask, .subject = tag});
}

QueueCounts Matchmaker::counts() const {
  return engine_->store().counter().total(engine_->active_rules().catalog().modes.size());
}

QueueCounts Matchmaker::counts(ModeId mode) const {
  return engine_->store().counter().of(mode);
}

std::optional<ModeId> Matchmaker::find_mode(std::string_view name) const {
  return find_in<ModeId>(engine_->active_rules().catalog().modes, name);
}

std::optional<RoleId> Matchmaker::find_role(std::string_view name) const {
  return find_in<RoleId>(engine_->active_rules().catalog().roles, name);
}

std::optional<DatacenterId> Matchmaker::find_datacenter(std::string_view name) const {
  return find_in<DatacenterId>(engine_->active_rules().catalog().datacenters, name);
}

std::string_view Matchmaker::name_of(ModeId mode) const {
  return engine_->active_rules().catalog().modes[static_cast<std::size_t>(mode)];
}

std::string_view Matchmaker::name_of(RoleId role) const {
  return engine_->active_rules().catalog().roles[static_cast<std::size_t>(role)];
}

std::string_view Matchmaker::name_of(DatacenterId datacenter) const {
  return engine_->active_rules().catalog().datacenters[static_cast<std::size_t>(datacenter)];
}

void Matchmaker::tick(Time now, Listener& listener) {
  engine_->run(Engine::Step::tick, now, listener);
}

bool Matchmaker::tick_some(Time now, Listener& listener, std::size_t tickets) {
  return engine_->run(Engine::Step::tick, now, listener, std::max<std::size_t>(tickets, 1));
}

void Matchmaker::admit(Time now, Listener& listener) {
  engine_->run(Engine::Step::admit, now, listener);
}

std::optional<Time> Matchmaker::next_due() const {
  return engine_->next_due();
}

std::optional<Ticket> Matchmaker::find_ticket(PlayerId player) const {
  const matching::Slot slot = engine_->store().find(player);
  if (slot == matching::no_slot) return std::nullopt;
  return engine_->store()[slot].view();
}

std::vector<Ticket> Matchmaker::tickets_after(TicketId after, std::size_t most) const {
  return engine_->store().tickets_after(after, most);
}

std::vector<RatingCount> Matchmaker::counts_by_rating(double step) const {
  if (std::isnan(step) || step < 0.001 || step > limits::rating)
    throw std::invalid_argument{"a step of ratings must be from 0.001 to 1000000"};
  return engine_->counts_by_rating(matching::to_points(step));
}

std::optional<Explanation> Matchmaker::explain(PlayerId player) const {
  const matching::Slot slot = engine_->store().find(player);
  if (slot == matching::no_slot) return std::nullopt;
  return engine_->explain(slot);
}

std::optional<WaitEstimate> Matchmaker::estimate_wait(const WaitQuery& query) const {
  return engine_->waits().estimate(query);
}

Result<std::uint64_t> Matchmaker::offer(const Offer& offer) {
  return engine_->offer(offer);
}

std::optional<RulesError> Matchmaker::replace_rules(Rules rules) {
  return engine_->replace_rules(std::move(rules));
}

void Matchmaker::set_availability(ModeId mode, const Availability& availability) {
  engine_->set_availability(mode, availability);
}

void Matchmaker::set_availability(DatacenterId datacenter, const Availability& availability) {
  engine_->set_availability(datacenter, availability);
}

void Matchmaker::set_outages(std::span<const Outage> outages) {
  engine_->set_outages(outages);
}

const Rules& Matchmaker::rules() const {
  return engine_->active_rules().rules();
}

const ModeRules& Matchmaker::rules(ModeId mode) const {
  return engine_->active_rules().modes().at(static_cast<std::size_t>(mode)).rules();
}

}  // namespace muster
