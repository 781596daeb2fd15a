#include "matching/rules/ping_limit.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace muster::matching {
namespace {

constexpr double longest_ms = std::chrono::duration<double, std::milli>{Latency::max()}.count();

}  // namespace

DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets, DatacenterSet choices) {
  assert(choices != 0);
  auto best = static_cast<DatacenterId>(std::countr_zero(choices));
  if (std::has_single_bit(choices)) return best;

  struct Cost {
    std::int64_t worst;
    std::int64_t sum;
  };
  std::array<Cost, limits::datacenters> costs;
  std::fill_n(costs.begin(), std::bit_width(choices), Cost{});
  for (const TicketRecord* ticket : tickets) {
    for (const Ping& ping : ticket->pings()) {
      if (set_of(ping.datacenter) > choices) continue;
      Cost& cost = costs[static_cast<std::size_t>(ping.datacenter)];
      cost = {std::max<std::int64_t>(cost.worst, ping.time.count()), cost.sum + ping.time.count()};
    }
  }
  const auto cost_of = [&](DatacenterId datacenter) {
    const Cost& cost = costs[static_cast<std::size_t>(datacenter)];
    return std::pair{cost.worst, cost.sum};
  };
  for (; choices != 0; choices &= choices - 1) {
    const auto choice = static_cast<DatacenterId>(std::countr_zero(choices));
    if (cost_of(choice) < cost_of(best)) best = choice;
  }
  return best;
}

std::optional<double> ping_of(const TicketRecord& ticket, std::size_t player,
                              DatacenterId datacenter, PartyValue party) {
  std::size_t count = 0;
  double combined = 0;
  for (const Ping& ping : ticket.pings()) {
    if (ping.datacenter != datacenter) continue;
    const double own = ping.time.count();
    if (party == PartyValue::own ? count == player : count == 0) combined = own;
    ++count;
    if (party == PartyValue::mean) combined += (own - combined) / static_cast<double>(count);
    if (party == PartyValue::least) combined = std::min(combined, own);
    if (party == PartyValue::most) combined = std::max(combined, own);
  }
  if (count < ticket.party_size) return std::nullopt;
  return combined / 1000;
}

PingLimit::PingLimit(const ModeRules& rules)
    : limit_{{rules.base_ping.value(), rules.ping_relaxation},
             RelaxingLimit::Side::upper,
             WaitRule::own,
             rules.ping_growth_per_second},
      max_ms_{std::min(rules.max_ping.value_or(longest_ms), longest_ms)},
      party_{rules.party_ping} {}

Latency PingLimit::after(Duration wait) const {
  const double limit = std::min(limit_.for_ticket(wait), max_ms_);
  return Latency{static_cast<Latency::rep>(round_to_points(1000 * limit))};
}

DatacenterSet PingLimit::reach_of(const TicketRecord& ticket, Duration wait) const {
  const Latency limit = after(wait);
  if (party_ != PartyValue::most && ticket.party_size > 1) {
    DatacenterSet reached = 0;
    for (const Ping& ping : ticket.player(0).pings) {
      const std::optional<double> combined = ping_of(ticket, 0, ping.datacenter, party_);
      if (combined && *combined <= limit.count() / 1000.0) reached |= set_of(ping.datacenter);
    }
    return reached;
  }
  DatacenterSet common = ticket.has_details ? all_datacenters : 0;
  const Ping* ping = ticket.pings().data();
  for (const PlayerDetails& player : ticket.details()) {
    DatacenterSet reached = 0;
    for (const Ping* const end = ping + player.ping_count; ping != end; ++ping)
      reached |= static_cast<DatacenterSet>(ping->time <= limit)
                 << static_cast<unsigned>(ping->datacenter);
    common &= reached;
  }
  return common;
}

}  // namespace muster::matching
