#include "matching/search/greedy_fill.hpp"

#include <algorithm>
#include <bit>

namespace muster::matching {
namespace {

/// With the players for fewer, the choice of each matters, and searches cost little in all.
constexpr std::size_t least_matches_to_fill = 8;
constexpr std::size_t tickets_in_the_cache = 1024;
/// Parties of one kind can differ in who plays which role.
constexpr std::size_t most_parties_tried = 4;
constexpr std::size_t most_failures_in_a_row = 2;

}  // namespace

bool GreedyFill::start(PoolView& view) {
  const Mode& mode = view.mode();
  const DatacenterSet open = mode.ping() ? view.scope().open_datacenters : 1;
  if (view.tickets() < least_matches_to_fill * mode.team_count() || mode.is_large() ||
      mode.has_bounds() || mode.has_plugins() || mode.group_rules().has_dimensions ||
      mode.formations().complete().front().is_open())
    return false;
  const std::size_t matches = view.supply().most_matches();
  if (matches < least_matches_to_fill) return false;

  view_ = &view;
  homes_ = 0;
  demands_.release();
  const std::span<KindView> kinds = view.kinds();
  const std::size_t lanes = kinds.size() * static_cast<std::size_t>(std::bit_width(open));
  lanes_.resize(std::max(lanes_.size(), lanes));
  for (std::size_t at = 0; at < lanes; ++at) {
    lanes_[at].candidates.clear();
    lanes_[at].head = 0;
    lanes_[at].factions = kinds[at % kinds.size()].kind.factions;
  }
  kinds_by_size_.resize(mode.team_size() + 1);
  for (std::vector<std::size_t>& alike : kinds_by_size_) alike.clear();
  for (std::size_t kind = 0; kind < kinds.size(); ++kind)
    kinds_by_size_[kinds[kind].kind.seats].push_back(kind);

  readers_.clear();
  std::size_t tickets = 0;
  view.for_each_queue([&](const QueueView& queue) { view.prefetch_front(queue); });
  view.for_each_queue([&](QueueView& queue) {
    // A crowd that waits for a scarce role costs only as much as can play.
    readers_.push_back({&queue, nullptr, std::min(queue.tickets, matches * mode.seats())});
    tickets += readers_.back().left;
  });
  for (Reader& reader : readers_) reader.next = view.first(*reader.queue);
  reads_left_ = 1 + tickets / tickets_in_the_cache;
  return true;
}

// Each queue gives the same share of its tickets.
bool GreedyFill::read_more() {
  if (reads_left_ == 0) return false;
  for (Reader& reader : readers_) {
    for (std::size_t count = (reader.left + reads_left_ - 1) / reads_left_; count > 0; --count) {
      add(*reader.next);
      reader.next = view_->after(*reader.next);
      --reader.left;
    }
  }
  --reads_left_;
  homes_left_ = homes_;
  failures_ = 0;
  return true;
}

void GreedyFill::add(ViewTicket& ticket) {
  const Mode& mode = view_->mode();
  DatacenterId home{};
  if (mode.ping()) {
    const DatacenterSet choices = ticket.datacenters & view_->scope().open_datacenters;
    if (choices == 0) return;
    home = best_datacenter({&ticket.record, 1}, choices);
  }
  homes_ |= set_of(home);

  Candidate& added = lane(home, ticket.queue->kind_number).candidates.emplace_back();
  added.ticket = &ticket;
  added.demand = mode.roles().demand_of(ticket.roles(), demands_);
  // Of those who came together, a solo with several roles is kept for when one runs short.
  const RoleSet roles = ticket.kind.roles;
  const bool is_flexible = ticket.kind.seats == 1 && (roles & (roles - 1)) != 0;
  added.rank = static_cast<std::uint64_t>((Duration::max() - ticket.wait).count());
  added.rank =
      added.rank << 64U | (is_flexible ? std::uint64_t{1} << 63U : 0) | ticket.seniority.id;
}

// Each turn makes a match, sets a ticket aside, or ends a data centre.
bool GreedyFill::next(const Formation& shape, Proposal& proposal) {
  proposal.formation = &shape;
  while (homes_left_ != 0) {
    const std::vector<Seat>& seats = proposal.seats;
    std::optional<std::size_t> obstacle;
    if (fill(shape, proposal.seats)) {
      failures_ = 0;
      obstacle = obstacle_in(proposal);
      if (!obstacle) return true;
    } else if (reads_left_ == 0 && !seats.empty() &&
               seats.back().ticket->kind.seats < view_->mode().team_size() &&
               shape.largest_party > 1 && ++failures_ <= most_failures_in_a_row) {
      // The first party of the last team may need a role that has run out for good.
      obstacle = std::ranges::find(seats, seats.back().team, &Seat::team) - seats.begin();
    }

    Lane* const its_lane = obstacle ? picks_[*obstacle].lane : nullptr;
    undo_picks();
    if (its_lane == nullptr) {
      homes_left_ &= homes_left_ - 1;
      failures_ = 0;
      continue;
    }
    Pick aside{its_lane};
    while (its_lane->candidates[its_lane->head + aside.depth].ticket != seats[*obstacle].ticket)
      ++aside.depth;
    take(aside);
  }
  homes_left_ = homes_;
  return false;
}

bool GreedyFill::fill(const Formation& shape, std::vector<Seat>& seats) {
  const Mode& mode = view_->mode();
  picks_.clear();
  seats.clear();
  std::size_t team = 0;
  std::size_t seated = 0;
  for (const std::size_t size : shape.lineup) {
    const Layout::Team& plan = mode.layout().teams()[team];
    if (seated == 0)
      vacancies_.assign(mode.roles().all_vacant().begin(), mode.roles().all_vacant().end());
    const Pick pick = oldest_to_fit(size, plan.bit);
    if (pick.lane == nullptr) return false;
    const Candidate& taken = take(picks_.emplace_back(pick));
    for (std::size_t word = 0; word < vacancies_.size(); ++word)
      vacancies_[word] -= taken.demand[word];
    seats.push_back({taken.ticket, team});
    seated = (seated + size) % plan.size;
    team += seated == 0 ? 1 : 0;
  }
  return true;
}

GreedyFill::Pick GreedyFill::oldest_to_fit(std::size_t size, FactionSet faction) {
  Pick oldest;
  auto least_rank = ~decltype(Candidate::rank){};
  for (const std::size_t kind : kinds_by_size_[size]) {
    Lane& each = lane(first_of(homes_left_), kind);
    if ((each.factions & faction) == 0) continue;
    const std::size_t tried =
        std::min(each.candidates.size() - each.head, size == 1 ? 1 : most_parties_tried);
    for (std::size_t depth = 0; depth < tried; ++depth) {
      const Candidate& candidate = each.candidates[each.head + depth];
      if (candidate.rank >= least_rank) break;
      if (!Roles::has_room(vacancies_, candidate.demand)) continue;
      oldest = {&each, depth};
      least_rank = candidate.rank;
    }
  }
  return oldest;
}

const GreedyFill::Candidate& GreedyFill::take(Pick pick) {
  Candidate* const head = &pick.lane->candidates[pick.lane->head++];
  for (std::size_t at = pick.depth; at > 0; --at) std::swap(head[at], head[at - 1]);
  return *head;
}

void GreedyFill::undo_picks() {
  for (; !picks_.empty(); picks_.pop_back()) {
    const auto [its_lane, depth] = picks_.back();
    Candidate* const head = &its_lane->candidates[--its_lane->head];
    for (std::size_t at = 0; at < depth; ++at) std::swap(head[at], head[at + 1]);
  }
}

// The position of one of its tickets, if a rule keeps them from playing so.
std::optional<std::size_t> GreedyFill::obstacle_in(const Proposal& proposal) {
  const Mode& mode = view_->mode();
  group_.clear();
  for (const Seat& seat : proposal.seats) group_.push_back(seat.ticket);
  if (!MatchCheck::may_meet(mode, *proposal.formation, group_, view_->scope().open_datacenters,
                            constraints_))
    return 0;
  const auto conflict = check_.find_conflict(mode, proposal.seats);
  return conflict ? std::optional{conflict->second} : std::nullopt;
}

}  // namespace muster::matching
