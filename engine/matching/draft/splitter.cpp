#include "matching/draft/splitter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "matching/draft/criteria.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t most_seats_to_split = 12;

/// What some tickets bring to a team. All of it adds up.
struct Share {
  std::uint64_t shape = 0;    // A byte for each party size.
  std::uint64_t demand = 0;   // As in `Roles::Room`.
  std::uint64_t choices = 0;  // A byte for each role: whose first choice it is.
  Points strength = 0;

  Share operator+(const Share& other) const {
    return {shape + other.shape, demand + other.demand, choices + other.choices,
            strength + other.strength};
  }
  Share operator-(const Share& other) const {
    return {shape - other.shape, demand - other.demand, choices - other.choices,
            strength - other.strength};
  }
};

/// A split has a bit for each seat, which is set for the second team.
class Splitter {
 public:
  Splitter(const Mode& mode, std::span<Seat> seats) : mode_{mode}, seats_{seats} {
    for (std::size_t seat = 0; seat < seats.size(); ++seat) {
      shares_[seat] = share_of(*seats[seat].card);
      all_ = all_ + shares_[seat];
      if (seats[seat].team == 1) given_ = given_ + shares_[seat];
      best_ |= static_cast<std::uint32_t>(seats[seat].team << seat);
      for (std::size_t other = 0; seats[seat].card->recent_bits != 0 && other < seats.size();
           ++other) {
        if (met_recently(*seats[seat].card, *seats[other].card)) allies_[seat] |= 1U << other;
      }
    }
  }

  void run() {
    const Score ideal{0, disappointed(all_.choices, 2)};
    Score best_score = score(given_);
    // In the order of a Gray code, so that one seat changes at a step. Teams are alike, so the last
    // seat stays in the first, which may then have either shape.
    Share second;
    for (std::uint32_t step = 1, split = 0; step < 1U << (seats_.size() - 1) && best_score != ideal;
         ++step) {
      const auto seat = static_cast<std::size_t>(std::countr_zero(step));
      split ^= 1U << seat;
      second = (split >> seat & 1U) != 0 ? second + shares_[seat] : second - shares_[seat];
      if (second.shape != given_.shape && second.shape != all_.shape - given_.shape) continue;
      if (gap(second) > best_score.first || !has_roles(second) || !has_roles(all_ - second))
        continue;
      if (score(second) >= best_score || parts_allies(split)) continue;
      best_score = score(second);
      best_ = second.shape == given_.shape ? split : ~split;
    }
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) seats_[seat].team = best_ >> seat & 1U;
  }

 private:
  using Score = std::pair<Points, std::size_t>;

  [[nodiscard]] Share share_of(const Card& card) const {
    const TicketRecord& record = *card.record;
    const bool by_players = mode_.rules().balance_on == BalanceOn::players;
    Share share{.shape = std::uint64_t{1} << 8U * card.kind.seats};
    for (std::size_t player = 0; player < record.party_size; ++player) {
      share.strength += by_players ? record.player_ratings()[player] : record.rating;
      if (mode_.roles().empty()) continue;
      share.demand += mode_.roles().first_word_of_demand(card.roles[player]);
      if (const RoleSet choice = mode_.roles().first_choice(record.roles_of(player)))
        share.choices += std::uint64_t{1} << 8 * std::countr_zero(choice);
    }
    return share;
  }

  /// Within a point of even counts as even.
  [[nodiscard]] Points gap(const Share& team) const {
    const Points lead = std::abs(2 * team.strength - all_.strength);
    return lead < one_point * static_cast<Points>(mode_.team_size()) ? 0 : lead;
  }

  [[nodiscard]] std::size_t disappointed(std::uint64_t choices, std::size_t teams) const {
    std::size_t players = 0;
    for (std::size_t role = 0; role < mode_.roles().size(); ++role, choices >>= 8U) {
      const std::size_t seats = teams * mode_.roles().seats(static_cast<RoleSet>(1U << role));
      players += std::max(choices % 256, seats) - seats;
    }
    return players;
  }

  [[nodiscard]] Score score(const Share& team) const {
    return {gap(team),
            disappointed(team.choices, 1) + disappointed(all_.choices - team.choices, 1)};
  }

  [[nodiscard]] bool has_roles(const Share& team) const {
    return mode_.roles().empty() || mode_.roles().meets_first_word(team.demand);
  }

  [[nodiscard]] bool parts_allies(std::uint32_t split) const {
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
      if ((allies_[seat] & ((split >> seat & 1U) != 0 ? ~split : split)) != 0) return true;
    }
    return false;
  }

  const Mode& mode_;
  std::span<Seat> seats_;
  std::array<Share, most_seats_to_split> shares_;
  std::array<std::uint32_t, most_seats_to_split> allies_{};  // Who must not face each.
  Share all_;
  Share given_;  // The second team's, as drafted.
  std::uint32_t best_ = 0;
};

}  // namespace

bool is_simple_to_split(const Mode& mode, const Formation& formation, std::span<const Seat> seats) {
  const auto is_filled = [](const Seat& seat) {
    return seat.card->kind.seats == seat.card->kind.players;
  };
  return formation.is_complete() && mode.team_count() == 2 && mode.seats() <= most_seats_to_split &&
         !mode.layout().has_named_factions() && mode.roles().empty_room().size() <= 1 &&
         mode.rules().team_mix.empty() && std::ranges::all_of(seats, is_filled);
}

void split_evenly(const Mode& mode, std::span<Seat> seats) {
  Splitter{mode, seats}.run();
}

}  // namespace muster::matching
