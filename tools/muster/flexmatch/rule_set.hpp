#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flexmatch/document.hpp"
#include "muster/bounds.hpp"

namespace muster::cli::flexmatch {

struct PlayerAttribute {
  enum class Type : std::uint8_t { number, string, list, map };

  Type type{};
  const Json* default_value = nullptr;
};

struct TeamDefinition {
  std::string name;
  int max_players = 0;
  int quantity = 1;
  Limit min_players{};
};

enum class Side : std::uint8_t { upper, lower };

/// What the rules of a document refer to: its attributes, teams and expansions. Whatever cannot be
/// carried over exactly throws an InputError.
class RuleSet {
 public:
  /// The document must outlive it.
  explicit RuleSet(const Object& document);

  [[nodiscard]] const std::map<std::string, PlayerAttribute>& attributes() const {
    return attributes_;
  }
  [[nodiscard]] const std::vector<TeamDefinition>& teams() const { return teams_; }
  /// Those in a list such as "red, blue" or "*". `owner` is to blame for an unknown name.
  [[nodiscard]] std::vector<const TeamDefinition*> teams_in(const std::string& list,
                                                            const Object& owner) const;

  /// The number under `key` in a rule, if there is one, with the expansion that targets it.
  [[nodiscard]] std::optional<Limit> limit_of(const Object& rule, const std::string& key,
                                              Side side);
  /// After all rules have been read.
  void require_expansions_used() const;
  [[nodiscard]] Duration last_step() const { return last_step_; }

 private:
  /// "rules" or "teams", a name, and a key.
  using Target = std::tuple<std::string, std::string, std::string>;

  void read_attribute(const Object& attribute);
  void read_team(const Object& team);
  void read_expansion(const Object& expansion);
  void expand(Limit& limit, const Target& target, Side side);

  std::map<std::string, PlayerAttribute> attributes_;
  std::vector<TeamDefinition> teams_;
  std::map<Target, Object> expansions_;  // Those that no limit has taken yet.
  WaitRule clock_ = WaitRule::shortest;
  Duration last_step_{};
};

}  // namespace muster::cli::flexmatch
