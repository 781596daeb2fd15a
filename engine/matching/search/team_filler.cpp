#include "matching/search/team_filler.hpp"

#include <algorithm>
#include <cassert>

namespace muster::matching {
namespace {

constexpr std::size_t no_team = SIZE_MAX;

}  // namespace

bool TeamFiller::fill(const Mode& mode, const Job& job) {
  const Formation& formation = *job.formation;
  assert(job.required > 0 && job.least_seats >= formation.least_seats);
  mode_ = &mode;
  job_ = job;
  steps_ = 0;
  has_found_ = gave_up_ = false;
  abilities_.clear();
  plugins_.start(
      job.constraints != nullptr ? mode.rules().plugins.dimensions : PluginRule::Dimensions{},
      job.tickets);

  ends_.assign(formation.most.size(), 0);
  for (const TicketTerms* ticket : job.tickets.subspan(job.required)) ++ends_[ticket->kind.seats];
  const bool is_bin_packing = formation.is_open() && formation.is_complete() && mode.is_large() &&
                              mode.layout().has_equal_teams();
  if (is_bin_packing) wanted_ = ends_;
  for (std::size_t size = ends_.size(), end = job.required; size-- > 0;)
    ends_[size] = end += ends_[size];
  if (!is_bin_packing) return search(formation.lineup);

  // The packer works on numbers, so it is quicker, and its lineup nearly always suits the roles.
  for (const TicketTerms* ticket : job.tickets.first(job.required)) ++wanted_[ticket->kind.seats];
  const std::span<const std::uint8_t> lineup =
      packer_.fill(mode, formation, wanted_, job.most_retreats, job.tickets.front()->kind.seats);
  gave_up_ = packer_.gave_up();
  if (lineup.empty()) return false;
  if (search(lineup)) return true;
  job_.most_steps += steps_;
  gave_up_ = false;
  return search({});
}

bool TeamFiller::search(std::span<const std::uint8_t> lineup) {
  has_lineup_ = !lineup.empty();
  wanted_ = job_.formation->most;
  if (has_lineup_ && job_.formation->is_open()) {
    std::ranges::fill(wanted_, 0);
    for (const std::size_t size : lineup) ++wanted_[size];
  }
  sheet_.start(*mode_, lineup);
  first_open_team_ = 0;
  tried_signatures_.clear();
  tried_teams_.clear();
  positions_.clear();
  if (!is_counted(0)) avoid_index_.clear(mode_->avoid_lists(), mode_->seats());
  if (job_.constraints != nullptr) {
    if (constraints_.empty()) constraints_.emplace_back();
    constraints_.front() = *job_.constraints;
  }
  if (seat_players()) std::ignore = extend(job_.teams.size());
  return has_found_;
}

bool TeamFiller::seat_players() {
  for (std::size_t position = 0; position < job_.teams.size(); ++position) {
    if (!sheet_.put(*job_.tickets[position], job_.teams[position])) return false;
    join(position);
  }
  sheet_.limit(job_.open_seats);
  return true;
}

// Adds tickets from `from` on. True if the search is over, with a match or out of steps. It
// recurses once for each ticket of the match.
bool TeamFiller::extend(std::size_t from) {
  if (from < job_.required) return wanted_[job_.tickets[from]->kind.seats] > 0 && place(from);
  const std::size_t room = job_.formation->most_seats - sheet_.seated();
  const RoleSet role = job_.formation->only_role;
  if (room == 0 || (role != 0 && sheet_.needing(role) == 0)) return keep();

  const std::size_t needed_size = largest_needed_size();
  const std::size_t tried_before = tried_signatures_.size();
  for (std::size_t position = from; position < job_.tickets.size(); ++position) {
    const TicketTerms& ticket = *job_.tickets[position];
    const std::size_t size = ticket.kind.seats;
    if (size < needed_size) break;
    if (wanted_[size] == 0 || size > room) {
      position = ends_[size] - 1;
      continue;
    }
    if (++steps_ > job_.most_steps) return gave_up_ = true;
    const std::uint64_t signature = signature_of(ticket);
    if (std::ranges::find(tried_signatures_, signature) != tried_signatures_.end()) continue;
    if (!abilities_.empty() && !may_finish(position)) break;
    const bool is_counting = job_.constraints == nullptr;
    const bool is_hopeless = !is_counting && !may_count_on(position);
    if (!is_hopeless && place(position)) return true;
    if (is_counting || is_hopeless) tried_signatures_.push_back(signature);
  }
  tried_signatures_.resize(tried_before);
  return finish_without_more();
}

// False if no ticket with this one's signature can take a seat, and leave others that can be
// filled.
bool TeamFiller::may_count_on(std::size_t position) {
  const TicketTerms& ticket = *job_.tickets[position];
  if (mode_->is_large()) return true;
  for (std::size_t team = 0; team < mode_->team_count(); ++team) {
    if (!sheet_.put(ticket, team)) continue;
    --wanted_[ticket.kind.seats];
    const bool may = abilities_.empty() || may_finish(position + 1);
    ++wanted_[ticket.kind.seats];
    sheet_.pop();
    if (may) return true;
  }
  ++team_failures_;
  return false;
}

std::size_t TeamFiller::largest_needed_size() const {
  std::size_t size = has_lineup_ ? wanted_.size() - 1 : 0;
  while (size > 0 && wanted_[size] == 0) --size;
  return size;
}

// No further ticket fits. A partial match may do with those on the sheet.
bool TeamFiller::finish_without_more() {
  if (job_.formation->only_role != 0) {
    ++team_failures_;
    return false;
  }
  if (keep()) return true;
  if (abilities_.empty()) sum_up_supply();
  return false;
}

bool TeamFiller::place(std::size_t position) {
  const TicketTerms& ticket = *job_.tickets[position];
  const std::size_t faction = faction_for(position);
  if (faction == no_faction || sheet_.seated() + ticket.kind.seats > job_.formation->most_seats)
    return false;

  const RoleSet role = job_.formation->only_role;
  const std::size_t first_tried = tried_teams_.size();
  for (std::size_t team = next_team(no_team); team != no_team; team = next_team(team)) {
    if ((faction != any_faction && mode_->layout().teams()[team].faction != faction) ||
        (role != 0 && position >= job_.required && sheet_.needing(role, team) == 0) ||
        is_like_tried(team, first_tried, is_counted(position)) || !sheet_.put(ticket, team))
      continue;
    const std::size_t failures_before = team_failures_;
    if (place_in(position, team)) return true;
    tried_teams_.push_back(team);
    // If the teams stood in nobody's way, another team for this ticket would change nothing.
    if (team_failures_ == failures_before) break;
  }
  if (tried_teams_.size() == first_tried) ++team_failures_;
  tried_teams_.resize(first_tried);
  return false;
}

// The ticket is on the sheet. Unless the search is over, it is taken off again.
bool TeamFiller::place_in(std::size_t position, std::size_t team) {
  std::size_t& wanted = wanted_[job_.tickets[position]->kind.seats];
  if (++steps_ > job_.most_steps) return gave_up_ = true;
  if (may_keep_bounds(position + 1)) {
    --wanted;
    join(position);
    if (extend(position + 1)) return true;
    leave(position);
    ++wanted;
  }
  sheet_.pop();
  first_open_team_ = std::min(first_open_team_, team);
  return false;
}

// A complete match packs its teams in order. Any other spreads its humans, beginning with the team
// that is furthest from its least size, or if it is packed with the fullest.
std::size_t TeamFiller::next_team(std::size_t after) {
  const std::size_t teams = mode_->team_count();
  if (job_.formation->is_complete()) {
    while (first_open_team_ < teams && sheet_.free(first_open_team_) == 0) ++first_open_team_;
    const std::size_t next = after == no_team ? first_open_team_ : after + 1;
    return next < teams ? next : no_team;
  }
  const TeamSizes& sizes = job_.formation->sizes;
  const auto rank = [&](std::size_t team) {
    const std::size_t surplus = limits::seats + sheet_.used(team) - sizes.least_in(team);
    return (sizes.is_packed ? limits::seats - sheet_.used(team) : surplus) * teams + team;
  };
  std::size_t next = no_team;
  for (std::size_t team = 0; team < teams; ++team) {
    if (sheet_.free(team) == 0 || (after != no_team && rank(team) <= rank(after))) continue;
    if (next == no_team || rank(team) < rank(next)) next = team;
  }
  return next;
}

// To recent opponents, it matters who is in a team.
bool TeamFiller::is_like_tried(std::size_t team, std::size_t first_tried, bool is_counted) const {
  return (is_counted || sheet_.used(team) == 0) &&
         std::ranges::any_of(std::span{tried_teams_}.subspan(first_tried),
                             [&](std::size_t tried) { return sheet_.are_alike(team, tried); });
}

// Where the rules let the ticket play, beside those on the sheet.
std::size_t TeamFiller::faction_for(std::size_t position) {
  if (is_counted(position)) return any_faction;
  const TicketTerms& ticket = *job_.tickets[position];
  if (position >= job_.required && !constraints_[positions_.size()].admits(ticket))
    return no_faction;

  std::size_t faction = any_faction;
  const bool has_place =
      avoid_index_.for_each_conflict(ticket, [&](std::size_t member, AvoidLists::List list) {
        if (list != AvoidLists::List::recent) return false;
        const std::size_t allied = mode_->layout().teams()[sheet_.seats()[member].team].faction;
        const std::size_t before = std::exchange(faction, allied);
        team_failures_ += before == any_faction || before == allied ? 0 : 1;
        return before == any_faction || before == allied;
      });
  const auto gets_on = [&](std::size_t member) {
    return plugins_.accepts(member, position) && plugins_.accepts(position, member);
  };
  return has_place && (!plugins_.matter() || std::ranges::all_of(positions_, gets_on)) ? faction
                                                                                       : no_faction;
}

void TeamFiller::join(std::size_t position) {
  if (is_counted(position)) return;
  const TicketTerms& ticket = *job_.tickets[position];
  positions_.push_back(position);
  avoid_index_.push(ticket);
  if (job_.constraints == nullptr) return;
  if (constraints_.size() == positions_.size()) constraints_.emplace_back();
  Constraints& joined = constraints_[positions_.size()] = constraints_[positions_.size() - 1];
  if (position >= job_.required) joined.add(ticket);
}

void TeamFiller::leave(std::size_t position) {
  if (is_counted(position)) return;
  positions_.pop_back();
  avoid_index_.pop();
}

bool TeamFiller::may_keep_bounds(std::size_t from) {
  if (job_.bounds == nullptr) return true;
  // With many teams, it is quicker to keep what was measured of those that have not changed.
  if (!mode_->is_large()) job_.bounds->supply_from(from);
  if (job_.bounds->shortfall_so_far(sheet_.seats()) == 0) return true;
  ++team_failures_;
  return false;
}

void TeamFiller::adopt(std::span<const Seat> seats) {
  best_.assign(seats.begin(), seats.end());
  best_seats_ = 0;
  for (const Seat& seat : seats) best_seats_ += seat.ticket->kind.seats;
}

// Keeps the sheet if it is the best match so far. True if no better one is wanted.
bool TeamFiller::keep() {
  const Formation& formation = *job_.formation;
  if (sheet_.seated() < job_.least_seats) return false;
  if (!sheet_.has_team_sizes_of(formation) ||
      (job_.bounds != nullptr && job_.bounds->shortfall(formation, sheet_.seats()) > 0)) {
    ++team_failures_;
    return false;
  }
  best_.assign(sheet_.seats().begin(), sheet_.seats().end());
  best_seats_ = sheet_.seated();
  has_found_ = true;
  job_.least_seats = formation.next_size(best_seats_);
  return !job_.wants_most || job_.least_seats > formation.most_seats;
}

void TeamFiller::sum_up_supply() {
  const Roles& roles = mode_->roles();
  const std::size_t sets = roles.any();
  const std::size_t columns = sets + mode_->headcounts().caps();
  abilities_.resize((job_.tickets.size() + 1) * columns);
  for (std::size_t position = job_.tickets.size(); position-- > job_.required;) {
    const TicketTerms& ticket = *job_.tickets[position];
    const bool is_last = position + 1 == ends_[ticket.kind.seats];
    for (std::size_t column = 0; column < columns; ++column) {
      const auto able = static_cast<std::uint32_t>(
          column < sets
              ? roles.able(ticket, static_cast<RoleSet>(column + 1))
              : ticket.kind.seats - mode_->headcounts().taken(ticket.kind, column - sets));
      const Ability rest = is_last ? Ability{} : abilities_[(position + 1) * columns + column];
      abilities_[position * columns + column] = {rest.sum + able, std::max(rest.most, able)};
    }
  }
  steps_ += job_.tickets.size();
}

// Whether the tickets from `from` on could still beat the best.
bool TeamFiller::may_finish(std::size_t from) {
  const RoleSet any = mode_->roles().any();
  const std::size_t caps = mode_->headcounts().caps();
  const auto supply_in = [&](std::size_t column) {
    std::size_t supply = 0;
    for (std::size_t position = from; position < job_.tickets.size();) {
      const std::size_t size = job_.tickets[position]->kind.seats;
      const Ability ability = abilities_[position * (any + caps) + column];
      supply += std::min<std::size_t>(ability.sum, wanted_[size] * ability.most);
      position = ends_[size];
    }
    return supply;
  };
  const std::size_t lacking = job_.least_seats - std::min(job_.least_seats, sheet_.seated());
  const std::size_t free_seats = sheet_.needing(any);
  for (std::size_t set = any; set > 0; --set) {
    const std::size_t needed = set == any ? free_seats : sheet_.needing(static_cast<RoleSet>(set));
    if (free_seats >= lacking + needed - std::min(needed, supply_in(set - 1))) continue;
    team_failures_ += set == any ? 0 : 1;
    return false;
  }
  for (std::size_t cap = 0; cap < caps; ++cap) {
    if (supply_in(any + cap) + sheet_.room_under(cap) < lacking) return false;
  }
  return true;
}

}  // namespace muster::matching
