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

bool PairSearch::find(PoolView& view, CandidateList::Query query, TeamFiller::Job job) {
  const Mode& mode = view.mode();
  const bool has_plugins = !mode.rules().plugins.dimensions.empty();
  const auto plugin_steps =
      std::min(1 + query.required.front()->wait / plugin_step, most_plugin_steps);
  const std::size_t most_of_a_kind = has_plugins ? std::max(plugin_candidates, 4 * mode.seats()) *
                                                       static_cast<std::size_t>(plugin_steps)
                                                 : most_of_a_kind_per_seat * mode.seats();
  query.heeds_lists = true;
  job.constraints = query.constraints;
  steps_ = 0;
  bool has_found = false;
  for (std::size_t of_a_kind = 2 * mode.seats();;
       of_a_kind = std::min(32 * of_a_kind, most_of_a_kind)) {
    query.least_of_a_kind = of_a_kind;
    candidates_.start(view, query);
    candidates_.complete();
    job.tickets = has_plugins ? accepted_by_anchor(mode, candidates_.tickets(), job.required)
                              : candidates_.tickets();
    job.most_steps = job.tickets.size() <= TeamFiller::short_list
                         ? most_steps_on_a_short_list
                         : least_steps * most_seats_with_a_table /
                                   std::max(most_seats_with_a_table, mode.seats()) +
                               4 * job.tickets.size();
    if (filler_.fill(mode, job)) {
      has_found = true;
      job.least_seats = filler_.best_seats() + 1;
    }
    steps_ += candidates_.steps() + filler_.steps();
    const bool is_done =
        has_found && (!job.wants_most || job.least_seats > job.formation->most_seats);
    gave_up_ = !is_done && (filler_.gave_up() || candidates_.is_trimmed() ||
                            (has_plugins && job.tickets.size() == most_candidates(mode)));
    if (is_done || !candidates_.is_trimmed() || of_a_kind == most_of_a_kind) return has_found;
  }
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
