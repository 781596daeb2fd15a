#pragma once

#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "matching/teams/match_list.hpp"
#include "muster/events.hpp"

namespace muster::matching {

/// Turns a match that a search made into the views of a `Match`, which live until the next one.
class MatchViews {
 public:
  explicit MatchViews(const TicketStore& store) : store_{store} {}

  /// Its time, id and version are left to the caller.
  [[nodiscard]] Match describe(const MatchList::View& made);

 private:
  struct Strength {
    double sum = 0;
    std::size_t players = 0;
    bool is_closed = false;  // Its party wants no one else.

    [[nodiscard]] double mean() const { return sum / static_cast<double>(players); }
  };

  void add_bots(const Mode& mode, std::size_t team, const Strength& humans);

  const TicketStore& store_;
  std::vector<Ticket> tickets_;
  std::vector<Team> teams_;
  std::vector<Strength> strengths_;  // By team.
  std::vector<Bot> bots_;
};

}  // namespace muster::matching
