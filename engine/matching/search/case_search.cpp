#include "matching/search/case_search.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace muster::matching {
namespace {

// Backstops for the exact search, which takes far fewer.
constexpr std::size_t most_cases = 20'000;
constexpr std::size_t most_steps_of_a_count = 2'000'000;

// Above 12 seats, or with headcounts beside roles, counting is bin packing.
constexpr std::size_t most_steps_to_pack = 2048;
constexpr std::int64_t most_retreats_on_a_whole_list = 20'000;
constexpr std::size_t most_cases_in_a_large_mode = 256;
/// Of each kind, among whom the fullest interval of ratings is looked for.
constexpr std::size_t most_swept_per_seat = 4;
/// With more, recent opponents can seldom be made allies.
constexpr std::size_t most_factions_for_allies = 4;

// For each formation that it tries.
constexpr std::size_t most_conflicts = 48;
constexpr std::size_t most_pair_searches = 8;
/// In a crowded pool, no further case is begun after so many.
constexpr std::size_t most_steps_in_a_crowd = 1024;
/// One that settles a bound in fewer steps counts as less than one.
constexpr std::size_t cost_of_a_pair_search = 4096;
/// The cases for more would be too many.
constexpr std::size_t most_scarce_seats = 2;
/// For finding more humans, once it has a partial match.
constexpr std::size_t most_steps_to_improve = 20'000;
/// What a count costs before it has looked at any ticket.
constexpr std::size_t steps_to_count = 16;

/// Of each kind, among whom preferences choose, and else a patient mode.
constexpr std::size_t candidates_for_preferences = 128;
constexpr std::size_t candidates_for_evenness = 16;

}  // namespace

void CaseSearch::start(PoolView& view, DatacenterSet open) {
  view_ = &view;
  teams_ = open_seats_ = {};
  if (view.mode().has_bounds() || view.mode().has_preferences())
    bounds_.start(view.mode(), open, view.longest_wait());
}

void CaseSearch::offer(Group playing, std::span<const std::size_t> teams,
                       std::span<const std::size_t> open_seats) {
  teams_ = teams;
  open_seats_ = open_seats;
  if (!view_->mode().has_bounds()) return;
  near_miss_.seats.clear();
  for (const TicketTerms* ticket : playing)
    near_miss_.seats.push_back({ticket, teams[near_miss_.seats.size()]});
  bounds_.excuse(near_miss_.seats, open_seats);
}

void CaseSearch::improve(Group required, std::optional<Latency> most_over_best,
                         Proposal& proposal) {
  candidates_.start(*view_,
                    {.formation = proposal.formation,
                     .required = required,
                     .constraints = &case_.constraints,
                     .order = CandidateList::Order::nearest_bands_first,
                     .least_of_a_kind = view_->mode().has_preferences() ? candidates_for_preferences
                                                                        : candidates_for_evenness,
                     .most_over_best = most_over_best});
  candidates_.complete();
  bounds_.choose(nullptr, case_.constraints.datacenters());
  local_search_.improve(
      view_->mode(),
      {.tickets = candidates_.tickets(),
       .required = required.size(),
       .conditions = {.datacenters = case_.constraints.datacenters(), .open_seats = open_seats_},
       .scarce = view_->supply().scarcest(view_->mode().formations().open())},
      proposal);
  effort_.steps += candidates_.steps() + local_search_.steps();
}

bool CaseSearch::solve(const Task& task, Proposal& proposal) {
  const Mode& mode = view_->mode();
  const Formation& formation = *task.formation;
  task_ = task;
  // A part of a match, or one with a placeholder, is only ever asked about to rule a match out.
  heeds_bounds_ =
      mode.has_bounds() && formation.only_role == 0 && !task.required.back()->is_placeholder();
  case_.alternative = nullptr;
  case_.required.clear();
  case_.excluded.clear();
  case_.heeds_lists = case_.is_swept = case_.needs_pair_search = false;
  cases_.clear();
  conflicts_left_ = most_conflicts;
  pair_search_cost_ = 0;

  std::size_t least_seats = formation.least_seats;
  std::size_t most_steps = view_->is_crowded() ? effort_.steps + most_steps_in_a_crowd : SIZE_MAX;
  const std::size_t most_tried = is_approximate() ? most_cases_in_a_large_mode : most_cases;
  for (std::size_t tried = 0; tried < most_tried && effort_.steps < most_steps; ++tried) {
    // The anchor's best data centre is always tried by itself. So is each, if a count is dear or
    // the bounds differ among them.
    if (mode.ping() && std::popcount(case_.constraints.datacenters()) > 1 &&
        (tried == 0 || mode.is_large() || (heeds_bounds_ && mode.bounds().reads_ping()))) {
      split_by(*mode.ping());
    } else if (heeds_bounds_ && case_.alternative == nullptr && !bounds_.alternatives().empty()) {
      split_by_alternative();
    } else if (solve_case(formation, least_seats)) {
      proposal.formation = &formation;
      proposal.seats.assign(filler_.best().begin(), filler_.best().end());
      least_seats = formation.next_size(filler_.best_seats());
      if (!task_.wants_most || least_seats > formation.most_seats) return true;
      if (most_steps == SIZE_MAX && view_->tickets() > TeamFiller::short_list)
        most_steps = effort_.steps + most_steps_to_improve;
    }
    if (!next_case()) return least_seats > formation.least_seats;
  }
  effort_.is_in_doubt = true;
  return least_seats > formation.least_seats;
}

bool CaseSearch::next_case() {
  if (cases_.empty()) return false;
  case_ = std::move(cases_.back());
  cases_.pop_back();
  return true;
}

// If it is true, the filler has a valid match. Otherwise the case may have been split.
bool CaseSearch::solve_case(const Formation& formation, std::size_t least_seats) {
  if (heeds_bounds_) {
    bounds_.choose(case_.alternative, case_.constraints.datacenters());
    if (!bounds_.may_meet(task_.required)) return false;
  }
  BoundCheck* const bounds = heeds_bounds_ ? &bounds_ : nullptr;
  case_required_.assign(task_.required.begin(), task_.required.end());
  case_required_.insert(case_required_.end(), case_.required.begin(), case_.required.end());
  const CandidateList::Query query{
      .formation = &formation,
      .required = case_required_,
      .excluded = case_.excluded,
      .constraints = &case_.constraints,
      .heeds_lists = case_.heeds_lists,
      .bounds = view_->mode().bounds().judges_groups() ? bounds : nullptr,
      .most_over_best = task_.most_over_best,
      .teams = teams_,
      .open_seats = open_seats_};
  TeamFiller::Job job{.formation = &formation,
                      .required = case_required_.size(),
                      .least_seats = least_seats,
                      .wants_most = task_.wants_most,
                      .heeds_lists = case_.heeds_lists,
                      .teams = teams_,
                      .open_seats = open_seats_};
  Verdict verdict = Verdict::needs_pair_search;
  if (!case_.needs_pair_search) verdict = count(query, job) ? check(job.required) : Verdict::split;
  if (verdict == Verdict::split) return false;
  job.bounds = bounds;
  if (verdict == Verdict::valid && (job.bounds == nullptr || keep_bounds(job))) return true;
  if (verdict == Verdict::valid && (task_.is_optional || split_on_scarce(job.required)))
    return false;

  if (pair_search_cost_ >= most_pair_searches * cost_of_a_pair_search) {
    effort_.is_in_doubt = true;
    cases_.clear();
    return false;
  }
  const bool has_found =
      pair_search_.find(*view_, query, job, verdict == Verdict::valid ? &near_miss_ : nullptr);
  effort_.steps += pair_search_.steps();
  if (view_->tickets() > TeamFiller::short_list) {
    const bool is_cheap = verdict == Verdict::valid && !pair_search_.gave_up();
    pair_search_cost_ +=
        is_cheap ? std::min(pair_search_.steps(), cost_of_a_pair_search) : cost_of_a_pair_search;
  }
  effort_.is_in_doubt = effort_.is_in_doubt || pair_search_.gave_up();
  if (!has_found && verdict == Verdict::valid && pair_search_.gave_up() && is_approximate()) {
    // The next case would propose nearly the same tickets, and so would a search for any of them.
    effort_.in_conflict.insert(effort_.in_conflict.end(), proposed_.begin(), proposed_.end());
    cases_.clear();
  }
  return has_found;
}

// Whether the tickets that the case admits can fill the teams. If so, the filler has them.
bool CaseSearch::count(CandidateList::Query query, TeamFiller::Job job) {
  const Mode& mode = view_->mode();
  const bool is_packing = mode.is_large() || mode.headcounts().caps() > 0;
  bool has_found = false;
  bool gave_up = false;
  for (const bool takes_every_combination : {false, true}) {
    query.takes_every_combination = takes_every_combination;
    candidates_.start(*view_, query);
    bool is_done = false;
    while (!is_done && candidates_.grow(job.least_seats)) {
      job.tickets = candidates_.tickets();
      job.most_steps = is_packing && job.tickets.size() > TeamFiller::short_list
                           ? most_steps_to_pack + 8 * job.tickets.size()
                           : most_steps_of_a_count;
      job.most_retreats =
          candidates_.is_complete() ? most_retreats_on_a_whole_list : Packer::few_retreats;
      if (filler_.fill(mode, job)) {
        has_found = true;
        job.least_seats = job.formation->next_size(filler_.best_seats());
        is_done = !job.wants_most || job.least_seats > job.formation->most_seats;
      }
      effort_.steps += filler_.steps();
      gave_up = filler_.gave_up();
    }
    effort_.steps += steps_to_count + candidates_.steps();
    if (is_done) return true;
    if (!candidates_.may_lack_combinations()) break;
  }
  effort_.is_in_doubt = effort_.is_in_doubt || gave_up;
  return has_found;
}

// Holds what was counted against the rules. If one is broken, narrower cases replace this one.
CaseSearch::Verdict CaseSearch::check(std::size_t required) {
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
bool CaseSearch::keep_bounds(TeamFiller::Job job) {
  const Formation& formation = *job.formation;
  if (bounds_.shortfall(formation, filler_.best()) == 0) return true;
  near_miss_.formation = &formation;
  near_miss_.seats.assign(filler_.best().begin(), filler_.best().end());
  job.tickets = candidates_.tickets();
  // Only a match with as many humans as were counted is sure to have the most.
  job.least_seats = job.wants_most ? filler_.best_seats() : job.least_seats;
  if (!bounds_.may_keep_counts(job.tickets, job.least_seats)) return false;
  const bool is_repaired =
      local_search_.repair(view_->mode(), LocalSearch::job_for(job, case_.constraints), near_miss_);
  effort_.steps += local_search_.steps();
  if (is_repaired) filler_.adopt(near_miss_.seats);
  return is_repaired;
}

// A bound that the scarce tickets rule out would otherwise be tried with every choice of the
// others.
bool CaseSearch::split_on_scarce(std::size_t required) {
  const Mode& mode = view_->mode();
  const Requirement scarce = view_->supply().scarcest(mode.formations().open(), most_scarce_seats);
  const std::span<const Seat> seats = filler_.best().subspan(required);
  const auto seat = std::ranges::find_if(
      seats, [&](const Seat& each) { return scarce.is_served_by(each.ticket->kind); });
  if (mode.is_large() || conflicts_left_ == 0 || seat == seats.end()) return false;
  --conflicts_left_;
  split_on(*seat->ticket);
  return true;
}

template <GroupRule Rule>
void CaseSearch::split_by(const Rule& rule) {
  if (std::same_as<Rule, RatingWindow> && is_approximate() && !case_.is_swept)
    return try_fullest_interval();
  const std::ptrdiff_t first = std::ssize(cases_);
  case_.constraints.split(rule, proposed_, *task_.required.front(), [this](Constraints&& narrower) {
    cases_.push_back({std::move(narrower), case_.alternative, case_.required, case_.excluded,
                      case_.heeds_lists, case_.is_swept});
  });
  std::reverse(cases_.begin() + first, cases_.end());
}

void CaseSearch::split_by_alternative() {
  const std::span<const Bounds::Alternative> alternatives = bounds_.alternatives();
  for (std::size_t later = alternatives.size(); later-- > 0;)
    cases_.emplace_back(case_).alternative = &alternatives[later];
}

// The case with the ticket is tried first, as the list preferred it.
void CaseSearch::split_on(const TicketTerms& ticket) {
  std::vector<buckets::Slot>& excluded = cases_.emplace_back(case_).excluded;
  excluded.insert(std::ranges::upper_bound(excluded, ticket.slot), ticket.slot);
  Case& with = cases_.emplace_back(case_);
  with.constraints.add(ticket);
  with.required.push_back(&ticket);
  with.heeds_lists = true;
}

// Hundreds of windows take many splits. So the interval of ratings that the most players cover is
// tried before them, and if even that has too few, so has every other.
void CaseSearch::try_fullest_interval() {
  CandidateList::Query query = candidates_.query();
  query.least_of_a_kind = most_swept_per_seat * view_->mode().seats();
  candidates_.start(*view_, query);
  candidates_.complete();
  effort_.steps += 2 * candidates_.steps();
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
void CaseSearch::replace_conflicts() {
  const Mode& mode = view_->mode();
  if (is_approximate()) {
    effort_.is_in_doubt = true;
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
    effort_.in_conflict.insert(effort_.in_conflict.end(), proposed_.begin(), proposed_.end());
  std::ranges::sort(excluded);
}

}  // namespace muster::matching
