#include "matching/search/policy_search.hpp"

#include <algorithm>

#include "matching/search/match_check.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t most_groups_read = 64;
constexpr std::size_t most_steps_to_seat_a_group = 1'000'000;
constexpr std::string_view the_policy = "the policy";

}  // namespace

bool PolicySearch::find(PoolView& view, const TicketTerms& anchor, DatacenterSet open,
                        Proposal& proposal) {
  const Mode& mode = view.mode();
  list_candidates(view, anchor, open);
  bounds_.start(mode, open, view.longest_wait());
  const auto is_valid = [&](const Selection& group) {
    return makes_match(mode, group, open, proposal);
  };
  const Choice choice{mode.rules(), candidates_, is_valid};
  const std::vector<Selection> groups =
      fault_.guard(the_policy, [&] { return mode.rules().plugins.policy->choose(choice); });
  const auto read = std::span{groups}.first(std::min(groups.size(), most_groups_read));
  return std::ranges::any_of(read, [&](const Selection& group) {
    if (is_valid(group)) return true;
    fault_.note(the_policy, "it proposed a group that is no valid match");
    return false;
  });
}

void PolicySearch::list_candidates(PoolView& view, const TicketTerms& anchor, DatacenterSet open) {
  const Mode& mode = view.mode();
  constraints_.reset(mode.group_rules(), open, mode.window().max_spread(view.longest_wait()));
  constraints_.add(anchor);
  // A policy may choose a group without the anchor, or one that is not complete.
  Formation any = mode.formations().open();
  any.fill = Formation::Fill::bots;
  const TicketTerms* const required = &anchor;
  list_.start(view,
              {.formation = &any,
               .required = {&required, 1},
               .constraints = &constraints_,
               .order = CandidateList::Order::nearest_bands_first,
               .least_of_a_kind = std::max(
                   3 * mode.seats(), std::clamp<std::size_t>(128 / view.kinds().size(), 14, 64)),
               .heeds_lists = true});
  list_.complete();

  const Group tickets =
      list_.tickets().first(std::min(list_.tickets().size(), most_candidates(mode)));
  plugins_.start(mode.rules().plugins.dimensions, tickets);
  offered_.clear();
  candidates_.clear();
  for (std::size_t at = 0; at < tickets.size(); ++at) {
    if (at > 0 && plugins_.matter() && !(plugins_.accepts(0, at) && plugins_.accepts(at, 0)))
      continue;
    offered_.push_back(tickets[at]);
    candidates_.push_back(candidate_of(*tickets[at]));
  }
}

// Whether exactly `group` makes a match. If so, that is the proposal.
bool PolicySearch::makes_match(const Mode& mode, const Selection& group, DatacenterSet open,
                               Proposal& proposal) {
  chosen_.clear();
  std::size_t seats = 0;
  for (const std::size_t at : group) {
    if (at >= offered_.size() || std::ranges::count(chosen_, offered_[at]) > 0) return false;
    chosen_.push_back(offered_[at]);
    seats += offered_[at]->kind.seats;
  }
  std::ranges::stable_sort(chosen_, std::greater{},
                           [](const TicketTerms* ticket) { return ticket->kind.seats; });
  for (const Formation& formation : mode.formations().all()) {
    if (seats < formation.least_seats || seats > formation.most_seats ||
        !MatchCheck::may_meet(mode, formation, chosen_, open, constraints_) ||
        !filler_.fill(mode, {.formation = &formation,
                             .tickets = chosen_,
                             .required = chosen_.size(),
                             .least_seats = seats,
                             .constraints = &constraints_,
                             .bounds = mode.has_bounds() ? &bounds_ : nullptr,
                             .most_steps = most_steps_to_seat_a_group}))
      continue;
    proposal = {&formation, {filler_.best().begin(), filler_.best().end()}};
    return true;
  }
  return false;
}

}  // namespace muster::matching
