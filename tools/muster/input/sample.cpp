#include "input/sample.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "input/interner.hpp"

namespace muster::cli {
namespace {

class Population {
 public:
  Population(const Rules& rules, std::size_t tickets)
      : rules_{rules}, seconds_between_{static_cast<double>(tickets) / 600} {}

  void arrive(Traffic& traffic) {
    now_ += to_duration(seconds_between_(random_));
    const std::size_t mode = random_() % rules_.modes.size();
    Arrival arrival{.time = now_,
                    .mode = mode,
                    .attributes = attributes_for(rules_.modes[mode]),
                    .first_player = traffic.players.size(),
                    .party_size = party_size_for(rules_.modes[mode])};
    if (gives_up_(random_)) arrival.cancel = now_ + to_duration(patience_seconds_(random_));

    const double rating = std::round(rating_(random_));
    for (std::size_t seat = 0; seat < arrival.party_size; ++seat) {
      const std::size_t number = traffic.players.size();
      const double below = seat == 0 ? 0 : static_cast<double>(random_() % 80);
      traffic.players.push_back({PlayerId{number}, rating - below});
      traffic.player_names.push_back(fmt::format("p{}", number + 1));
    }
    traffic.arrivals.push_back(arrival);
  }

  [[nodiscard]] auto attribute_values() && { return std::move(attributes_).values(); }

 private:
  static Duration to_duration(double seconds) {
    return std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{seconds});
  }

  std::size_t party_size_for(const ModeRules& mode) {
    return std::min(1 + extra_players_(random_), static_cast<std::size_t>(mode.team_size));
  }

  std::size_t attributes_for(const ModeRules& mode) {
    std::vector<std::string> values(mode.same.size());
    for (std::string& value : values) value = is_common_(random_) ? "common" : "rare";
    return attributes_(values);
  }

  const Rules& rules_;
  std::mt19937_64 random_{1};
  std::exponential_distribution<double> seconds_between_;
  std::normal_distribution<double> rating_{1500, 300};
  std::discrete_distribution<std::size_t> extra_players_{{70, 17, 7, 3, 3}};
  std::bernoulli_distribution is_common_{0.75};
  std::bernoulli_distribution gives_up_{0.05};
  std::uniform_real_distribution<double> patience_seconds_{0.5, 30};
  Interner<std::vector<std::string>> attributes_;
  Time now_;
};

}  // namespace

Traffic sample_traffic(const Rules& rules, std::size_t tickets) {
  Traffic traffic;
  for (const ModeRules& mode : rules.modes) traffic.mode_names.push_back(mode.name);
  Population population{rules, tickets};
  while (traffic.arrivals.size() < tickets) population.arrive(traffic);
  traffic.attribute_values = std::move(population).attribute_values();
  return traffic;
}

}  // namespace muster::cli
