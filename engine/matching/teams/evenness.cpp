#include "matching/teams/evenness.hpp"

#include <algorithm>
#include <bit>

namespace muster::matching {

namespace {

/// Means are kept to such a part of a thousandth, for ratings that all lie between 0 and 1.
constexpr Points fineness = 256;

}  // namespace

void Evenness::Means::start(std::size_t sides, Points even) {
  even_ = std::max<Points>(fineness * even - 2, 0);  // Less what cutting two means can hide.
  sides_.assign(sides, {});
  manned_ = sum_ = 0;
  squares_ = 0;
}

void Evenness::Means::shift(std::size_t side, std::int64_t players, Points strength) {
  Side& shifted = sides_[side];
  const Side before = shifted;
  shifted.players += players;
  shifted.strength += strength;
  shifted.mean = shifted.players == 0 ? 0 : fineness * shifted.strength / shifted.players;
  manned_ += (shifted.players > 0 ? 1 : 0) - (before.players > 0 ? 1 : 0);
  sum_ += shifted.mean - before.mean;
  squares_ += Wide{shifted.mean} * shifted.mean - Wide{before.mean} * before.mean;
}

// For two sides, this is the square of their gap.
Evenness::Wide Evenness::Means::unevenness() const {
  const Wide spread = manned_ * squares_ - Wide{sum_} * sum_;
  return spread <= Wide{even_} * even_ * std::max<std::int64_t>(manned_ - 1, 1) ? 0 : spread;
}

void Evenness::start(const Mode& mode, std::span<const Party> parties) {
  mode_ = &mode;
  tickets_.clear();
  players_.clear();
  mix_values_.clear();
  for (const Party& party : parties) describe(party);

  has_alliances_ = mode.layout().factions() < mode.team_count();
  const Points even = even_gap(parties.front().strength / tickets_.front().players);
  teams_.start(mode.team_count(), even);
  factions_.start(mode.layout().factions(), even);
  by_mix_.assign(mode.team_count() * mix_values_.size(), 0);
  by_choice_.assign(mode.team_count() * mode.roles().size(), 0);
  humans_ = mix_ = disappointed_ = 0;
  for (std::size_t role = 0; role < mode.roles().size(); ++role) {
    const auto set = static_cast<RoleSet>(1U << role);
    const auto seats_in_all =
        static_cast<std::int64_t>(mode.roles().seats(set) * mode.team_count());
    disappointed_ -= std::max<std::int64_t>(
        0, std::ranges::count(players_, set, &Labels::first_choice) - seats_in_all);
  }
  for (std::size_t at = 0; at < parties.size(); ++at) shift(tickets_[at], parties[at].team, 1);
}

void Evenness::describe(const Party& party) {
  const ModeRules& rules = mode_->rules();
  const TicketRecord& record = *party.ticket->record;
  tickets_.push_back({record.party_size, party.strength, players_.size()});
  for (std::size_t player = 0; player < record.party_size; ++player) {
    Labels& labels = players_.emplace_back();
    labels.first_choice = mode_->roles().first_choice(record.roles_of(player));
    if (rules.team_mix.empty()) continue;
    const std::string_view value = record.attribute(rules.team_mix, player);
    labels.mix =
        static_cast<std::size_t>(std::ranges::find(mix_values_, value) - mix_values_.begin());
    if (labels.mix == mix_values_.size()) mix_values_.push_back(value);
  }
}

// A sum of squares is least where the counts are even.
void Evenness::shift(const Ticket& ticket, std::size_t team, std::int64_t sign) {
  const Layout::Team& plan = mode_->layout().teams()[team];
  const auto crowding = [&] {
    const std::int64_t square = teams_.players(team) * teams_.players(team);
    return mode_->layout().has_equal_teams() ? square
                                             : 1024 * square / static_cast<std::int64_t>(plan.size);
  };
  humans_ -= crowding();
  teams_.shift(team, sign * ticket.players, sign * ticket.strength);
  humans_ += crowding();
  if (has_alliances_) factions_.shift(plan.faction, sign * ticket.players, sign * ticket.strength);

  for (const Labels& player :
       std::span{players_}.subspan(ticket.first_player, static_cast<std::size_t>(ticket.players))) {
    if (!mix_values_.empty() && !mix_values_[player.mix].empty()) {
      std::int64_t& alike = by_mix_[team * mix_values_.size() + player.mix];
      mix_ += 2 * sign * alike + 1;
      alike += sign;
    }
    if (player.first_choice == 0) continue;
    const auto role = static_cast<std::size_t>(std::countr_zero(player.first_choice));
    std::int64_t& rivals = by_choice_[team * mode_->roles().size() + role];
    const auto seats = static_cast<std::int64_t>(mode_->roles().seats(player.first_choice));
    if (std::max(rivals, rivals + sign) > seats) disappointed_ += sign;
    rivals += sign;
  }
}

Evenness::Score Evenness::score() const {
  return {.humans = mode_->rules().pack_teams ? -humans_ : humans_,
          .mix = mix_,
          .factions = has_alliances_ ? factions_.unevenness() : 0,
          .teams = teams_.unevenness(),
          .disappointed = disappointed_};
}

}  // namespace muster::matching
