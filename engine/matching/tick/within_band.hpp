#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "machine/tasks.hpp"
#include "matching/search/pool_view.hpp"
#include "matching/teams/match_list.hpp"
#include "matching/teams/packer.hpp"

namespace muster::matching {

/// Makes the mirrored matches of a band that has only plain tickets: in a dense pool, nearly all.
/// Avoid lists aside, they all accept each other, so one count makes thousands of matches, with no
/// search or claim. The lists are checked afterwards, and a match that they may forbid is undone.
///
/// The oldest tickets play. Among those, neighbours in rating play together.
class PlainBandMatcher {
 public:
  explicit PlainBandMatcher(const Tasks& tasks) : tasks_{tasks} {}

  /// The scope is one band. It counts its matches off `allowed`. False if a search is still needed.
  [[nodiscard]] bool match(const Scope& scope, std::size_t& allowed, PlainMatchList& matches);

  struct Ticket {
    Rating rating;
    buckets::Slot slot;
    std::uint32_t id;  ///< Its low bits.
  };

 private:
  /// The scratch memory of one task.
  struct alignas(buckets::cache_line_bytes) Scratch {
    std::vector<Ticket> sorted;    // Of one size, by rating.
    std::vector<Ticket> lined_up;  // Match by match, each in the order of the lineup.
    std::vector<Party> parties;
    std::vector<std::size_t> team_ends;
    Balancer balancer;
    TeamOrder team_order;
    std::vector<const TicketRecord*> records;
    std::vector<buckets::Slot> undone;
    AvoidFilter avoid_filter;
  };

  [[nodiscard]] std::size_t make_all(buckets::Band& band, std::size_t most,
                                     PlainMatchList& matches);
  void line_up(std::size_t first, std::size_t count, Scratch& scratch) const;
  void undo_conflicts(Scratch& scratch) const;
  void seat_all(const Mode& mode, std::span<buckets::Slot> slots, Scratch& scratch) const;
  void seat(const Mode& mode, std::span<const Ticket> tickets, std::span<buckets::Slot> slots,
            Scratch& scratch) const;
  void take_out(buckets::Band& band, PlainMatchList& matches, std::size_t first_slot);

  const Tasks& tasks_;
  const Scope* scope_ = nullptr;
  bool has_lists_ = false;  // It may have, that is.
  bool has_undone_ = false;
  std::vector<buckets::Slot> undone_;
  Packer packer_;
  PartyCounts waiting_;
  // Of one match.
  std::vector<Party> lineup_;
  std::vector<std::size_t> parties_by_team_;
  PartyCounts needed_;
  std::vector<std::span<const buckets::Entry>> playing_;  // By size.
  std::vector<Scratch> scratch_;
};

}  // namespace muster::matching
