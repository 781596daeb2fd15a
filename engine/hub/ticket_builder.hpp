#pragma once

#include <deque>
#include <span>
#include <vector>

#include "muster/hub.hpp"

namespace muster::hub {

/// Turns entrants into tickets, with what their profiles know.
class TicketBuilder final : public TicketDesk {
 public:
  TicketBuilder(Matchmaker& matchmaker, const Lobby& lobby, const ProfileStore& profiles,
                const Rules& rules)
      : matchmaker_{matchmaker}, lobby_{lobby}, profiles_{profiles}, rules_{rules} {}

  Result<TicketId> enqueue(Time now, std::span<const Entrant> entrants, const Wish& wish,
                           PartyId party, const Provenance& provenance = {});
  Result<TicketId> hand_in(Time now, const Party& party) override;
  void take_back(TicketId ticket) override;

  /// Submits the cancels that found the queue full. There is at most one for each ticket.
  void retry_cancels();
  [[nodiscard]] bool has_cancels() const { return !cancels_.empty(); }

 private:
  /// What a ticket points to. It is kept, so that the next one allocates nothing.
  struct Lists {
    std::vector<PlayerId> ids;
    std::vector<Player> players;
    std::vector<Attribute> attributes;
    std::vector<PlayerId> recent;
    std::vector<PlayerId> blocked;
    std::deque<std::string> texts;  // Of the ratings among the attributes.
  };

  void clear_lists();
  void list(const Entrant& entrant, const Wish& wish, const ModeRules& mode);
  void list_ratings(const Entrant& entrant, const Wish& wish, const Profile& profile,
                    const ModeRules& mode, bool is_first);

  Matchmaker& matchmaker_;
  const Lobby& lobby_;
  const ProfileStore& profiles_;
  const Rules& rules_;
  std::deque<TicketId> cancels_;
  // Of the ticket being built.
  Time now_;
  Lists lists_;
};

}  // namespace muster::hub
