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
  Population(const Vocabulary& rules, std::size_t tickets)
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
    const std::size_t home =
        rules_.modes[mode].uses_ping ? random_() % rules_.datacenters.size() : 0;
    seats_.clear();
    if (!rules_.modes[mode].player_attributes.empty()) taste_ = random_();
    for (std::size_t seat = 0; seat < arrival.party_size; ++seat) {
      const std::size_t number = traffic.players.size();
      const double below = seat == 0 ? 0 : static_cast<double>(random_() % 80);
      traffic.players.push_back(
          {PlayerId{number}, rating - below, add_extras(rules_.modes[mode], home, traffic)});
      traffic.player_names.push_back(fmt::format("p{}", number + 1));
    }
    traffic.arrivals.push_back(arrival);
  }

  [[nodiscard]] auto attribute_values() && { return std::move(attributes_).values(); }

 private:
  static Duration to_duration(double seconds) {
    return std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{seconds});
  }

  std::size_t add_extras(const Vocabulary::Mode& mode, std::size_t home, Traffic& traffic) {
    if (mode.roles.empty() && mode.player_attributes.empty() && !mode.uses_ping &&
        !mode.uses_streaks)
      return 0;
    Extras& extras = traffic.extras.emplace_back();
    if (!mode.roles.empty()) extras.roles = roles_for(mode);
    for (std::size_t place = 0; mode.uses_ping && place < rules_.datacenters.size(); ++place) {
      const std::chrono::milliseconds ping{place == home ? 10 + random_() % 30
                                                         : 50 + random_() % 100};
      extras.pings.push_back({static_cast<DatacenterId>(place), ping});
    }
    // A digit serves as a number, a list and a class alike.
    for (const std::string& name : mode.player_attributes) {
      extras.attributes.push_back(
          name == "faction"
              ? ""
              : std::to_string(1 + (taste_ >> 4 * extras.attributes.size() % 64) % 3));
    }
    extras.streak = static_cast<int>(random_() % 7) - 3;
    return traffic.extras.size() - 1;
  }

  // One of the seats that the party has left, and for some a second choice.
  std::vector<RoleId> roles_for(const Vocabulary::Mode& mode) {
    const auto id_of = [this](const Role& role) {
      return static_cast<RoleId>(std::ranges::find(rules_.roles, role.name) - rules_.roles.begin());
    };
    if (seats_.empty()) {
      for (const Role& role : mode.roles)
        seats_.insert(seats_.end(), static_cast<std::size_t>(role.seats), id_of(role));
    }
    std::swap(seats_[random_() % seats_.size()], seats_.back());
    std::vector roles{seats_.back()};
    seats_.pop_back();
    const RoleId second = id_of(mode.roles[random_() % mode.roles.size()]);
    if (second != roles.front() && random_() % 2 == 0) roles.push_back(second);
    return roles;
  }

  std::size_t party_size_for(const Vocabulary::Mode& mode) {
    return std::min(1 + extra_players_(random_), mode.largest_team);
  }

  std::size_t attributes_for(const Vocabulary::Mode& mode) {
    std::vector<std::string> values(mode.ticket_attributes.size());
    for (std::string& value : values) value = is_common_(random_) ? "common" : "rare";
    return attributes_(values);
  }

  const Vocabulary& rules_;
  std::mt19937_64 random_{1};
  std::exponential_distribution<double> seconds_between_;
  std::normal_distribution<double> rating_{1500, 300};
  std::discrete_distribution<std::size_t> extra_players_{{70, 17, 7, 3, 3}};
  std::bernoulli_distribution is_common_{0.75};
  std::bernoulli_distribution gives_up_{0.05};
  std::uniform_real_distribution<double> patience_seconds_{0.5, 30};
  Interner<std::vector<std::string>> attributes_;
  std::vector<RoleId> seats_;
  std::uint64_t taste_ = 0;  // Shared by a party.
  Time now_;
};

}  // namespace

Traffic sample_traffic(Vocabulary vocabulary, std::size_t tickets) {
  if (vocabulary.datacenters.empty()) vocabulary.datacenters = {"east", "west", "north"};
  Traffic traffic{std::move(vocabulary)};
  for (const Vocabulary::Mode& mode : traffic.vocabulary.modes)
    traffic.mode_names.push_back(mode.name);
  Population population{traffic.vocabulary, tickets};
  while (traffic.arrivals.size() < tickets) population.arrive(traffic);
  traffic.attribute_values = std::move(population).attribute_values();
  return traffic;
}

}  // namespace muster::cli
