#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "matching/rules/availability_table.hpp"
#include "matching/search/match_search.hpp"
#include "matching/search/policy_search.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// Works out why a ticket has no match, with the search that the tick uses, on its whole pool: now,
/// at later times, for fewer seats, and without each rule in turn.
class Diagnosis {
 public:
  explicit Diagnosis(const AvailabilityTable& availability) : availability_{availability} {}

  /// The pool's queues must stay as they are until the last `explain`.
  void look_at(const Scope& pool, std::size_t tickets_in_other_pools, std::size_t players_in_mode);
  /// The ticket must be in the scope.
  [[nodiscard]] Explanation explain(const TicketRecord& record, bool has_timed_out);

 private:
  /// The pool as it would be without one rule.
  struct Without {
    Without(const Mode& with, std::string_view rule) : mode{with.without(rule)} {}
    Mode mode;
    PoolView view;
  };

  void count_removals(const TicketTerms& ticket, Explanation& why);
  void list_nearest(const TicketTerms& ticket);
  [[nodiscard]] std::string_view rule_between(const TicketTerms& ticket, const TicketTerms& other);
  [[nodiscard]] bool explain_stoppage(const TicketTerms& ticket, Explanation& why) const;
  [[nodiscard]] bool explain_delay(const TicketRecord& record, bool has_timed_out,
                                   Explanation& why);
  [[nodiscard]] std::optional<Duration> forecast(const TicketRecord& record);
  void explain_forecast(Explanation& why);
  void explain_shortage(const TicketTerms& ticket, Explanation& why);
  [[nodiscard]] bool explain_own_fault(const TicketTerms& ticket, Explanation& why);
  [[nodiscard]] std::vector<std::string> rules_to_blame(const Explanation& why) const;
  [[nodiscard]] bool has_match_without(std::string_view rule, const TicketRecord& record);
  [[nodiscard]] bool has_match(PoolView& view, const TicketRecord& record);

  const AvailabilityTable& availability_;
  std::size_t tickets_in_other_pools_ = 0;
  std::size_t players_in_mode_ = 0;
  PoolView view_;
  std::vector<QueueView*> by_band_;
  PoolView later_;
  std::map<std::string, Without, std::less<>> without_;

  MatchSearch search_;
  std::size_t steps_ = 0;  // Of its searches, since it looked at the pool.
  PolicySearch policy_search_{search_.fault()};
  Constraints constraints_;
  AvoidIndex avoid_index_;
  BoundCheck bounds_;
  bool is_alone_ = false;
  std::vector<const TicketTerms*> nearest_;  // After `count_removals`, those that it can meet.
};

}  // namespace muster::matching
