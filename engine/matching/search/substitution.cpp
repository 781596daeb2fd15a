#include "matching/search/substitution.hpp"

#include <utility>

#include "matching/search/match_search.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t quiet_pool = 48;

/// The least that the match's tickets can play over their best pings, in all.
Latency total_over_best(const PoolView& view, const Proposal& proposal) {
  if (!view.mode().ping()) return {};
  DatacenterSet left = view.scope().open_datacenters;
  for (const Seat& seat : proposal.seats) left &= seat.ticket->datacenters;
  Latency least = Latency::max();
  for (; left != 0; left &= left - 1) {
    Latency total{};
    for (const Seat& seat : proposal.seats)
      total += std::min<Latency>(ping_over_best(*seat.ticket->record, first_of(left)),
                                 std::chrono::seconds{1});
    least = std::min(least, total);
  }
  return least;
}

}  // namespace

void Substitution::consider(PoolView& view, Proposal& proposal, std::uint32_t round,
                            const TicketTerms* staying) {
  const Mode& mode = view.mode();
  // With roles, the order of arrival goes first.
  if (view.tickets() > quiet_pool || proposal.formation->is_open() ||
      proposal.seats.size() == mode.team_count() || !mode.roles().empty() || mode.has_plugins() ||
      mode.has_preferences() || mode.is_patient())
    return;
  const Points gap = gap_of(mode, proposal);
  if (gap <
      even_gaps_to_notice * std::max<Points>(even_gap(proposal.seats.front().ticket->rating), 1))
    return;
  const Latency most_over_best = total_over_best(view, proposal) + negligible_ping;

  Points least_cost = 2 * gap + spread_of(proposal.seats);
  std::pair<Seat*, const TicketTerms*> best{};
  const auto try_in_each_seat = [&](const TicketTerms& free) {
    for (Seat& seat : proposal.seats) {
      if (seat.ticket == staying || seat.ticket->kind.seats != free.kind.seats) continue;
      const TicketTerms* const sitting = std::exchange(seat.ticket, &free);
      if (const Points spread = spread_of(proposal.seats);
          spread < least_cost && check_.is_valid(mode, proposal, view.scope().open_datacenters) &&
          total_over_best(view, proposal) <= most_over_best) {
        const Points cost = 2 * gap_of(mode, proposal) + spread;
        if (cost < least_cost) best = {&seat, &free};
        least_cost = std::min(least_cost, cost);
      }
      seat.ticket = sitting;
    }
  };
  view.for_each_queue([&](QueueView& queue) {
    for (const ViewTicket* free = view.first(queue); free != nullptr; free = view.after(*free)) {
      if (free->claimed_in != round) try_in_each_seat(*free);
    }
  });
  if (best.first != nullptr) best.first->ticket = best.second;
}

Points Substitution::gap_of(const Mode& mode, const Proposal& proposal) {
  std::ignore = balancer_.balance(mode, proposal);
  return balancer_.gap();
}

}  // namespace muster::matching
