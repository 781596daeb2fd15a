#pragma once

#include <map>
#include <string>
#include <vector>

#include "muster/hub.hpp"
#include "support/host.hpp"

namespace muster::test {

inline PlayerId player(std::uint64_t number) {
  return PlayerId{number};
}

/// The code of a refusal, if it is one.
inline std::optional<Code> code_of(const Verdict& verdict) {
  return verdict ? std::optional{verdict->code} : std::nullopt;
}
template <class Value>
std::optional<Code> code_of(const Result<Value>& result) {
  return result ? std::nullopt : std::optional{result.error().code};
}

/// One mode. Its instances need no heartbeats.
inline Rules rules_of(int team_size, int team_count, const LobbyRules& lobby = {}) {
  return {
      .modes = {{.name = "1v1", .team_size = team_size, .team_count = team_count, .lobby = lobby}},
      .instances = {.heartbeat_time = 1000s}};
}

/// A hub with a host that notes everything, and whose game servers the test plays by hand.
class Studio : public HubListener, public Spawner, public TokenSigner {
 public:
  explicit Studio(const Rules& rules)
      : hub{rules, {*this, *this, profiles, *this}, small_options()} {}

  void queue(std::initializer_list<std::uint64_t> solos, const Wish& wish = {});
  /// The first leads.
  void queue_party(std::initializer_list<std::uint64_t> members);
  void tick(Duration time) { hub.tick(now = Time{time}); }
  void accept(std::initializer_list<std::uint64_t> players);
  [[nodiscard]] Whereabouts::Place place_of(std::uint64_t number) const {
    return hub.locate(now, player(number)).place;
  }

  void report(InstanceId instance, InstanceReport::Kind kind, std::uint64_t number = 0,
              PlayerId who = {});
  void boot(InstanceId instance);
  /// Acknowledges the last command that was sent.
  void ack() {
    report(commands.back().instance, InstanceReport::Kind::ack, commands.back().number);
  }
  /// Takes a match of solos from the queue to where all play in the instance that it returns.
  InstanceId play(std::initializer_list<std::uint64_t> solos, const Wish& wish = {});

  bool spawn(InstanceId instance, const InstanceSpec& spec) override;
  void reclaim(InstanceId instance) override { reclaimed.push_back(instance); }
  std::string sign(const TokenClaims& claims) override;

  void on_match_found(const Match& match) override {
    last_match = match.id;
    for (std::size_t team = 0; team < match.teams.size(); ++team) {
      for (const Ticket& ticket : match.teams[team].tickets) team_of[ticket.player(0).id] = team;
    }
  }
  void on_rejected(const Rejected& event) override {
    rejections.push_back({event.code, {}, event.retry_after});
  }
  void on_match_failed(const MatchFailed& event) override {
    failures[event.ticket.player(0).id] = event.cause;
  }
  void on_outage_changed(const OutageChanged& event) override { pauses.push_back(event.is_paused); }
  void on_instance_command(const InstanceCommand& command) override { commands.push_back(command); }
  void on_ready_check_started(const ReadyCheckStarted& event) override { checks.push_back(event); }
  void on_assignment(const Assignment& event) override { assignments.push_back(event); }
  void on_match_aborted(const MatchAborted& event) override { aborts.push_back(event.cause); }
  void on_player_penalised(const PlayerPenalised& event) override {
    penalised[event.player] = event.offence;
  }
  void on_bot_replaced(const BotReplaced& event) override {
    bots.push_back(event.is_played_by_bot);
  }
  void on_game_ended(const GameEnded& event) override { endings.push_back(event.reason); }
  void on_member_left(const MemberLeft& event) override { departures.push_back(event.reason); }
  void on_invitation_changed(const InvitationChanged& event) override {
    invitations.push_back(event.state);
  }

  Time now;
  bool can_spawn = true;
  MatchId last_match{};
  std::map<PlayerId, std::size_t> team_of;  ///< In the last match that a player had a ticket for.
  std::map<InstanceId, InstanceSpec> spawned;
  std::vector<InstanceId> reclaimed;
  std::vector<Refusal> rejections;
  std::map<PlayerId, Code> failures;  ///< By the first player of the ticket.
  std::vector<bool> pauses;
  std::vector<InstanceCommand> commands;
  std::vector<ReadyCheckStarted> checks;
  std::vector<Assignment> assignments;
  std::vector<Code> aborts;
  std::map<PlayerId, Offence> penalised;
  std::vector<bool> bots;
  std::vector<EndReason> endings;
  std::vector<LeaveReason> departures;
  std::vector<InvitationChanged::State> invitations;
  MemoryProfiles profiles;
  Hub hub;
};

}  // namespace muster::test
