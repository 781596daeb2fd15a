#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/search/board.hpp"
#include "matching/teams/packer.hpp"

namespace muster::matching {

/// Where the tickets that ignore windows may play. `near` treats them as if the others' windows
/// still applied, and is tried first, so that they get a close match when there is one.
enum class Roamers : std::uint8_t { near, anywhere };

/// What a Finder is asked, apart from the anchor.
struct Query {
  const Scope& scope;
  const Shape& shape;
  Roamers roamers = Roamers::near;
  /// Set by a caller that tries every contender as the anchor. Then each match need only be found
  /// from one of its tickets, which is cheaper.
  bool tries_every_anchor = false;
};

/// Finds the tightest match that holds a given ticket, the anchor. It only reads the board, so
/// several finders can share one.
///
/// It counts instead of enumerating. Contenders whose reach covers a rating interval all accept
/// each other, so only their number by party size decides whether teams can be filled. For each
/// lower end, a sweep raises the upper end until that number is enough.
///
/// Under the `oldest` window rule, the anchor's window bounds the match.
class Finder {
 public:
  /// `anchor` need not be on the board.
  [[nodiscard]] bool find(const Board& board, const Query& query, const Contender& anchor);

  /// The match last found, team by team.
  [[nodiscard]] std::span<const Contender* const> members() const { return members_; }
  [[nodiscard]] Points spread() const { return spread_; }

  /// Whether the last `find` may have missed a match, and how many retreats it used.
  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] std::int64_t retreats_used() const { return allowed_ - packer_.retreats_left(); }

 private:
  /// The contenders of one lane that cover the interval: never more than a match can use.
  struct Hand {
    const Board::Lane* lane = nullptr;
    std::size_t cursor = 0;
    std::size_t room = 0;
    std::vector<const Contender*> held;
  };

  void sweep_from_below(const Board::Lane& lane);
  void sweep(Points low);
  [[nodiscard]] bool take_nearest(Points low, Points limit);
  void deal(Points low);
  [[nodiscard]] Hand* next_hand(Points low, Points high, Points limit);
  void hold(Hand& hand, const Contender& contender);
  void drop_those_below(Points high);
  bool try_to_fill();
  void renew_ration();

  [[nodiscard]] bool roams(const Contender& contender) const {
    return contender.ignores_window && query_->roamers == Roamers::anywhere;
  }
  [[nodiscard]] bool is_anchor(const Contender& contender) const {
    return contender.seniority.id == anchor_->seniority.id;
  }
  [[nodiscard]] std::span<Hand> hands() { return std::span{hands_}.first(board_->lanes().size()); }

  const Board* board_ = nullptr;
  const Query* query_ = nullptr;
  const Contender* anchor_ = nullptr;

  Packer packer_;
  std::vector<Hand> hands_;  // One for each lane, and spares that keep their memory.
  PartyCounts counts_;       // Of those held, and the anchor.
  std::size_t players_ = 0;
  std::size_t players_to_try_ = 0;
  std::size_t players_given_up_ = 0;
  std::int64_t allowed_ = 0;  // Retreats, in all rations of this `find`.
  bool gave_up_ = false;
  Points ceiling_ = 0;  // All who are held accept the upper end rising this far.

  std::vector<const Contender*> seated_;
  std::vector<const Contender*> members_;
  Points spread_ = 0;
};

}  // namespace muster::matching
