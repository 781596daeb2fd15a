#include <utility>

#include <utf8.h>

#include "base/numbers.hpp"
#include "muster/rules_toml.hpp"
#include "muster/store/inspection.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_reason_bytes = 256;
constexpr std::size_t most_pending_erasures = 1'000'000;

// The parser cuts a long message anywhere.
wire::Outcome outcome_of_rules(const RulesError& error) {
  const std::string where = error.line == 0 ? "" : "line " + std::to_string(error.line) + ": ";
  return failure(Code::invalid_rules, where + utf8::replace_invalid(error.message));
}

}  // namespace

wire::Outcome perform(State& state, const wire::ReplaceRules& request) {
  if (state.is_draining) return *state.objection_to_tickets();
  auto parsed = parse_rules(request.toml);
  if (!parsed) return outcome_of_rules(parsed.error());
  Rules rules = std::move(parsed).value();
  try {
    if (state.settings.add_plugins) state.settings.add_plugins(rules);
  } catch (const std::exception& error) {
    return outcome_of_rules({error.what()});
  }
  if (const auto error =
          state.replace_rules(std::move(rules), request.toml, State::Source::administrator))
    return outcome_of_rules(*error);
  return {.id = state.matchmaker().rules().version};
}

wire::Outcome perform(State& state, const wire::SetAvailability& request) {
  if (state.is_draining) return *state.objection_to_tickets();
  if (request.mode.empty() == request.datacenter.empty())
    return invalid("name either a mode or a data centre");
  if (request.status > Availability::Status::closed) return invalid("there is no such status");
  if (request.reason.size() > most_reason_bytes || !utf8::is_valid(request.reason))
    return invalid("a reason has at most 256 bytes of UTF-8");
  const Availability availability{request.status, request.max_matches_per_tick};
  Matchmaker& matchmaker = state.matchmaker();
  Restricted name;
  if (const auto mode = find_mode(matchmaker, request.mode)) {
    matchmaker.set_availability(*mode, availability);
    name.first = matchmaker.name_of(*mode);
  } else if (const auto datacenter = find_datacenter(matchmaker, request.datacenter)) {
    matchmaker.set_availability(*datacenter, availability);
    name.second = matchmaker.name_of(*datacenter);
  } else {
    return failure(Code::unknown_name, "the rules have no such mode or data centre");
  }
  const RestrictionNote& note = state.restriction_notes[name] = {request.reason, state.wall_us};
  if (state.recorder != nullptr) state.recorder->note_restriction(name, note);
  state.log.info(
      "availability_set",
      {{"name", name.first + name.second}, {"status", request.status}, {"reason", request.reason}});
  return {};
}

wire::Outcome perform(State& state, const wire::SetCooldown& request) {
  state.hub.lobby().set_cooldown(state.now, request.player,
                                 std::max<Duration>(std::chrono::milliseconds{request.cooldown_ms},
                                                    std::chrono::seconds{request.cooldown_s}));
  return {};
}

wire::Outcome perform(State& state, const wire::SetPenalties& request) {
  state.hub.lobby().set_penalties(state.now, request.is_enabled);
  return {};
}

wire::Outcome perform(State& state, const wire::SetProfile& request) {
  if (!request.profile) {
    state.profiles.erase(request.player);
    return {};
  }
  Result<Profile> understood = from_wire(*request.profile);
  if (!understood) return outcome_of(understood.error());
  Profile profile = std::move(understood).value();
  for (auto& [key, standing] : profile.modes) {
    if (const RatingRules* const rules = state.rating_rules_for(key))
      standing.season = rules->season;
    standing.deviation_at = state.now;
  }
  const Profile old = state.profiles.get(request.player).value_or(Profile{});
  profile.recent_games = old.recent_games;
  // Games can still be corrected in a standing that stays as it was.
  std::ranges::copy_if(old.rated_games, std::back_inserter(profile.rated_games),
                       [&](const RatedGame& game) {
                         const auto kept = profile.modes.find(game.key);
                         const auto before = old.modes.find(game.key);
                         return kept != profile.modes.end() && before != old.modes.end() &&
                                kept->second.rating == before->second.rating &&
                                kept->second.games == before->second.games;
                       });
  state.profiles.set(request.player, profile);
  return {};
}

wire::Outcome perform(State& state, const wire::ErasePlayer& request) {
  if (state.erasures.pending.size() >= most_pending_erasures)
    return failure(Code::busy, "a million erasures are under way",
                   state.settings.limits.event_time);
  const PlayerId player =
      PlayerIds::Translator{state.player_ids, {.takes_hash = true}}(request.player);
  Lobby& lobby = state.hub.lobby();
  if (const std::optional<MatchId> match = store::match_naming(lobby, player))
    return failure(Code::in_match,
                   "the result of match " + std::to_string(number_of(*match)) +
                       " would name the player again: erase them once it has ended");
  // The ticket goes first, or leaving the party would count as a dodge.
  if (const std::optional<Ticket> ticket = state.matchmaker().find_ticket(player))
    state.matchmaker().withdraw(ticket->id(), Code::cancelled);
  state.hub.admit(state.now);
  std::ignore = state.hub.parties().leave(state.now, player);
  lobby.set_cooldown(state.now, player, {});
  state.profiles.erase(player);
  state.erasures.add(player, request.player);
  return {};
}

}  // namespace muster::net
