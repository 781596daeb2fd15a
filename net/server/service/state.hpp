#pragma once

#include <cstdint>
#include <vector>

#include "muster/hub.hpp"
#include "server/config/settings.hpp"
#include "server/service/admissions.hpp"
#include "server/service/erasures.hpp"
#include "server/service/event_log.hpp"
#include "server/service/history.hpp"
#include "server/service/key_memory.hpp"
#include "server/service/player_ids.hpp"
#include "server/service/profiles.hpp"
#include "server/service/publisher.hpp"
#include "server/service/queue_metrics.hpp"
#include "server/service/restrictions.hpp"
#include "server/service/reusing_decoder.hpp"
#include "server/service/subscriptions.hpp"
#include "server/service/traffic_observer.hpp"
#include "server/service/wait_census.hpp"
#include "server/service/watches.hpp"
#include "server/telemetry/log.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

/// What the lobby needs of the world.
class GameServers : public Spawner, public TokenSigner {
 public:
  virtual void send(const InstanceCommand& /*command*/) {}
  /// If it `allocates`.
  virtual void request(const wire::ServerRequested& /*request*/) {}
};

/// What storage has to be told as it happens. The rest it reads from the state.
class Recorder {
 public:
  virtual ~Recorder() = default;
  virtual void note_key(const wire::Key& key, const wire::Outcome& outcome) = 0;
  virtual void note_keys_turned() = 0;
  virtual void note_rules(const Rules& rules) = 0;
  virtual void note_id(PlayerId number, const PlayerIds::Entry& entry) = 0;
  /// An encoded `wire::PastMatch`, in place of any with its id.
  virtual void note_past_match(std::string_view record) = 0;
  virtual void note_restriction(const Restricted& name, const RestrictionNote& note) = 0;
  /// The counts of erasures have changed, and that player's if one is given.
  virtual void note_erasure(std::optional<PlayerId> player) = 0;
};

/// All that a server holds. It has no socket, and is handed its time. One thread.
struct State {
  /// All of these must outlive it.
  struct Host {
    const Settings& settings;
    const Log& log;
    Metrics& metrics;
    GameServers* game_servers = nullptr;  ///< Null if it only matches.
    std::vector<TrafficObserver*> observers{};
    MatchArchive* archive = nullptr;
  };

  /// The time since 1970 becomes its epoch. Throws `std::invalid_argument` as `Hub` does.
  State(const Rules& rules, const Host& host, Time start, std::uint64_t start_us);

  [[nodiscard]] Matchmaker& matchmaker() { return hub.matchmaker(); }

  /// Makes matches. False if it has done only a part of the tick, as `Hub::tick_some` does.
  bool tick(std::size_t most_tickets);
  /// Deals with deadlines, drops what is too old, and writes deltas.
  void maintain();
  enum class Source : std::uint8_t { file, administrator };
  /// They get the next version. After an error, nothing has changed.
  [[nodiscard]] std::optional<RulesError> replace_rules(Rules rules, const std::string& text,
                                                        Source source);
  /// Keeps the text of the rules in force, before it is replaced.
  void retire_rules_text(std::uint64_t version);
  /// Empty if it is not kept.
  [[nodiscard]] std::optional<std::string_view> rules_of_version(std::uint64_t version);
  void remember(const wire::Key& key, const wire::Outcome& outcome) {
    if (keys.remember(key, outcome) && recorder != nullptr) recorder->note_key(key, outcome);
  }
  /// Refuses tickets from now on, withdraws those that wait, and ends the games of spawned servers.
  void begin_draining();
  /// Those of the mode that a key of `Profile::modes` names, or null.
  [[nodiscard]] const RatingRules* rating_rules_for(std::string_view key);
  /// Why no ticket can be taken now.
  [[nodiscard]] std::optional<wire::Outcome> objection_to_tickets() const;

  const Settings& settings;
  const Log& log;
  Metrics& metrics;
  GameServers* const game_servers;
  const std::vector<TrafficObserver*> observers;
  Recorder* recorder = nullptr;
  Epochs epochs;
  std::string key_of_spawned;  ///< Their secrets are made from it.
  std::string rules_text;
  std::string file_text;                            ///< Of the rules that last came from the file.
  std::map<std::uint64_t, std::string> past_rules;  ///< By version.
  RestrictionNotes restriction_notes;
  Time now;
  std::uint64_t wall_us;
  bool is_draining = false;
  /// If set, it only stands in for a state that this server does not have, and this answers each
  /// hello.
  std::optional<wire::Outcome> absence;
  std::string owners_api;  ///< While it is absent, if that is known.

  KeyMemory keys{now, settings.limits.key_time, settings.limits.keys};
  EventLog events{settings.limits.event_time};
  Subscriptions subscriptions{events, epochs, metrics};
  ReusingDecoder<wire::Enqueue> enqueue_decoder;
  Admissions admissions;
  Publisher publisher{*this};
  Profiles profiles;
  PlayerIds player_ids{*this};
  Hub hub;
  Watches watches{hub};
  History history;
  Erasures erasures{*this};
  WaitCensus census;
  QueueMetrics queue_metrics{*this};

  /// Brings the metrics up to date. Call it before they are read.
  void measure();
};

}  // namespace muster::net
