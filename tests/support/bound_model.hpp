#pragma once

#include <optional>
#include <span>
#include <vector>

#include "support/model_ticket.hpp"

namespace muster::test {

/// What a limit is for `ticket` in `group`. `sign` is 1 for an upper limit, and -1 for a lower one.
[[nodiscard]] double limit_for(const Limit& limit, int sign, WaitRule usual, Party ticket,
                               const std::vector<Party>& group, Time now);

/// What each player of the ticket counts with, but for those who are left out. It can read
/// "rating", "ping", "level" and "skill".
[[nodiscard]] std::vector<double> numbers_of(Party ticket, const std::string& attribute,
                                             const AttributeReading& reading,
                                             DatacenterId place = {});

/// A mode's `bounds`, written out plainly. A player has a role only if they list no other.
class BoundModel {
 public:
  BoundModel(const ModeRules& rules, std::span<const std::size_t> factions, const Teams& teams,
             DatacenterId place, Time now)
      : rules_{rules}, factions_{factions}, teams_{teams}, place_{place}, now_{now} {}

  [[nodiscard]] bool all_hold() const;

 private:
  using Items = std::set<std::string>;
  struct Value {
    double number = 0;
    Items items{};
  };

  [[nodiscard]] bool holds(const Bound& bound) const;
  [[nodiscard]] bool group_holds(const Bound& bound) const;
  [[nodiscard]] std::vector<Value> values_of(const Measure& measure, Party ticket,
                                             const std::optional<Items>& among) const;
  /// One list for the match, or one for each team.
  [[nodiscard]] std::vector<std::vector<Value>> lists_of(const Measure& measure,
                                                         const std::optional<Items>& among) const;
  [[nodiscard]] std::vector<double> take(const Measure& measure,
                                         const std::optional<Items>& among = {}) const;
  [[nodiscard]] static std::optional<double> statistic_of(Statistic statistic,
                                                          const std::vector<Value>& values);
  [[nodiscard]] static Items items_of(Statistic statistic, const std::vector<Value>& values);

  const ModeRules& rules_;
  std::span<const std::size_t> factions_;  // By team.
  const Teams& teams_;
  DatacenterId place_;
  Time now_;
};

}  // namespace muster::test
