#include "matching/search/match_search.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace muster::matching {
namespace {

// Backstops for the exact search, which takes far fewer.
constexpr std::size_t most_cases = 20'000;
constexpr std::size_t most_steps_of_a_count = 2'000'000;

// Above 12 seats, counting is bin packing.
constexpr std::size_t most_steps_in_a_large_mode = 2048;
constexpr std::int64_t most_retreats_on_a_whole_list = 20'000;
constexpr std::size_t most_cases_in_a_large_mode = 256;
/// Of each kind, among whom the fullest interval of ratings is looked for.
constexpr std::size_t most_swept_per_seat = 4;
/// With more, recent opponents can seldom be made allies.
constexpr std::size_t most_factions_for_allies = 4;

// For each formation that it tries.
constexpr std::size_t most_conflicts = 48;
constexpr std::size_t most_pair_searches = 8;
/// For finding more humans, once it has a partial match.
constexpr std::size_t most_steps_to_improve = 20'000;
constexpr int most_tightenings = 8;
/// Of each kind, among whom preferences choose.
constexpr std::size_t candidates_for_preferences = 128;
/// What a count costs before it has looked at any ticket.
constexpr std::size_t steps_to_count = 16;

Duration total_wait_of(const Proposal& proposal) {
  Duration total{};
  for (const Seat& seat : proposal.seats)
    total +=
        std::min<Duration>(seat.ticket->wait, std::chrono::days{365}) * seat.ticket->kind.seats;
  return total;
}

}  // namespace

Points spread_of(std::span<const Seat> seats) {
  const auto [lowest, highest] =
      std::ranges::minmax(seats, {}, [](const Seat& seat) { return seat.ticket->rating; });
  return Points{highest.ticket->rating} - lowest.ticket->rating;
}

void MatchSearch::start(PoolView& view, DatacenterSet open, Goal goal) {
  view_ = &view;
  open_ = open;
  goal_ = goal;
  teams_ = open_seats_ = {};
  steps_ = 0;
  is_in_doubt_ = false;
  in_conflict_.clear();
  if (view.mode().has_bounds() || view.mode().has_preferences())
    bounds_.start(view.mode(), open, view.longest_wait());
}

bool MatchSearch::find(PoolView& view, const TicketTerms& anchor,
                       std::span<const Formation> formations, DatacenterSet open, Goal goal) {
  start(view, open, goal);
  required_.assign(1, &anchor);
  const auto partial = std::ranges::find_if_not(formations, &Formation::is_complete);
  const auto is_worth_a_search = [&, &known = ViewTicket::of(anchor)](RuledOut sort) {
    is_in_doubt_ = is_in_doubt_ || (known.gave_up & sort) != 0;
    return ((known.ruled_out | known.gave_up) & sort) == 0;
  };
  if (partial != formations.begin() && is_worth_a_search(from_complete)) {
    const bool expects_none = goal == Goal::any || has_failed_;
    const bool has_found =
        !(expects_none && lacks_scarce_role()) && find_complete({formations.begin(), partial});
    if (goal != Goal::any) has_failed_ = !has_found;
    if (has_found && goal == Goal::tightest) tighten();
    if (has_found) return follow_preferences(1), true;
  }
  const bool has_found = partial != formations.end() && is_worth_a_search(from_partial) &&
                         std::any_of(partial, formations.end(),
                                     [this](const Formation& each) { return find_in(each); });
  if (has_found) follow_preferences(1);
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
  return ((part == nullptr || solve(*part)) && solve(formation)) || is_in_doubt_;
}

bool MatchSearch::backfill(PoolView& view, const Formation& formation, Group playing,
                           std::span<const std::size_t> teams,
                           std::span<const std::size_t> open_seats, DatacenterSet datacenter) {
  start(view, datacenter, Goal::best);
  required_.assign(playing.begin(), playing.end());
  teams_ = teams;
  open_seats_ = open_seats;
  if (view.mode().has_bounds()) {
    near_miss_.seats.clear();
    for (const TicketTerms* ticket : playing)
      near_miss_.seats.push_back({ticket, teams[near_miss_.seats.size()]});
    bounds_.excuse(near_miss_.seats, open_seats);
  }
  const bool has_found = solve(formation) || find_with_older(formation);
  if (has_found) follow_preferences(playing.size());
  return has_found;
}

// A match for the scarcest role alone needs only a look at its few tickets. That is a waste where
// anchors succeed, so it is tried only for a seed, or after a failure. It changes no result.
bool MatchSearch::lacks_scarce_role() {
  const Formation* const part = scarcest_role();
  if (part == nullptr) return false;
  const Goal goal = std::exchange(goal_, Goal::any);
  const bool has_players = find_in(*part);
  goal_ = goal;
  const bool is_certain = !std::exchange(is_in_doubt_, false);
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
    is_in_doubt_ = false;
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
    required_.push_back(older);
    if (solve(formation)) return true;
    required_.pop_back();
    return false;
  });
}

void MatchSearch::collect_older(const Formation& formation) {
  const Mode& mode = view_->mode();
  older_.clear();
  Constraints& relaxed = case_.constraints;
  relaxed.reset(mode.group_rules(), open_, mode.window().max_spread(view_->longest_wait()));
  for (const TicketTerms* ticket : required_) {
    if (!ticket->is_playing && !relaxed.admits(*ticket)) return;
    relaxed.add(*ticket);
  }
  const Duration least_wait = std::max(formation.after, required_.front()->wait + Duration{1});
  view_->for_each_queue([&](QueueView& queue) {
    ++steps_;
    if (formation.most[queue.kind.seats] == 0 ||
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
    const Goal goal = std::exchange(goal_, Goal::any);
    if (!solve_cases(formation)) older_.clear();
    goal_ = goal;
  }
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
  for (int round = 0; round < most_tightenings && !is_in_one_band(); ++round) {
    // Those who ignore windows ignore this limit too.
    const Points spread = spread_of(proposal_.seats);
    if (!solve(*proposal_.formation, static_cast<double>(spread - 1)) ||
        spread_of(proposal_.seats) >= spread)
      return;
  }
}

// The match stays in the anchor's best data centre, unless a measure reads pings.
void MatchSearch::follow_preferences(std::size_t required) {
  const Mode& mode = view_->mode();
  if (!mode.has_preferences() || goal_ == Goal::any) return;
  required_.resize(required);
  DatacenterSet datacenters = open_;
  if (mode.ping() && !mode.bounds().reads_ping()) {
    for (const Seat& seat : proposal_.seats) datacenters &= seat.ticket->datacenters;
    datacenters = set_of(best_datacenter({&required_.front()->record, 1}, datacenters));
  }
  Constraints& constraints = case_.constraints;
  constraints.reset(mode.group_rules(), datacenters,
                    mode.window().max_spread(view_->longest_wait()));
  for (const TicketTerms* ticket : required_) constraints.add(*ticket);
  candidates_.start(*view_, {.formation = proposal_.formation,
                             .required = required_,
                             .constraints = &constraints,
                             .order = CandidateList::Order::nearest_bands_first,
                             .least_of_a_kind = candidates_for_preferences});
  candidates_.complete();
  local_search_.improve(mode,
                        {.tickets = candidates_.tickets(),
                         .required = required,
                         .conditions = {.datacenters = datacenters, .open_seats = open_seats_}},
                        proposal_);
  steps_ += candidates_.steps() + local_search_.steps();
}

// A part of a match, or one with a placeholder, is only ever asked about to rule a match out.
BoundCheck* MatchSearch::bounds_for(const Formation& formation) {
  const bool binds =
      view_->mode().has_bounds() && formation.only_role == 0 && !required_.back()->is_placeholder();
  return binds ? &bounds_ : nullptr;
}

// Changes the proposal only if it finds a match.
bool MatchSearch::solve(const Formation& formation, double max_spread) {
  if (BoundCheck* const bounds = bounds_for(formation);
      bounds != nullptr && !bounds->may_meet(required_))
    return false;
  return MatchCheck::may_meet(view_->mode(), formation, required_, open_, case_.constraints,
                              max_spread) &&
         solve_cases(formation);
}

// The first case has the constraints that are in `case_`.
bool MatchSearch::solve_cases(const Formation& formation) {
  const Mode& mode = view_->mode();
  case_.required.clear();
  case_.excluded.clear();
  case_.heeds_lists = case_.is_swept = case_.needs_pair_search = false;
  cases_.clear();
  conflicts_left_ = most_conflicts;
  pair_searches_left_ = most_pair_searches;

  std::size_t least_seats = formation.least_seats;
  std::size_t most_steps = SIZE_MAX;
  const std::size_t most_tried = is_approximate() ? most_cases_in_a_large_mode : most_cases;
  for (std::size_t tried = 0; tried < most_tried && steps_ < most_steps; ++tried) {
    // The anchor's best data centre is always tried by itself. So is each, if a count is dear.
    if (mode.ping() && std::popcount(case_.constraints.datacenters()) > 1 &&
        (tried == 0 || mode.is_large())) {
      split_by(*mode.ping());
    } else if (solve_case(formation, least_seats)) {
      proposal_.formation = &formation;
      proposal_.seats.assign(filler_.best().begin(), filler_.best().end());
      least_seats = formation.next_size(filler_.best_seats());
      if (goal_ == Goal::any || least_seats > formation.most_seats) return true;
      if (most_steps == SIZE_MAX && view_->tickets() > TeamFiller::short_list)
        most_steps = steps_ + most_steps_to_improve;
    }
    if (!next_case()) return least_seats > formation.least_seats;
  }
  is_in_doubt_ = true;
  return least_seats > formation.least_seats;
}

bool MatchSearch::next_case() {
  if (cases_.empty()) return false;
  case_ = std::move(cases_.back());
  cases_.pop_back();
  return true;
}

// If it is true, the filler has a valid match. Otherwise the case may have been split.
bool MatchSearch::solve_case(const Formation& formation, std::size_t least_seats) {
  case_required_ = required_;
  case_required_.insert(case_required_.end(), case_.required.begin(), case_.required.end());
  const CandidateList::Query query{.formation = &formation,
                                   .required = case_required_,
                                   .excluded = case_.excluded,
                                   .constraints = &case_.constraints,
                                   .heeds_lists = case_.heeds_lists,
                                   .teams = teams_,
                                   .open_seats = open_seats_};
  TeamFiller::Job job{.formation = &formation,
                      .required = case_required_.size(),
                      .least_seats = least_seats,
                      .wants_most = goal_ != Goal::any,
                      .heeds_lists = case_.heeds_lists,
                      .teams = teams_,
                      .open_seats = open_seats_};
  Verdict verdict = Verdict::needs_pair_search;
  if (!case_.needs_pair_search) verdict = count(query, job) ? check(job.required) : Verdict::split;
  if (verdict == Verdict::split) return false;
  job.bounds = bounds_for(formation);
  if (verdict == Verdict::valid && (job.bounds == nullptr || keep_bounds(job))) return true;

  if (pair_searches_left_ == 0) {
    is_in_doubt_ = true;
    cases_.clear();
    return false;
  }
  if (view_->tickets() > TeamFiller::short_list) --pair_searches_left_;
  const bool has_found =
      pair_search_.find(*view_, query, job, verdict == Verdict::valid ? &near_miss_ : nullptr);
  steps_ += pair_search_.steps();
  is_in_doubt_ = is_in_doubt_ || pair_search_.gave_up();
  return has_found;
}

// Whether the tickets that the case admits can fill the teams. If so, the filler has them.
bool MatchSearch::count(CandidateList::Query query, TeamFiller::Job job) {
  const Mode& mode = view_->mode();
  bool has_found = false;
  bool gave_up = false;
  for (const bool takes_every_combination : {false, true}) {
    query.takes_every_combination = takes_every_combination;
    candidates_.start(*view_, query);
    bool is_done = false;
    while (!is_done && candidates_.grow(job.least_seats)) {
      job.tickets = candidates_.tickets();
      job.most_steps = mode.is_large() && job.tickets.size() > TeamFiller::short_list
                           ? most_steps_in_a_large_mode + 8 * job.tickets.size()
                           : most_steps_of_a_count;
      job.most_retreats =
          candidates_.is_complete() ? most_retreats_on_a_whole_list : Packer::few_retreats;
      if (filler_.fill(mode, job)) {
        has_found = true;
        job.least_seats = job.formation->next_size(filler_.best_seats());
        is_done = !job.wants_most || job.least_seats > job.formation->most_seats;
      }
      steps_ += filler_.steps();
      gave_up = filler_.gave_up();
    }
    steps_ += steps_to_count + candidates_.steps();
    if (is_done) return true;
    if (!candidates_.may_lack_combinations()) break;
  }
  is_in_doubt_ = is_in_doubt_ || gave_up;
  return has_found;
}

// Holds what was counted against the rules. If one is broken, narrower cases replace this one.
MatchSearch::Verdict MatchSearch::check(std::size_t required) {
  const Mode& mode = view_->mode();
  const std::span<const Seat> seats = filler_.best();
  proposed_.clear();
  for (const Seat& seat : seats.subspan(required)) proposed_.push_back(seat.ticket);
  if (proposed_.size() > 1 &&
      case_.constraints.with_broken_rule(proposed_, [this](const auto& rule) { split_by(rule); }))
    return Verdict::split;
  if (!mode.rules().plugins.dimensions.empty()) return Verdict::needs_pair_search;

  const auto conflict =
      check_.find_conflict(mode, seats, view_->supply().scarcest(mode.formations().open()));
  if (!conflict) return Verdict::valid;
  if (conflicts_left_ == 0) return Verdict::needs_pair_search;
  --conflicts_left_;
  const auto [one, other] = *conflict;
  if ((mode.is_large() ? other : one) < required && !case_.heeds_lists) {
    cases_.emplace_back(case_).heeds_lists = true;
  } else if (mode.is_large()) {
    replace_conflicts();
  } else {
    assert(other >= required);
    split_on(*seats[one < required ? other : one].ticket);
  }
  return Verdict::split;
}

// Whether the filler's match keeps the bounds, if need be after a repair from the list at hand.
bool MatchSearch::keep_bounds(TeamFiller::Job job) {
  const Formation& formation = *job.formation;
  if (bounds_.shortfall(formation, filler_.best()) == 0) return true;
  near_miss_.formation = &formation;
  near_miss_.seats.assign(filler_.best().begin(), filler_.best().end());
  job.tickets = candidates_.tickets();
  // Only a match with as many humans as were counted is sure to have the most.
  job.least_seats = job.wants_most ? filler_.best_seats() : job.least_seats;
  const bool is_repaired =
      local_search_.repair(view_->mode(), LocalSearch::job_for(job, case_.constraints), near_miss_);
  steps_ += local_search_.steps();
  if (is_repaired) filler_.adopt(near_miss_.seats);
  return is_repaired;
}

template <GroupRule Rule>
void MatchSearch::split_by(const Rule& rule) {
  if (std::same_as<Rule, RatingWindow> && is_approximate() && !case_.is_swept)
    return try_fullest_interval();
  const std::ptrdiff_t first = std::ssize(cases_);
  case_.constraints.split(rule, proposed_, *required_.front(), [this](Constraints&& narrower) {
    cases_.push_back(
        {std::move(narrower), case_.required, case_.excluded, case_.heeds_lists, case_.is_swept});
  });
  std::reverse(cases_.begin() + first, cases_.end());
}

// The case with the ticket is tried first, as the list preferred it.
void MatchSearch::split_on(const TicketTerms& ticket) {
  std::vector<buckets::Slot>& excluded = cases_.emplace_back(case_).excluded;
  excluded.insert(std::ranges::upper_bound(excluded, ticket.slot), ticket.slot);
  Case& with = cases_.emplace_back(case_);
  with.constraints.add(ticket);
  with.required.push_back(&ticket);
  with.heeds_lists = true;
}

// Hundreds of windows take many splits. So the interval of ratings that the most players cover is
// tried before them, and if even that has too few, so has every other.
void MatchSearch::try_fullest_interval() {
  CandidateList::Query query = candidates_.query();
  query.least_of_a_kind = most_swept_per_seat * view_->mode().seats();
  candidates_.start(*view_, query);
  candidates_.complete();
  steps_ += 2 * candidates_.steps();
  const WindowCount::Interval fullest = window_count_.fullest(
      candidates_.tickets().subspan(query.required.size()), case_.constraints.window().max_spread);
  std::size_t seats = fullest.seats;
  for (const TicketTerms* ticket : query.required) seats += ticket->kind.seats;
  if (seats < query.formation->least_seats && !candidates_.is_trimmed()) return;
  case_.is_swept = true;
  cases_.push_back(case_);
  cases_.emplace_back(case_).constraints.confine_ratings(fullest.low, fullest.high);
}

// This can lose a match. Other cases in this data centre would meet the same conflicts, so they go.
void MatchSearch::replace_conflicts() {
  const Mode& mode = view_->mode();
  if (is_approximate()) {
    is_in_doubt_ = true;
    std::erase_if(cases_, [this](const Case& other) {
      return other.constraints.datacenters() == case_.constraints.datacenters() &&
             !other.needs_pair_search;
    });
  }
  if (case_.excluded.empty() &&
      (!is_approximate() || mode.layout().factions() <= most_factions_for_allies))
    cases_.emplace_back(case_).needs_pair_search = true;

  std::vector<buckets::Slot>& excluded = cases_.emplace_back(case_).excluded;
  const std::size_t for_anchor = check_.drop_conflicts(mode, filler_.best(), excluded);
  if (is_approximate() && 2 * for_anchor < excluded.size() - case_.excluded.size())
    in_conflict_.insert(in_conflict_.end(), proposed_.begin(), proposed_.end());
  std::ranges::sort(excluded);
}

}  // namespace muster::matching
