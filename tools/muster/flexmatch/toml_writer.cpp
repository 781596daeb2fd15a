#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flexmatch/translation.hpp"

namespace muster::cli::flexmatch {
namespace {

constexpr std::size_t comment_width = 98;

/// The keys of a table, each as `key = value`.
using Keys = std::vector<std::string>;

template <class Enum, std::size_t count>
std::string_view word_for(Enum value, const std::array<const char*, count>& words) {
  return words.at(static_cast<std::size_t>(value));
}

std::string_view word_for(Statistic statistic) {
  return word_for(statistic, std::array{"each", "mean", "sum", "least", "most", "range", "median",
                                        "deviation", "count", "distinct", "repeats", "common"});
}

// TOML has all the escapes of JSON.
std::string as_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string as_text(PartyValue value) {
  return as_text(
      word_for(value, std::array{"own", "mean", "least", "most", "union", "intersection"}));
}

std::string as_key(const std::string& name) {
  const auto is_bare = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  return std::ranges::all_of(name, is_bare) ? name : as_text(name);
}

std::string as_list(Keys texts) {
  for (std::string& text : texts) text = as_text(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string as_table(const Keys& keys) {
  return fmt::format("{{ {} }}", fmt::join(keys, ", "));
}

double in_seconds(Duration duration) {
  return std::chrono::duration<double>{duration}.count();
}

std::string as_limit(const Limit& limit) {
  if (limit.relaxation.steps.empty()) return fmt::to_string(limit.start);
  Keys steps;
  for (const auto [after, value] : limit.relaxation.steps)
    steps.push_back(fmt::format("[{}, {}]", in_seconds(after), value));
  return fmt::format(
      R"({{ start = {}, steps = [{}], by = "{}" }})", limit.start, fmt::join(steps, ", "),
      word_for(limit.relaxation.by.value(), std::array{"own", "shortest", "longest"}));
}

template <class Value>
void set(Keys& keys, std::string_view key, const Value& value) {
  keys.push_back(fmt::format("{} = {}", key, value));
}

void add(Keys& keys, const AttributeReading& reading) {
  const auto& [party, missing, given] = reading;
  if (party) set(keys, "party", as_text(*party));
  if (missing)
    set(keys, "missing", as_text(word_for(*missing, std::array{"reject", "any", "empty"})));
  const bool is_number = party >= PartyValue::mean && party <= PartyValue::most;
  if (given) set(keys, "default", is_number ? *given : as_text(*given));
}

Keys keys_of(const Measure& measure) {
  Keys keys;
  set(keys, word_for(measure.statistic), as_text(measure.attribute));
  if (!measure.items.empty()) set(keys, "items", as_list(measure.items));
  if (!measure.factions.empty()) set(keys, "factions", as_list(measure.factions));
  if (measure.per_team) set(keys, "per_team", true);
  if (measure.between_teams) set(keys, "between_teams", as_text(word_for(*measure.between_teams)));
  add(keys, measure.reading);
  return keys;
}

Keys keys_of(const Bound& bound) {
  const std::string_view kind = word_for(
      bound.kind,
      std::array{"", "minus", "distance_from", "among", "all_of", "any_of", "one_of", "none_of"});
  if (!bound.members.empty()) return {fmt::format("{} = {}", kind, as_list(bound.members))};
  Keys keys = keys_of(bound.measure);
  if (const auto* const reference = std::get_if<Measure>(&bound.reference)) {
    set(keys, kind, as_table(keys_of(*reference)));
  } else if (!kind.empty()) {
    set(keys, kind, std::get<double>(bound.reference));
  }
  if (bound.at_least == bound.at_most && bound.at_most->relaxation.steps.empty())
    return set(keys, "exactly", bound.at_most->start), keys;
  if (bound.at_least) set(keys, "at_least", as_limit(*bound.at_least));
  if (bound.at_most) set(keys, "at_most", as_limit(*bound.at_most));
  if (bound.is_strict) set(keys, "strict", true);
  return keys;
}

Keys keys_of(const DimensionRule& rule) {
  Keys keys;
  set(keys, word_for(rule.kind, std::array{"equal", "shared_item", "distance"}),
      as_text(rule.attribute));
  if (rule.kind == DimensionRule::Kind::distance)
    set(keys, "within", as_limit({rule.within, rule.relaxation}));
  add(keys, rule.reading);
  return keys;
}

Keys keys_of(const Faction& faction) {
  Keys keys;
  set(keys, "name", as_text(faction.name));
  set(keys, "team_size", faction.team_size.value());
  if (faction.team_count > 1) set(keys, "team_count", faction.team_count);
  if (faction.min_team_size) set(keys, "min_team_size", as_limit(*faction.min_team_size));
  return keys;
}

class RulesWriter {
 public:
  explicit RulesWriter(const Translation& translation)
      : translation_{translation}, mode_{translation.mode} {}

  std::string write() && {
    comment("From a FlexMatch rule set. Its hard rules carry over exactly.");
    for (const std::string& notice : translation_.notices) comment("Note: " + notice + ".");
    text_ += "\n[" + path_ + "]\n";
    write_teams();
    write_limits();
    for (const Faction& faction : mode_.factions) table("[[{}.factions]]", {}, keys_of(faction));
    for (std::size_t number = 0; const DimensionRule& rule : mode_.dimensions)
      table("[[{}.dimensions]]", fmt::format("dimensions.{}", number++), keys_of(rule));
    for (const Bound& bound : mode_.bounds)
      table("[{}.bounds.{}]", "bounds." + bound.name, keys_of(bound), bound.name);
    for (const auto& [name, measure, weight] : mode_.preferences) {
      Keys keys = keys_of(measure);
      set(keys, "weight", weight);
      table("[{}.preferences.{}]", "preferences." + name, keys, name);
    }
    return std::move(text_);
  }

 private:
  void write_teams() {
    if (mode_.factions.empty()) {
      line("team_size", mode_.team_size);
      line("team_count", mode_.team_count);
    }
    if (mode_.min_team_size) line("min_team_size", as_limit(*mode_.min_team_size));
    if (mode_.max_team_size_difference)
      line("max_team_size_difference", as_limit(*mode_.max_team_size_difference));
    if (mode_.short_handed_after != Duration{}) return;
    comment("Teams may start at their least size at once. A longer wait gives fuller matches.");
    line("short_handed_after_seconds", 0);
  }

  void write_limits() {
    comment("FlexMatch has no rating window and no recent opponents.");
    line("base_window", mode_.base_window);
    line("window_growth_per_second", 0);
    line("recent_opponent_seconds", 0);
    comment("The timeout is no part of a rule set: take it from your matchmaking configuration.");
    line("max_wait_seconds", in_seconds(mode_.max_wait));
    if (!mode_.base_ping) return;
    line("base_ping", as_limit({*mode_.base_ping, mode_.ping_relaxation}));
    line("party_ping", as_text(mode_.party_ping));
  }

  template <class Value>
  void line(const std::string& key, const Value& value) {
    comment_on(key);
    text_ += fmt::format("{} = {}\n", key, value);
  }

  void table(std::string_view heading, const std::string& key, const Keys& keys,
             const std::string& name = {}) {
    text_ += '\n';
    comment_on(key);
    text_ += fmt::format(fmt::runtime(heading), path_, as_key(name));
    text_ += fmt::format("\n{}\n", fmt::join(keys, "\n"));
  }

  void comment_on(const std::string& key) {
    const auto found = translation_.comments.find(key);
    if (found != translation_.comments.end()) comment(found->second);
  }

  void comment(const std::string& words) {
    std::string line = "#";
    for (const absl::string_view word :
         absl::StrSplit(words, absl::ByAnyChar{" \t\r\n"}, absl::SkipEmpty{})) {
      if (line.size() > 1 && line.size() + word.size() >= comment_width)
        text_ += std::exchange(line, "#") + '\n';
      line += ' ';
      std::ranges::remove_copy_if(word, std::back_inserter(line), absl::ascii_iscntrl);
    }
    text_ += line + '\n';
  }

  const Translation& translation_;
  const ModeRules& mode_;
  const std::string path_ = "modes." + as_key(mode_.name);
  std::string text_;
};

}  // namespace

std::string to_toml(const Translation& translation) {
  return RulesWriter{translation}.write();
}

}  // namespace muster::cli::flexmatch
