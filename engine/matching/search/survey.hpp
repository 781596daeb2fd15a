#pragma once

#include <cstddef>

#include "matching/search/board.hpp"
#include "matching/search/finder.hpp"

namespace muster::matching {

/// Searches a scope exactly, on boards that show as little of it as will do.
class Survey {
 public:
  /// Calls `attempt()` on ever deeper boards, until it returns true or the hidden tickets cannot
  /// matter. `is_promising()` tells that: it is called on a board with stand-ins, and returns
  /// whether there is a match on it.
  template <class Attempt, class IsPromising>
  bool deepen(const Query& query, const Attempt& attempt, const IsPromising& is_promising) {
    for (std::size_t depth = first_depth;; depth *= 4) {
      board_.load(query.scope, query.shape, depth, Board::Rest::hidden);
      if (attempt()) return true;
      if (board_.is_complete()) return false;
      board_.load(query.scope, query.shape, depth, Board::Rest::stood_in_for);
      if (!is_promising()) return false;
    }
  }

  /// Whether a match holds `anchor`. If so, `finder()` has the tightest one that was shown.
  [[nodiscard]] bool find(const Query& query, const Contender& anchor);

  /// False only if the scope certainly has no match, of any shape.
  [[nodiscard]] bool may_match(const Scope& scope);

  /// False only if the present board certainly has no match of `shape`.
  [[nodiscard]] bool board_may_match(const Scope& scope, const Shape& shape);

  [[nodiscard]] Board& board() { return board_; }
  [[nodiscard]] Finder& finder() { return finder_; }

 private:
  static constexpr std::size_t first_depth = 2;

  Board board_;
  Finder finder_;
  Packer packer_;
  PartyCounts counts_;
};

}  // namespace muster::matching
