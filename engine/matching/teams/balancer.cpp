#include "matching/teams/balancer.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

namespace muster::matching {
namespace {

constexpr int most_passes = 8;

std::uint64_t first_choices_of(const Roles& roles, const TicketRecord& ticket) {
  std::uint64_t choices = 0;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    if (const RoleSet choice = roles.first_choice(ticket.roles_of(player)))
      choices += std::uint64_t{1} << 8 * std::countr_zero(choice);
  }
  return choices;
}

}  // namespace

std::span<Party> Balancer::balance(const Mode& mode, const Proposal& proposal, BoundCheck* bounds) {
  proposed_.clear();
  for (const auto [ticket, team] : proposal.seats) {
    proposed_.push_back({.strength = strength_of(mode, *ticket),
                         .ticket = ticket,
                         .team = static_cast<std::uint16_t>(team),
                         .seats = ticket->kind.seats});
  }
  if (proposal.formation->fill == Formation::Fill::backfill ||
      (bounds != nullptr && mode.bounds().prefers_a_split()))
    return proposed_;
  bounds_ = mode.has_bounds() ? bounds : nullptr;
  balance(mode, *proposal.formation, proposed_);
  bounds_ = nullptr;
  return proposed_;
}

void Balancer::balance(const Mode& mode, const Formation& formation, std::span<Party> parties) {
  mode_ = &mode;
  formation_ = &formation;
  parties_ = parties;
  strengths_.assign(mode.team_count(), 0);
  for (const Party& party : parties) strengths_[party.team] += party.strength;
  if (formation.is_complete() && parties.size() == mode.team_count() &&
      !mode.layout().has_named_factions())
    return;

  const auto team_size = static_cast<Points>(mode.team_size());
  even_lead_ = team_size * even_gap(strengths_[parties.front().team] / team_size);
  by_strength_ = is_decided_by_strength();
  if (by_strength_ && mode.roles().empty() && is_even()) return;
  find_allies();
  const bool tries_all = mode.team_count() == 2 && parties.size() <= most_tickets_to_split;
  // Among teams that are equally even, only a score can tell who has their first choice of role.
  by_strength_ = by_strength_ && (tries_all || mode.roles().empty());
  if (!by_strength_) {
    evenness_.start(mode, parties);
    best_ = evenness_.score();
  }
  if (tries_all) return try_every_split();
  for (int pass = 0; pass < most_passes; ++pass) {
    if (!(by_strength_ ? exchange_by_strength() : exchange_by_score())) return;
  }
}

Points Balancer::gap() const {
  const auto [weakest, strongest] = std::ranges::minmax(strengths_);
  return (strongest - weakest) / static_cast<Points>(mode_->team_size());
}

// Whether all teams have as many players, and nothing goes before their ratings.
bool Balancer::is_decided_by_strength() const {
  if (parties_.front().ticket == nullptr) return true;
  const auto fills_its_seats = [](const Party& party) {
    return party.ticket->kind.players == party.seats;
  };
  const Layout& layout = mode_->layout();
  return formation_->is_complete() && layout.has_equal_teams() &&
         layout.factions() == mode_->team_count() && mode_->rules().team_mix.empty() &&
         std::ranges::all_of(parties_, fills_its_seats);
}

bool Balancer::is_even() const {
  if (!by_strength_) {
    return formation_->is_complete() && mode_->rules().team_mix.empty() && best_.factions == 0 &&
           best_.teams == 0 && best_.disappointed == 0;
  }
  const auto [weakest, strongest] = std::ranges::minmax(strengths_);
  return strongest - weakest <= even_lead_;
}

void Balancer::find_allies() {
  allies_.clear();
  const auto avoids = [](const Party& party) { return party.ticket->avoids_recent; };
  if (parties_.front().ticket == nullptr || std::ranges::none_of(parties_, avoids) ||
      !avoid_index_.may_conflict(parties_))
    return;
  avoid_index_.clear(mode_->avoid_lists(), parties_.size());
  for (const Party& party : parties_) avoid_index_.push_players(*party.ticket);
  for (std::size_t ours = 0; ours < parties_.size(); ++ours) {
    avoid_index_.for_each_named(*parties_[ours].ticket, [&](std::size_t theirs, AvoidLists::List) {
      if (ours != theirs) allies_.emplace_back(std::minmax(ours, theirs));
      return true;
    });
  }
}

void Balancer::move(std::size_t party, std::size_t team) {
  const std::size_t home = std::exchange(parties_[party].team, static_cast<std::uint16_t>(team));
  if (home == team) return;
  strengths_[home] -= parties_[party].strength;
  strengths_[team] += parties_[party].strength;
  if (!by_strength_) evenness_.move(party, home, team);
}

template <class TeamOf>
bool Balancer::keeps_bounds(const TeamOf& team_of) {
  if (bounds_ == nullptr) return true;
  seats_.clear();
  for (const Party& party : parties_) seats_.push_back({party.ticket, team_of(seats_.size())});
  return bounds_->shortfall(*formation_, seats_) == 0;
}

void Balancer::try_every_split() {
  places_ = {};
  best_split_ = 0;
  all_choices_ = 0;
  std::uint64_t second_choices = 0;
  for (std::size_t at = 0; const Party& party : parties_) {
    const auto twin = std::ranges::find(parties_, party.seats, &Party::seats) - parties_.begin();
    Choice& choice = choices_[at] = {.twin = static_cast<std::uint8_t>(twin)};
    if (by_strength_ && !mode_->roles().empty())
      choice.first_choices = first_choices_of(mode_->roles(), *party.ticket->record);
    ++places_[party.team][choice.twin];
    all_choices_ += choice.first_choices;
    second_choices += party.team * choice.first_choices;
    best_split_ |= Split{party.team} << at++;
  }
  // Two teams of one faction are allies anyway.
  for (const auto& [earlier, later] : allies_)
    choices_[later].allies |= mode_->layout().factions() > 1 ? Split{1} << earlier : 0;

  ideal_ = {.humans = INT64_MIN};
  if (by_strength_) {
    ideal_ = {.disappointed = disappointed(all_choices_, 2)};
    best_ = {.humans = 1};
    judge_split(best_split_, strengths_[0] - strengths_[1], second_choices);
  }
  if (!formation_->is_complete()) {
    for (auto& team : places_) team.fill(most_tickets_to_split);
  }
  if (parties_.front().ticket != nullptr) sheet_.start(*mode_);
  extend_split(0, 0, 0, 0);
  for (std::size_t party = 0; party < parties_.size(); ++party)
    move(party, best_split_ >> party & 1U);
}

// `lead` is the first team's, over the parties before this one.
void Balancer::extend_split(std::size_t party, Split split, Points lead,
                            std::uint64_t second_choices) {
  if (party == parties_.size()) return judge_split(split, lead, second_choices);
  const Choice& choice = choices_[party];
  const TicketTerms* const ticket = parties_[party].ticket;
  const bool needs_sheet = ticket != nullptr && (!by_strength_ || !mode_->roles().empty() ||
                                                 mode_->layout().has_named_factions());
  // Taking turns comes soonest to an even split, if the parties are in order of rating.
  for (const std::size_t team : {party % 2, 1 - party % 2}) {
    std::uint8_t& places = places_[team][choice.twin];
    if (places == 0 || best_ == ideal_ || (choice.allies & (team == 0 ? split : ~split)) != 0 ||
        (needs_sheet && !sheet_.put(*ticket, team)))
      continue;
    --places;
    extend_split(party + 1, split | static_cast<Split>(team << party),
                 lead + (team == 0 ? 1 : -1) * parties_[party].strength,
                 second_choices + team * choice.first_choices);
    ++places;
    if (needs_sheet) sheet_.pop();
    // The rest would be mirror images.
    if (party == 0 && places_[0] == places_[1] && !mode_->layout().has_named_factions()) return;
  }
}

void Balancer::judge_split(Split split, Points lead, std::uint64_t second_choices) {
  Score score;
  if (by_strength_) {
    const bool is_even = std::abs(lead) <= even_lead_;
    score.teams = is_even ? 0 : std::abs(lead);
    if (best_.humans == 0 && score.teams > best_.teams) return;
    score.disappointed =
        disappointed(second_choices, 1) + disappointed(all_choices_ - second_choices, 1);
  } else {
    if (!sheet_.has_team_sizes_of(*formation_)) return;
    for (std::size_t party = 0; party < parties_.size(); ++party) move(party, split >> party & 1U);
    score = evenness_.score();
  }
  if (score >= best_ || !keeps_bounds([split](std::size_t party) { return split >> party & 1U; }))
    return;
  best_ = score;
  best_split_ = split;
}

// The players who are one too many for their first choice of role, in so many teams.
std::int64_t Balancer::disappointed(std::uint64_t first_choices, std::size_t teams) const {
  std::size_t players = 0;
  for (unsigned role = 1; first_choices != 0; role *= 2, first_choices >>= 8U) {
    const std::size_t seats = teams * mode_->roles().seats(static_cast<RoleSet>(role));
    players += std::max(first_choices % 256, seats) - seats;
  }
  return static_cast<std::int64_t>(players);
}

// Gives each party its best exchange with a later one. False if another pass is of no use.
bool Balancer::exchange_by_strength() {
  bool has_improved = false;
  const bool may_break_rules =
      !allies_.empty() || mode_->layout().has_named_factions() || bounds_ != nullptr;
  const auto swap_teams = [this](std::size_t one, std::size_t other) {
    const std::size_t home = parties_[one].team;
    move(one, parties_[other].team);
    move(other, home);
  };
  for (std::size_t ours = 0; ours < parties_.size(); ++ours) {
    const Party our = parties_[ours];
    std::size_t best = ours;
    Points best_gain = 0;
    for (std::size_t theirs = ours + 1; theirs < parties_.size(); ++theirs) {
      if (parties_[theirs].seats != our.seats) continue;
      const Points lead = strengths_[our.team] - strengths_[parties_[theirs].team];
      const Points moved = our.strength - parties_[theirs].strength;
      const Points gain = std::abs(lead) - std::abs(lead - 2 * moved);
      if (gain <= best_gain) continue;
      if (may_break_rules) {
        swap_teams(ours, theirs);
        const bool keeps_rules = is_valid();
        swap_teams(ours, theirs);
        if (!keeps_rules) continue;
      }
      best = theirs;
      best_gain = gain;
    }
    if (best == ours) continue;
    swap_teams(ours, best);
    has_improved = true;
  }
  return has_improved && !is_even();
}

// Keeps every exchange that helps and, where teams need not be full, every move.
bool Balancer::exchange_by_score() {
  bool has_improved = false;
  const bool is_complete = formation_->is_complete();
  for (std::size_t ours = 0; ours < parties_.size() && !is_even(); ++ours) {
    for (std::size_t theirs = ours + 1; theirs < parties_.size(); ++theirs) {
      const std::size_t home = parties_[ours].team;
      if (parties_[theirs].team == home ||
          (is_complete && parties_[theirs].seats != parties_[ours].seats))
        continue;
      move(ours, parties_[theirs].team);
      const bool is_kept = keep_if_better(theirs, home);
      if (!is_kept) move(ours, home);
      has_improved = has_improved || is_kept;
    }
    for (std::size_t team = 0; !is_complete && team < mode_->team_count(); ++team)
      has_improved = keep_if_better(ours, team) || has_improved;
  }
  return has_improved && !is_even();
}

bool Balancer::keep_if_better(std::size_t party, std::size_t team) {
  const std::size_t home = parties_[party].team;
  move(party, team);
  if (const Score score = evenness_.score(); score < best_ && is_valid()) {
    best_ = score;
    return true;
  }
  move(party, home);
  return false;
}

bool Balancer::is_valid() {
  const auto faction_of = [this](std::size_t party) {
    return mode_->layout().teams()[parties_[party].team].faction;
  };
  for (const auto& [one, other] : allies_) {
    if (faction_of(one) != faction_of(other)) return false;
  }
  sheet_.start(*mode_);
  const auto fits = [this](const Party& party) { return sheet_.put(*party.ticket, party.team); };
  return std::ranges::all_of(parties_, fits) && sheet_.has_team_sizes_of(*formation_) &&
         keeps_bounds([this](std::size_t party) { return parties_[party].team; });
}

}  // namespace muster::matching
