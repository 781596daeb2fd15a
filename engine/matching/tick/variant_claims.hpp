#pragma once

#include <span>
#include <vector>

#include "matching/tick/outcome.hpp"

namespace muster::matching {

/// Pools are searched at the same time, so several may have matched variants of one ticket. Their
/// matches claim their tickets in this order, and one that finds a ticket claimed is undone:
///
/// 1. Those whose oldest ticket is overdue, oldest first, so that no mode starves.
/// 2. Those that are most nearly their tickets' first choice.
/// 3. Those with the oldest ticket.
class VariantClaims {
 public:
  explicit VariantClaims(TicketStore& store) : store_{store} {}

  /// Takes the winners' other variants out of their queues, and puts the losers' tickets back.
  /// Returns the pools that got some back, sorted.
  [[nodiscard]] std::span<const buckets::PoolId> settle(std::span<Outcome::Matches* const> matches,
                                                        Time now);

 private:
  struct Bid {
    buckets::Seniority overdue;
    double mean_choice;
    buckets::Seniority oldest;
    MatchList* list;
    std::size_t match;
  };

  void enter(MatchList& list, std::size_t match, Time now);
  [[nodiscard]] bool is_claimed(Slot slot) const;
  void claim(Slot slot);
  void give_back(Slot slot);

  TicketStore& store_;
  std::vector<Bid> bids_;
  std::vector<Slot> lost_;
  std::vector<buckets::PoolId> pools_;
};

/// Undoes a claim, for a match that is not made after all: the ticket is back in all its queues.
void put_back_whole(Slot slot, TicketStore& store);

}  // namespace muster::matching
