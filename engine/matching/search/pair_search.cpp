#include "matching/search/pair_search.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

constexpr std::size_t most_steps_on_a_short_list = 4'000'000;
/// Any other has these, and enough to look at each ticket a few times. A large mode has fewer, as
/// its steps are dearer, and a retreat from the last of many seats seldom helps.
constexpr std::size_t least_steps = 2048;

/// The longest list has this many of each kind for each seat.
constexpr std::size_t most_of_a_kind_per_seat = 128;

// A plug-in sees more of a crowd as the anchor waits: so many more for each step, up to a limit.
constexpr std::size_t plugin_candidates = 64;
constexpr std::chrono::seconds plugin_step{10};
constexpr std::int64_t most_plugin_steps = 64;

}  // namespace

bool PairSearch::find(PoolView& view, CandidateList::Query query, const TeamFiller::Job& job,
                      Proposal* near_miss) {
  job_ = job;
  job_.constraints = query.constraints;
  query.heeds_lists = true;
  query.limits_equals = job.bounds != nullptr;
  steps_ = 0;
  has_found_ = gave_up_ = false;
  const Mode& mode = view.mode();
  const bool has_plugins = !mode.rules().plugins.dimensions.empty();
  const auto plugin_steps =
      std::min(1 + query.required.front()->wait / plugin_step, most_plugin_steps);
  const std::size_t most_of_a_kind = has_plugins ? std::max(plugin_candidates, 4 * mode.seats()) *
                                                       static_cast<std::size_t>(plugin_steps)
                                                 : most_of_a_kind_per_seat * mode.seats();
  for (std::size_t of_a_kind = 2 * mode.seats();;
       of_a_kind = std::min(32 * of_a_kind, most_of_a_kind)) {
    query.least_of_a_kind = of_a_kind;
    candidates_.start(view, query);
    candidates_.complete();
    steps_ += candidates_.steps();
    job_.tickets = has_plugins ? accepted_by_anchor(mode, candidates_.tickets(), job_.required)
                               : candidates_.tickets();
    const bool is_hopeless =
        job_.bounds != nullptr && !job_.bounds->may_keep_counts(job_.tickets, job_.least_seats);
    if (!is_hopeless && search(view, near_miss)) return true;
    if (candidates_.is_trimmed() && of_a_kind < most_of_a_kind) continue;
    gave_up_ = (!is_hopeless && (was_cut_ || filler_.gave_up())) || candidates_.is_trimmed() ||
               candidates_.lacks_equals() ||
               (has_plugins && job_.tickets.size() == most_candidates(mode));
    return has_found_;
  }
}

bool PairSearch::search(const PoolView& view, Proposal* near_miss) {
  if (near_miss != nullptr && !has_found_ && repair(view.mode(), *near_miss) && is_done())
    return true;
  was_cut_ = near_miss != nullptr && view.is_crowded() &&
             (!view.mode().is_large() || view.mode().bounds().judges_whole_teams());
  if (!was_cut_) fill(view.mode(), view.tickets());
  return is_done();
}

bool PairSearch::repair(const Mode& mode, Proposal& near_miss) {
  has_found_ = local_search_.repair(mode, LocalSearch::job_for(job_, *job_.constraints), near_miss);
  steps_ += local_search_.steps();
  if (!has_found_) return false;
  filler_.adopt(near_miss.seats);
  job_.least_seats = job_.formation->next_size(filler_.best_seats());
  return true;
}

std::size_t PairSearch::budget_for(const Mode& mode, std::size_t tickets_in_pool) const {
  const std::size_t tickets = job_.tickets.size();
  if (job_.bounds != nullptr ? tickets_in_pool <= small_pool_with_bounds
                             : tickets <= TeamFiller::short_list)
    return most_steps_on_a_short_list;
  if (tickets_in_pool <= TeamFiller::short_list) return 8 * least_steps;
  return least_steps * most_seats_with_a_table / std::max(most_seats_with_a_table, mode.seats()) +
         4 * tickets;
}

void PairSearch::fill(const Mode& mode, std::size_t tickets_in_pool) {
  job_.most_steps = budget_for(mode, tickets_in_pool);
  const bool limits_supply = job_.bounds != nullptr && !job_.formation->keeps_seats_open();
  if (limits_supply) job_.bounds->limit_supply(job_.tickets, *job_.formation);
  if (filler_.fill(mode, job_)) {
    has_found_ = true;
    job_.least_seats = job_.formation->next_size(filler_.best_seats());
  }
  if (limits_supply) job_.bounds->forget_supply();
  steps_ += filler_.steps();
}

// A plug-in is shown only so many at a time, and so many are kept.
Group PairSearch::accepted_by_anchor(const Mode& mode, Group tickets, std::size_t required) {
  const std::size_t most = std::max(most_candidates(mode), required + 1);
  accepted_.assign(tickets.begin(), tickets.begin() + static_cast<std::ptrdiff_t>(required));
  for (Group rest = tickets.subspan(required); !rest.empty() && accepted_.size() < most;) {
    const Group batch = rest.first(std::min(rest.size(), most - 1));
    rest = rest.subspan(batch.size());
    asked_.assign(1, tickets.front());
    asked_.insert(asked_.end(), batch.begin(), batch.end());
    plugins_.start(mode.rules().plugins.dimensions, asked_);
    for (std::size_t at = 1; at < asked_.size() && accepted_.size() < most; ++at) {
      if (plugins_.accepts(0, at)) accepted_.push_back(asked_[at]);
    }
  }
  return accepted_;
}

}  // namespace muster::matching
