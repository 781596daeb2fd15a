#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "matching/rules/bounds.hpp"

namespace muster::matching {

/// The `count` bounds that counting keeps by itself, such as "at most two medics a team". How many
/// players of a ticket each one counts is part of the ticket's kind, as its roles are, so a crowd
/// of medics gets no search. Each limit is a *cap*: "at least one medic in five" caps the others at
/// four. Caps only rule matches out, and `BoundCheck` still judges those that remain.
class Headcounts {
 public:
  static constexpr std::size_t most_counts = 3;
  static constexpr unsigned bits_of_a_count = 5;
  static constexpr std::size_t most_team_size = (1U << bits_of_a_count) - 1;
  /// A number for each cap.
  using ByCap = std::array<std::size_t, 2 * most_counts>;

  Headcounts(const Bounds& bounds, const Layout& layout);
  /// After a bound was waived. Kinds keep their meaning.
  void list_caps(const Bounds& bounds, const Layout& layout);

  /// For `Kind::headcounts`.
  [[nodiscard]] std::uint16_t count(const TicketRecord& ticket) const;

  [[nodiscard]] std::size_t caps() const { return caps_.size(); }
  /// The players of a ticket who fall under a cap.
  [[nodiscard]] std::size_t taken(Kind kind, std::size_t cap) const {
    const std::size_t counted =
        unsigned{kind.headcounts} >> bits_of_a_count * caps_[cap].count & most_team_size;
    return caps_[cap].is_on_the_others ? kind.players - counted : counted;
  }
  /// How many of those an empty match has room for: by team and cap, and last for all teams.
  [[nodiscard]] std::span<const std::size_t> rooms() const { return rooms_; }

  /// Adds to `exempt` the seats of so many tickets that fall under no cap.
  void add(ByCap& exempt, Kind kind, std::size_t tickets = 1) const {
    for (std::size_t cap = 0; cap < caps(); ++cap)
      exempt[cap] += tickets * (kind.seats - taken(kind, cap));
  }
  /// False only if tickets with those cannot fill so many seats.
  [[nodiscard]] bool may_fill(const ByCap& exempt, std::size_t seats) const {
    for (std::size_t cap = 0; cap < caps(); ++cap) {
      if (exempt[cap] + rooms().last(caps())[cap] < seats) return false;
    }
    return true;
  }

 private:
  struct Count {
    std::size_t node = 0;
    std::size_t section = 0;
  };
  struct Cap {
    std::size_t count = 0;
    bool is_on_the_others = false;
  };

  std::vector<Count> counts_;
  std::vector<Cap> caps_;
  std::vector<std::size_t> rooms_;
};

}  // namespace muster::matching
