#include "muster/rules.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "muster/limits.hpp"

namespace muster {
namespace {

/// Collects the first requirement that a mode fails.
class ModeCheck {
 public:
  explicit ModeCheck(const ModeRules& mode) : mode_{mode} {}

  void require(bool holds, const std::string& key, std::string_view requirement) {
    if (holds || error_) return;
    error_ = {
        .message = "mode \"" + mode_.name + "\": " + key + " must " + std::string{requirement},
        .mode = mode_.name,
        .key = key};
  }

  void require_points(double value, const std::string& key) {
    require(std::isfinite(value) && value >= 0, key, "be a finite number, 0 or more");
  }

  void require_duration(Duration value, const std::string& key) {
    require(value >= Duration::zero() && value <= limits::duration, key, "be from 0 to 1000000000");
  }

  [[nodiscard]] std::optional<RulesError> error() && { return std::move(error_); }

 private:
  const ModeRules& mode_;
  std::optional<RulesError> error_;
};

bool is_valid_name(const std::string& name) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  return !name.empty() && name.size() <= limits::name_bytes &&
         std::ranges::none_of(name, is_control);
}

void check_teams(const ModeRules& mode, ModeCheck& check) {
  check.require(mode.team_size >= 1, "team_size", "be at least 1");
  check.require(mode.team_count >= 1, "team_count", "be at least 1");
  check.require(std::cmp_less_equal(std::int64_t{mode.team_size} * mode.team_count, limits::seats),
                mode.team_size >= mode.team_count ? "team_size" : "team_count",
                "leave a match at most 1024 seats");
}

void check_windows(const ModeRules& mode, ModeCheck& check) {
  check.require(std::isfinite(mode.band_width) && mode.band_width >= 0.001, "band_width",
                "be a finite number, at least 0.001");
  check.require_points(mode.base_window, "base_window");
  check.require_points(mode.window_growth_per_second, "window_growth_per_second");
  check.require(mode.max_window.value_or(mode.base_window) >= mode.base_window, "max_window",
                "be at least base_window");
  check.require(mode.window_rule <= WindowRule::oldest, "window_rule", "be a WindowRule");
  check.require_duration(mode.max_wait, "max_wait_seconds");
  check.require_duration(mode.priority_after, "priority_after_seconds");
}

void check_parties(const ModeRules& mode, ModeCheck& check) {
  check.require(mode.party_rating <= PartyRating::weighted, "party_rating", "be a PartyRating");
  check.require(mode.casual_party_rating <= PartyRating::weighted, "casual_party_rating",
                "be a PartyRating");
  check.require(mode.party_max_weight >= 0 && mode.party_max_weight <= 1, "party_max_weight",
                "be from 0 to 1");
  check.require_points(mode.party_max_spread, "party_max_spread");
}

void check_attributes(const ModeRules& mode, ModeCheck& check) {
  check.require(mode.same.size() <= limits::attributes, "same", "name at most 16 attributes");
  if (mode.same.size() > limits::attributes) return;
  for (const std::string& name : mode.same) {
    check.require(is_valid_name(name), "same", "hold names of 1 to 64 printable bytes");
    check.require(std::ranges::count(mode.same, name) == 1, "same", "name each attribute once");
  }
}

std::optional<RulesError> validate(const ModeRules& mode, const Rules& rules) {
  if (!is_valid_name(mode.name)) {
    return RulesError{.message = "a mode's name must have 1 to 64 printable bytes",
                      .mode = mode.name};
  }
  if (std::ranges::count(rules.modes, mode.name, &ModeRules::name) > 1) {
    return RulesError{.message = "two modes are named \"" + mode.name + "\"", .mode = mode.name};
  }
  ModeCheck check{mode};
  check_teams(mode, check);
  check_windows(mode, check);
  check_parties(mode, check);
  check_attributes(mode, check);
  return std::move(check).error();
}

}  // namespace

Rules Rules::defaults() {
  const auto mode = [](std::string name, int team_size, int team_count) {
    return ModeRules{.name = std::move(name),
                     .team_size = team_size,
                     .team_count = team_count,
                     .same = {"region", "input"}};
  };
  return {.modes = {mode("1v1", 1, 2), mode("2v2", 2, 2), mode("3v3", 3, 2), mode("5v5", 5, 2),
                    mode("FFA4", 1, 4), mode("3T2", 2, 3)}};
}

std::optional<RulesError> validate(const Rules& rules) {
  if (rules.tick_interval < std::chrono::microseconds{1} ||
      rules.tick_interval > limits::duration) {
    return RulesError{.message = "tick_seconds must be from 0.000001 to 1000000000",
                      .key = "tick_seconds"};
  }
  if (rules.modes.empty() || rules.modes.size() > limits::modes) {
    return RulesError{.message = "the rules need 1 to 1024 modes, each a [modes.NAME] table",
                      .key = "modes"};
  }
  for (const ModeRules& mode : rules.modes) {
    if (auto error = validate(mode, rules)) return error;
  }
  return std::nullopt;
}

}  // namespace muster
