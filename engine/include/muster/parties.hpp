#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "muster/entry.hpp"
#include "muster/lobby_rules.hpp"
#include "muster/result.hpp"

namespace muster {

namespace parties {
class Registry;
}

struct Party {
  enum class Stage : std::uint8_t { idle, queued, in_match };

  struct Member {
    Entrant player{};
    bool is_ready = false;
    bool is_in_match = false;
  };

  PartyId id{};
  PlayerId leader{};
  std::vector<Member> members{};  ///< In the order in which they joined.
  Wish wish{};
  Stage stage = Stage::idle;
  /// The last that it queued with, unless its members or its wish have changed since.
  std::optional<TicketId> ticket{};
  bool can_rematch = false;  ///< Once it is idle.
};

enum class LeaveReason : std::uint8_t { left, disconnected, kicked, disbanded };

/// It has no members if it has ended.
struct PartyChanged {
  Time time;
  Party party;
};

struct MemberLeft {
  Time time;
  PartyId party{};
  PlayerId player{};
  LeaveReason reason{};
  bool was_queued = false;
  bool was_in_match = false;  ///< With the party.
};

struct InvitationChanged {
  enum class State : std::uint8_t { sent, accepted, declined, expired };

  Time time;
  PartyId party{};
  PlayerId player{};
  State state{};
};

/// Events come at the end of the call that caused them, and may call `Parties` again. If one
/// throws, the others still come, and then the call throws.
class PartyListener {
 public:
  virtual ~PartyListener() = default;

  virtual void on_party_changed(const PartyChanged& /*event*/) {}
  virtual void on_member_left(const MemberLeft& /*event*/) {}
  virtual void on_invitation_changed(const InvitationChanged& /*event*/) {}
};

/// Where parties hand in their tickets. It must not throw, or call `Parties`.
class TicketDesk {
 public:
  virtual ~TicketDesk() = default;

  virtual Result<TicketId> hand_in(Time now, const Party& party) = 0;
  virtual void take_back(TicketId ticket) = 0;
};

/// Groups of players who queue together. One thread at a time.
///
/// A `now` earlier than the last counts as the last. A call that is refused changes nothing. Any
/// change of a party's members cancels its ticket, and when the leader leaves, the member who has
/// been there longest leads.
class Parties {
 public:
  /// The desk and the listener must outlive it.
  Parties(const PartyRules& rules, TicketDesk& desk, PartyListener& listener);
  ~Parties();
  Parties(const Parties&) = delete;
  Parties& operator=(const Parties&) = delete;

  Result<PartyId> create(Time now, Entrant leader, Wish wish = {});
  /// On the host's word, with no invitation.
  [[nodiscard]] Verdict join(Time now, PartyId party, Entrant player);
  [[nodiscard]] Verdict leave(Time now, PlayerId player, LeaveReason reason = LeaveReason::left);
  /// Not being ready also takes the party out of the queue.
  [[nodiscard]] Verdict set_ready(Time now, PlayerId player, bool is_ready);
  /// New roles, pings and so on, for the party's next ticket.
  [[nodiscard]] Verdict update(Time now, Entrant player);
  /// Once the last member has returned, the party is idle and nobody is ready.
  [[nodiscard]] Verdict return_from_match(Time now, PlayerId player, bool has_played = true);

  [[nodiscard]] Verdict accept(Time now, PartyId party, Entrant player);
  [[nodiscard]] Verdict decline(Time now, PartyId party, PlayerId player);

  // Only the leader may do these.

  [[nodiscard]] Verdict invite(Time now, PlayerId leader, PlayerId player);
  [[nodiscard]] Verdict kick(Time now, PlayerId leader, PlayerId player);
  [[nodiscard]] Verdict transfer_lead(Time now, PlayerId leader, PlayerId player);
  /// These three need an idle party, and leave nobody ready.
  [[nodiscard]] Verdict set_mode(Time now, PlayerId leader, ModeId mode);
  [[nodiscard]] Verdict set_ranked(Time now, PlayerId leader, bool ranked);
  [[nodiscard]] Verdict set_wish(Time now, PlayerId leader, Wish wish);
  /// All members must be ready, the leader too.
  Result<TicketId> start_matching(Time now, PlayerId leader);
  [[nodiscard]] Verdict stop_matching(Time now, PlayerId leader);
  /// Queues again after a match without asking, unless something has changed or somebody is
  /// unready.
  Result<TicketId> rematch(Time now, PlayerId leader);

  // What became of a party's ticket. A `Hub` calls these itself.

  void ticket_failed(Time now, PartyId party, TicketId ticket);
  void ticket_matched(Time now, PartyId party, TicketId ticket);
  /// If the party has changed since `before`, it takes `after` back.
  void ticket_requeued(Time now, PartyId party, TicketId before, TicketId after);

  /// Ends invitations that are too old, and parties in which nothing has happened for too long.
  void tick(Time now);
  [[nodiscard]] std::optional<Time> next_due() const;
  void set_rules(const PartyRules& rules);

  /// Null if there is none. It lives until the next call that is not const.
  [[nodiscard]] const Party* find(PartyId party) const;
  [[nodiscard]] const Party* party_of(PlayerId player) const;
  /// The one with the next greater id. Ids start at 1.
  [[nodiscard]] const Party* party_after(PartyId party) const;
  [[nodiscard]] std::size_t size() const;

 private:
  friend class parties::Registry;
  std::unique_ptr<parties::Registry> registry_;
};

}  // namespace muster
