#include <utility>

#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

using PartyVerb = wire::PartyAction::Action;

/// Like an enqueue, it succeeds only once its ticket is admitted.
wire::Outcome queue_party(State& state, PlayerId leader,
                          Result<TicketId> (Parties::*queue)(Time, PlayerId)) {
  if (const auto objection = state.objection_to_tickets()) return *objection;
  const Result<TicketId> ticket = (state.hub.parties().*queue)(state.now, leader);
  wire::Outcome outcome = outcome_of(ticket);
  if (ticket) state.admissions.expect(ticket.value());
  state.admissions.settle(state.hub, state.now, {&outcome, 1});
  state.metrics.tickets.add(outcome.is_success() ? Metrics::Outcome::accepted
                                                 : Metrics::Outcome::refused);
  return outcome;
}

/// For the actions that describe their player. A party keeps them, so they must fit a ticket.
template <class Act>
wire::Outcome with_entrant(State& state, const wire::PartyAction& request, const Party* party,
                           const Act& act) {
  std::string encoded;
  wire::encode(request.player, encoded);
  if (encoded.size() > limits::ticket_bytes)
    return failure(Code::ticket_too_large, "the player does not fit a ticket");
  Result<Entrant> entrant =
      from_wire(request.player, state.matchmaker(),
                party == nullptr ? std::nullopt : std::optional{party->wish.mode});
  return entrant ? outcome_of(act(std::move(entrant).value())) : outcome_of(entrant.error());
}

template <class Act>
wire::Outcome with_wish(State& state, const wire::PartyAction& request, const Act& act) {
  std::string encoded;
  wire::encode(request.wish, encoded);
  if (encoded.size() > limits::ticket_bytes)
    return failure(Code::ticket_too_large, "the wish does not fit a ticket");
  const Result<Wish> wish = from_wire(request.wish, state.matchmaker());
  return wish ? act(wish.value()) : outcome_of(wish.error());
}

}  // namespace

wire::Outcome perform(State& state, const wire::PartyAction& request) {
  Parties& parties = state.hub.parties();
  const Time now = state.now;
  const PlayerId player = request.player.id;
  switch (request.action) {
    case PartyVerb::create:
      return with_wish(state, request, [&](const Wish& wish) {
        const Party planned{.wish = wish};
        return with_entrant(state, request, &planned, [&](Entrant leader) {
          return parties.create(now, std::move(leader), wish);
        });
      });
    case PartyVerb::join:
      return with_entrant(state, request, parties.find(request.party), [&](Entrant entrant) {
        return parties.join(now, request.party, std::move(entrant));
      });
    case PartyVerb::accept:
      return with_entrant(state, request, parties.find(request.party), [&](Entrant entrant) {
        return parties.accept(now, request.party, std::move(entrant));
      });
    case PartyVerb::update:
      return with_entrant(state, request, parties.party_of(player),
                          [&](Entrant entrant) { return parties.update(now, std::move(entrant)); });
    case PartyVerb::set_wish:
      return with_wish(state, request, [&](const Wish& wish) {
        return outcome_of(parties.set_wish(now, player, wish));
      });
    case PartyVerb::leave:
      return outcome_of(parties.leave(now, player));
    case PartyVerb::disconnect:
      return outcome_of(parties.leave(now, player, LeaveReason::disconnected));
    case PartyVerb::ready:
    case PartyVerb::unready:
      return outcome_of(parties.set_ready(now, player, request.action == PartyVerb::ready));
    case PartyVerb::decline:
      return outcome_of(parties.decline(now, request.party, player));
    case PartyVerb::invite:
      return outcome_of(parties.invite(now, player, request.other));
    case PartyVerb::kick:
      return outcome_of(parties.kick(now, player, request.other));
    case PartyVerb::transfer_lead:
      return outcome_of(parties.transfer_lead(now, player, request.other));
    case PartyVerb::start_matching:
      return queue_party(state, player, &Parties::start_matching);
    case PartyVerb::rematch:
      return queue_party(state, player, &Parties::rematch);
    case PartyVerb::stop_matching:
      return outcome_of(parties.stop_matching(now, player));
    case PartyVerb::return_from_match:
      if (state.game_servers != nullptr)
        return invalid("with game servers, the lobby releases players");
      return outcome_of(parties.return_from_match(now, player));
  }
  return invalid("there is no such action");
}

}  // namespace muster::net
