#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "matching/rules/active_rules.hpp"
#include "muster/backfill.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// The players and the open seats of a match that has made an offer.
class RunningMatch {
 public:
  struct Party {
    SavedTicket ticket;
    std::size_t team;
    /// As the rules see it: at the match's mean rating, and waiting since the offer.
    RecordCopy record;
  };

  /// What is wrong with `offer` under these rules, its revision aside.
  [[nodiscard]] static std::optional<Refusal> check(const Offer& offer,
                                                    const ActiveRules& active_rules);

  /// `offer` must have passed `check`.
  explicit RunningMatch(const Offer& offer);

  /// Seats a newcomer, whose players take `roles`.
  void add(const Ticket& ticket, std::size_t team, std::span<const RoleId> roles);
  /// Must follow any change, before the parties' records are read.
  void prepare(const Mode& mode, Time since);

  [[nodiscard]] ModeId mode() const { return parties_.front().ticket.view().mode(); }
  [[nodiscard]] std::span<const Party> parties() const { return parties_; }
  [[nodiscard]] std::span<const std::size_t> open_seats() const { return open_seats_; }
  [[nodiscard]] std::size_t all_open_seats() const;
  [[nodiscard]] std::optional<DatacenterId> datacenter() const { return datacenter_; }

  /// Calls `visit(offer)` with an offer that has the present state, and no match or revision.
  void as_offer(const std::function<void(Offer)>& visit) const;

 private:
  void add(TicketRequest request, std::size_t team, std::span<const RoleId> roles = {});

  std::vector<Party> parties_;
  std::vector<std::size_t> open_seats_;
  std::optional<DatacenterId> datacenter_;
};

}  // namespace muster::matching
