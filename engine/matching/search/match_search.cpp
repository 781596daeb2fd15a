#include "matching/search/match_search.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "matching/search/prices.hpp"

namespace muster::matching {
namespace {

constexpr int most_tightenings = 8;
constexpr int most_halvings_of_ping = 2;

Duration total_wait_of(const Proposal& proposal) {
  Duration total{};
  for (const Seat& seat : proposal.seats)
    total +=
        std::min<Duration>(seat.ticket->wait, std::chrono::days{365}) * seat.ticket->kind.seats;
  return total;
}

/// False only if fewer than `tickets` are rated within `distance` of `rating`.
bool may_have_within(PoolView& view, Points rating, Points distance, std::size_t tickets) {
  std::size_t found = 0;
  for (const KindView& kind : view.kinds()) {
    auto queue = std::ranges::upper_bound(kind.queues, rating - distance - view.mode().band_width(),
                                          {}, &QueueView::band_floor);
    for (; queue != kind.queues.end() && queue->band_floor <= rating + distance; ++queue) {
      if (queue->highest >= rating - distance && queue->lowest <= rating + distance)
        found += queue->tickets;
      if (found >= tickets) return true;
    }
  }
  return tickets == 0;
}

}  // namespace

void MatchSearch::start(PoolView& view, DatacenterSet open, Goal goal) {
  view_ = &view;
  open_ = open;
  goal_ = goal;
  most_over_best_.reset();
  is_far_ = false;
  effort_.steps = 0;
  effort_.is_in_doubt = false;
  effort_.in_conflict.clear();
  cases_.start(view, open);
}

bool MatchSearch::find(PoolView& view, const TicketTerms& anchor,
                       std::span<const Formation> formations, DatacenterSet open, Goal goal) {
  start(view, open, goal);
  if (anchor.kind.is_barred) return false;
  required_.assign(1, &anchor);
  if (view.scope().is_part && prefers_near() && !stay_near(anchor)) return false;
  const auto partial = std::ranges::find_if_not(formations, &Formation::is_complete);
  const auto is_worth_a_search = [&, &known = ViewTicket::of(anchor)](RuledOut sort) {
    effort_.is_in_doubt = effort_.is_in_doubt || (known.gave_up & sort) != 0;
    return ((known.ruled_out | known.gave_up) & sort) == 0;
  };
  if (partial != formations.begin() && is_worth_a_search(from_complete)) {
    const bool expects_none = goal == Goal::any || has_failed_;
    const bool has_found =
        !(expects_none && lacks_scarce_role()) && find_complete({formations.begin(), partial});
    if (goal != Goal::any) has_failed_ = !has_found;
    if (has_found) {
      refine();
      if (evens_teams()) try_other_shapes({formations.begin(), partial});
      return true;
    }
  }
  const bool has_found = partial != formations.end() && is_worth_a_search(from_partial) &&
                         std::any_of(partial, formations.end(),
                                     [this](const Formation& each) { return find_in(each); });
  if (has_found) improve(1);
  return has_found;
}

bool MatchSearch::may_have_room(PoolView& view, const TicketTerms& anchor, Kind kind,
                                const Formation& formation, DatacenterSet open) {
  const Mode& mode = view.mode();
  assert(formation.is_complete() && !mode.is_large());
  if (mode.has_plugins() || !mode.window().is_mutual() || formation.after > Duration{}) return true;
  static constexpr TicketRecord nobody{};
  std::array<RoleSet, most_seats_with_a_table> party_roles{};
  party_roles.fill(kind.roles);
  const TicketTerms placeholder{.kind = kind, .record = &nobody, .party_roles = party_roles.data()};
  start(view, open, Goal::any);
  required_ = {&anchor, &placeholder};
  const Formation* const part = scarcest_role();
  return ((part == nullptr || solve(*part)) && solve(formation)) || effort_.is_in_doubt;
}

bool MatchSearch::backfill(PoolView& view, const Formation& formation, Group playing,
                           std::span<const std::size_t> teams,
                           std::span<const std::size_t> open_seats, DatacenterSet datacenter) {
  start(view, datacenter, Goal::best);
  required_.assign(playing.begin(), playing.end());
  cases_.offer(playing, teams, open_seats);
  const bool has_found = solve(formation) || find_with_older(formation);
  if (has_found) improve(playing.size());
  return has_found;
}

// A match for the scarcest role alone needs only a look at its few tickets. That is a waste where
// anchors succeed, so it is tried only for a seed, or after a failure.
bool MatchSearch::lacks_scarce_role() {
  const Formation* const part = scarcest_role();
  if (part == nullptr) return false;
  const Goal goal = std::exchange(goal_, Goal::any);
  const bool has_players = find_in(*part);
  goal_ = goal;
  const bool is_certain = !std::exchange(effort_.is_in_doubt, false);
  return !has_players && is_certain;
}

const Formation* MatchSearch::scarcest_role() const {
  const Mode& mode = view_->mode();
  if (mode.roles().empty() || mode.is_large() || mode.has_plugins()) return nullptr;
  const RoleSet role = view_->supply().scarcest(mode.formations().open()).role;
  return role == 0 ? nullptr
                   : &mode.formations().for_role(static_cast<std::size_t>(std::countr_zero(role)));
}

// One search without a shape spares an anchor that has no match a search for every shape.
bool MatchSearch::find_complete(std::span<const Formation> formations) {
  const Formations& all = view_->mode().formations();
  const auto is_possible = [this](const Formation& formation) {
    return formation.most[required_.front()->kind.seats] > 0 && view_->supply().may_fill(formation);
  };
  auto shape = std::ranges::find_if(formations, is_possible);
  if (shape == formations.end()) return false;
  if (formations.size() == 1) return find_in(*shape);

  if (goal_ == Goal::any || !find_in(*shape)) {
    effort_.is_in_doubt = false;
    if (!find_in(all.open())) return false;
    if (goal_ == Goal::any && all.allows_any_shape()) return true;
    shape = std::find_if(shape + (goal_ == Goal::any ? 0 : 1), formations.end(),
                         [this](const Formation& each) { return find_in(each); });
    if (shape == formations.end()) return false;
  }
  if (goal_ != Goal::any && !view_->mode().roles().empty())
    prefer_longest_waits({shape + 1, formations.end()});
  return true;
}

// Where most wait for a scarce role, the biggest parties would always take the seats beside it, and
// solos would time out. So among shapes that are as near to mirrored, the longest waits decide.
void MatchSearch::prefer_longest_waits(std::span<const Formation> later) {
  keep_datacenter();
  for (const Formation& formation : later) {
    if (formation.tier != proposal_.formation->tier) return;
    std::swap(proposal_, rival_);
    if (!find_in(formation) || total_wait_of(proposal_) <= total_wait_of(rival_))
      std::swap(proposal_, rival_);
  }
}

bool MatchSearch::find_in(const Formation& formation) {
  required_.resize(1);
  return formation.most[required_.front()->kind.seats] > 0 &&
         formation.after <= view_->longest_wait() &&
         required_.front()->wait < formation.superseded_after &&
         view_->supply().may_fill(formation) && (solve(formation) || find_with_older(formation));
}

// When a formation opens, and the `oldest` window, depend on the longest wait in the match. So
// each older ticket is tried as the one that brings it, and then stays required.
bool MatchSearch::find_with_older(const Formation& formation) {
  const Duration wait = required_.front()->wait;
  const bool is_mutual = view_->mode().window().is_mutual();
  if ((is_mutual && wait >= formation.after) || wait >= view_->longest_wait()) return false;
  collect_older(formation);
  return std::ranges::any_of(older_, [&](const TicketTerms* older) {
    // Bounds that it could not settle with one of them would be as hard with the next.
    if (older != older_.front() && effort_.is_in_doubt && view_->may_miss_over_bounds())
      return false;
    required_.push_back(older);
    if (solve(formation)) return true;
    required_.pop_back();
    return false;
  });
}

void MatchSearch::collect_older(const Formation& formation) {
  const Mode& mode = view_->mode();
  older_.clear();
  Constraints& relaxed = cases_.constraints();
  relaxed.reset(mode.group_rules(), open_, mode.window().max_spread(view_->longest_wait()));
  for (const TicketTerms* ticket : required_) {
    if (!ticket->is_playing && !relaxed.admits(*ticket)) return;
    relaxed.add(*ticket);
  }
  const Duration least_wait = std::max(formation.after, required_.front()->wait + Duration{1});
  view_->for_each_queue([&](QueueView& queue) {
    ++effort_.steps;
    if (formation.most[queue.kind.seats] == 0 || queue.kind.is_barred ||
        view_->wait_of(queue.entries.front()) < least_wait ||
        !(queue.ignores_window ||
          relaxed.window().admits(queue.lowest, queue.highest, queue.window)))
      return;
    for (const ViewTicket* ticket = view_->first(queue);
         ticket != nullptr && ticket->wait >= least_wait; ticket = view_->after(*ticket)) {
      if (relaxed.admits(*ticket)) older_.push_back(ticket);
    }
  });
  // One search with the widest window that any of them brings usually rules out all.
  if (older_.size() > 1) {
    std::ranges::sort(older_, {}, &TicketTerms::seniority);
    if (!cases_.solve({&formation, required_}, proposal_)) older_.clear();
  }
}

// From now on, only the anchor's best of the proposal's data centres is open.
void MatchSearch::keep_datacenter() {
  const Mode& mode = view_->mode();
  if (!mode.ping() || mode.bounds().reads_ping() || std::has_single_bit(open_)) return;
  for (const Seat& seat : proposal_.seats) open_ &= seat.ticket->datacenters;
  open_ = set_of(best_datacenter({&required_.front()->record, 1}, open_));
}

// In a crowd with roles, a second search would double the cost of a match, and seldom succeed.
bool MatchSearch::prefers_near() const {
  const Mode& mode = view_->mode();
  return mode.ping() && !mode.bounds().reads_ping() && !mode.is_large() &&
         (goal_ == Goal::tightest || (goal_ == Goal::best && mode.roles().empty()));
}

// A part of a pool makes only matches that are near for all, as the rest of it may have better.
bool MatchSearch::stay_near(const TicketTerms& anchor) {
  open_ &= anchor.datacenters;
  if (open_ == 0) return false;
  open_ = set_of(best_datacenter({&anchor.record, 1}, open_));
  most_over_best_ = negligible_ping;
  return true;
}

// Pings go before ratings, as the windows have said how far apart those may be.
void MatchSearch::refine() {
  if (goal_ == Goal::any) return;
  if (prefers_near() && !most_over_best_) draw_nearer();
  if (goal_ == Goal::tightest) tighten();
  improve(1);
}

bool MatchSearch::evens_teams() const {
  const Mode& mode = view_->mode();
  return view_->scope().prices != nullptr && goal_ != Goal::any && mode.team_size() > 1 &&
         !mode.has_preferences() && proposal_.formation->is_complete();
}

// Large parties leave little to exchange, so the preferred shape can stay uneven.
void MatchSearch::try_other_shapes(std::span<const Formation> shapes) {
  const Mode& mode = view_->mode();
  const Formation* const first = proposal_.formation;
  const auto noticeable =
      static_cast<double>(even_gaps_to_notice * even_gap(required_.front()->rating));
  const auto cost_of = [&](const Proposal& proposal) {
    return rating_cost_(mode, proposal.seats) + view_->scope().prices->cost_of(*proposal.formation);
  };
  for (const Formation& shape : shapes) {
    if (rating_cost_.team_gap(mode, proposal_.seats) <= noticeable) return;
    std::swap(proposal_, rival_);
    const bool has_found = &shape != first && find_in(shape);
    if (has_found) improve(1);
    if (!has_found || cost_of(proposal_) >= cost_of(rival_)) std::swap(proposal_, rival_);
  }
}

// Looks for others who play at most half as far over their best ping as the worst does now.
void MatchSearch::draw_nearer() {
  keep_datacenter();
  const auto over_best = [datacenter = first_of(open_)](const Seat& seat) {
    return ping_over_best(*seat.ticket->record, datacenter);
  };
  Latency worst{};
  for (int round = 0; round <= most_halvings_of_ping; ++round) {
    worst = negligible_ping;
    for (const Seat& seat : std::span{proposal_.seats}.subspan(required_.size()))
      worst = std::max(worst, over_best(seat));
    most_over_best_ = std::max(worst / 2, negligible_ping);
    if (worst == negligible_ping || round == most_halvings_of_ping || !solve(*proposal_.formation))
      break;
  }
  most_over_best_ = worst;
  is_far_ = std::max(worst, over_best(proposal_.seats.front())) > negligible_ping;
}

void MatchSearch::tighten() {
  const Mode& mode = view_->mode();
  if (mode.is_large() || !mode.roles().empty() || mode.has_preferences()) return;
  // In one band, the oldest go before the nearest.
  const auto is_in_one_band = [&] {
    const Points floor = ViewTicket::of(*required_.front()).queue->band_floor;
    return std::ranges::all_of(proposal_.seats, [&](const Seat& seat) {
      return ViewTicket::of(*seat.ticket).queue->band_floor == floor;
    });
  };
  // Most searches for a tighter match would fail, and a count can often tell.
  const std::size_t least_tickets = proposal_.formation->lineup.size();
  keep_datacenter();
  for (int round = 0; round < most_tightenings && !is_in_one_band(); ++round) {
    const Points spread = spread_of(proposal_.seats);
    if (!may_have_within(*view_, required_.front()->rating, spread - 1, least_tickets)) return;
    std::swap(proposal_, rival_);
    // Those who ignore windows ignore this limit too.
    if (!solve(*rival_.formation, static_cast<double>(spread - 1)) ||
        spread_of(proposal_.seats) >= spread)
      return std::swap(proposal_, rival_);
  }
}

void MatchSearch::improve(std::size_t required) {
  const Mode& mode = view_->mode();
  if ((!mode.has_preferences() || goal_ == Goal::any) && !evens_teams()) return;
  required_.resize(required);
  keep_datacenter();
  Constraints& constraints = cases_.constraints();
  constraints.reset(mode.group_rules(), open_, mode.window().max_spread(view_->longest_wait()));
  for (const TicketTerms* ticket : required_) constraints.add(*ticket);
  cases_.improve(required_, most_over_best_, proposal_);
}

// Changes the proposal only if it finds a match.
bool MatchSearch::solve(const Formation& formation, double max_spread) {
  return MatchCheck::may_meet(view_->mode(), formation, required_, open_, cases_.constraints(),
                              max_spread) &&
         cases_.solve({&formation, required_, goal_ != Goal::any,
                       max_spread < infinity || (most_over_best_ && !view_->scope().is_part),
                       most_over_best_},
                      proposal_);
}

}  // namespace muster::matching
