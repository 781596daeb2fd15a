#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "muster/answers.hpp"
#include "muster/availability.hpp"
#include "muster/backfill.hpp"
#include "muster/events.hpp"
#include "muster/limits.hpp"
#include "muster/options.hpp"
#include "muster/result.hpp"
#include "muster/rules.hpp"
#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster {

namespace matching {
class Engine;
}

/// Decides who plays with whom.
///
/// Any thread may submit commands. That takes no lock and never waits for a tick, and a command
/// submitted after another has returned is applied after it. One thread at a time, the owner,
/// applies them and receives the events. The same commands at the same times give the same events,
/// on any number of threads.
///
/// Destroying a matchmaker drops its tickets without events, and needs all calls to have returned.
/// After `std::bad_alloc` from `tick` or `admit`, it is fit only to be destroyed.
class Matchmaker {
 public:
  /// Throws `std::invalid_argument` if `validate(rules)` fails or an option is out of its range.
  explicit Matchmaker(Rules rules, const Options& options = {});
  ~Matchmaker();
  Matchmaker(const Matchmaker&) = delete;
  Matchmaker& operator=(const Matchmaker&) = delete;

  // Any thread.

  /// Submits a ticket. Unless it is refused here, an `Accepted` or a `Rejected` follows.
  Result<TicketId> enqueue(const TicketRequest& request);

  /// Like `enqueue`, for a ticket whose match fell through: pass its old `queued_at` and `trace`.
  /// No capacity limit turns it away, so call this at most once for each ticket that has ended.
  /// It takes part in at least one tick, however long it has waited.
  Result<TicketId> requeue(const TicketRequest& request);

  /// Puts `request`, which must have the same players, in the place of a waiting ticket. That keeps
  /// its id, `queued_at`, `trace` and `party`. Unless it is refused here, an `UpdateAnswered`
  /// follows.
  Result<RequestId> update(TicketId ticket, TicketRequest request);

  /// Ends a waiting ticket. Unless it is refused as `busy`, a `CancelAnswered` follows.
  Result<RequestId> cancel(TicketId ticket);
  /// The same for the ticket that holds `player`, with the rest of their party.
  Result<RequestId> cancel(PlayerId player);

  /// Ends a waiting ticket with a `MatchFailed` of that cause, and does nothing if it has ended. No
  /// capacity limit turns this away, so call it only for a ticket that is known to wait.
  void withdraw(TicketId ticket, Code cause);

  /// Has the owner's listener called with a `Question`, in order with the other commands. There it
  /// can use `counts` or `find_ticket`, and answer by the host's own means. `tag` is the host's.
  Result<RequestId> ask(std::uint64_t tag = 0);

  /// What waits at this moment, in all modes or in one. Tickets count from their admission.
  [[nodiscard]] QueueCounts counts() const;
  [[nodiscard]] QueueCounts counts(ModeId mode) const;

  /// Among the names in the latest rules.
  [[nodiscard]] std::optional<ModeId> find_mode(std::string_view name) const;
  [[nodiscard]] std::optional<RoleId> find_role(std::string_view name) const;
  [[nodiscard]] std::optional<DatacenterId> find_datacenter(std::string_view name) const;

  /// Empty for an id that no rules have had. The text lives as long as the matchmaker.
  [[nodiscard]] std::string_view name_of(ModeId mode) const;
  [[nodiscard]] std::string_view name_of(RoleId role) const;
  [[nodiscard]] std::string_view name_of(DatacenterId datacenter) const;

  // The owner's thread. A `now` earlier than the last one counts as the last one. `tick` and
  // `admit` throw `std::logic_error` if called from a listener, or if `now` is out of range.

  /// Applies the commands submitted so far, makes matches, and then times tickets out.
  void tick(Time now, Listener& listener);

  /// A `tick` that keeps its pause short. If more than `tickets` have arrived since the last tick,
  /// it matches only about that many, and returns false. Call it again soon, until it returns true.
  /// So that it does, the number doubles for each half `tick_interval` that the tick has lasted.
  /// docs/embedding.md lists the work that it cannot divide.
  [[nodiscard]] bool tick_some(Time now, Listener& listener, std::size_t tickets);

  /// Only applies the commands. Call it between ticks to acknowledge tickets sooner.
  void admit(Time now, Listener& listener);

  /// Without new commands, a tick before this time would do nothing. Empty if no ticket waits
  /// and no offer is open.
  [[nodiscard]] std::optional<Time> next_due() const;

  /// The waiting ticket that holds `player`. The view lives until the next `tick` or `admit`, or,
  /// in a listener, until its call returns.
  [[nodiscard]] std::optional<Ticket> find_ticket(PlayerId player) const;

  /// Up to `most` waiting tickets whose ids are over `after`, in the order of ids. The views live
  /// as those of `find_ticket` do.
  [[nodiscard]] std::vector<Ticket> tickets_after(TicketId after, std::size_t most) const;

  /// What waits, by mode and then by each multiple of `step` that has a ticket. It reads each band,
  /// and the tickets of those that straddle a step. Throws `std::invalid_argument` unless `step` is
  /// from 0.001 to 1,000,000.
  [[nodiscard]] std::vector<RatingCount> counts_by_rating(double step) const;

  /// Why the ticket that holds `player` waits, as of the last `tick` or `admit`.
  [[nodiscard]] std::optional<Explanation> explain(PlayerId player) const;

  /// Empty until a ticket of that mode, size and role has been matched or has timed out.
  [[nodiscard]] std::optional<WaitEstimate> estimate_wait(const WaitQuery& query) const;

  /// Offers the open seats of a running match, in place of its last offer. Each tick fills offers,
  /// oldest first, before it makes new matches. Returns the revision for the match's next offer.
  Result<std::uint64_t> offer(const Offer& offer);

  /// The next `tick` or `admit` begins by putting `rules` in force. Waiting tickets keep their age,
  /// and those that no longer fit fail with `rules_changed`. After an error, nothing has changed.
  [[nodiscard]] std::optional<RulesError> replace_rules(Rules rules);

  /// It holds from now on, also under later rules. The next `tick` or `admit` withdraws the tickets
  /// that a closure strands. Throws `std::out_of_range` for an id that no rules have had.
  void set_availability(ModeId mode, const Availability& availability);
  void set_availability(DatacenterId datacenter, const Availability& availability);

  /// Pauses these, whatever their availability, in place of the last call's. A `Lobby` calls it.
  /// Throws as `set_availability` does.
  void set_outages(std::span<const Outage> outages);

  /// Those in force. They live until the `tick` or `admit` that replaces them.
  [[nodiscard]] const Rules& rules() const;
  /// Those in force for the mode or, if it has been dropped, the last that it had. Throws
  /// `std::out_of_range` for an id that was given out after the rules in force, or never.
  [[nodiscard]] const ModeRules& rules(ModeId mode) const;

 private:
  friend class matching::Engine;
  std::unique_ptr<matching::Engine> engine_;
};

}  // namespace muster
