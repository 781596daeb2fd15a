#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"
#include "world_map.hpp"

namespace muster::bench {

struct Workload {
  ModeRules mode;
  /// For parties of 1, 2, 3 ... Empty if matches are planted.
  std::vector<double> party_weights{};
  /// Whether tickets have a region and an input device, and each player a payload.
  bool is_everyday = false;
  /// If so, each player has five, two of whom are in the queue.
  bool has_recent_opponents = false;

  [[nodiscard]] Rules rules() const;
};

[[nodiscard]] Workload duel();
[[nodiscard]] Workload squads();
[[nodiscard]] Workload royale();
/// 5v5 with a tank, two damage and two support players a team, in seven data centres.
[[nodiscard]] Workload roles();
[[nodiscard]] Workload everyday_duel();
[[nodiscard]] Workload everyday_squads();
/// First choices of role are in the ratio of the seats, and no match is planted.
[[nodiscard]] Workload everyday_roles();

inline constexpr RoleId tank{0};
inline constexpr RoleId damage{1};
inline constexpr RoleId support{2};

/// Tickets with whole ratings from a normal distribution (1500, 300), cut to 100..3500. A party's
/// first player has that rating, and the others are up to 80 below. Player ids are random.
class Population {
 public:
  struct Member {
    PlayerId id{};
    double rating = 0;
  };
  /// Only in a workload with roles.
  struct Wishes {
    std::array<RoleId, 2> role_ids{};
    std::size_t role_count = 1;
    std::array<Ping, datacenters> pings{};

    [[nodiscard]] std::span<const RoleId> roles() const { return {role_ids.data(), role_count}; }
    void set_pings(const RoundTrips& origin, int last_mile_ms);
  };
  struct Avoided {
    std::span<const PlayerId> players{};
    bool are_blocked = false;  ///< Or else recent opponents.
  };
  /// Only in an everyday workload.
  struct Home {
    std::uint8_t region = 0;
    std::uint8_t input = 0;
    bool operator==(const Home&) const = default;
  };

  /// Without party weights: whole valid matches, shuffled, so there may be a few tickets more.
  Population(const Workload& workload, std::size_t tickets, std::uint64_t seed = 1);
  /// Solos with one role each, which they take from `pattern` in turn.
  void add_solos(std::size_t count, std::span<const RoleId> pattern);
  /// Calls `change(ticket, player)` for each. All must be solos.
  void change_solos(void (*change)(std::size_t, Member&)) {
    for (std::size_t ticket = 0; ticket < tickets(); ++ticket) change(ticket, players_[ticket]);
  }

  [[nodiscard]] std::size_t tickets() const { return first_players_.size() - 1; }
  [[nodiscard]] std::size_t players() const { return players_.size(); }
  [[nodiscard]] std::span<const Member> party(std::size_t ticket) const {
    return of(players_, ticket);
  }
  [[nodiscard]] std::span<const Wishes> wishes(std::size_t ticket) const {
    return of(wishes_, ticket);
  }
  [[nodiscard]] Avoided avoided(std::size_t ticket) const;
  [[nodiscard]] Home home(std::size_t ticket) const {
    return homes_.empty() ? Home{} : homes_[ticket];
  }

  /// Options with which a matchmaker takes `tickets` of these between two ticks.
  [[nodiscard]] Options options(std::size_t tickets, std::size_t threads) const;

  /// Enqueues `count` tickets from `first` on, each with its number as its trace id. False if one
  /// is refused.
  [[nodiscard]] bool submit(Matchmaker& matchmaker, std::size_t first, std::size_t count,
                            std::optional<Time> queued_at = {}) const;

 private:
  using Uuid = std::array<char, 36>;
  struct Rival {
    std::optional<PlayerId> player{};
    bool is_blocked = false;
  };

  template <class Value>
  [[nodiscard]] std::span<const Value> of(const std::vector<Value>& by_player,
                                          std::size_t ticket) const {
    return std::span{by_player}.subspan(first_players_[ticket],
                                        first_players_[ticket + 1] - first_players_[ticket]);
  }
  [[nodiscard]] double rating();
  void add_party(std::size_t size, double best);
  void add_wishes(RoleId role, RoleId second, const RoundTrips& origin);
  [[nodiscard]] const RoundTrips& origin_near(std::size_t datacenter);
  void choose_roles(std::size_t players);
  void make_everyday(const Workload& workload);
  [[nodiscard]] std::size_t queue_bytes_of(std::size_t ticket) const;
  void plant_match();
  void shuffle_and_avoid(std::vector<std::size_t> match_of);

  std::mt19937_64 random_;
  std::vector<RoundTrips> origins_;
  std::vector<Member> players_;
  std::vector<Wishes> wishes_;
  std::vector<Rival> rivals_;     // By ticket, if matches are planted.
  std::vector<PlayerId> recent_;  // Five for each player, or none.
  std::vector<Uuid> payloads_;
  std::vector<Home> homes_;
  std::vector<std::uint32_t> first_players_{0};
};

}  // namespace muster::bench
