#include "matching/search/local_search.hpp"

#include <algorithm>
#include <cmath>

namespace muster::matching {
namespace {

/// A step measures one proposal, which takes as long as that has tickets.
constexpr std::size_t most_tickets_measured = 32'768;

/// Sums differ by this share with the order of their terms.
constexpr double rounding = 1e-9;

}  // namespace

void LocalSearch::start(const Mode& mode, const Job& job, Proposal& proposal) {
  mode_ = &mode;
  job_ = job;
  proposal_ = &proposal;
  least_gain_ = 0;
  steps_ = 0;
  steps_left_ = most_tickets_measured / proposal.seats.size();
  costs_alone_.assign(proposal.seats.size(), 0);
  candidates_.clear();
  for (const TicketTerms* ticket :
       job.tickets.subspan(std::min(job.required, job.tickets.size()))) {
    if (std::ranges::count(proposal.seats, ticket, &Seat::ticket) == 0)
      candidates_.emplace_back(0, ticket);
  }
}

bool LocalSearch::repair(const Mode& mode, const Job& job, Proposal& proposal) {
  start(mode, job, proposal);
  is_repairing_ = true;
  score_ = bounds_.shortfall(*proposal.formation, proposal.seats);
  broken_teams_ = bounds_.broken_teams();
  if (mode.rules().max_team_gap) balance();
  // One exchange seldom mends what a hundred tickets break together. Filling teams afresh does.
  if (mode.is_large() && !mode.bounds().judges_whole_teams()) return score_ == 0;
  while (!is_over() && ((mode.bounds().judges_teams() && regroup()) || replace() || drop())) {
  }
  return score_ == 0;
}

// One of several French players makes no difference to the number of languages in a match. So a
// candidate who would cost less alone with the anchor also wins a tie, until that leads somewhere.
void LocalSearch::improve(const Mode& mode, const Job& job, Proposal& proposal) {
  start(mode, job, proposal);
  is_repairing_ = false;
  broken_teams_.reset();
  const double cost = score_ = cost_of(proposal.seats);
  const bool is_by_rating = !mode.has_preferences();
  if (is_by_rating) {
    // The search chose these for their waits, so they do not give way for a trifle.
    least_gain_ = static_cast<double>(even_gap(proposal.seats.front().ticket->rating));
    balance();
  } else {
    before_ = proposal.seats;
    rank_candidates();
  }
  const bool regroups = is_by_rating || mode.bounds().prefers_a_split();
  while (!is_over() && ((regroups && regroup()) || replace())) {
  }
  if (score_ >= cost - rounding * std::abs(cost)) proposal.seats = before_;
}

double LocalSearch::cost_of(std::span<const Seat> seats) {
  return mode_->has_preferences() ? bounds_.cost(seats) : rating_cost_(*mode_, seats);
}

void LocalSearch::rank_candidates() {
  for (std::size_t seat = job_.required; seat < costs_alone_.size(); ++seat)
    costs_alone_[seat] = cost_alone(*proposal_->seats[seat].ticket);
  for (auto& [cost, ticket] : candidates_) cost = cost_alone(*ticket);
  std::ranges::stable_sort(candidates_, {}, &Candidate::first);
  steps_ += candidates_.size();
}

double LocalSearch::cost_alone(const TicketTerms& ticket) {
  const std::span<const Seat> required = std::span{proposal_->seats}.first(job_.required);
  few_.assign(required.begin(), required.end());
  few_.push_back({&ticket, required.front().team});
  return bounds_.cost(few_);
}

// The balancer finds at once what would take many swaps.
void LocalSearch::balance() {
  before_ = proposal_->seats;
  for (std::size_t seat = 0; const Party& party : balancer_.balance(*mode_, *proposal_))
    proposal_->seats[seat++].team = party.team;
  if (!is_better()) proposal_->seats = before_;
}

// Like the next two, it is true if it changed anything.
bool LocalSearch::regroup() {
  const bool is_complete = proposal_->formation->is_complete();
  const auto first = std::ranges::find_if_not(
      proposal_->seats, [](const Seat& seat) { return seat.ticket->is_playing; });
  bool has_changed = false;
  for (auto ours = first; ours != proposal_->seats.end() && !is_over(); ++ours) {
    for (Seat& theirs : std::span{ours + 1, proposal_->seats.end()}) {
      if (theirs.team == ours->team || !(is_suspect(*ours) || is_suspect(theirs)) ||
          (is_complete && theirs.ticket->kind.seats != ours->ticket->kind.seats))
        continue;
      std::swap(ours->team, theirs.team);
      if (is_better())
        has_changed = true;
      else
        std::swap(ours->team, theirs.team);
    }
    for (std::size_t team = 0; !is_complete && is_suspect(*ours) && team < mode_->team_count();
         ++team) {
      const std::size_t home = std::exchange(ours->team, team);
      if (home != team && is_better())
        has_changed = true;
      else
        ours->team = home;
    }
  }
  return has_changed;
}

bool LocalSearch::replace() {
  bool has_changed = false;
  for (Candidate& candidate : candidates_) {
    if (is_over()) break;
    has_changed = replace_with(candidate) || has_changed;
  }
  return has_changed;
}

// The candidate takes the seat where it helps most, and whoever had that becomes the candidate. The
// last seats are tried first, as the list preferred the others.
bool LocalSearch::replace_with(Candidate& candidate) {
  std::vector<Seat>& seats = proposal_->seats;
  std::size_t best = 0;
  for (std::size_t seat = seats.size(); seat-- > job_.required;) {
    if (!may_replace(seats[seat].ticket->kind, candidate.second->kind) || !is_suspect(seats[seat]))
      continue;
    std::swap(seats[seat].ticket, candidate.second);
    if (is_better(best == 0 && candidate.first < costs_alone_[seat])) best = seat;
    std::swap(seats[seat].ticket, candidate.second);
  }
  if (best == 0) return false;
  std::swap(seats[best].ticket, candidate.second);
  std::swap(costs_alone_[best], candidate.first);
  return true;
}

bool LocalSearch::may_replace(Kind sitting, Kind candidate) const {
  if (sitting.seats != candidate.seats) return false;
  if (is_repairing_ || mode_->has_preferences()) return true;
  // One with other roles fits only if the team can change its own, which is seldom worth a try.
  return (sitting.roles & candidate.roles) != 0 &&
         (job_.scarce.is_served_by(sitting) || !job_.scarce.is_served_by(candidate));
}

bool LocalSearch::drop() {
  std::vector<Seat>& seats = proposal_->seats;
  std::size_t seated = 0;
  for (const Seat& seat : seats) seated += seat.ticket->kind.seats;
  for (std::size_t seat = seats.size(); seat-- > job_.required;) {
    if (seated - seats[seat].ticket->kind.seats < job_.least_seats) continue;
    const Seat dropped = std::exchange(seats[seat], seats.back());
    seats.pop_back();
    if (is_better()) return true;
    seats.push_back(dropped);
    std::swap(seats[seat], seats.back());
  }
  return false;
}

bool LocalSearch::is_better(bool wins_ties) {
  if (is_over()) return false;
  steps_ += 1 + proposal_->seats.size() / most_seats_with_a_table;
  --steps_left_;
  const auto& [formation, seats] = *proposal_;
  const double score = is_repairing_ ? bounds_.shortfall(*formation, seats) : cost_of(seats);
  const double margin = least_gain_ + rounding * std::abs(score_);
  if ((wins_ties ? score > score_ + margin : score >= score_ - margin) ||
      !check_.is_valid_but_for_bounds(*mode_, *proposal_, job_.conditions) ||
      (!is_repairing_ && mode_->has_bounds() && bounds_.shortfall(*formation, seats) > 0) ||
      !suits_plugins())
    return false;
  score_ = score;
  if (is_repairing_) broken_teams_ = bounds_.broken_teams();
  return true;
}

bool LocalSearch::suits_plugins() {
  if (mode_->rules().plugins.dimensions.empty()) return true;
  group_.clear();
  for (const Seat& seat : proposal_->seats) group_.push_back(seat.ticket);
  plugins_.start(mode_->rules().plugins.dimensions, group_);
  for (std::size_t ours = 0; ours < group_.size(); ++ours) {
    for (std::size_t theirs = 0; theirs < ours && !group_[ours]->is_playing; ++theirs) {
      if (!plugins_.accepts(ours, theirs) || !plugins_.accepts(theirs, ours)) return false;
    }
  }
  return true;
}

}  // namespace muster::matching
