#include "simulation/director.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "files/input_error.hpp"
#include "server/config/names.hpp"

namespace muster::cli {
namespace {

/// As the rules spell it, or empty if they have no such mode or data centre.
std::string name_in(const Rules& rules, const std::string& given) {
  std::vector<std::string> names = rules.datacenters;
  for (const ModeRules& mode : rules.modes) names.push_back(mode.name);
  const std::string name = net::spelt_as_in(names, given);
  return std::ranges::count(names, name) > 0 ? name : "";
}

}  // namespace

Director::Director(std::vector<Action> actions, std::span<const Rules> all_rules,
                   const Traffic& traffic)
    : actions_{std::move(actions)}, later_rules_{all_rules.subspan(1)}, traffic_{traffic} {
  auto rules = all_rules.begin();
  for (Action& action : actions_) {
    if (action.verb == Action::Verb::rules) {
      ++rules;
    } else if (action.verb == Action::Verb::explain) {
      if (std::ranges::count(traffic.player_names, action.subject) > 0) continue;
      throw InputError{"--at: the tickets have no player " + in_quotes(action.subject)};
    } else if (name_in(*rules, action.subject).empty()) {
      throw InputError{"--at: the rules then have no mode or data centre " +
                       in_quotes(action.subject)};
    } else {
      action.subject = name_in(*rules, action.subject);
    }
  }
}

std::optional<Time> Director::next_action() const {
  if (next_ == actions_.size()) return std::nullopt;
  return actions_[next_].time;
}

void Director::before_tick(Time now, Matchmaker& matchmaker) {
  while (next_action().value_or(Time::max()) <= now) {
    const Action& action = actions_[next_++];
    if (action.verb == Action::Verb::explain) {
      questions_.push_back(&action);
    } else if (action.verb != Action::Verb::rules) {
      change_availability(action, matchmaker);
    } else if (const auto error = matchmaker.replace_rules(later_rules_.front())) {
      throw InputError{fmt::format("{}: {}", action.subject, error->message)};
    } else {
      later_rules_ = later_rules_.subspan(1);
    }
  }
}

void Director::after_tick(Time now, const Matchmaker& matchmaker) {
  for (const Action* question : std::exchange(questions_, {}))
    explain(question->subject, now, matchmaker);
}

void Director::change_availability(const Action& action, Matchmaker& matchmaker) {
  Availability& state = availability_[action.subject];
  if (action.verb == Action::Verb::open) state = {};
  if (action.verb == Action::Verb::pause) state.status = Availability::Status::paused;
  if (action.verb == Action::Verb::close) state.status = Availability::Status::closed;
  if (action.verb == Action::Verb::cap) state.max_matches_per_tick = action.cap;
  if (const auto mode = matchmaker.find_mode(action.subject))
    return matchmaker.set_availability(*mode, state);
  matchmaker.set_availability(matchmaker.find_datacenter(action.subject).value(), state);
}

void Director::explain(const std::string& name, Time now, const Matchmaker& matchmaker) {
  const auto number =
      std::ranges::find(traffic_.player_names, name) - traffic_.player_names.begin();
  const PlayerId player{static_cast<std::uint64_t>(number)};
  const std::optional<Explanation> why = matchmaker.explain(player);
  const auto out = std::back_inserter(answers_);
  fmt::format_to(out, "At {} s, {}: {}\n", net::seconds_of(now - Time{}), in_quotes(name),
                 why ? printable(why->summary) : "not in the queue");
  if (why) {
    fmt::format_to(out, "  pool {}; waited {} s", printable(why->pool), net::seconds_of(why->wait));
    if (why->window) fmt::format_to(out, "; window {}", *why->window);
    if (why->ping_limit)
      fmt::format_to(out, "; ping limit {} ms", why->ping_limit->count() / 1000.0);
    fmt::format_to(out, "\n  candidates {}", why->candidates);
    for (const auto& [rule, tickets] : why->removed)
      fmt::format_to(out, "; {} removes {}", printable(rule), tickets);
    if (why->unexamined > 0) fmt::format_to(out, "; {} not examined", why->unexamined);
    answers_ += '\n';
  }
  answers_ += '\n';
}

}  // namespace muster::cli
