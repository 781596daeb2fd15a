#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>
#include <variant>

#include "machine/ledger.hpp"
#include "machine/outbox.hpp"
#include "muster/parties.hpp"

namespace muster::parties {

struct PartyRecord {
  Party party;
  Time disbands_at{};
  std::map<PlayerId, Time> invitations{};  ///< With when they expire.

  [[nodiscard]] Time deadline() const;
};

/// Closes each call, and a snapshot.
struct PartyProgress {
  Time now{};
  std::uint64_t last_party = 0;
};

using Change = std::variant<machine::Written<PartyId, PartyRecord>, PartyProgress>;
/// It must not throw.
using Journal = std::function<void(const Change&)>;

/// What stands behind `Parties`: the records, and the steps that its commands share.
///
/// Invariants:
/// 1. A party has a member, and its leader is one. A player is in at most one party.
/// 2. A queued party's ticket holds exactly its members.
class Registry {
 public:
  Registry(const PartyRules& party_rules, TicketDesk& desk, PartyListener& listener)
      : rules{party_rules}, desk_{desk}, outbox_{listener} {}

  [[nodiscard]] static Registry& of(Parties& parties) { return *parties.registry_; }

  /// Runs one command at `now`, after whatever was due, and then reports what they changed.
  template <class Command>
  auto run(Time now, const Command& command) {
    clock_.advance(now);
    expire();
    auto result = command();
    finish();
    return result;
  }

  [[nodiscard]] const PartyRecord* find(PartyId id) const { return ledger_.find(id); }
  [[nodiscard]] const PartyRecord* after(PartyId id) const { return ledger_.after(id); }
  [[nodiscard]] const PartyRecord* record_of(PlayerId player) const;
  [[nodiscard]] const machine::Ledger<PartyId, PartyRecord>& ledger() const { return ledger_; }
  [[nodiscard]] std::size_t size() const { return ledger_.size(); }
  [[nodiscard]] Time next_deadline() const { return ledger_.next_deadline(); }

  /// For a change, which the listener will hear of.
  [[nodiscard]] Party& change(const Party& party) { return edit(party.id).party; }
  [[nodiscard]] Result<PartyId> create(Entrant leader, Wish wish);
  [[nodiscard]] Verdict add(PartyId id, Entrant player);
  void remove(PartyId id, PlayerId player, LeaveReason reason);
  [[nodiscard]] Verdict invite(PartyId id, PlayerId player);
  [[nodiscard]] bool is_invited(PartyId id, PlayerId player) const;
  void close_invitation(PartyId id, PlayerId player, InvitationChanged::State state);
  [[nodiscard]] Result<TicketId> enqueue(const Party& party);
  /// Cancels the ticket if it waits. Neither it nor a rematch can come back after this.
  void disown_ticket(Party& party);
  void take_back(TicketId ticket) { desk_.take_back(ticket); }

  [[nodiscard]] std::uint64_t last_party() const { return last_party_; }
  void set_journal(Journal journal) { journal_ = std::move(journal); }
  void snapshot(const Journal& journal) const;
  void restore(const Change& change);

  PartyRules rules;

 private:
  [[nodiscard]] PartyRecord& edit(PartyId id);
  void expire();
  void finish();

  TicketDesk& desk_;
  machine::Outbox<PartyListener> outbox_;
  machine::Clock clock_;
  machine::Ledger<PartyId, PartyRecord> ledger_;
  std::unordered_map<PlayerId, PartyId> by_player_;
  std::uint64_t last_party_ = 0;
  Journal journal_;
};

[[nodiscard]] inline auto member_of(auto& party, PlayerId player) {
  return std::ranges::find(party.members, player,
                           [](const Party::Member& member) { return member.player.id; });
}

/// Makes a party that is in a match idle, if all its members are back.
void end_match_if_all_back(Party& party);

}  // namespace muster::parties
