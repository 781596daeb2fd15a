#include <deque>
#include <utility>
#include <vector>

#include "server/config/names.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

bool is_correctable(const wire::RecordGame& game, const Profiles& profiles) {
  const auto has_it = [&](const wire::RatedPlayer& player) {
    const std::optional<Profile> profile = profiles.get(player.id);
    return profile && std::ranges::count(profile->rated_games, game.match, &RatedGame::match) > 0;
  };
  return std::ranges::any_of(game.teams, [&](const wire::RatedTeam& team) {
    return std::ranges::any_of(team.players, has_it);
  });
}

/// Owns what the `TicketRequest`s of an offer point to.
class SeatedParties {
 public:
  explicit SeatedParties(const Matchmaker& names) : names_{names} {}

  Result<TicketRequest> add(const wire::Ticket& ticket) {
    Result<Wish> wish = from_wire(ticket.wish, names_);
    if (!wish) return wish.error();
    Parts& parts = parts_.emplace_back(Parts{std::move(wish).value()});
    for (const auto& [name, value] : parts.wish.attributes)
      parts.attributes.push_back({name, value});
    for (const wire::Player& player : ticket.players) {
      if (const Verdict refusal = add(player, parts)) return *refusal;
    }
    return TicketRequest{.mode = parts.wish.mode,
                         .players = parts.players,
                         .attributes = parts.attributes,
                         .ranked = parts.wish.ranked,
                         .ignore_window = parts.wish.ignore_window,
                         .blocked = parts.blocked,
                         .no_fill = parts.wish.no_fill};
  }

 private:
  struct Parts {
    Wish wish{};
    std::vector<Player> players{};
    std::vector<Attribute> attributes{};
    std::vector<PlayerId> blocked{};
  };

  Verdict add(const wire::Player& player, Parts& parts) {
    if (!player.rating) return Refusal{Code::invalid_rating, "a player of an offer needs a rating"};
    Result<Entrant> understood = from_wire(player, names_, parts.wish.mode);
    if (!understood) return understood.error();
    const Entrant& entrant = entrants_.emplace_back(std::move(understood).value());
    for (const auto& [name, value] : entrant.attributes)
      parts.attributes.push_back({name, value, parts.players.size()});
    parts.players.push_back({.id = entrant.id,
                             .rating = *entrant.rating,
                             .roles = entrant.roles,
                             .pings = entrant.pings});
    parts.blocked.insert(parts.blocked.end(), entrant.blocked.begin(), entrant.blocked.end());
    return std::nullopt;
  }

  const Matchmaker& names_;
  std::deque<Parts> parts_;
  std::deque<Entrant> entrants_;
};

}  // namespace

wire::Outcome perform(State& state, const wire::Answer& request) {
  Lobby& lobby = state.hub.lobby();
  switch (request.action) {
    case wire::Answer::Action::accept:
      return outcome_of(lobby.accept(state.now, request.player, request.match));
    case wire::Answer::Action::decline:
      return outcome_of(lobby.decline(state.now, request.player, request.match));
    case wire::Answer::Action::leave:
      if (request.checks_match && lobby.locate(state.now, request.player).match != request.match)
        return failure(Code::not_in_match, "the player is not in that match");
      return outcome_of(lobby.leave(state.now, request.player));
  }
  return invalid("there is no such action");
}

wire::Outcome perform(State& state, const wire::EndGame& request) {
  if (request.reason > EndReason::instance_lost) return invalid("there is no such reason");
  return outcome_of(state.hub.lobby().end_game(state.now, request.match, request.reason,
                                               from_wire(request.result)));
}

wire::Outcome perform(State& state, const wire::AssignServer& request) {
  constexpr std::size_t most_address_bytes = 255;
  const bool has_address =
      !request.address.empty() && request.address.size() <= most_address_bytes && request.port != 0;
  if (request.has_none ? !request.address.empty() : !has_address)
    return invalid("give an address of up to 255 bytes and a port, or else has_none");
  if (std::ranges::count(request.address, ':') == 1)
    return invalid("give the address without its port");
  const std::optional<HeldMatch> match = state.hub.lobby().find(request.match);
  if (request.has_none && request.request != InstanceId{} && match &&
      match->instance != request.request)
    return {};
  const std::optional<Endpoint> endpoint =
      request.has_none ? std::nullopt : std::optional{Endpoint{request.address, request.port}};
  return outcome_of(state.hub.lobby().assign_instance(state.now, request.match, endpoint));
}

wire::Outcome perform(State& state, const wire::ReportPlayer& request) {
  using enum InstanceReport::Kind;
  constexpr std::array kinds{player_joined, player_left, player_eliminated};
  const auto action = static_cast<std::size_t>(request.action);
  if (action >= kinds.size()) return invalid("there is no such action");
  return outcome_of(
      state.hub.lobby().report(state.now, request.match, request.player, kinds[action]));
}

wire::Outcome perform(State& state, const wire::Penalise& request) {
  state.hub.lobby().penalise(state.now, request.player, Offence::by_host);
  return {};
}

wire::Outcome perform(State& state, const wire::Offer& request) {
  if (state.game_servers != nullptr) return invalid("with game servers, the lobby does that");
  Offer offer{.match = request.match,
              .revision = request.revision,
              .datacenter = find_datacenter(state.matchmaker(), request.datacenter)};
  if (!offer.datacenter && !request.datacenter.empty())
    return failure(Code::unknown_name, "the rules have no such data centre");
  if (request.lifetime_ms > 0) offer.lifetime = std::chrono::milliseconds{request.lifetime_ms};

  SeatedParties seated{state.matchmaker()};
  std::deque<std::vector<TicketRequest>> parties_by_team;
  std::vector<OfferedTeam> teams;
  for (const wire::OfferedTeam& team : request.teams) {
    std::vector<TicketRequest>& parties = parties_by_team.emplace_back();
    for (const wire::Ticket& ticket : team.parties) {
      const Result<TicketRequest> party = seated.add(ticket);
      if (!party) return outcome_of(party.error());
      parties.push_back(party.value());
    }
    teams.push_back({parties, team.open_seats});
  }
  offer.teams = teams;
  return outcome_of(state.matchmaker().offer(offer));
}

wire::Outcome perform(State& state, const wire::RecordGame& request) {
  if (state.game_servers != nullptr && !is_correctable(request, state.profiles))
    return invalid(
        "with game servers, the lobby records games, and only a recent one can be corrected");
  const std::optional<ModeId> mode = find_mode(state.matchmaker(), request.mode);
  if (!mode) return failure(Code::unknown_mode, "the rules have no such mode");

  const ModeRules& rules = state.matchmaker().rules(*mode);
  GameRecord game{.match = request.match,
                  .mode = rules.name,
                  .ranked = !request.is_casual,
                  .result = from_wire(request.result),
                  .time = state.now};
  std::size_t seats = 0;
  for (const wire::RatedTeam& team : request.teams) {
    RatedTeam& rated =
        game.teams.emplace_back(RatedTeam{.unrated = team.bots, .faction = team.faction});
    for (const auto& [id, rating, has_left, named] : team.players) {
      const std::string role = spelt_as_in(rules.roles, named, &Role::name);
      if (!role.empty() && std::ranges::count(rules.roles, role, &Role::name) == 0)
        return failure(Code::invalid_roles, "the mode has no such role");
      rated.players.push_back({.id = id, .rating = rating, .has_left = has_left, .role = role});
    }
    seats += std::max<std::size_t>(team.players.size() + team.bots.size(), 1);
  }
  if (seats > limits::seats) return invalid("a game has at most 1024 seats");
  const auto updates = record(game, rating_rules_of(rules), state.profiles);
  if (!updates) return outcome_of(updates.error());
  // A ranked game that changes no rating has been recorded before, or has no result.
  if (!updates->empty() || !game.ranked) state.history.note_game(game, std::nullopt);
  if (!updates->empty())
    state.publisher.on_ratings_changed(
        {state.now, game.match, game.mode, updates.value(), roles_of(updates.value(), game)});
  return {};
}

}  // namespace muster::net
