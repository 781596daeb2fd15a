#include "matching/draft/drafter.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace muster::matching {
namespace {

constexpr std::size_t no_team = std::numeric_limits<std::size_t>::max();
/// In a shorter one, the search finds out about windows sooner than a bound does.
constexpr std::size_t long_list = 64;

}  // namespace

bool Drafter::draft(const Mode& mode, const Assignment& assignment, std::int64_t steps) {
  mode_ = &mode;
  formation_ = &assignment.formation;
  least_seats_ = std::max(formation_->least_seats, assignment.least_seats);
  most_seats_ = formation_->most_seats;
  steps_ = 0;
  most_steps_ = steps;
  looks_ahead_ = false;
  best_.clear();
  positions_.clear();
  wanted_ = formation_->most;

  line_up(assignment);
  if (formation_->is_open()) {
    supply_.start(mode);
    for (const Card* card : cards_) supply_.add(*card);
    most_seats_ = std::min({most_seats_, supply_.most_seats(), supply_.most_packed()});
  }
  if (cards_.size() >= long_list)
    most_seats_ = std::min(most_seats_, most_seats_in_windows(cards_));
  if (least_seats_ > most_seats_) return false;

  group_.start(mode, assignment.datacenters);
  sheet_.start(mode, *formation_);
  opinions_.start(mode.rules().plugins.dimensions, cards_);
  if (seat_players(assignment)) std::ignore = extend(positions_.size());
  return !best_.empty();
}

// A counting sort of the candidates by size, largest first, which keeps the order within a size.
void Drafter::line_up(const Assignment& assignment) {
  required_ = assignment.required;
  const std::span<const Card* const> candidates = assignment.cards.subspan(required_);
  ends_.assign(wanted_.size(), 0);
  for (const Card* card : candidates) ++ends_[card->kind.seats];
  for (std::size_t size = ends_.size(), begin = required_; size-- > 0;) {
    begin += std::exchange(ends_[size], begin);
  }
  cards_.assign(assignment.cards.begin(), assignment.cards.end());
  for (const Card* card : candidates) cards_[ends_[card->kind.seats]++] = card;
}

bool Drafter::seat_players(const Assignment& assignment) {
  for (const std::size_t team : assignment.teams) {
    const Card& card = *cards_[positions_.size()];
    if (!sheet_.put_playing(card, team)) return false;
    group_.push(card);
    positions_.push_back(positions_.size());
  }
  for (std::size_t team = 0; const std::size_t seats : assignment.open_seats)
    sheet_.limit(team++, seats);
  return true;
}

// Adds cards from `from` on to the group. True if the search is over, with a match or out of steps.
// It recurses once for each ticket of the match.
bool Drafter::extend(std::size_t from) {
  if (from < required_) return admits(from) && place(from);
  if (group_.seats() >= most_seats_) return consider();

  bool is_checked = false;
  for (std::size_t position = from; position < cards_.size(); ++position) {
    if (++steps_ > most_steps_) return true;
    const std::size_t size = cards_[position]->kind.seats;
    if (wanted_[size] == 0) {
      position = ends_[size] - 1;
      continue;
    }
    if (!admits(position)) continue;
    if (looks_ahead_ && !std::exchange(is_checked, true) && !is_promising(position)) break;
    const std::int64_t steps_before = steps_;
    if (place(position)) return true;
    // The bound is worth taking again only after a choice that was followed up.
    is_checked = is_checked && steps_ == steps_before;
  }
  looks_ahead_ = true;
  return consider();
}

bool Drafter::place(std::size_t position) {
  const Card& card = *cards_[position];
  bool is_placed = false;
  for (std::size_t team = next_team(no_team); team != no_team; team = next_team(team)) {
    if (sheet_.is_redundant(team) || !sheet_.put(card, team)) continue;
    if (++steps_ > most_steps_) return true;
    is_placed = true;
    group_.push(card);
    positions_.push_back(position);
    --wanted_[card.kind.seats];
    const std::size_t failures_before = team_failures_;
    if (extend(position + 1)) return true;
    ++wanted_[card.kind.seats];
    positions_.pop_back();
    group_.pop();
    sheet_.pop();
    // If the teams stood in nobody's way, another team for this card would change nothing.
    if (team_failures_ == failures_before) break;
  }
  team_failures_ += is_placed ? 0U : 1U;
  return false;
}

// A complete match packs its teams in order. Any other spreads its humans, emptiest team first.
std::size_t Drafter::next_team(std::size_t after) const {
  const std::size_t teams = mode_->team_count();
  if (formation_->is_complete()) return after + 1 < teams ? after + 1 : no_team;
  const auto rank = [this](std::size_t team) { return std::pair{sheet_.used(team), team}; };
  std::size_t next = no_team;
  for (std::size_t team = 0; team < teams; ++team) {
    if (sheet_.free(team) == 0 || (after != no_team && rank(team) <= rank(after))) continue;
    if (next == no_team || rank(team) < rank(next)) next = team;
  }
  return next;
}

bool Drafter::admits(std::size_t position) {
  const Card& card = *cards_[position];
  return group_.seats() + card.kind.seats <= most_seats_ && wanted_[card.kind.seats] > 0 &&
         group_.admits(card) && is_accepted(position, true);
}

bool Drafter::is_accepted(std::size_t position, bool both_ways) {
  if (!opinions_.matter()) return true;
  const auto accepts_it = [&](std::size_t member) { return opinions_.accepts(member, position); };
  const auto it_accepts = [&](std::size_t member) { return opinions_.accepts(position, member); };
  return std::ranges::all_of(positions_, accepts_it) &&
         (!both_ways || std::ranges::all_of(positions_, it_accepts));
}

// Whether the group and the cards from `from` on could still beat the best.
bool Drafter::is_promising(std::size_t from) {
  supply_.start(*mode_);
  for (const Card* card : group_.cards()) supply_.add(*card);
  Duration longest_wait = group_.longest_wait();
  steps_ += std::ssize(cards_) - static_cast<std::int64_t>(from);
  for (std::size_t position = from; position < cards_.size(); ++position) {
    const Card& card = *cards_[position];
    if (wanted_[card.kind.seats] == 0 || !group_.admits(card) || !is_accepted(position, false))
      continue;
    if (sheet_.may_mind(card) && !sheet_.has_place_for(card)) {
      ++team_failures_;
      continue;
    }
    supply_.add(card);
    longest_wait = std::max(longest_wait, card.wait);
  }
  return supply_.has_parties_for(*formation_) && supply_.most_seats() >= least_seats_ &&
         group_.allows(*formation_, longest_wait);
}

// Keeps the group if it is the best match so far. True if none can be better.
bool Drafter::consider() {
  if (group_.seats() < least_seats_ || !group_.allows(*formation_, group_.longest_wait()))
    return false;
  if (formation_->least_factions > 0 && sheet_.manned_factions() < formation_->least_factions) {
    ++team_failures_;
    return false;
  }
  best_.assign(sheet_.seats().begin(), sheet_.seats().end());
  least_seats_ = group_.seats() + 1;
  return least_seats_ > most_seats_;
}

}  // namespace muster::matching
