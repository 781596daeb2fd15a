#include "matching/draft/scout.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "matching/draft/datacenters.hpp"

namespace muster::matching {
namespace {

using Depth = Shortlist::Depth;

/// On a smaller table, a wide shortlist costs little more than a lean one.
constexpr std::size_t least_tickets_for_lean = 64;
/// In a row. After them, a search that would have to retreat far is not worth its steps.
constexpr int most_give_ups = 4;
/// Only a backstop: the searches of such a pool take far fewer.
constexpr std::int64_t steps_in_a_small_pool = 4'000'000;
/// What a look at `Scarcity` is charged.
constexpr std::int64_t steps_of_a_census = 256;
/// From this many tickets on, whole searches may be skipped.
constexpr std::size_t throng = 32768;
constexpr std::size_t most_groups_read = 64;
constexpr std::string_view the_policy = "the policy";

}  // namespace

bool Scout::find(Table& table, const Card& anchor, std::span<const Formation> formations,
                 DatacenterSet open) {
  if (!table.mode().rules().plugins.policy) return find_greedily(table, anchor, formations, open);
  table_ = &table;
  steps_ = 0;
  return ask_policy(anchor, open);
}

bool Scout::find_greedily(Table& table, const Card& anchor, std::span<const Formation> formations,
                          DatacenterSet open) {
  table_ = &table;
  steps_ = 0;
  is_in_doubt_ = false;
  const auto partial = std::ranges::find_if_not(formations, &Formation::is_complete);
  const std::span<const Formation> complete{formations.begin(), partial};
  if (table.is_crowded() ? search_crowd(anchor, complete, open) : search(anchor, complete, open))
    return true;
  const auto is_open_to_anchor = [&](const Formation& formation) {
    return formation.after <= table.longest_wait() && search(anchor, {&formation, 1}, open);
  };
  return std::any_of(partial, formations.end(), is_open_to_anchor);
}

// Where there is plenty, a skim succeeds. Where a role has run out, that is soon seen.
bool Scout::search_crowd(const Card& anchor, std::span<const Formation> formations,
                         DatacenterSet open) {
  const auto best = std::ranges::find_if(formations, [&](const Formation& formation) {
    return formation.most[anchor.kind.seats] > 0 && formation.after <= table_->longest_wait() &&
           table_->has_parties_for(formation);
  });
  open &= anchor.datacenters;
  if (best == formations.end() || open == 0) return false;

  const bool is_short = std::exchange(last_skim_failed_, false);
  const DatacenterSet first = is_short ? 0 : next_datacenter(anchor, open);
  if (first != 0 && skim(anchor, *best, first)) return true;
  open = table_->scarcity().staffed(*table_, anchor, open);
  steps_ += steps_of_a_census;
  for (DatacenterSet left = open & ~first; left != 0;) {
    const DatacenterSet next = next_datacenter(anchor, left);
    if (skim(anchor, *best, next)) return true;
    left &= ~next;
  }
  last_skim_failed_ = true;
  return open != 0 && search_if_worth_it(anchor, {best, formations.end()}, open);
}

// In a throng, whole searches that keep failing after the skim are made ever more seldom.
bool Scout::search_if_worth_it(const Card& anchor, std::span<const Formation> formations,
                               DatacenterSet open) {
  if (table_->tickets() >= throng && searches_to_skip_ > 0) {
    --searches_to_skip_;
    is_in_doubt_ = true;
    return false;
  }
  const bool found = search(anchor, formations, open);
  searches_in_vain_ = found ? searches_in_vain_ / 2 : searches_in_vain_ + 1;
  searches_to_skip_ = searches_in_vain_ * searches_in_vain_ / 4;
  return found;
}

bool Scout::skim(const Card& anchor, const Formation& formation, DatacenterSet datacenter) {
  const bool found = skimmer_.skim(*table_, anchor, formation, datacenter);
  steps_ += skimmer_.steps_used() / 8;  // They are light.
  if (!found) return false;
  proposal_.formation = &formation;
  proposal_.seats.assign(skimmer_.seats().begin(), skimmer_.seats().end());
  return true;
}

DatacenterSet Scout::next_datacenter(const Card& anchor, DatacenterSet left) const {
  return table_->mode().uses_ping() ? set_of(best_datacenter(std::array{anchor.record}, left))
                                    : left;
}

bool Scout::search(const Card& anchor, std::span<const Formation> formations, DatacenterSet open) {
  if (formations.empty()) return false;
  const bool was_in_doubt = is_in_doubt_;
  proposal_.formation = nullptr;
  for (Depth depth = first_depth();; depth = Depth::wide) {
    is_in_doubt_ = false;
    for (DatacenterSet left = anchor.datacenters & open; left != 0;) {
      const DatacenterSet next = next_datacenter(anchor, left);
      left &= ~next;
      search_in(next, anchor, formations, depth);
      // Another data centre is worth a look only for a better shape, or for more humans.
      if (const Formation* found = proposal_.formation;
          found != nullptr && proposed_seats_ == found->most_seats &&
          (depth == Depth::lean || found == formations.data())) {
        return true;
      }
    }
    if (proposal_.formation != nullptr) return true;
    if (!is_in_doubt_ || depth == Depth::wide) break;
  }
  is_in_doubt_ = is_in_doubt_ || was_in_doubt;
  return false;
}

// Replaces the proposal if this data centre has a better one.
void Scout::search_in(DatacenterSet datacenter, const Card& anchor,
                      std::span<const Formation> formations, Depth depth) {
  const Formation& sought =
      formations.size() == 1 ? formations.front() : table_->mode().open_formation();
  shortlist_.gather(*table_, std::array{&anchor}, sought, datacenter, depth);
  steps_ += shortlist_.steps_used();
  is_in_doubt_ = is_in_doubt_ || shortlist_.is_cut_short();

  Supply& supply = shortlist_.supply();
  const std::size_t most_seats = supply.most_seats();
  for (const Formation& formation : formations) {
    const std::size_t least_seats =
        &formation == proposal_.formation ? proposed_seats_ + 1 : formation.least_seats;
    if (most_seats >= least_seats && formation.most[anchor.kind.seats] > 0 &&
        formation.after <= table_->longest_wait() && supply.has_parties_for(formation)) {
      if (draft({.formation = formation,
                 .cards = shortlist_.cards(),
                 .datacenters = datacenter,
                 .least_seats = least_seats}))
        return;
      is_in_doubt_ = is_in_doubt_ || shortlist_.is_trimmed() || drafter_.gave_up();
    }
    if (&formation == proposal_.formation) return;
  }
}

bool Scout::backfill(Table& table, const Assignment& running) {
  table_ = &table;
  proposal_.formation = nullptr;
  running_.start(table.mode(), running.formation);
  for (std::size_t at = 0; at < running.cards.size(); ++at)
    std::ignore = running_.put_playing(*running.cards[at], running.teams[at]);
  for (std::size_t team = 0; const std::size_t seats : running.open_seats)
    running_.limit(team++, seats);

  Assignment assignment = running;
  for (Depth depth = first_depth();; depth = Depth::wide) {
    shortlist_.gather(table, running.cards, running.formation, running.datacenters, depth,
                      &running_);
    assignment.cards = shortlist_.cards();
    if (assignment.cards.size() > running.cards.size() && draft(assignment)) {
      assignment.least_seats = proposed_seats_ + 1;
    }
    is_in_doubt_ = shortlist_.is_trimmed() || shortlist_.is_cut_short();
    if (depth == Depth::wide || !is_in_doubt_ ||
        assignment.least_seats > running.formation.most_seats)
      break;
  }
  return proposal_.formation != nullptr;
}

bool Scout::draft(const Assignment& assignment) {
  const bool found = drafter_.draft(table_->mode(), assignment, steps_for(assignment.cards.size()));
  steps_ += drafter_.steps_used();
  if (!found) {
    give_ups_ += drafter_.gave_up() ? 1 : 0;
    return false;
  }
  give_ups_ = 0;
  proposal_.formation = &assignment.formation;
  proposal_.seats.assign(drafter_.best().begin(), drafter_.best().end());
  proposed_seats_ = drafter_.best_seats();
  return true;
}

std::int64_t Scout::steps_for(std::size_t cards) const {
  if (table_->is_small()) return steps_in_a_small_pool;
  // The least is enough for a search that does not retreat.
  const std::size_t steps_per_card =
      give_ups_ < most_give_ups ? 24 + 4 * table_->mode().seats() : 4;
  return static_cast<std::int64_t>(std::max<std::size_t>(4096, cards * steps_per_card));
}

bool Scout::ask_policy(const Card& anchor, DatacenterSet open) {
  const Mode& mode = table_->mode();
  shortlist_.gather(*table_, std::array{&anchor}, mode.open_formation(), open, Depth::wide);
  steps_ += shortlist_.steps_used();
  is_in_doubt_ = true;  // Asked for another anchor, the policy may well choose this one.

  const std::span<const Card* const> cards = shortlist_.cards();
  opinions_.start(mode.rules().plugins.dimensions, cards);
  offered_.clear();
  candidates_.clear();
  for (std::size_t at = 0; at < cards.size(); ++at) {
    if (at > 0 && opinions_.matter() && !(opinions_.accepts(0, at) && opinions_.accepts(at, 0)))
      continue;
    offered_.push_back(cards[at]);
    candidates_.push_back(candidate_of(*cards[at]));
  }

  const Choice choice{mode.rules(), candidates_,
                      [&](const Selection& group) { return validate(group, open); }};
  const std::vector<Selection> groups =
      fault_.guard(the_policy, [&] { return mode.rules().plugins.policy->choose(choice); });
  return std::ranges::any_of(std::span{groups}.first(std::min(groups.size(), most_groups_read)),
                             [&](const Selection& group) {
                               const bool is_valid = validate(group, open);
                               if (!is_valid)
                                 fault_.note(the_policy,
                                             "it proposed a group that is no valid match");
                               return is_valid;
                             });
}

// Whether exactly `group` makes a match. If so, that is the proposal.
bool Scout::validate(const Selection& group, DatacenterSet open) {
  chosen_.clear();
  std::size_t seats = 0;
  for (const std::size_t at : group) {
    if (at >= offered_.size() || std::ranges::count(chosen_, offered_[at]) > 0) return false;
    chosen_.push_back(offered_[at]);
    seats += offered_[at]->kind.seats;
  }
  std::ranges::stable_sort(chosen_, std::greater{},
                           [](const Card* card) { return card->kind.seats; });
  return std::ranges::any_of(table_->mode().formations(), [&](const Formation& formation) {
    return seats >= formation.least_seats && seats <= formation.most_seats &&
           draft({.formation = formation,
                  .cards = chosen_,
                  .required = chosen_.size(),
                  .datacenters = open});
  });
}

Depth Scout::first_depth() const {
  const bool is_large = table_->tickets() >= least_tickets_for_lean;
  return is_large && !table_->mode().has_plugins() ? Depth::lean : Depth::wide;
}

}  // namespace muster::matching
