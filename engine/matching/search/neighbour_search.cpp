#include "matching/search/neighbour_search.hpp"

#include <algorithm>

#include "matching/search/match_check.hpp"

namespace muster::matching {
namespace {

/// A run may pass over parties that are too large for its last seats, but not over a crowd.
constexpr std::size_t most_looks_per_seat = 4;
constexpr std::size_t most_steps_to_seat_a_run = 4096;

double spread_along(Group run) {
  return static_cast<double>(Points{run.back()->rating} - run.front()->rating);
}

}  // namespace

bool NeighbourSearch::suits(const Mode& mode) {
  return !mode.is_large() && mode.roles().empty() && !mode.layout().has_named_factions() &&
         mode.formations().allows_any_shape() && mode.rules().dimensions.empty() &&
         !mode.has_bounds() && !mode.has_preferences() && !mode.has_plugins();
}

void NeighbourSearch::start(PoolView& view, DatacenterSet open) {
  view_ = &view;
  open_ = open;
  by_rating_.clear();
  DatacenterSet reached = 0;
  view.for_each_queue([&](QueueView& queue) {
    for (const ViewTicket* each = view.first(queue); each != nullptr; each = view.after(*each)) {
      by_rating_.push_back({each, view.scope().prices->of(*each)});
      reached |= each->datacenters;
    }
  });
  std::ranges::sort(by_rating_, {}, [](const Member& member) {
    return std::pair{member.ticket->rating, member.ticket->seniority};
  });

  members_.clear();
  if (view.mode().ping()) {
    for (DatacenterSet left = reached & open; left != 0; left &= left - 1) list_at(first_of(left));
  } else {
    std::swap(members_, by_rating_);
    members_.emplace_back();
  }
  runs_.clear();
  for (std::uint32_t first = 0; first < members_.size(); ++first) add_runs_from(first);
  std::make_heap(runs_.begin(), runs_.end());
}

// Those who are near get a list to themselves too, or the others would break up their runs.
void NeighbourSearch::list_at(DatacenterId datacenter) {
  const std::size_t before = members_.size();
  near_.clear();
  for (const auto [ticket, price] : by_rating_) {
    if ((ticket->datacenters & set_of(datacenter)) == 0) continue;
    const Latency over_best = ping_over_best(*ticket->record, datacenter);
    members_.push_back(
        {ticket, price - view_->scope().prices->cost_of(over_best, ticket->kind, view_->mode())});
    if (over_best <= negligible_ping) near_.push_back(members_.back());
  }
  if (near_.size() < members_.size() - before) {
    members_.emplace_back();
    members_.insert(members_.end(), near_.begin(), near_.end());
  }
  members_.emplace_back();
}

void NeighbourSearch::add_runs_from(std::uint32_t first) {
  for (Run run{.first = first};; ++run.skipped) {
    const std::optional<double> worth = gather(run);
    if (run.skipped > 0 && run.skipped >= group_.size()) return;
    if (!worth) continue;
    run.surplus = *worth - spread_along(group_);
    if (run.surplus >= 0) runs_.push_back(run);
  }
}

std::optional<double> NeighbourSearch::gather(const Run& run) {
  std::size_t free_seats = view_->mode().seats();
  const std::size_t end = run.first + most_looks_per_seat * free_seats;
  double worth = 0;
  group_.clear();
  for (std::size_t at = run.first, fitting = 0; free_seats > 0; ++at) {
    const ViewTicket* const ticket = members_[at].ticket;
    if (ticket == nullptr || at == end) return std::nullopt;
    if (ticket->kind.seats > free_seats || (fitting++ == run.skipped && run.skipped > 0)) continue;
    if (!ticket->is_listed) return std::nullopt;
    group_.push_back(ticket);
    free_seats -= ticket->kind.seats;
    worth += members_[at].worth;
  }
  return worth;
}

bool NeighbourSearch::next(Proposal& proposal) {
  while (!runs_.empty()) {
    std::pop_heap(runs_.begin(), runs_.end());
    Run run = runs_.back();
    runs_.pop_back();
    const std::optional<double> worth = gather(run);
    if (!worth) continue;
    run.surplus = *worth - split(proposal);
    if (run.surplus < 0) continue;
    if (std::exchange(run.is_split, true) || runs_.empty() || runs_.front() < run) return true;
    runs_.push_back(run);
    std::push_heap(runs_.begin(), runs_.end());
  }
  return false;
}

double NeighbourSearch::split(Proposal& proposal) {
  const Mode& mode = view_->mode();
  if (!MatchCheck::may_meet(mode, mode.formations().open(), group_, open_, constraints_))
    return infinity;
  std::ranges::sort(group_, {}, [](const TicketTerms* ticket) {
    return std::pair{-ticket->kind.seats, ticket->seniority};
  });
  sizes_.assign(mode.formations().open().most.size(), 0);
  for (const TicketTerms* ticket : group_) ++sizes_[ticket->kind.seats];

  double least = infinity;
  for (const Formation& shape : mode.formations().complete()) {
    if (shape.most != sizes_ || !filler_.fill(mode, {.formation = &shape,
                                                     .tickets = group_,
                                                     .required = group_.size(),
                                                     .least_seats = mode.seats(),
                                                     .constraints = &constraints_,
                                                     .most_steps = most_steps_to_seat_a_run}))
      continue;
    trial_.formation = &shape;
    trial_.seats.assign(filler_.best().begin(), filler_.best().end());
    for (std::size_t seat = 0; const Party& party : balancer_.balance(mode, trial_))
      trial_.seats[seat++].team = party.team;
    const double cost = rating_cost_(mode, trial_.seats) + view_->scope().prices->cost_of(shape);
    if (cost < std::exchange(least, std::min(least, cost))) std::swap(proposal, trial_);
  }
  return least;
}

}  // namespace muster::matching
