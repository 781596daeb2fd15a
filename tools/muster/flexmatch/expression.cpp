#include "flexmatch/expression.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "flexmatch/scanner.hpp"
#include "muster/attributes.hpp"

namespace muster::cli::flexmatch {
namespace {

using Type = PlayerAttribute::Type;
using Shape = Expression::Shape;

// Here these have a meaning of their own. A number called "rating" is simply the player's rating.
void require_free_name(const std::string& name, Type type, const Object& rule) {
  for (const std::string_view taken : {std::string_view{"ping"},
                                       {"player"},
                                       attributes::modes,
                                       attributes::min_rating,
                                       attributes::max_rating}) {
    if (name == taken || attributes::is_rating(name) || (name == "rating" && type != Type::number))
      rule.fail("the attribute " + in_quotes(name) +
                " needs another name, as that one is built in");
  }
}

// In a ticket, an empty list cannot be told from a missing one.
AttributeReading reading_of(Type type, const Json* given, const Object& rule) {
  if (given == nullptr)
    return {.missing = type == Type::list ? IfMissing::empty : IfMissing::reject};
  if (type == Type::number) {
    const std::optional<double> number = number_in(*given);
    if (!number) rule.fail("the default of its attribute is no number");
    return {.default_value = fmt::to_string(*number)};
  }
  std::vector<std::string> items;
  for (const Json& item : *given) {
    if (!item.is_string() || item.get_ref<const std::string&>().find('|') != std::string::npos)
      rule.fail("the default of its attribute must be text without a |");
    items.push_back(item);
  }
  const std::string list = fmt::to_string(fmt::join(items, "|"));
  return list.empty() ? AttributeReading{.missing = IfMissing::empty}
                      : AttributeReading{.default_value = list};
}

PartyValue party_list_of(const Object& rule) {
  const std::string word = rule.text_or("partyAggregation", "union");
  if (word != "union" && word != "intersection")
    rule.fail(R"(for lists, partyAggregation must be "union" or "intersection")");
  return word == "union" ? PartyValue::all_items : PartyValue::common_items;
}

class Parser {
 public:
  Parser(const std::string& text, const Object& rule, const RuleSet& rule_set)
      : scanner_{text, rule}, rule_{rule}, rule_set_{rule_set} {}

  Expression parse() {
    Expression expression = parse_call(0);
    scanner_.expect_end();
    return expression;
  }

 private:
  Expression parse_call(int depth) {
    const std::string word = scanner_.word();
    if (word == "teams") return parse_players();
    if (depth == Scanner::most_depth) scanner_.fail();
    scanner_.expect('(');
    Expression argument = parse_call(depth + 1);
    scanner_.expect(')');
    apply(word, argument);
    return argument;
  }

  Expression parse_players() {
    const auto teams = rule_set_.teams_in(scanner_.bracketed(), rule_);
    scanner_.expect('.');
    if (scanner_.word() != "players") scanner_.fail();
    Expression players{.measure = {.attribute = "player"}, .type = Type::string};
    if (scanner_.take('[')) {
      if (scanner_.rest_of_brackets() != "playerId") scanner_.fail();
    } else if (scanner_.take('.')) {
      if (scanner_.word() != "attributes") scanner_.fail();
      std::string name = scanner_.bracketed();
      if (scanner_.take('[')) name += "." + scanner_.rest_of_brackets();
      players = read_attribute(name, rule_, rule_set_);
    }
    players.teams = 0;
    for (const TeamDefinition* team : teams) {
      players.teams += team->quantity;
      if (teams.size() < rule_set_.teams().size()) players.measure.factions.push_back(team->name);
    }
    players.measure.per_team = players.teams > 1;
    return players;
  }

  void apply(const std::string& function, Expression& argument) const {
    static const std::map<std::string, Statistic> statistics{
        {"avg", Statistic::mean}, {"sum", Statistic::sum},       {"min", Statistic::least},
        {"max", Statistic::most}, {"median", Statistic::median}, {"stddev", Statistic::deviation}};
    const bool has_players = argument.shape == Shape::players;
    Measure& measure = argument.measure;
    if (function == "flatten") {
      measure.per_team = measure.per_team && !has_players;
      if (argument.shape == Shape::items && measure.per_team) refuse(function);
    } else if (function == "set_intersection" && has_players && !argument.has_numbers()) {
      measure.statistic = Statistic::common;
      argument.shape = Shape::items;
    } else if (function == "count" && argument.shape <= Shape::items) {
      if (has_players)
        measure = {.statistic = Statistic::count,
                   .attribute = "player",
                   .factions = measure.factions,
                   .per_team = measure.per_team};
      argument.shape = measure.per_team ? Shape::teams : Shape::number;
    } else if (statistics.contains(function) && argument.has_numbers()) {
      take(statistics.at(function), function, argument);
    } else {
      refuse(function);
    }
  }

  void take(Statistic statistic, const std::string& function, Expression& argument) const {
    Measure& measure = argument.measure;
    if (argument.shape == Shape::players) measure.statistic = statistic;
    if (argument.shape == Shape::teams) {
      measure.between_teams = statistic;
      measure.per_team = false;
    }
    if (argument.shape == Shape::number && statistic == Statistic::deviation) refuse(function);
    argument.shape = measure.per_team ? Shape::teams : Shape::number;
  }

  [[noreturn]] void refuse(const std::string& function) const {
    rule_.fail("the function " + in_quotes(function) + " cannot be taken of what it is given");
  }

  Scanner scanner_;
  const Object& rule_;
  const RuleSet& rule_set_;
};

}  // namespace

PartyValue party_number_of(const Object& rule) {
  const std::string word = rule.text_or("partyAggregation", "avg");
  if (word == "avg") return PartyValue::mean;
  if (word != "min" && word != "max")
    rule.fail(R"(for numbers, partyAggregation must be "avg", "min" or "max")");
  return word == "min" ? PartyValue::least : PartyValue::most;
}

Expression read_attribute(const std::string& name, const Object& rule, const RuleSet& rule_set) {
  auto known = rule_set.attributes().find(name);
  const bool is_key_of_map = known == rule_set.attributes().end();
  if (is_key_of_map) known = rule_set.attributes().find(name.substr(0, name.find('.')));
  if (known == rule_set.attributes().end())
    rule.fail("the attribute " + in_quotes(name) + " is not defined");
  auto [type, given] = known->second;
  if (is_key_of_map != (type == Type::map))
    rule.fail("it needs one key of a map, or an attribute that is no map");
  if (is_key_of_map) {
    type = Type::number;
    const std::string key = name.substr(known->first.size() + 1);
    given = given != nullptr && given->contains(key) ? &given->at(key) : nullptr;
  }
  require_free_name(name, type, rule);

  Expression values{.measure = {.attribute = name, .reading = reading_of(type, given, rule)},
                    .type = type};
  if (type == Type::number) values.measure.reading.party = party_number_of(rule);
  if (type == Type::list) values.measure.reading.party = party_list_of(rule);
  for (const TeamDefinition& team : rule_set.teams()) values.teams += team.quantity;
  return values;
}

Expression read_expression(const std::string& text, const Object& rule, const RuleSet& rule_set) {
  return Parser{text, rule, rule_set}.parse();
}

}  // namespace muster::cli::flexmatch
