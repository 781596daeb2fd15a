#include "parties/registry.hpp"

#include <tuple>

#include "muster/limits.hpp"

namespace muster::parties {
namespace {

using State = InvitationChanged::State;

constexpr Refusal taken{Code::already_in_party, "the player is in a party already"};
constexpr Refusal full{Code::party_full, "the party has its max_size"};

}  // namespace

Time PartyRecord::deadline() const {
  Time first = disbands_at;
  for (const auto& [player, expiry] : invitations) first = std::min(first, expiry);
  return first;
}

void end_match_if_all_back(Party& party) {
  if (party.stage != Party::Stage::in_match ||
      std::ranges::any_of(party.members, &Party::Member::is_in_match))
    return;
  party.stage = Party::Stage::idle;

  for (Party::Member& member : party.members) member.is_ready = false;
}

const PartyRecord* Registry::record_of(PlayerId player) const {
  const auto entry = by_player_.find(player);
  return entry == by_player_.end() ? nullptr : find(entry->second);
}

PartyRecord& Registry::edit(PartyId id) {
  PartyRecord& record = *ledger_.edit(id);
  record.disbands_at = clock_.now() + rules.idle_time;
  return record;
}

Result<PartyId> Registry::create(Entrant leader, Wish wish) {
  if (by_player_.contains(leader.id)) return taken;
  if (size() >= limits::parties)
    return Refusal{Code::too_many_parties, "the limit of parties is reached"};
  const PartyId id{++last_party_};
  ledger_.put(id, {{.id = id, .leader = leader.id, .wish = std::move(wish)}});
  std::ignore = add(id, std::move(leader));
  return id;
}

Verdict Registry::add(PartyId id, Entrant player) {
  const PartyRecord* const record = find(id);
  if (record == nullptr) return Refusal{Code::no_such_party, "there is no such party"};
  if (by_player_.contains(player.id)) return taken;
  if (std::ssize(record->party.members) >= std::max(rules.max_size, 1)) return full;
  if (is_invited(id, player.id)) close_invitation(id, player.id, State::accepted);
  Party& party = edit(id).party;
  disown_ticket(party);
  by_player_[player.id] = id;
  party.members.push_back({std::move(player)});
  return std::nullopt;
}

void Registry::remove(PartyId id, PlayerId player, LeaveReason reason) {
  PartyRecord& record = edit(id);
  Party& party = record.party;
  outbox_.post(&PartyListener::on_member_left,
               {clock_.now(), id, player, reason, party.stage == Party::Stage::queued,
                member_of(party, player)->is_in_match});
  disown_ticket(party);
  party.members.erase(member_of(party, player));
  by_player_.erase(player);
  if (party.members.empty()) {
    while (!record.invitations.empty())
      close_invitation(id, record.invitations.begin()->first, State::expired);
    return ledger_.erase(id);
  }
  if (party.leader == player) party.leader = party.members.front().player.id;
  end_match_if_all_back(party);
}

Verdict Registry::invite(PartyId id, PlayerId player) {
  const PartyRecord& record = *find(id);
  if (record_of(player) == &record) return taken;
  if (std::ssize(record.party.members) >= rules.max_size) return full;
  if (record.invitations.size() >= limits::invitations && !is_invited(id, player)) {
    return Refusal{Code::too_many_invitations, "a party can have 128 open invitations"};
  }
  edit(id).invitations[player] = clock_.now() + rules.invitation_time;
  outbox_.post(&PartyListener::on_invitation_changed, {clock_.now(), id, player, State::sent});
  return std::nullopt;
}

bool Registry::is_invited(PartyId id, PlayerId player) const {
  return find(id) != nullptr && find(id)->invitations.contains(player);
}

// Not through `edit`: an invitation that ends does not put off the disbanding.
void Registry::close_invitation(PartyId id, PlayerId player, State state) {
  ledger_.edit(id)->invitations.erase(player);
  outbox_.post(&PartyListener::on_invitation_changed, {clock_.now(), id, player, state});
}

Result<TicketId> Registry::enqueue(const Party& party) {
  Result<TicketId> ticket = desk_.hand_in(clock_.now(), party);
  if (!ticket) return ticket;
  Party& queued = change(party);
  queued.stage = Party::Stage::queued;
  queued.ticket = ticket.value();
  queued.can_rematch = false;
  for (Party::Member& member : queued.members) member.is_ready = true;
  return ticket;
}

void Registry::disown_ticket(Party& party) {
  if (party.stage == Party::Stage::queued) {
    desk_.take_back(*party.ticket);
    party.stage = Party::Stage::idle;
  }
  party.ticket.reset();
  party.can_rematch = false;
}

// Each turn ends an invitation or a membership.
void Registry::expire() {
  while (const std::optional<PartyId> id = ledger_.first_due(clock_.now())) {
    const PartyRecord& record = *find(*id);
    if (record.disbands_at > clock_.now()) {
      const auto oldest = std::ranges::min_element(record.invitations, {},
                                                   [](const auto& each) { return each.second; });
      close_invitation(*id, oldest->first, State::expired);
      continue;
    }
    while (find(*id) != nullptr)
      remove(*id, record.party.members.back().player.id, LeaveReason::disbanded);
  }
}

void Registry::finish() {
  ledger_.commit([this](PartyId id, const PartyRecord* record) {
    outbox_.post(&PartyListener::on_party_changed,
                 {clock_.now(), record != nullptr ? record->party : Party{.id = id}});
    if (journal_) journal_(machine::Written{id, record});
  });
  if (journal_) journal_(PartyProgress{clock_.now(), last_party_});
  outbox_.flush();
}

void Registry::snapshot(const Journal& journal) const {
  ledger_.for_each([&](PartyId id, const PartyRecord& record) {
    journal(machine::Written{id, &record});
  });
  journal(PartyProgress{clock_.now(), last_party_});
}

void Registry::restore(const Change& change) {
  if (const auto* progress = std::get_if<PartyProgress>(&change)) {
    clock_.advance(progress->now);
    last_party_ = progress->last_party;
    return ledger_.commit([](PartyId /*id*/, const PartyRecord* /*reported before*/) {});
  }
  const auto [id, record] = std::get<0>(change);
  if (const PartyRecord* old = find(id)) {
    for (const Party::Member& member : old->party.members) {
      // Records come in the order of ids, so the player may be in their next party already.
      if (record_of(member.player.id) == old) by_player_.erase(member.player.id);
    }
  }
  if (record == nullptr) return ledger_.erase(id);
  for (const Party::Member& member : ledger_.put(id, *record).party.members)
    by_player_[member.player.id] = id;
}

}  // namespace muster::parties
