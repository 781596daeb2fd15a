#include "muster/parties.hpp"

#include <algorithm>
#include <utility>

#include "parties/registry.hpp"

namespace muster {
namespace {

using parties::member_of;
using parties::Registry;
using Stage = Party::Stage;

constexpr Refusal outsider{Code::not_in_party, "the player is not in the party"};
constexpr Refusal occupied{Code::party_busy, "the party is in the queue or in a match"};
constexpr Refusal uninvited{Code::no_invitation, "there is no such invitation, or it has expired"};

/// Runs `command(party)` on the party of `player`.
template <class Command>
auto as_member(Registry& registry, Time now, PlayerId player, const Command& command) {
  return registry.run(now, [&]() -> decltype(command(Party{})) {
    const parties::PartyRecord* const record = registry.record_of(player);
    if (record == nullptr) return outsider;
    return command(record->party);
  });
}

template <class Command>
auto as_leader(Registry& registry, Time now, PlayerId player, const Command& command) {
  return as_member(registry, now, player, [&](const Party& party) -> decltype(command(party)) {
    if (party.leader != player)
      return Refusal{Code::not_leader, "only the party's leader may do that"};
    return command(party);
  });
}

template <class Edit>
Verdict change_wish(Registry& registry, Time now, PlayerId leader, const Edit& edit) {
  return as_leader(registry, now, leader, [&](const Party& party) -> Verdict {
    if (party.stage != Stage::idle) return occupied;
    Party& changed = registry.change(party);
    edit(changed.wish);
    registry.disown_ticket(changed);
    for (Party::Member& member : changed.members) member.is_ready = false;
    return std::nullopt;
  });
}

/// Runs `edit(party)` if `ticket` is still the party's, and says whether it is.
template <class Edit>
bool if_owned(Registry& registry, PartyId id, TicketId ticket, const Edit& edit) {
  const parties::PartyRecord* const record = registry.find(id);
  if (record == nullptr || record->party.ticket != ticket) return false;
  edit(registry.change(record->party));
  return true;
}

}  // namespace

Parties::Parties(const PartyRules& rules, TicketDesk& desk, PartyListener& listener)
    : registry_{std::make_unique<Registry>(rules, desk, listener)} {}

Parties::~Parties() = default;

Result<PartyId> Parties::create(Time now, Entrant leader, Wish wish) {
  return registry_->run(now, [&] { return registry_->create(std::move(leader), std::move(wish)); });
}

Verdict Parties::join(Time now, PartyId party, Entrant player) {
  return registry_->run(now, [&] { return registry_->add(party, std::move(player)); });
}

Verdict Parties::leave(Time now, PlayerId player, LeaveReason reason) {
  return as_member(*registry_, now, player, [&](const Party& party) -> Verdict {
    registry_->remove(party.id, player, reason);
    return std::nullopt;
  });
}

Verdict Parties::set_ready(Time now, PlayerId player, bool is_ready) {
  return as_member(*registry_, now, player, [&](const Party& party) -> Verdict {
    if (party.stage == Stage::in_match) return occupied;
    Party& changed = registry_->change(party);
    member_of(changed, player)->is_ready = is_ready;
    if (!is_ready) registry_->disown_ticket(changed);
    return std::nullopt;
  });
}

Verdict Parties::update(Time now, Entrant player) {
  return as_member(*registry_, now, player.id, [&](const Party& party) -> Verdict {
    const auto member = member_of(registry_->change(party), player.id);
    member->player = std::move(player);
    return std::nullopt;
  });
}

Verdict Parties::return_from_match(Time now, PlayerId player, bool has_played) {
  return as_member(*registry_, now, player, [&](const Party& party) -> Verdict {
    if (!member_of(party, player)->is_in_match)
      return Refusal{Code::not_in_match, "the player is not in a match with the party"};
    Party& changed = registry_->change(party);
    member_of(changed, player)->is_in_match = false;
    changed.can_rematch = changed.can_rematch && has_played;
    parties::end_match_if_all_back(changed);
    return std::nullopt;
  });
}

Verdict Parties::accept(Time now, PartyId party, Entrant player) {
  return registry_->run(now, [&]() -> Verdict {
    if (!registry_->is_invited(party, player.id)) return uninvited;
    return registry_->add(party, std::move(player));
  });
}

Verdict Parties::decline(Time now, PartyId party, PlayerId player) {
  return registry_->run(now, [&]() -> Verdict {
    if (!registry_->is_invited(party, player)) return uninvited;
    registry_->close_invitation(party, player, InvitationChanged::State::declined);
    return std::nullopt;
  });
}

Verdict Parties::invite(Time now, PlayerId leader, PlayerId player) {
  return as_leader(*registry_, now, leader,
                   [&](const Party& party) { return registry_->invite(party.id, player); });
}

Verdict Parties::kick(Time now, PlayerId leader, PlayerId player) {
  return as_leader(*registry_, now, leader, [&](const Party& party) -> Verdict {
    if (member_of(party, player) == party.members.end()) return outsider;
    // Or a leader could dodge a penalty by kicking themselves.
    registry_->remove(party.id, player, player == leader ? LeaveReason::left : LeaveReason::kicked);
    return std::nullopt;
  });
}

Verdict Parties::transfer_lead(Time now, PlayerId leader, PlayerId player) {
  return as_leader(*registry_, now, leader, [&](const Party& party) -> Verdict {
    if (member_of(party, player) == party.members.end()) return outsider;
    registry_->change(party).leader = player;
    return std::nullopt;
  });
}

Verdict Parties::set_mode(Time now, PlayerId leader, ModeId mode) {
  return change_wish(*registry_, now, leader, [&](Wish& wish) { wish.mode = mode; });
}

Verdict Parties::set_ranked(Time now, PlayerId leader, bool ranked) {
  return change_wish(*registry_, now, leader, [&](Wish& wish) { wish.ranked = ranked; });
}

Verdict Parties::set_wish(Time now, PlayerId leader, Wish wish) {
  return change_wish(*registry_, now, leader, [&](Wish& own) { own = std::move(wish); });
}

Result<TicketId> Parties::start_matching(Time now, PlayerId leader) {
  return as_leader(*registry_, now, leader, [&](const Party& party) -> Result<TicketId> {
    if (party.stage != Stage::idle) return occupied;
    if (!std::ranges::all_of(party.members, &Party::Member::is_ready))
      return Refusal{Code::not_all_ready, "not every member is ready"};
    return registry_->enqueue(party);
  });
}

Verdict Parties::stop_matching(Time now, PlayerId leader) {
  return as_leader(*registry_, now, leader, [&](const Party& party) -> Verdict {
    if (party.stage != Stage::queued)
      return Refusal{Code::not_queued, "the party is not in the queue"};
    registry_->disown_ticket(registry_->change(party));
    return std::nullopt;
  });
}

Result<TicketId> Parties::rematch(Time now, PlayerId leader) {
  return as_leader(*registry_, now, leader, [&](const Party& party) -> Result<TicketId> {
    if (party.stage != Stage::idle) return occupied;
    if (!party.can_rematch)
      return Refusal{Code::no_rematch, "the party has not played, or has changed since it did"};
    return registry_->enqueue(party);
  });
}

void Parties::ticket_failed(Time now, PartyId party, TicketId ticket) {
  registry_->run(now, [&] {
    return if_owned(*registry_, party, ticket, [](Party& owner) {
      owner.stage = Stage::idle;
      owner.ticket.reset();
    });
  });
}

void Parties::ticket_matched(Time now, PartyId party, TicketId ticket) {
  registry_->run(now, [&] {
    return if_owned(*registry_, party, ticket, [](Party& owner) {
      owner.stage = Stage::in_match;
      owner.can_rematch = true;
      for (Party::Member& member : owner.members) member.is_in_match = true;
    });
  });
}

void Parties::ticket_requeued(Time now, PartyId party, TicketId before, TicketId after) {
  registry_->run(now, [&] {
    const bool is_owned = if_owned(*registry_, party, before, [&](Party& owner) {
      owner.stage = Stage::queued;
      owner.ticket = after;
      owner.can_rematch = false;
      for (Party::Member& member : owner.members) {
        member.is_ready = true;
        member.is_in_match = false;
      }
    });
    if (!is_owned) registry_->take_back(after);
    return is_owned;
  });
}

void Parties::tick(Time now) {
  registry_->run(now, [] { return true; });
}

std::optional<Time> Parties::next_due() const {
  if (size() == 0) return std::nullopt;
  return registry_->next_deadline();
}

void Parties::set_rules(const PartyRules& rules) {
  registry_->rules = rules;
}

const Party* Parties::find(PartyId party) const {
  const parties::PartyRecord* const record = registry_->find(party);
  return record == nullptr ? nullptr : &record->party;
}

const Party* Parties::party_of(PlayerId player) const {
  const parties::PartyRecord* const record = registry_->record_of(player);
  return record == nullptr ? nullptr : &record->party;
}

const Party* Parties::party_after(PartyId party) const {
  const parties::PartyRecord* const record = registry_->after(party);
  return record == nullptr ? nullptr : &record->party;
}

std::size_t Parties::size() const {
  return registry_->size();
}

}  // namespace muster
