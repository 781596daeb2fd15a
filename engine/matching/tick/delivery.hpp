#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "matching/tick/match_views.hpp"
#include "matching/tick/offers.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/reporter.hpp"
#include "muster/events.hpp"

namespace muster::matching {

/// Says why tickets have timed out, if the listener asks.
class TimeoutExplainer {
 public:
  virtual ~TimeoutExplainer() = default;

  /// `slots` have just timed out, and each pool's stand together. They count as still waiting.
  virtual void start_timeouts(std::span<const Slot> slots, Time now) = 0;
  /// For `slots[position]`.
  [[nodiscard]] virtual Explanation explain_timeout(std::size_t position) = 0;
};

/// Reports the endings of a tick, as views of the tickets' records.
class Delivery {
 public:
  Delivery(const TicketStore& store, const ActiveRules& active_rules, TimeoutExplainer& explainer)
      : store_{store}, active_rules_{active_rules}, explainer_{explainer}, views_{store} {}

  void deliver(std::span<const Offers::Filled> backfills, Time now, Reporter& reporter);
  void deliver(const Outcome& outcome, Time now, Reporter& reporter);

  [[nodiscard]] MatchId next_match() const { return MatchId{next_match_}; }
  void set_next_match(MatchId id) { next_match_ = static_cast<std::uint64_t>(id); }

 private:
  class Reader;

  void deliver(const PlainMatchList& matches, Time now, Reporter& reporter);
  void deliver(const MatchList& matches, Time now, Reporter& reporter);
  void time_out(std::span<const Slot> slots, Time now, Reporter& reporter);
  [[nodiscard]] Match describe(const MatchList::View& made, MatchId id, Time now);

  const TicketStore& store_;
  const ActiveRules& active_rules_;
  TimeoutExplainer& explainer_;
  MatchViews views_;
  std::uint64_t next_match_ = 1;
  // Room for the largest match.
  std::vector<Ticket> tickets_;
  std::vector<Team> teams_;
};

}  // namespace muster::matching
