#include "traffic/sample.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "muster/limits.hpp"
#include "server/config/names.hpp"
#include "traffic/interner.hpp"

namespace muster::cli {
namespace {

Duration to_duration(double seconds) {
  return std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{seconds});
}

/// The weight of each of `names`, which must include all of the mix's.
std::vector<double> weights_among(const std::vector<std::string>& names, const Mix& mix,
                                  std::string_view what) {
  std::vector<double> weights(names.size(), mix.names.empty() ? 1 : 0);
  for (std::size_t at = 0; at < mix.names.size(); ++at) {
    const auto name = std::ranges::find(names, net::spelt_as_in(names, mix.names[at]));
    if (name == names.end())
      throw InputError{fmt::format("the rules have no {} {}", what, in_quotes(mix.names[at]))};
    weights[static_cast<std::size_t>(name - names.begin())] += mix.weights[at];
  }
  return weights;
}

class Population {
 public:
  Population(const Recipe& recipe, Traffic& traffic)
      : recipe_{recipe},
        traffic_{traffic},
        rules_{traffic.vocabulary},
        mode_weights_{weights_among(traffic.mode_names, recipe.modes, "mode")},
        role_weights_{weights_among(rules_.roles, recipe.roles, "role")},
        random_{recipe.seed} {}

  void fill() {
    std::exponential_distribution seconds_between{recipe_.tickets_per_second};
    double seconds = seconds_between(random_);
    for (; traffic_.arrivals.size() < recipe_.tickets && to_duration(seconds) <= recipe_.time;
         seconds += seconds_between(random_))
      arrive(Time{to_duration(seconds)});
    traffic_.attribute_values = std::move(attributes_).values();
  }

 private:
  double between(double least, double most) {
    return std::uniform_real_distribution{least, most}(random_);
  }

  /// A position, by weight. If all are 0, the last.
  std::size_t draw(std::span<const double> weights) {
    double left = between(0, std::accumulate(weights.begin(), weights.end(), 0.0));
    std::size_t at = 0;
    while (at + 1 < weights.size() && (left -= weights[at]) >= 0) ++at;
    return at;
  }

  void arrive(Time now) {
    const std::size_t number = draw(mode_weights_);
    const Vocabulary::Mode& mode = rules_.modes[number];
    Arrival arrival{.time = now,
                    .mode = number,
                    .attributes = attributes_for(mode),
                    .first_player = traffic_.players.size(),
                    .party_size = party_size_for(mode)};
    if (between(0, 1) < recipe_.cancelling_share)
      arrival.cancel = now + to_duration(between(0.5, 30));

    const double rating = leaders_rating();
    const Extras shared = party_extras(mode);
    seats_.clear();
    for (std::size_t seat = 0; seat < arrival.party_size; ++seat) {
      const std::size_t player = traffic_.players.size();
      const double below = seat == 0 ? 0 : std::floor(between(0, 80));
      traffic_.players.push_back({PlayerId{player + 1}, std::max(rating - below, lowest_rating()),
                                  add_extras(mode, shared)});
      traffic_.player_names.push_back(fmt::format("p{}", player + 1));
    }
    traffic_.arrivals.push_back(arrival);
  }

  [[nodiscard]] double lowest_rating() const {
    const bool is_uniform = recipe_.ratings.kind == Recipe::Ratings::Kind::uniform;
    return is_uniform ? recipe_.ratings.first : -limits::rating;
  }

  double leaders_rating() {
    const auto [kind, first, second] = recipe_.ratings;
    const bool is_uniform = kind == Recipe::Ratings::Kind::uniform;
    const double rating =
        is_uniform ? between(first, second) : first + second * deviation_(random_);
    return std::clamp(std::round(rating), lowest_rating(), is_uniform ? second : limits::rating);
  }

  std::size_t party_size_for(const Vocabulary::Mode& mode) {
    const std::span all{recipe_.party_sizes};
    const std::span fitting = all.first(std::min(all.size(), mode.largest_team));
    if (std::ranges::max(fitting) == 0)
      throw InputError{"no party of that mix fits a team of " + in_quotes(mode.name)};
    return 1 + draw(fitting);
  }

  const std::string& value_of(const std::string& attribute) {
    const auto given = recipe_.attributes.find(attribute);
    const Mix& mix = given == recipe_.attributes.end() ? recipe_.other_attributes : given->second;
    return mix.names[draw(mix.weights)];
  }

  std::size_t attributes_for(const Vocabulary::Mode& mode) {
    std::vector<std::string> values;
    values.reserve(mode.ticket_attributes.size());
    for (const std::string& name : mode.ticket_attributes) values.push_back(value_of(name));
    return attributes_(values);
  }

  /// Friends live near one data centre, and have the same tastes.
  Extras party_extras(const Vocabulary::Mode& mode) {
    Extras extras;
    const std::size_t places = mode.uses_ping ? rules_.datacenters.size() : 0;
    const std::size_t home = places == 0 ? 0 : random_() % places;
    for (std::size_t place = 0; place < places; ++place) {
      const std::chrono::milliseconds ping{place == home ? 10 + random_() % 30
                                                         : 50 + random_() % 100};
      extras.pings.push_back({static_cast<DatacenterId>(place), ping});
    }
    for (const std::string& name : mode.player_attributes) {
      // A digit serves as a number, a list and a class alike.
      const std::string usual = name == "faction" ? "" : std::to_string(1 + random_() % 3);
      const std::string& value = recipe_.attributes.contains(name) ? value_of(name) : usual;
      if (!value.empty()) extras.attributes.push_back({name, value});
    }
    return extras;
  }

  std::size_t add_extras(const Vocabulary::Mode& mode, const Extras& shared) {
    if (mode.roles.empty() && mode.player_attributes.empty() && !mode.uses_ping &&
        !mode.uses_streaks)
      return 0;
    Extras& extras = traffic_.extras.emplace_back(shared);
    if (!mode.roles.empty()) extras.roles = roles_for(mode);
    if (mode.uses_streaks) extras.streak = static_cast<int>(random_() % 7) - 3;
    return traffic_.extras.size() - 1;
  }

  // One of the seats that the party has left, and for half of them a second choice.
  std::vector<RoleId> roles_for(const Vocabulary::Mode& mode) {
    std::vector<RoleId> ids;
    std::vector<double> all;
    for (const Role& role : mode.roles) {
      const auto id = static_cast<std::size_t>(std::ranges::find(rules_.roles, role.name) -
                                               rules_.roles.begin());
      ids.push_back(static_cast<RoleId>(id));
      // One that nobody asks for is still taken by a party that has no other seat.
      all.push_back(recipe_.roles.names.empty() ? role.seats : std::max(role_weights_[id], 1e-12));
    }
    seats_.resize(all.size());
    std::vector open = all;
    for (std::size_t role = 0; role < open.size(); ++role)
      open[role] *= 1 - static_cast<double>(seats_[role]) / mode.roles[role].seats;
    const std::size_t first = draw(open);
    ++seats_[first];
    const std::size_t second = draw(all);
    if (second == first || random_() % 2 == 0) return {ids[first]};
    return {ids[first], ids[second]};
  }

  const Recipe& recipe_;
  Traffic& traffic_;
  const Vocabulary& rules_;
  const std::vector<double> mode_weights_;
  const std::vector<double> role_weights_;
  std::mt19937_64 random_;
  std::normal_distribution<double> deviation_;
  Interner<std::vector<std::string>> attributes_;
  std::vector<int> seats_;  // That the party in hand has taken, by role.
};

}  // namespace

Recipe Recipe::sample(std::size_t tickets) {
  return {.tickets = tickets,
          .tickets_per_second = static_cast<double>(tickets) / 600,
          .other_attributes = {{"common", "rare"}, {3, 1}},
          .cancelling_share = 0.05};
}

Traffic make_up_traffic(Vocabulary vocabulary, const Recipe& recipe) {
  if (vocabulary.datacenters.empty() &&
      std::ranges::any_of(vocabulary.modes, &Vocabulary::Mode::uses_ping))
    vocabulary.datacenters = {"east", "west", "north"};
  const std::vector<std::string> known = vocabulary.attributes();
  for (const auto& [name, mix] : recipe.attributes) {
    if (std::ranges::count(known, name) == 0)
      throw InputError{"no rule uses the attribute " + in_quotes(name)};
  }
  Traffic traffic{.vocabulary = std::move(vocabulary), .player_names = {""}};  // Ids start at 1.
  for (const Vocabulary::Mode& mode : traffic.vocabulary.modes)
    traffic.mode_names.push_back(mode.name);
  Population{recipe, traffic}.fill();
  return traffic;
}

}  // namespace muster::cli
