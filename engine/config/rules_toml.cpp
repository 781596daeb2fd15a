#include "muster/rules_toml.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <toml++/toml.h>

#include "muster/limits.hpp"

namespace muster {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20U;
// toml++ recurses once for each part of a dotted key, and sets no limit on that.
constexpr std::ptrdiff_t most_dots = 10'000;

/// Unwinds to `parse_rules`, which returns it as a value.
struct Failure : std::exception {
  explicit Failure(RulesError cause) : error{std::move(cause)} {}
  RulesError error;
};

/// Text from the file, made safe to print.
std::string quoted(std::string_view text) {
  std::string shown{text.substr(0, limits::name_bytes)};
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return '"' + shown + '"';
}

/// One key of the file, with its value.
class Setting {
 public:
  Setting(const toml::key& key, const toml::node& node) : key_{&key}, node_{&node} {}

  [[nodiscard]] std::string_view key() const { return key_->str(); }
  [[nodiscard]] toml::source_position position() const { return key_->source().begin; }

  [[noreturn]] void fail(std::string message) const {
    throw Failure{
        {.message = std::move(message), .key = std::string{key()}, .line = position().line}};
  }

  /// The settings of a table, in the order of the file.
  [[nodiscard]] std::vector<Setting> table() const {
    if (!node_->is_table()) fail(quoted(key()) + " must be a table");
    return in_file_order(*node_->as_table());
  }

  static std::vector<Setting> in_file_order(const toml::table& table) {
    std::vector<Setting> settings;
    for (const auto& [key, node] : table) settings.emplace_back(key, node);
    std::ranges::sort(settings, std::less{}, &Setting::position);
    return settings;
  }

  void read(bool& value) const {
    require(node_->is_boolean(), "be true or false");
    value = node_->value_or(false);
  }

  // A number beyond the range of its field is clamped, and left for `validate` to object to.
  void read(int& value) const {
    require(node_->is_number() && number() == std::trunc(number()), "be a whole number");
    value = static_cast<int>(std::clamp(number(), -1e9, 1e9));
  }

  void read(Duration& value) const {
    const std::chrono::duration<double> seconds{std::clamp(number(), -2e9, 2e9)};
    value = std::chrono::round<Duration>(seconds);
  }

  void read(double& value) const { value = number(); }
  void read(std::optional<double>& value) const { value = number(); }

  void read(WindowRule& value) const {
    const std::string_view name = node_->value_or(std::string_view{});
    require(name == "mutual" || name == "oldest", R"(be "mutual" or "oldest")");
    value = name == "mutual" ? WindowRule::mutual : WindowRule::oldest;
  }

  void read(PartyRating& value) const {
    const std::string_view name = node_->value_or(std::string_view{});
    require(name == "max" || name == "average" || name == "weighted",
            R"(be "max", "average" or "weighted")");
    value = name == "max"       ? PartyRating::max
            : name == "average" ? PartyRating::average
                                : PartyRating::weighted;
  }

  void read(std::vector<std::string>& values) const {
    constexpr std::string_view requirement = R"(be a list of names, such as ["region"])";
    require(node_->is_array(), requirement);
    values.clear();
    for (const toml::node& item : *node_->as_array()) {
      require(item.is_string(), requirement);
      values.push_back(item.as_string()->get());
    }
  }

 private:
  void require(bool holds, std::string_view requirement) const {
    if (!holds) fail(std::string{key()} + " must " + std::string{requirement});
  }

  [[nodiscard]] double number() const {
    if (const auto* whole = node_->as_integer()) return static_cast<double>(whole->get());
    const double value = node_->value_or(std::numeric_limits<double>::quiet_NaN());
    require(!std::isnan(value), "be a number");
    return value;
  }

  const toml::key* key_;
  const toml::node* node_;
};

template <class... Types>
using FieldOf = std::variant<Types ModeRules::*...>;

struct ModeKey {
  std::string_view name;
  FieldOf<bool, int, double, std::optional<double>, Duration, WindowRule, PartyRating,
          std::vector<std::string>>
      field;
};

constexpr auto mode_keys = std::to_array<ModeKey>({
    {"team_size", &ModeRules::team_size},
    {"team_count", &ModeRules::team_count},
    {"band_width", &ModeRules::band_width},
    {"base_window", &ModeRules::base_window},
    {"window_growth_per_second", &ModeRules::window_growth_per_second},
    {"max_window", &ModeRules::max_window},
    {"window_rule", &ModeRules::window_rule},
    {"allow_window_override", &ModeRules::allow_window_override},
    {"max_wait_seconds", &ModeRules::max_wait},
    {"priority_after_seconds", &ModeRules::priority_after},
    {"party_rating", &ModeRules::party_rating},
    {"casual_party_rating", &ModeRules::casual_party_rating},
    {"party_max_weight", &ModeRules::party_max_weight},
    {"party_max_spread", &ModeRules::party_max_spread},
    {"full_party_only_vs_full_party", &ModeRules::full_party_only_vs_full_party},
    {"same", &ModeRules::same},
});

ModeRules read_mode(const Setting& table, ModeRules mode) {
  for (const Setting& setting : table.table()) {
    const auto* const key = std::ranges::find(mode_keys, setting.key(), &ModeKey::name);
    if (key == mode_keys.end())
      setting.fail("unknown key " + quoted(setting.key()) + " for a mode");
    std::visit([&](auto field) { setting.read(mode.*field); }, key->field);
  }
  return mode;
}

Rules read_rules(const toml::table& file) {
  Rules rules;
  ModeRules defaults;
  std::vector<Setting> modes;
  for (const Setting& setting : Setting::in_file_order(file)) {
    if (setting.key() == "tick_seconds") {
      setting.read(rules.tick_interval);
    } else if (setting.key() == "defaults") {
      defaults = read_mode(setting, {});
    } else if (setting.key() == "modes") {
      modes = setting.table();
    } else {
      setting.fail("unknown key " + quoted(setting.key()) +
                   ": the top level has only tick_seconds, [defaults] and [modes.NAME]");
    }
  }
  for (const Setting& mode : modes) {
    rules.modes.push_back(read_mode(mode, defaults));
    rules.modes.back().name = mode.key();
  }
  return rules;
}

/// The line that gave the faulty value: in the mode, in the defaults, or else the mode's heading.
std::uint32_t line_of(const RulesError& error, const toml::table& file) {
  const auto mode = file["modes"][error.mode];
  for (const auto node : {mode[error.key], file["defaults"][error.key], mode, file[error.key]}) {
    if (node) return node.node()->source().begin.line;
  }
  return 1;
}

}  // namespace

Result<Rules, RulesError> parse_rules(std::string_view toml) {
  if (toml.size() > most_bytes) return RulesError{.message = "the rules are over 1 MiB", .line = 1};
  if (std::ranges::count(toml, '.') > most_dots) {
    return RulesError{.message = "the rules have over 10000 dots", .line = 1};
  }
  try {
    const toml::table file = toml::parse(toml);
    Rules rules = read_rules(file);
    std::optional<RulesError> error = validate(rules);
    if (!error) return rules;
    error->line = line_of(*error, file);
    return *error;
  } catch (const toml::parse_error& error) {
    return RulesError{.message = std::string{error.description()},
                      .line = error.source().begin.line};
  } catch (const Failure& failure) {
    return failure.error;
  }
}

}  // namespace muster
