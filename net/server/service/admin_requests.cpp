#include <utility>

#include <utf8.h>

#include "muster/rules_toml.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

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
  const Availability availability{request.status, request.max_matches_per_tick};
  if (const auto mode = state.matchmaker().find_mode(request.mode)) {
    state.matchmaker().set_availability(*mode, availability);
  } else if (const auto datacenter = state.matchmaker().find_datacenter(request.datacenter)) {
    state.matchmaker().set_availability(*datacenter, availability);
  } else {
    return failure(Code::unknown_name, "the rules have no such mode or data centre");
  }
  state.log.info("availability_set",
                 {{"name", request.mode + request.datacenter}, {"status", request.status}});
  return {};
}

wire::Outcome perform(State& state, const wire::SetCooldown& request) {
  state.hub.lobby().set_cooldown(state.now, request.player,
                                 std::chrono::milliseconds{request.cooldown_ms});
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

}  // namespace muster::net
