#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"
#include "simulation/script.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// Carries out the actions of `--at`.
class Director {
 public:
  /// `all_rules` has the first, and one for each action that replaces them. Throws InputError if an
  /// action names a mode, data centre or player that is not there.
  Director(std::vector<Action> actions, std::span<const Rules> all_rules, const Traffic& traffic);

  [[nodiscard]] std::optional<Time> next_action() const;
  /// All that are due, except that questions wait for the tick to end.
  void before_tick(Time now, Matchmaker& matchmaker);
  void after_tick(Time now, const Matchmaker& matchmaker);

  /// The answers to `explain`.
  [[nodiscard]] const std::string& answers() const { return answers_; }

 private:
  void change_availability(const Action& action, Matchmaker& matchmaker);
  void explain(const std::string& name, Time now, const Matchmaker& matchmaker);

  std::vector<Action> actions_;
  std::span<const Rules> later_rules_;
  const Traffic& traffic_;
  std::size_t next_ = 0;
  std::vector<const Action*> questions_;
  std::map<std::string, Availability> availability_;
  std::string answers_;
};

}  // namespace muster::cli
