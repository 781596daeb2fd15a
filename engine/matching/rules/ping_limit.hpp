#pragma once

#include <bit>
#include <span>
#include <string>
#include <string_view>

#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// The one of `choices` with the lowest worst ping over the tickets' players, and among those with
/// the lowest sum. There must be a choice, and every player must have a ping to each.
[[nodiscard]] DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets,
                                           DatacenterSet choices);

/// The ping in milliseconds that the player counts with. Empty unless the whole party has one.
[[nodiscard]] std::optional<double> ping_of(const TicketRecord& ticket, std::size_t player,
                                            DatacenterId datacenter, PartyValue party);

/// How much worse the ticket's ping is there than to its best data centre. Here a party's ping is
/// that of its worst player, and all must have one.
[[nodiscard]] Latency ping_over_best(const TicketRecord& ticket, DatacenterId datacenter);

/// So little over a ticket's best ping, no data centre is worth preferring to another.
inline constexpr Latency negligible_ping = std::chrono::milliseconds{5};

/// A match is in one data centre, to which every player's ping is within their ticket's limit, and
/// that is near enough to each ticket's best.
class PingLimit {
 public:
  static constexpr bool splits_by_range = false;
  /// Where the group can still play.
  using State = DatacenterSet;

  /// The rules must have `base_ping`.
  explicit PingLimit(const ModeRules& rules);

  [[nodiscard]] static std::string_view name() { return "ping"; }
  [[nodiscard]] static std::string relaxation() { return "as the ping limit widens"; }

  [[nodiscard]] const RelaxingLimit& limit() const { return limit_; }
  [[nodiscard]] const std::optional<RelaxingLimit>& over_best() const { return over_best_; }
  /// The loosest that it can be for the ticket, after `wait`.
  [[nodiscard]] Latency of(const TicketRecord& ticket, Duration wait) const;
  /// The data centres that are within the limit for every player, after `wait`.
  [[nodiscard]] DatacenterSet reach_of(const TicketRecord& ticket, Duration wait) const;

  /// The pings of a running match no longer matter.
  void read(TicketTerms& ticket) const {
    if (!ticket.is_playing) ticket.datacenters = reach_of(*ticket.record, ticket.wait);
  }

  [[nodiscard]] static bool admits(State state, const TicketTerms& ticket) {
    return (state & ticket.datacenters) != 0;
  }
  static void add(State& state, const TicketTerms& ticket) { state &= ticket.datacenters; }

  /// The anchor's best data centre, and then the rest.
  template <class Emit>
  static void split(State state, Group /*group*/, const TicketTerms& anchor, const Emit& emit) {
    assert(std::popcount(state) > 1);
    const DatacenterSet best = set_of(best_datacenter({&anchor.record, 1}, state));
    emit(best);
    emit(state & ~best);
  }

 private:
  [[nodiscard]] Latency after(Duration wait) const;
  [[nodiscard]] Latency near_best(const TicketRecord& ticket, Duration wait) const;
  [[nodiscard]] DatacenterSet within(const TicketRecord& ticket, Latency limit) const;

  RelaxingLimit limit_;
  std::optional<RelaxingLimit> over_best_;
  double max_ms_;
  PartyValue party_;
};

}  // namespace muster::matching
