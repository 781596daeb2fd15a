#include <algorithm>

#include "base/numbers.hpp"
#include "muster/store/inspection.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

constexpr std::size_t items_per_page = 1000;
/// So that a page of the largest parties still fits a frame.
constexpr std::size_t players_per_page = 8192;

/// Adds what `item_after(id)` gives until the page is full. Returns where the next begins, or 0.
template <class Item, class Players, class ItemAfter>
std::uint64_t fill_page(const wire::List& request, std::vector<Item>& items,
                        Players Item::*players_of, const ItemAfter& item_after) {
  const std::size_t most = request.most == 0 ? items_per_page : request.most;
  std::uint64_t last = request.after;
  std::size_t players = 0;
  while (std::optional<Item> item = item_after(last)) {
    if (items.size() == most || players >= players_per_page) return last;
    last = number_of(item->id);
    players += ((*item).*players_of).size();
    items.push_back(std::move(*item));
  }
  return 0;
}

}  // namespace

Answer<wire::Page> answer(State& state, const wire::List& request) {
  if (request.most > items_per_page) return invalid("a page has at most 1000 items");
  const Matchmaker& matchmaker = state.matchmaker();
  wire::Page page{.sequence = state.events.end() - 1};
  switch (request.what) {
    case wire::List::What::tickets:
      page.next =
          fill_page(request, page.tickets, &wire::TicketInfo::players, [&](std::uint64_t id) {
            const std::vector<Ticket> next = matchmaker.tickets_after(TicketId{id}, 1);
            return next.empty() ? std::nullopt
                                : std::optional{to_wire(next.front(), state.now, matchmaker)};
          });
      return page;
    case wire::List::What::matches:
      page.next = fill_page(request, page.matches, &wire::HeldMatch::seats, [&](std::uint64_t id) {
        const std::optional<HeldMatch> next = state.hub.lobby().match_after(MatchId{id});
        return next ? std::optional{to_wire(*next, matchmaker)} : std::nullopt;
      });
      return page;
    case wire::List::What::parties:
      page.next = fill_page(request, page.parties, &wire::Party::members, [&](std::uint64_t id) {
        const Party* const next = state.hub.parties().party_after(PartyId{id});
        return next != nullptr ? std::optional{to_wire(*next, matchmaker)} : std::nullopt;
      });
      return page;
  }
  return invalid("there is no such list");
}

wire::Status status_without_metrics(State& state) {
  const QueueCounts counts = state.matchmaker().counts();
  std::vector<wire::Outage> outages;
  for (const InstanceSpec& spec : state.hub.lobby().outages())
    outages.push_back({spec.mode, spec.datacenter});
  return wire::Status{counts.tickets,
                      counts.players,
                      state.is_draining,
                      state.matchmaker().rules().version,
                      mode_counts(state.matchmaker()),
                      {},
                      std::move(outages),
                      restrictions_in(state.matchmaker(), state.restriction_notes),
                      !store::has_penalties(state.hub.lobby())};
}

Answer<wire::Status> answer(State& state, const wire::GetStatus& /*request*/) {
  state.measure();
  wire::Status status = status_without_metrics(state);
  status.metrics = state.metrics.list();
  return status;
}

Answer<wire::Explanation> answer(State& state, const wire::Explain& request) {
  const std::optional<Explanation> explanation = state.matchmaker().explain(request.player);
  if (!explanation) return failure(Code::not_queued, "the player has no waiting ticket");
  return to_wire(*explanation);
}

Answer<wire::WaitEstimate> answer(State& state, const wire::Estimate& request) {
  const std::optional<ModeId> mode = find_mode(state.matchmaker(), request.mode);
  const std::optional<RoleId> role = find_role(state.matchmaker(), request.role);
  if (!mode) return failure(Code::unknown_mode, "the rules have no such mode");
  if (!role && !request.role.empty())
    return failure(Code::invalid_roles, "the rules have no such role");
  const auto estimate =
      state.matchmaker()
          .estimate_wait({*mode, request.rating, std::max(request.party_size, 1U), role})
          .value_or(WaitEstimate{});
  return wire::WaitEstimate{estimate.samples, milliseconds_of(estimate.median),
                            milliseconds_of(estimate.p90)};
}

Answer<wire::Location> answer(State& state, const wire::Locate& request) {
  const Whereabouts where = state.hub.locate(state.now, request.player);
  const Party* const party = state.hub.parties().party_of(request.player);
  wire::Location location{where.place,
                          where.ticket.value_or(TicketId{}),
                          where.match.value_or(MatchId{}),
                          party == nullptr ? PartyId{} : party->id,
                          where.must_answer,
                          milliseconds_of(where.cooldown_left)};
  if (where.assignment) location.assignment = to_wire(*where.assignment);
  location.cooldown_s = static_cast<std::uint32_t>(
      std::chrono::ceil<std::chrono::seconds>(where.cooldown_left).count());
  location.has_profile = state.profiles.contains(request.player);
  if (request.with_last_ticket)
    location.last_ticket = last_ticket_of(state, request.player, state.player_ids(request.player));
  return location;
}

Answer<wire::Profile> answer(State& state, const wire::GetProfile& request) {
  Profile profile = state.profiles.get(request.player).value_or(Profile{});
  for (auto& [key, standing] : profile.modes) {
    if (const RatingRules* const rules = state.rating_rules_for(key))
      standing = standing_at(state.now, standing, *rules);
  }
  return to_wire(profile);
}

Answer<wire::RulesText> answer(State& state, const wire::GetRules& request) {
  const std::uint64_t version =
      request.version == 0 ? state.matchmaker().rules().version : request.version;
  const std::optional<std::string_view> text = state.rules_of_version(version);
  if (!text) return failure(Code::unknown_name, "the server has no rules of that version");
  return wire::RulesText{version, std::string{*text}};
}

Answer<wire::Identities> answer(State& state, const wire::Identify& request) {
  if (request.ids.size() + request.numbers.size() > wire::most_batch_items)
    return invalid("a batch has at most 4096 items");
  const PlayerIds::Translator translate{
      state.player_ids, {.keeps = !request.only_asks, .takes_hash = request.takes_hash}};
  wire::Identities reply;
  for (const std::string& id : request.ids) reply.numbers.push_back(number_of(translate(id)));
  for (const std::uint64_t number : request.numbers)
    reply.ids.push_back(state.player_ids(PlayerId{number}));
  return reply;
}

}  // namespace muster::net
