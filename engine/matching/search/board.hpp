#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "buckets/bitmap.hpp"
#include "buckets/queue.hpp"
#include "matching/search/match_list.hpp"
#include "matching/search/scope.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// A ticket, as a search across bands sees it.
struct Contender {
  /// The ticket `entry`, which waits among the parties of `party_size` in `band`.
  Contender(const Scope& scope, buckets::Band& band, std::size_t party_size,
            const buckets::Entry& entry);

  /// An optimistic copy, for the tickets of its queue that are no older and whose ratings lie in a
  /// range `span` wide. If one of those can be in a match, so can the copy at one `edge` of that
  /// range or the other. `serial` tells copies apart.
  [[nodiscard]] Contender stand_in(Rating edge, Points span, std::uint64_t serial) const;

  buckets::Seniority seniority;
  buckets::Queue* queue;
  Points window;
  /// How far from it the others of a match may be, whoever the anchor is. That is its window under
  /// the mutual rule, and otherwise unlimited.
  Points reach;
  Party party;
  bool ignores_window;
};

/// The oldest tickets of each queue in a scope, in a lane for each party size, sorted by rating.
///
/// A search sees only this much of a long queue, so its cost follows the number of bands. Whether
/// the rest could matter is answered by a second board, where stand-ins take its place.
class Board {
 public:
  enum class Rest : std::uint8_t { hidden, stood_in_for };

  struct Lane {
    std::size_t party_size = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    Points reach = 0;  // The greatest among its contenders.
    /// Those of its contenders that ignore windows are roamers()[roamers_begin, roamers_end).
    std::size_t roamers_begin = 0;
    std::size_t roamers_end = 0;
  };

  /// Shows `depth` times what one match of `shape` could use of each queue.
  void load(const Scope& scope, const Shape& shape, std::size_t depth, Rest rest);

  /// Whether every ticket that the shape could use is shown.
  [[nodiscard]] bool is_complete() const { return complete_; }

  [[nodiscard]] std::span<const Contender> contenders() const { return contenders_; }
  [[nodiscard]] std::span<const Lane> lanes() const { return lanes_; }
  /// Positions of the contenders that ignore windows: lane by lane, oldest first.
  [[nodiscard]] std::span<const std::size_t> roamers() const { return roamers_; }

  [[nodiscard]] std::size_t position_of(const Contender& contender) const {
    return static_cast<std::size_t>(&contender - contenders_.data());
  }
  /// The first position in `lane` with at least this rating.
  [[nodiscard]] std::size_t seek(const Lane& lane, Points rating) const {
    // Without a branch on the ratings, which could not be predicted.
    std::size_t first = lane.begin;
    for (std::size_t count = lane.end - first; count > 1; count -= count / 2)
      first += ratings_[first + count / 2 - 1] < rating ? count / 2 : 0;
    return first + (ratings_[first] < rating ? 1 : 0);
  }

  void take(std::size_t position) { free_.clear(position); }
  void give_back(std::size_t position) { free_.set(position); }
  [[nodiscard]] bool is_free(std::size_t position) const { return free_.test(position); }
  /// The first free position from `position` on. There is always one just past the last lane.
  [[nodiscard]] std::size_t next_free(std::size_t position) const { return free_.next(position); }

 private:
  void load_queue(const Scope& scope, buckets::Band& band, std::size_t size, std::size_t shown,
                  std::size_t stand_ins);
  void close_lane(std::size_t party_size, std::size_t begin);

  std::vector<Contender> contenders_;
  std::vector<Rating> ratings_;  // Of those.
  std::vector<Lane> lanes_;
  std::vector<std::size_t> roamers_;
  buckets::Bitmap free_;
  bool complete_ = true;
};

/// Takes a match's tickets out of their queues, and adds it to `matches`.
void commit(std::span<const Contender* const> members, const Mode& mode, MatchList& matches);
/// The same for a match whose members are all on `board`, which goes on being searched.
void commit(Board& board, std::span<const Contender* const> members, const Mode& mode,
            MatchList& matches);

}  // namespace muster::matching
