#include "matching/draft/datacenters.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace muster::matching {

DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets, DatacenterSet choices) {
  auto best = static_cast<DatacenterId>(std::countr_zero(choices));
  if (std::has_single_bit(choices)) return best;

  std::pair best_cost{Latency::max(), Duration::max()};
  for (; choices != 0; choices &= choices - 1) {
    const auto choice = static_cast<DatacenterId>(std::countr_zero(choices));
    std::pair<Latency, Duration> cost{};
    for (const TicketRecord* ticket : tickets) {
      for (const Ping& ping : ticket->pings()) {
        if (ping.datacenter == choice)
          cost = {std::max(cost.first, ping.time), cost.second + ping.time};
      }
    }
    if (cost >= best_cost) continue;
    best_cost = cost;
    best = choice;
  }
  return best;
}

}  // namespace muster::matching
