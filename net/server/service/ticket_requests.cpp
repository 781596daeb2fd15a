#include <utility>
#include <vector>

#include "base/numbers.hpp"
#include "muster/attributes.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

/// Looking a key up misses the cache and the TLB. Fetched so many at a time, the misses overlap.
constexpr std::size_t keys_at_a_time = 32;

/// A batch's tickets are alike, so each is translated over the one before.
struct Translation {
  const wire::Wish* source = nullptr;
  Wish wish{};
  std::vector<Entrant> entrants{};
};

Verdict translate(const wire::Ticket& ticket, const Matchmaker& names, Translation& into) {
  if (into.source == nullptr || *into.source != ticket.wish) {
    Result<Wish> wish = from_wire(ticket.wish, names);
    if (!wish) return wish.error();
    into.wish = std::move(wish).value();
    into.source = &ticket.wish;
  }
  into.entrants.resize(ticket.players.size());
  for (std::size_t at = 0; at < ticket.players.size(); ++at) {
    if (const Verdict refusal =
            read_player(ticket.players[at], names, into.wish.mode, into.entrants[at]))
      return refusal;
  }
  return std::nullopt;
}

Result<TicketId> submit(State& state, const wire::Ticket& ticket, Translation& translation) {
  if (const Verdict refusal = translate(ticket, state.matchmaker(), translation)) return *refusal;
  Provenance provenance{.queued_at = state.now - std::chrono::milliseconds{ticket.waited_ms}};
  if (ticket.trace != TraceId{}) provenance.trace = ticket.trace;
  const Result<TicketId> id =
      state.hub.enqueue(state.now, translation.entrants, translation.wish, provenance);
  if (id) state.admissions.expect(id.value());
  return id;
}

void prefetch_keys(const KeyMemory& keys, std::span<const wire::Ticket> tickets) {
  for (const wire::Ticket& ticket : tickets.first(std::min(tickets.size(), keys_at_a_time)))
    keys.prefetch(ticket.key);
}

wire::Outcome batch_too_large() {
  return invalid("a batch has at most 4096 items");
}

/// `named` may be 0, for whichever the player has.
std::optional<wire::Outcome> refusal_unless(const std::optional<Ticket>& ticket, TicketId named) {
  if (!ticket) return failure(Code::not_queued, "the player has no waiting ticket");
  if (named == TicketId{} || named == ticket->id()) return std::nullopt;
  return wire::Outcome{.code = Code::other_ticket,
                       .id = number_of(ticket->id()),
                       .message = "the player waits with another ticket"};
}

void set_attributes(std::span<const wire::Attribute> changes, std::optional<std::size_t> player,
                    std::vector<Attribute>& attributes) {
  const auto is_changed = [&](const Attribute& old) {
    return old.player == player &&
           std::ranges::count(changes, old.name, &wire::Attribute::name) > 0;
  };
  std::erase_if(attributes, is_changed);
  for (const auto& [name, value] : changes) {
    if (!value.empty()) attributes.push_back({name, value, player});
  }
}

}  // namespace

// A key is remembered before its ticket is admitted, so that a copy in the same batch finds it.
Answer<wire::Outcomes> answer(State& state, const wire::Enqueue& request) {
  const std::vector<wire::Ticket>& tickets = request.tickets;
  if (tickets.size() > wire::most_batch_items) return batch_too_large();
  const std::optional<wire::Outcome> objection = state.objection_to_tickets();
  // Copying one is quicker than the string instruction with which a compiler would clear each.
  std::vector<wire::Outcome> outcomes(tickets.size(), wire::Outcome{});
  std::vector<std::size_t> submitted;
  submitted.reserve(tickets.size());
  Translation translation;
  std::size_t repeated = 0;
  for (std::size_t at = 0; at < tickets.size(); ++at) {
    if (at % keys_at_a_time == 0) prefetch_keys(state.keys, std::span{tickets}.subspan(at));
    if (std::optional<wire::Outcome> first =
            state.keys.recall(tickets[at].key, state.now, KeyMemory::Room::for_tickets)) {
      if (!asks_for_retry(*first)) ++repeated;
      outcomes[at] = std::move(*first);
      continue;
    }
    if (objection) {
      outcomes[at] = *objection;
    } else if (const Result<TicketId> id = submit(state, tickets[at], translation)) {
      outcomes[at].id = number_of(*id);
      submitted.push_back(at);
    } else {
      outcomes[at] = outcome_of(id.error());
    }
    state.remember(tickets[at].key, outcomes[at]);
  }

  state.admissions.settle(state.hub, state.now, outcomes);
  std::size_t accepted = 0;
  for (const std::size_t at : submitted) {
    if (outcomes[at].is_success())
      ++accepted;
    else
      state.remember(tickets[at].key, outcomes[at]);
  }
  state.metrics.tickets.add(Metrics::Outcome::accepted, accepted);
  state.metrics.tickets.add(Metrics::Outcome::repeated, repeated);
  state.metrics.tickets.add(Metrics::Outcome::refused, tickets.size() - accepted - repeated);
  return wire::Outcomes{std::move(outcomes)};
}

Answer<wire::Outcomes> answer(State& state, const wire::Cancels& request) {
  if (request.cancels.size() > wire::most_batch_items) return batch_too_large();
  wire::Outcomes reply;
  for (const wire::Cancel& cancel : request.cancels)
    reply.outcomes.push_back(perform_once(state, cancel));
  return reply;
}

// Nothing else submits to this matchmaker, so the ticket that is found is the one that is
// cancelled.
wire::Outcome perform(State& state, const wire::Cancel& request) {
  const std::optional<Ticket> ticket = state.matchmaker().find_ticket(request.player);
  if (auto refusal = refusal_unless(ticket, request.ticket)) return *refusal;
  const TicketId id = ticket.value().id();
  const Result<RequestId> submitted = state.matchmaker().cancel(id);
  return submitted ? wire::Outcome{.id = number_of(id)} : outcome_of(submitted.error());
}

wire::Outcome perform(State& state, const wire::Update& request) {
  const std::optional<Ticket> ticket = state.matchmaker().find_ticket(request.player);
  if (auto refusal = refusal_unless(ticket, request.ticket)) return *refusal;
  // The ticket has the ratings of its own modes only.
  for (const auto* changes : {&request.attributes, &request.ticket_attributes}) {
    if (std::ranges::count(*changes, attributes::modes, &wire::Attribute::name) > 0)
      return failure(Code::invalid_attribute,
                     "to change a ticket's modes, cancel it and queue again");
  }
  const SavedTicket before{ticket.value()};
  TicketRequest after = before.request();
  const Result<Entrant> given =
      from_wire(wire::Player{.roles = request.roles.value_or(std::vector<std::string>{}),
                             .pings = request.pings.value_or(std::vector<wire::Ping>{})},
                state.matchmaker(), after.mode);
  if (!given) return outcome_of(given.error());

  std::vector players(after.players.begin(), after.players.end());
  std::vector attributes(after.attributes.begin(), after.attributes.end());
  const auto player = std::ranges::find(players, request.player, &Player::id);
  if (request.roles) player->roles = given.value().roles;
  if (request.pings) player->pings = given.value().pings;
  set_attributes(request.attributes, player - players.begin(), attributes);
  set_attributes(request.ticket_attributes, std::nullopt, attributes);
  after.players = players;
  after.attributes = attributes;

  const Result<RequestId> submitted = state.matchmaker().update(before.view().id(), after);
  if (!submitted) return outcome_of(submitted.error());
  state.hub.admit(state.now);
  for (TrafficObserver* observer : state.observers) {
    if (state.admissions.last_update.is_success())
      observer->on_ticket_updated({state.matchmaker(), state.now, state.wall_us}, before.view());
  }
  return state.admissions.last_update;
}

}  // namespace muster::net
