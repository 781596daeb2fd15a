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

}  // namespace

TicketPings::TicketPings(const TicketRecord& ticket) {
  DatacenterSet by_any = 0;
  listed_ = ticket.has_details ? all_datacenters : 0;
  std::span<const Ping> rest = ticket.pings();
  for (const PlayerDetails& player : ticket.details()) {
    DatacenterSet own = 0;
    for (const auto [datacenter, time] : rest.first(player.ping_count)) {
      Latency& worst = worst_[static_cast<std::size_t>(datacenter)];
      worst = (by_any & set_of(datacenter)) != 0 ? std::max(worst, time) : time;
      own |= set_of(datacenter);
    }
    rest = rest.subspan(player.ping_count);
    by_any |= own;
    listed_ &= own;
  }
  for (DatacenterSet left = listed_; left != 0; left &= left - 1)
    best_ = std::min(best_, worst_[static_cast<std::size_t>(std::countr_zero(left))]);
}

DatacenterSet TicketPings::within(Latency most_over_best) const {
  DatacenterSet near = 0;
  for (DatacenterSet left = listed_; left != 0; left &= left - 1) {
    const auto datacenter = first_of(left);
    near |= over_best(datacenter) <= most_over_best ? set_of(datacenter) : 0;
  }
  return near;
}

DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets, DatacenterSet choices) {
  assert(choices != 0);
  auto best = first_of(choices);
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

Latency PingLimit::over_best_after(Duration wait) const {
  return latency_of(over_best_->after(wait));
}

Latency PingLimit::of(const TicketRecord& ticket, Duration wait) const {
  const Latency limit = after(wait);
  const Latency best = TicketPings{ticket}.best();
  return over_best_ && best < limit ? best + std::min(over_best_after(wait), limit - best) : limit;
}

DatacenterSet PingLimit::reach_of(const TicketRecord& ticket, Duration wait) const {
  const DatacenterSet reached = within(ticket, after(wait));
  return over_best_ ? reached & TicketPings{ticket}.within(over_best_after(wait)) : reached;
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
