#include "matching/search/across_bands.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

constexpr std::int64_t retreats_per_doubtful_anchor = 20'000;
constexpr std::int64_t retreats_per_tick = 100'000;

}  // namespace

void AcrossBandsPhase::run(const Scope& pool, MatchList& matches) {
  retreats_left_ = retreats_per_tick;
  pool.count(counts_);
  for (const Shape& shape : pool.mode->shapes()) {
    if (!packer_.may_fill(*pool.mode, shape, counts_)) continue;
    const auto make_matches = [&] {
      for (const Roamers roamers : {Roamers::near, Roamers::anywhere}) {
        if (roamers == Roamers::anywhere && survey_.board().roamers().empty()) break;
        const Query query{pool, shape, roamers, true};
        clear_board(query, matches);
        retry_doubtful(query, pool.notes->bookmark, matches);
      }
      return false;
    };
    survey_.deepen({pool, shape}, make_matches,
                   [&] { return retreats_left_ > 0 && survey_.board_may_match(pool, shape); });
    pool.count(counts_);
  }
}

// Claims settle most of the board. Each anchor that they leave then takes what it finds at once.
void AcrossBandsPhase::clear_board(const Query& query, MatchList& matches) {
  Board& board = survey_.board();
  Finder& finder = survey_.finder();
  doubtful_.clear();
  for (const std::size_t anchor : contest_.run(board, query, matches)) {
    if (!board.is_free(anchor)) continue;
    if (finder.find(board, query, board.contenders()[anchor])) {
      commit(board, finder.members(), *query.scope.mode, matches);
    } else if (finder.gave_up()) {
      doubtful_.push_back(anchor);
    }
  }
}

// Gives the doubtful anchors a far larger ration, starting with the first that went without.
void AcrossBandsPhase::retry_doubtful(const Query& query, std::size_t& bookmark,
                                      MatchList& matches) {
  Board& board = survey_.board();
  Finder& finder = survey_.finder();
  Scope patient = query.scope;
  patient.retreats = retreats_per_doubtful_anchor;

  std::ranges::rotate(doubtful_, std::ranges::lower_bound(doubtful_, bookmark));
  for (const std::size_t anchor : doubtful_) {
    if (retreats_left_ <= 0) return;
    if (!board.is_free(anchor)) continue;
    if (finder.find(board, {patient, query.shape, query.roamers, true},
                    board.contenders()[anchor])) {
      commit(board, finder.members(), *patient.mode, matches);
    }
    retreats_left_ -= finder.retreats_used();
    bookmark = anchor + 1;
  }
}

}  // namespace muster::matching
