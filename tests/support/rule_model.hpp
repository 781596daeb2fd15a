#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/model_ticket.hpp"

namespace muster::test {

[[nodiscard]] inline bool is_fine_team(std::uint64_t sum_of_ticket_ids) {
  return sum_of_ticket_ids % 5 != 0;
}

/// Every rule of one mode, written out plainly, with a search that tries every subset and every
/// split. It shares no code with the engine. Plug-ins are stood in for by `accepts`, and any team
/// rule by `is_fine_team`. Tickets with one id are never in one match.
class RuleModel {
 public:
  enum class Fill : std::uint8_t { complete, bots, short_handed };

  RuleModel(ModeRules rules, std::size_t datacenters, std::function<bool(Party, Party)> accepts);

  /// How `teams` are a valid match at `now`, if they are.
  [[nodiscard]] std::optional<Fill> judge(const Teams& teams, Time now) const;
  /// The most seats that humans take in a match from `waiting`, which holds `anchor` if that is
  /// set.
  [[nodiscard]] std::size_t most_seats(const std::vector<Party>& waiting, Time now,
                                       Party anchor = nullptr) const;

  /// Those with the lowest worst ping, among the data centres where the teams may play.
  [[nodiscard]] std::vector<DatacenterId> best_datacenters(const Teams& teams, Time now) const;
  /// The most players of one team who can have their first choice of role. -1 if they do not fit.
  [[nodiscard]] int most_first_choices(const std::vector<Party>& team) const;
  /// The least gap between two teams with the shapes of these, among the valid splits.
  [[nodiscard]] double least_gap(const Teams& teams, Time now) const;
  [[nodiscard]] double rating_of(const std::vector<Party>& team) const;
  [[nodiscard]] double rating_of(Party ticket) const;
  [[nodiscard]] std::size_t seats_of(const std::vector<Party>& group) const;
  [[nodiscard]] std::size_t team_count() const { return sizes_.size(); }
  [[nodiscard]] std::size_t size_of_team(std::size_t team) const { return sizes_[team]; }

 private:
  [[nodiscard]] bool is_near_its_best(Party ticket, DatacenterId place, Time now) const;
  [[nodiscard]] bool may_meet(const std::vector<Party>& group, Time now) const;
  [[nodiscard]] bool accepts(Party ours, Party theirs, const std::vector<Party>& group,
                             Time now) const;
  [[nodiscard]] static bool holds(const DimensionRule& rule, Party ours, Party theirs,
                                  const std::vector<Party>& group, Time now);
  [[nodiscard]] bool may_be_seated(const Teams& teams, Time now) const;
  [[nodiscard]] std::optional<Fill> fill_of(const Teams& teams, Time now) const;
  [[nodiscard]] bool has_listed_shape(const Teams& teams, Duration wait) const;
  [[nodiscard]] bool can_split(const std::vector<Party>& group, std::size_t from, Teams& teams,
                               Time now) const;
  [[nodiscard]] double window_of(Party ticket, const std::vector<Party>& group, Time now) const;
  [[nodiscard]] std::vector<DatacenterId> reached_by(const std::vector<Party>& group,
                                                     Time now) const;
  [[nodiscard]] std::vector<DatacenterId> places_for(const Teams& teams, Time now) const;
  [[nodiscard]] bool keeps_team_gap(const Teams& teams, Time now) const;
  [[nodiscard]] bool may_start_short_handed(const Teams& teams, bool has_sides, Time now) const;
  [[nodiscard]] bool has_least_team_size() const;
  /// Whether an older ticket can mend a rule between two others.
  [[nodiscard]] bool relaxes_by_longest_wait() const;

  ModeRules rules_;
  std::size_t datacenters_;
  std::function<bool(Party, Party)> accepts_;
  // By team.
  std::vector<std::size_t> sizes_;
  std::vector<std::size_t> factions_;
};

}  // namespace muster::test
