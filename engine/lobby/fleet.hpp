#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "lobby/outages.hpp"

namespace muster::lobby {

/// The game servers: their lives, their commands, and the warm pool.
///
/// Invariants:
/// 1. An instance gets at most one match in its life, and only one of its own build.
/// 2. Each that the spawner started is reclaimed exactly once.
/// 3. One that reports after it was retired is told to shut down, every time.
class Fleet {
 public:
  /// What a match has to hear about its instance.
  struct News {
    enum class Kind : std::uint8_t { match_set, players_set, lost, report, unanswered };

    Kind kind{};
    MatchId match{};
  };

  Fleet(Context& context, Outages& outages) : context_{context}, outages_{outages} {}

  // Both send `set_match` as soon as the instance is ready.
  [[nodiscard]] std::optional<InstanceId> claim(const InstanceSpec& spec,
                                                const InstanceCommand& set_match);
  [[nodiscard]] std::optional<InstanceId> spawn_for(const InstanceSpec& spec,
                                                    const InstanceCommand& set_match);
  /// It takes the place of any that is unanswered.
  void command(InstanceId id, InstanceCommand command);
  void retire(InstanceId id);
  /// For an allocated one that has come in spite of a back-off.
  [[nodiscard]] std::optional<InstanceId> accept_late(const InstanceSpec& spec, MatchId match);
  /// An allocated one is ready there, for good.
  void settle(InstanceId id, const Endpoint& endpoint);

  [[nodiscard]] std::optional<News> receive(const InstanceReport& report);
  /// Deals with deadlines up to the first that a match has to hear of.
  [[nodiscard]] std::optional<News> expire();
  void refill();
  /// Retires the spare instances that the rules no longer ask for.
  void trim();
  /// Gives every instance until then, at least, to be heard.
  void extend_deadlines(Time until);

  /// The kinds for which a match that waits might get an instance now. One with no mode stands for
  /// every mode.
  [[nodiscard]] std::set<InstanceSpec> take_chances() { return std::exchange(chances_, {}); }
  /// For a kind that no match waits for: a ready spare ends its pause, or else one is started.
  void probe(const InstanceSpec& spec);

  [[nodiscard]] std::size_t live() const { return live_; }
  [[nodiscard]] std::size_t idle() const;
  [[nodiscard]] bool needs_refill() const;
  void restore(InstanceId id, const Instance* instance);

  machine::Ledger<InstanceId, Instance> ledger;
  machine::Ledger<InstanceSpec, Pause> refill_pauses;

 private:
  [[nodiscard]] std::optional<InstanceId> spawn(const InstanceSpec& spec);
  [[nodiscard]] std::optional<InstanceId> ready_spare(const InstanceSpec& spec) const;
  void book(InstanceId id, const InstanceCommand& set_match);
  void adopt(const InstanceReport& report);
  [[nodiscard]] std::optional<News> greet(const InstanceReport& report);
  [[nodiscard]] std::optional<News> lose(InstanceId id);
  void send(Instance& instance);
  void dismiss(InstanceId id);
  void pause_refill(const InstanceSpec& spec);
  void index(InstanceId id, const Instance& instance, bool is_added);
  [[nodiscard]] std::map<InstanceSpec, std::size_t> wanted() const;
  [[nodiscard]] std::size_t spares_of(const InstanceSpec& spec) const;

  Context& context_;
  Outages& outages_;
  std::set<InstanceSpec> chances_;
  std::map<InstanceSpec, std::set<InstanceId>> spares_;  // Starting or ready, and with no match.
  std::size_t live_ = 0;
};

}  // namespace muster::lobby
