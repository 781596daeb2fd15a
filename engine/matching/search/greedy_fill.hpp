#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <vector>

#include "matching/search/match_check.hpp"
#include "matching/search/pool_view.hpp"

namespace muster::matching {

/// Proposes the matches of a crowded band without a search. It sorts the tickets by their best data
/// centres, and gives each place in a shape to the oldest that fits. It never goes back on a
/// choice, so it leaves a few matches to the search across bands.
class GreedyFill {
 public:
  /// The view is of one band. False if that is too small, or the rules need a search.
  [[nodiscard]] bool start(PoolView& view);
  /// Reads the next oldest tickets, as many as stay in the cache. False if none is left.
  [[nodiscard]] bool read_more();
  /// The next valid match of a shape, whose tickets must then be taken. After it has returned
  /// false, it can begin on another shape.
  [[nodiscard]] bool next(const Formation& shape, Proposal& proposal);

 private:
  struct Candidate {
    __extension__ unsigned __int128 rank;  // The least plays first.
    ViewTicket* ticket;
    const std::uint64_t* demand;  // See `Roles::demand_of`.
  };
  /// The tickets of one kind and one best data centre, oldest first.
  struct Lane {
    std::vector<Candidate> candidates;
    std::size_t head = 0;  // Those before it are seated or set aside, the latest last.
    FactionSet factions = 0;
  };
  struct Pick {
    Lane* lane = nullptr;
    std::size_t depth = 0;  // Behind the head.
  };
  struct Reader {
    QueueView* queue;
    ViewTicket* next;
    std::size_t left;
  };

  void add(ViewTicket& ticket);
  [[nodiscard]] bool fill(const Formation& shape, std::vector<Seat>& seats);
  [[nodiscard]] Pick oldest_to_fit(std::size_t size, FactionSet faction);
  static const Candidate& take(Pick pick);
  void undo_picks();
  [[nodiscard]] std::optional<std::size_t> obstacle_in(const Proposal& proposal);
  [[nodiscard]] Lane& lane(DatacenterId home, std::size_t kind) {
    return lanes_[static_cast<std::size_t>(home) * view_->kinds().size() + kind];
  }

  PoolView* view_ = nullptr;
  std::vector<Reader> readers_;
  std::size_t reads_left_ = 0;
  std::vector<Lane> lanes_;  // With spares, which keep their memory.
  std::vector<std::vector<std::size_t>> kinds_by_size_;
  std::pmr::monotonic_buffer_resource demands_{std::pmr::new_delete_resource()};
  DatacenterSet homes_ = 0;  // Without ping, the first stands for all.

  // For the present shape.
  DatacenterSet homes_left_ = 0;
  std::size_t failures_ = 0;  // In a row, in the first of those.
  std::vector<Pick> picks_;
  std::vector<std::uint64_t> vacancies_;  // Of the team being filled.
  Constraints constraints_;
  MatchCheck check_;
  std::vector<const TicketTerms*> group_;
};

}  // namespace muster::matching
