#include "flexmatch/rule_set.hpp"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "flexmatch/scanner.hpp"
#include "muster/limits.hpp"

namespace muster::cli::flexmatch {
namespace {

int whole_number(const Object& team, const std::string& key, int least) {
  const double number = team.required_number(key);
  if (number != std::trunc(number) || number < least || number > limits::seats)
    team.fail(fmt::format("{} must be a whole number from {} to {}", key, least, limits::seats));
  return static_cast<int>(number);
}

std::vector<LimitStep> steps_of(const Object& expansion) {
  std::vector<LimitStep> steps;
  for (const Object& step : expansion.objects("steps", "step")) {
    step.allow_only({"waitTimeSeconds", "value"});
    const std::chrono::duration<double> wait{step.required_number("waitTimeSeconds")};
    if (wait < Duration{} || wait > limits::duration / 2)
      step.fail("waitTimeSeconds is out of range");
    steps.push_back({std::chrono::round<Duration>(wait), step.required_number("value")});
  }
  std::ranges::sort(steps, {}, &LimitStep::after);
  if (steps.empty() || steps.size() > limits::steps) expansion.fail("it must have 1 to 32 steps");
  if (std::ranges::adjacent_find(steps, {}, &LimitStep::after) != steps.end())
    expansion.fail("two of its steps have the same time");
  return steps;
}

}  // namespace

RuleSet::RuleSet(const Object& document) {
  if (const Json* const algorithm = document.find("algorithm")) {
    const auto age = algorithm->find("expansionAgeSelection");
    if (age != algorithm->end() && *age != "newest" && *age != "oldest")
      document.fail(R"(expansionAgeSelection must be "newest" or "oldest")");
    if (age != algorithm->end() && *age == "oldest") clock_ = WaitRule::longest;
  }
  for (const Object& attribute : document.objects("playerAttributes", "attribute"))
    read_attribute(attribute);
  for (const Object& team : document.objects("teams", "team")) read_team(team);
  if (teams_.empty()) document.fail("it has no teams");
  for (const Object& expansion : document.objects("expansions", "expansion"))
    read_expansion(expansion);
  for (TeamDefinition& team : teams_)
    expand(team.min_players, {"teams", team.name, "minPlayers"}, Side::lower);
}

void RuleSet::read_attribute(const Object& attribute) {
  attribute.allow_only({"name", "type", "default"});
  constexpr auto types =
      std::to_array<std::string_view>({"number", "string", "string_list", "string_number_map"});
  const auto* const type = std::ranges::find(types, attribute.text("type"));
  if (type == types.end()) attribute.fail("its type is not known");
  const PlayerAttribute read{static_cast<PlayerAttribute::Type>(type - types.begin()),
                             attribute.find("default")};
  if (!attributes_.emplace(attribute.text("name"), read).second)
    attribute.fail("it is defined twice");
}

void RuleSet::read_team(const Object& team) {
  team.allow_only({"name", "minPlayers", "maxPlayers", "quantity"});
  const TeamDefinition read{
      team.text("name"),
      whole_number(team, "maxPlayers", 1),
      team.find("quantity") != nullptr ? whole_number(team, "quantity", 1) : 1,
      {static_cast<double>(whole_number(team, "minPlayers", 0))}};
  if (read.min_players.start > read.max_players) team.fail("minPlayers is over maxPlayers");
  if (std::ranges::count(teams_, read.name, &TeamDefinition::name) > 0)
    team.fail("it is defined twice");
  teams_.push_back(read);
}

void RuleSet::read_expansion(const Object& expansion) {
  expansion.allow_only({"target", "steps"});
  Scanner target{expansion.text("target"), expansion};
  const std::string kind = target.word();
  const std::string name = target.bracketed();
  target.expect('.');
  const std::string key = target.word();
  target.expect_end();

  std::vector<std::string> names{name};
  if (kind == "teams") {
    names.clear();
    for (const TeamDefinition* team : teams_in(name, expansion)) names.push_back(team->name);
  }
  for (const std::string& each : names) {
    if (!expansions_.emplace(Target{kind, each, key}, expansion).second)
      expansion.fail("another expansion has the same target");
  }
}

std::vector<const TeamDefinition*> RuleSet::teams_in(const std::string& list,
                                                     const Object& owner) const {
  std::vector<const TeamDefinition*> found;
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    const std::string name{absl::StripAsciiWhitespace(item)};
    const std::size_t before = found.size();
    for (const TeamDefinition& team : teams_) {
      if ((name == "*" || name == team.name) && std::ranges::count(found, &team) == 0)
        found.push_back(&team);
    }
    if (found.size() == before)
      owner.fail("no team is defined as " + in_quotes(name) + ", or it is named twice");
  }
  return found;
}

std::optional<Limit> RuleSet::limit_of(const Object& rule, const std::string& key, Side side) {
  const std::optional<double> start = rule.number(key);
  if (!start) return std::nullopt;
  Limit limit{*start};
  expand(limit, {"rules", rule.text("name"), key}, side);
  return limit;
}

void RuleSet::expand(Limit& limit, const Target& target, Side side) {
  const auto taken = expansions_.extract(target);
  if (!taken) return;
  double before = limit.start;
  for (const auto [after, value] : steps_of(taken.mapped())) {
    if (after == Duration{}) {
      before = limit.start = value;
      continue;
    }
    if (side == Side::upper ? value < before : value > before)
      taken.mapped().fail("it makes the rule stricter with the wait, and limits here only relax");
    limit.relaxation.steps.push_back({after, before = value});
    limit.relaxation.by = clock_;
    last_step_ = std::max(last_step_, after);
  }
}

void RuleSet::require_expansions_used() const {
  for (const auto& [target, expansion] : expansions_)
    expansion.fail(
        "its target must be the minPlayers of a team, or a limit that one of the rules has");
}

}  // namespace muster::cli::flexmatch
