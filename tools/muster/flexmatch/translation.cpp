#include "flexmatch/translation.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "flexmatch/expression.hpp"
#include "flexmatch/rule_bounds.hpp"
#include "flexmatch/scanner.hpp"
#include "muster/attributes.hpp"
#include "muster/limits.hpp"

namespace muster::cli::flexmatch {
namespace {

constexpr auto other_columns = std::to_array<std::string_view>(
    {"time", "party", "cancel", "changed", "ranked", "ignore_window", "no_fill", "roles", "recent",
     "block", "streak", "leave"});

constexpr double any_ping = 1'000'000;

bool is_sort(const Object& rule) {
  return rule.text("type").ends_with("Sort");
}

bool is_compound(const Object& rule) {
  return rule.text("type") == "compound";
}

std::string origin_of(const Object& rule) {
  const std::string description = rule.text_or("description", "");
  return rule.text("name") + (description.empty() ? "" : ": " + description);
}

Measure players_of(std::vector<std::string> factions) {
  return {.statistic = Statistic::count, .attribute = "player", .factions = std::move(factions)};
}

/// Every hard rule becomes bounds first. Those that a key or a dimension can say as exactly are
/// then turned into one, which the search can count with.
class Translator {
 public:
  Translator(const Object& document, const std::string& name)
      : document_{document}, rule_set_{document} {
    mode_.name = name;
    mode_.base_window = 2 * limits::rating;
    mode_.window_growth_per_second = 0;
    mode_.recent_opponent_time = {};
  }

  Translation run() && {
    const std::vector<Object> rules = document_.objects("rules", "rule");
    for (const Object& rule : rules) {
      if (!names_.insert(rule.text("name")).second) rule.fail("another rule has the same name");
    }
    add_teams();
    for (const Object& rule : rules) {
      if (!is_compound(rule)) is_sort(rule) ? add_sort(rule) : add_rule(rule);
    }
    for (const Object& rule : rules) {
      if (is_compound(rule)) add_compound(rule);
    }
    rule_set_.require_expansions_used();
    simplify();
    add_algorithm();
    if (rule_set_.last_step() >= mode_.max_wait) mode_.max_wait += rule_set_.last_step();
    notice_unread_attributes();
    return std::move(result_);
  }

 private:
  void add_teams() {
    const std::vector<TeamDefinition>& teams = rule_set_.teams();
    const auto is_like_first = [&](const TeamDefinition& team) {
      return team.max_players == teams[0].max_players && team.min_players == teams[0].min_players;
    };
    const auto may_be_short = [](const TeamDefinition& team) {
      return team.min_players != Limit{static_cast<double>(team.max_players)};
    };
    const bool has_minimum = std::ranges::any_of(teams, may_be_short);
    if (has_minimum) mode_.short_handed_after = {};
    const bool needs_no_names = teams.size() == 1 || (teams.size() > limits::factions &&
                                                      std::ranges::all_of(teams, is_like_first));
    mode_.team_count = 0;
    for (const auto& [name, size, quantity, least] : teams) {
      const std::optional<Limit> minimum = has_minimum ? std::optional{least} : std::nullopt;
      mode_.team_size = size;
      mode_.team_count += quantity;
      if (needs_no_names)
        mode_.min_team_size = minimum;
      else
        mode_.factions.push_back({name, size, quantity, minimum});
    }
  }

  void add_rule(const Object& rule) {
    const std::string name = rule.text("name");
    std::vector<Bound> bounds = bounds_of(rule, rule_set_);
    if (rule.text("type") == "latency") {
      mode_.base_ping = any_ping;
      latency_rules_.insert(name);
    }
    if (bounds.size() > 1) {
      Bound all{.kind = Bound::Kind::all_of};
      for (Bound& part : bounds)
        all.members.push_back(add(std::move(part), unused_name(name), rule));
      bounds = {all};
    }
    add(std::move(bounds.front()), name, rule);
  }

  std::string add(Bound bound, std::string name, const Object& rule) {
    result_.comments["bounds." + name] = origin_of(rule);
    bound.name = name;
    mode_.bounds.push_back(std::move(bound));
    return name;
  }

  std::string unused_name(const std::string& stem) {
    for (int number = 1;; ++number) {
      std::string name = fmt::format("{}_{}", stem, number);
      if (names_.insert(name).second) return name;
    }
  }

  void add_compound(const Object& rule) {
    rule.allow_only({"name", "type", "statement"});
    Scanner statement{rule.text("statement"), rule};
    Bound formula = read_formula(statement, rule, 0, false);
    statement.expect_end();
    add(std::move(formula), rule.text("name"), rule);
  }

  /// A rule's name by itself is a group of one.
  Bound read_formula(Scanner& statement, const Object& rule, int depth, bool is_negated) {
    using enum Bound::Kind;
    static const std::map<std::string, Bound::Kind> kinds{
        {"and", all_of}, {"or", any_of}, {"xor", one_of}, {"not", none_of}};
    const std::string word = statement.until("(),");
    if (!statement.take('(')) return {.kind = all_of, .members = {member(word, rule, is_negated)}};
    if (!kinds.contains(word) || depth == Scanner::most_depth) statement.fail();
    Bound group{.kind = kinds.at(word)};
    do {
      Bound part = read_formula(statement, rule, depth + 1, is_negated || group.kind >= one_of);
      const bool is_name = part.kind == all_of && part.members.size() == 1;
      group.members.push_back(is_name ? part.members.front()
                                      : add(part, unused_name(rule.text("name")), rule));
    } while (statement.take(','));
    statement.expect(')');
    if (group.kind >= one_of && group.members.size() != (group.kind == one_of ? 2 : 1))
      rule.fail(R"("xor" takes exactly two rules, and "not" exactly one)");
    return group;
  }

  const std::string& member(const std::string& name, const Object& rule, bool is_negated) {
    if (std::ranges::count(mode_.bounds, name, &Bound::name) == 0)
      rule.fail(in_quotes(name) + " is no earlier rule that can hold or fail");
    if (latency_rules_.contains(name)) {
      if (is_negated)
        rule.fail("it negates " + in_quotes(name) + ", and a rule on latency cannot be");
      latency_rules_.insert(rule.text("name"));
    }
    return name;
  }

  void add_sort(const Object& rule) {
    rule.allow_only(
        {"name", "type", "sortAttribute", "sortDirection", "mapKey", "partyAggregation"});
    const std::string name = rule.text("name");
    const std::string type = rule.text("type");
    if (type != "absoluteSort" && type != "distanceSort") rule.fail("its type is not known");
    const auto attribute = rule_set_.attributes().find(rule.text("sortAttribute"));
    if (attribute == rule_set_.attributes().end()) rule.fail("its sortAttribute is not defined");
    if (attribute->second.type != PlayerAttribute::Type::number ||
        mode_.preferences.size() + 1 == limits::preferences)
      return notice(
          "rule {} is left out: it only orders the search, and no preference says the same",
          in_quotes(name));
    Preference preference{name, read_attribute(attribute->first, rule, rule_set_).measure,
                          rule.text_or("sortDirection", "ascending") == "descending" ? -1.0 : 1.0};
    preference.measure.statistic = type == "absoluteSort" ? Statistic::mean : Statistic::deviation;
    result_.comments["preferences." + name] = origin_of(rule);
    mode_.preferences.push_back(std::move(preference));
    if (mode_.preferences.size() == 2)
      notice(
          "preferences add up, and the first does not go before the others: adjust their weights");
  }

  void add_algorithm() {
    const Json* const given = document_.find("algorithm");
    if (given == nullptr) return;
    const Object algorithm{*given, document_.label() + ": algorithm"};
    algorithm.allow_only({"strategy", "balancedAttribute", "batchingPreference", "sortByAttributes",
                          "backfillPriority", "expansionAgeSelection"});
    for (const char* const key : {"batchingPreference", "sortByAttributes", "backfillPriority"}) {
      if (algorithm.find(key) != nullptr) notice("{} is left out: it only orders the search", key);
    }
    if (algorithm.find("strategy") != nullptr)
      notice("strategy is left out: one search serves matches of every size");
    if (algorithm.find("balancedAttribute") == nullptr) return;
    const std::string name = algorithm.text("balancedAttribute");
    Measure gap = read_attribute(name, algorithm, rule_set_).measure;
    if (mode_.team_count == 1)
      return notice("balancedAttribute is left out: there is only one team");
    gap.statistic = Statistic::mean;
    gap.between_teams = Statistic::range;
    const std::string key = unused_name("balanced");
    mode_.preferences.push_back({key, gap});
    result_.comments["preferences." + key] = fmt::format(
        "From balancedAttribute. Teams are more even if you remove this, and send {} as the rating "
        "too.",
        name);
  }

  // The parts of an `all_of` that has to hold can stand by themselves, unless a group shares one.
  void dissolve_required_groups() {
    std::multiset<std::string> members;
    for (const Bound& bound : mode_.bounds)
      members.insert(bound.members.begin(), bound.members.end());
    std::erase_if(mode_.bounds, [&](const Bound& bound) {
      return bound.kind == Bound::Kind::all_of && !members.contains(bound.name) &&
             std::ranges::all_of(bound.members,
                                 [&](const std::string& name) { return members.count(name) == 1; });
    });
  }

  void simplify() {
    dissolve_required_groups();
    std::set<std::string> members;
    for (const Bound& bound : mode_.bounds)
      members.insert(bound.members.begin(), bound.members.end());
    std::erase_if(mode_.bounds, [&](const Bound& bound) {
      const std::string key = members.contains(bound.name) ? "" : as_key(bound);
      if (!key.empty()) result_.comments[key] = result_.comments["bounds." + bound.name];
      return !key.empty();
    });
    if (mode_.base_ping)
      notice("a server needs the names of the regions at the top, as datacenters = [...]");
  }

  /// Returns the key of the comment, or nothing if it has to stay a bound.
  std::string as_key(const Bound& bound) {
    if (const std::optional<Limit> difference = as_size_difference(bound)) {
      mode_.max_team_size_difference = difference;
      return "max_team_size_difference";
    }
    const Measure& measure = bound.measure;
    if (bound.kind != Bound::Kind::value || bound.is_strict || measure.attribute == "rating" ||
        measure.attribute == "player" ||
        measure != Measure{measure.statistic, measure.attribute, measure.reading})
      return {};
    if (measure.attribute == "ping") {
      if (mode_.base_ping != any_ping || bound.at_most->start < 0) return {};
      mode_.base_ping = bound.at_most->start;
      mode_.ping_relaxation = bound.at_most->relaxation;
      mode_.party_ping = *measure.reading.party;
      return "base_ping";
    }
    const std::optional<DimensionRule> dimension = as_dimension(bound);
    if (!dimension || mode_.dimensions.size() == limits::dimensions) return {};
    mode_.dimensions.push_back(*dimension);
    return fmt::format("dimensions.{}", mode_.dimensions.size() - 1);
  }

  static std::optional<DimensionRule> as_dimension(const Bound& bound) {
    using enum DimensionRule::Kind;
    const Statistic statistic = bound.measure.statistic;
    DimensionRule rule;
    rule.attribute = bound.measure.attribute;
    rule.reading = bound.measure.reading;
    if (statistic == Statistic::range && !bound.at_least && bound.at_most->start >= 0) {
      rule.kind = distance;
      rule.within = bound.at_most->start;
      rule.relaxation = bound.at_most->relaxation;
    } else if (statistic == Statistic::distinct && rule.reading.missing != IfMissing::empty) {
      rule.reading.party = PartyValue::common_items;
    } else if (statistic == Statistic::common && !bound.at_most && bound.at_least == Limit{1}) {
      rule.kind = shared_item;
      rule.reading.party = rule.reading.party.value_or(PartyValue::common_items);
    } else {
      return std::nullopt;
    }
    return rule;
  }

  // The key lets a full match start whatever its sizes, so it is exact only among equal teams.
  [[nodiscard]] std::optional<Limit> as_size_difference(const Bound& bound) const {
    const std::vector<TeamDefinition>& teams = rule_set_.teams();
    const auto is_whole = [](const Limit& limit) {
      return limit.start >= 0 && limit.start <= limits::seats &&
             limit.start == std::trunc(limit.start);
    };
    if (mode_.max_team_size_difference || bound.is_strict || !bound.at_most ||
        !is_whole(*bound.at_most) ||
        std::ranges::count(teams, mode_.team_size, &TeamDefinition::max_players) <
            std::ssize(teams))
      return std::nullopt;
    Measure range = players_of({});
    range.between_teams = Statistic::range;
    if (bound.kind == Bound::Kind::value && bound.measure == range && !bound.at_least)
      return bound.at_most;

    const auto* const reference = std::get_if<Measure>(&bound.reference);
    const bool is_symmetric =
        bound.kind == Bound::Kind::distance ? !bound.at_least : bound.at_least == bound.at_most;
    if (reference == nullptr || !is_symmetric || mode_.team_count != 2 || teams.size() != 2)
      return std::nullopt;
    const bool has_both = std::ranges::is_permutation(
        std::array{bound.measure, *reference},
        std::array{players_of({teams[0].name}), players_of({teams[1].name})});
    return has_both ? bound.at_most : std::nullopt;
  }

  void notice_unread_attributes() {
    std::set<std::string> read;
    const auto note = [&](const std::string& name) {
      read.insert({name, name.substr(0, name.find('.'))});
    };
    for (const DimensionRule& rule : mode_.dimensions) note(rule.attribute);
    for (const Preference& preference : mode_.preferences) note(preference.measure.attribute);
    for (const Bound& bound : mode_.bounds) {
      note(bound.measure.attribute);
      if (const auto* const reference = std::get_if<Measure>(&bound.reference))
        note(reference->attribute);
    }
    for (const auto& [name, attribute] : rule_set_.attributes()) {
      if (!read.contains(name))
        notice("nothing reads the attribute {}, so a ticket need not have it", in_quotes(name));
      else if (std::ranges::count(other_columns, name) > 0)
        notice("rename the attribute {} for ticket files, where that column means something else",
               in_quotes(name));
    }
    if (read.contains(std::string{attributes::faction}) && !mode_.factions.empty())
      document_.fail(
          R"(the attribute "faction" needs another name, as here it chooses among teams)");
  }

  template <class... Values>
  void notice(fmt::format_string<Values...> format, Values&&... values) {
    result_.notices.push_back(fmt::format(format, std::forward<Values>(values)...));
  }

  const Object& document_;
  RuleSet rule_set_;
  Translation result_;
  ModeRules& mode_ = result_.mode;
  std::set<std::string> names_;
  std::set<std::string> latency_rules_;
};

}  // namespace

Translation translate(const TextFile& file) {
  const Json json = read_document(file);
  const Object document{json, file.path};
  document.allow_only({"name", "ruleLanguageVersion", "playerAttributes", "teams", "rules",
                       "expansions", "algorithm"});
  if (document.number("ruleLanguageVersion").value_or(1) != 1)
    document.fail(R"(ruleLanguageVersion must be "1.0")");
  std::string name = document.text_or("name", "");
  if (validate({.modes = {{name}}})) name = std::filesystem::path{file.path}.stem();
  if (validate({.modes = {{name}}})) name = "imported";

  Translation translation = Translator{document, name}.run();
  if (const std::optional<RulesError> error = validate({.modes = {translation.mode}}))
    document.fail("it does not carry over: " + error->message);
  return translation;
}

}  // namespace muster::cli::flexmatch
