#include "matching/rules/ping_limit.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace muster::matching {
namespace {

constexpr double longest_ms = std::chrono::duration<double, std::milli>{Latency::max()}.count();

Latency latency_of(double ms) {
  return Latency{static_cast<Latency::rep>(round_to_points(1000 * std::min(ms, longest_ms)))};
}

/// Calls `visit(datacenter, ping)` for each that all its players list, with the worst of theirs.
template <class Visit>
void for_each_party_ping(const TicketRecord& ticket, const Visit& visit) {
  std::span<const Ping> rest = ticket.pings();
  if (ticket.party_size == 1) {
    for (const Ping& ping : rest) visit(ping.datacenter, ping.time);
    return;
  }
  std::array<Latency, limits::datacenters> worst;  // Only those in `by_any` are set.
  DatacenterSet by_any = 0;
  DatacenterSet by_all = ticket.has_details ? all_datacenters : 0;
  for (const PlayerDetails& player : ticket.details()) {
    DatacenterSet own = 0;
    for (const auto [datacenter, time] : rest.first(player.ping_count)) {
      Latency& known = worst[static_cast<std::size_t>(datacenter)];
      known = (by_any & set_of(datacenter)) != 0 ? std::max(known, time) : time;
      own |= set_of(datacenter);
    }
    rest = rest.subspan(player.ping_count);
    by_any |= own;
    by_all &= own;
  }
  for (; by_all != 0; by_all &= by_all - 1)
    visit(first_of(by_all), worst[static_cast<std::size_t>(first_of(by_all))]);
}

Latency best_ping_of(const TicketRecord& ticket) {
  Latency best = Latency::max();
  for_each_party_ping(ticket, [&](DatacenterId, Latency ping) { best = std::min(best, ping); });
  return best;
}

}  // namespace

Latency ping_over_best(const TicketRecord& ticket, DatacenterId datacenter) {
  Latency best = Latency::max();
  Latency there = Latency::max();
  for_each_party_ping(ticket, [&](DatacenterId each, Latency ping) {
    best = std::min(best, ping);
    there = each == datacenter ? ping : there;
  });
  return there - best;
}

DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets, DatacenterSet choices) {
  assert(choices != 0);
  auto best = first_of(choices);
  if ((choices & (choices - 1)) == 0) return best;
  if (tickets.size() == 1 && tickets.front()->party_size == 1) {
    // Most searches ask this of their anchor.
    std::pair least{Latency::max(), best};
    for (const auto [datacenter, time] : tickets.front()->pings()) {
      if ((choices & set_of(datacenter)) != 0) least = std::min(least, {time, datacenter});
    }
    return least.second;
  }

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
    const auto choice = first_of(choices);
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
      party_{rules.party_ping} {
  if (rules.base_ping_over_best) {
    over_best_.emplace(*rules.base_ping_over_best, RelaxingLimit::Side::upper, WaitRule::own,
                       rules.ping_over_best_growth_per_second);
  }
}

Latency PingLimit::after(Duration wait) const {
  return latency_of(std::min(limit_.for_ticket(wait), max_ms_));
}

Latency PingLimit::near_best(const TicketRecord& ticket, Duration wait) const {
  const Latency best = best_ping_of(ticket);
  return best + std::min(latency_of(over_best_->after(wait)), Latency::max() - best);
}

Latency PingLimit::of(const TicketRecord& ticket, Duration wait) const {
  return over_best_ ? std::min(after(wait), near_best(ticket, wait)) : after(wait);
}

DatacenterSet PingLimit::reach_of(const TicketRecord& ticket, Duration wait) const {
  DatacenterSet reached = within(ticket, after(wait));
  if (!over_best_) return reached;
  for_each_party_ping(ticket, [&, most = near_best(ticket, wait)](DatacenterId each, Latency ping) {
    if (ping > most) reached &= ~set_of(each);
  });
  return reached;
}

DatacenterSet PingLimit::within(const TicketRecord& ticket, Latency limit) const {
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
