#include "matching/draft/datacenters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace muster::matching {

DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets, DatacenterSet choices) {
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

}  // namespace muster::matching
