#include "load/pattern.hpp"

#include <fmt/format.h>

#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "muster/matchmaker.hpp"
#include "remote/connect.hpp"
#include "server/config/names.hpp"
#include "traffic/sample.hpp"
#include "traffic/submission.hpp"

namespace muster::cli {
namespace {

constexpr double usual_rating = 1500;

wire::Ticket on_the_wire(const TicketRequest& request, const Matchmaker& names) {
  wire::Ticket ticket;
  for (const Player& player : request.players) {
    wire::Player& added = ticket.players.emplace_back(wire::Player{.rating = player.rating});
    for (const RoleId role : player.roles) added.roles.emplace_back(names.name_of(role));
    for (const auto [datacenter, time] : player.pings)
      added.pings.push_back(
          {std::string{names.name_of(datacenter)}, static_cast<std::uint32_t>(time.count())});
  }
  for (const auto& [name, value, player] : request.attributes) {
    (player ? ticket.players[*player].attributes : ticket.wish.attributes)
        .push_back({std::string{name}, std::string{value}});
  }
  return ticket;
}

/// Runs made-up tickets until their first match.
class Trial final : public Listener {
 public:
  Trial(const Rules& rules, const Recipe& recipe)
      : matchmaker_{rules, {.threads = 1, .submitting_threads = 1}} {
    const Traffic traffic = make_up_traffic(Vocabulary{{&rules, 1}}, recipe);
    Submission submission;
    for (const Arrival& arrival : traffic.arrivals) {
      TicketRequest request = submission.of(traffic, arrival, 0);
      request.queued_at = Time{};
      if (tickets.empty()) tickets.push_back(on_the_wire(request, matchmaker_));
      std::ignore = matchmaker_.enqueue(request);
    }
    const Duration max_wait = rules.modes.front().max_wait;
    for (Duration now{}; !wait && now <= 2 * max_wait + std::chrono::seconds{1};
         now = 2 * now + std::chrono::seconds{1})
      matchmaker_.tick(Time{std::min(now, max_wait)}, *this);
  }

  std::vector<wire::Ticket> tickets;  ///< Those of the match, or else any one.
  std::optional<Duration> wait;       ///< Until the match.
  std::string obstacle;

 private:
  void on_match_found(const Match& match) override {
    if (std::exchange(wait, wait.value_or(match.time - Time{}))) return;
    tickets.clear();
    for (const Ticket& ticket : match.tickets)
      tickets.push_back(on_the_wire(SavedTicket{ticket}.request(), matchmaker_));
  }
  void on_rejected(const Rejected& event) override { obstacle = event.reason; }
  void on_match_failed(const MatchFailed& event) override {
    if (obstacle.empty() && event.explain) obstacle = event.explain().summary;
  }

  Matchmaker matchmaker_;
};

/// The values that the mode's bounds speak of are the likeliest to keep them.
std::map<std::string, Mix> values_near_bounds(const Rules& rules) {
  const std::vector<std::string> known = Vocabulary{{&rules, 1}}.attributes();
  std::map<std::string, Mix> values;
  for (const Bound& bound : rules.modes.front().bounds) {
    if (std::ranges::count(known, bound.measure.attribute) == 0) continue;
    std::vector<std::string>& names = values[bound.measure.attribute].names;
    names.insert(names.end(), bound.measure.items.begin(), bound.measure.items.end());
    const auto* const reference = std::get_if<double>(&bound.reference);
    for (const std::optional<Limit>& limit : {bound.at_least, bound.at_most}) {
      for (const double off : {-1.0, 0.0, 1.0}) {
        if (limit && bound.measure.items.empty())
          names.push_back(
              fmt::to_string(limit->start + off + (reference != nullptr ? *reference : 0)));
      }
    }
    names.emplace_back("1");
  }
  for (auto& [name, mix] : values) mix.weights.assign(mix.names.size(), 1);
  return values;
}

/// The simplest first.
std::vector<Recipe> recipes_for(const Rules& rules) {
  const Recipe parties{.tickets = 2 * limits::seats,
                       .ratings = {Recipe::Ratings::Kind::uniform, usual_rating, usual_rating}};
  std::vector recipes{parties, parties};
  recipes.front().party_sizes = {1};
  recipes.back().party_sizes.assign(limits::party_size, 1);
  for (std::size_t at = 0; at < 2 && !rules.modes.front().bounds.empty(); ++at) {
    Recipe near_bounds = recipes[at];
    near_bounds.attributes = values_near_bounds(rules);
    recipes.push_back(std::move(near_bounds));
  }
  return recipes;
}

std::vector<wire::Ticket> soonest_match(const Rules& rules) {
  std::vector<wire::Ticket> best;
  std::string obstacle;
  Duration best_wait = Duration::max();
  for (const Recipe& recipe : recipes_for(rules)) {
    Trial trial{rules, recipe};
    if (obstacle.empty()) obstacle = trial.obstacle;
    if (best.empty() || trial.wait.value_or(Duration::max()) < best_wait) {
      best = std::move(trial.tickets);
      best_wait = trial.wait.value_or(Duration::max());
    }
    if (best_wait == Duration{}) break;
  }
  if (best_wait == Duration::max())
    fmt::print(stderr, "muster: no tickets that it can make up match under these rules: {}\n",
               printable(obstacle));
  return best;
}

}  // namespace

Pattern find_pattern(Client& client, const std::optional<std::string>& mode) {
  // A server of an earlier release does not tell its rules.
  const Reply<wire::RulesText> told = client.call(wire::GetRules{});
  Rules rules = !told && told.error().code == Code::unknown_request ? Rules{} : rules_of(client);
  const bool has_duels = std::ranges::count(rules.modes, "1v1", &ModeRules::name) > 0;
  const std::string modes =
      mode.value_or(has_duels || rules.modes.empty() ? "1v1" : rules.modes.front().name);
  const std::string first =
      net::spelt_as_in(rules.modes, modes.substr(0, modes.find('|')), &ModeRules::name);
  std::erase_if(rules.modes, [&](const ModeRules& each) { return each.name != first; });

  Pattern pattern{{2, {.players = {{.rating = usual_rating}}}}, true, "region"};
  if (!rules.modes.empty()) {
    ModeRules& own = rules.modes.front();
    own.strategy = Strategy::eager;
    own.target_wait.reset();
    rules.warm_pool = {};
    pattern = {soonest_match(rules), own.bounds.empty(), own.same.empty() ? "" : own.same.front()};
  }
  for (wire::Ticket& ticket : pattern.tickets) ticket.wish.mode = modes;
  return pattern;
}

void print_why_waiting(Client& client, PlayerId player) {
  const Reply<wire::Explanation> why = client.call(wire::Explain{player});
  if (why)
    fmt::print(stderr, "muster: some tickets were not matched. One {}\n",
               printable(net::in_words(*why).front()));
}

}  // namespace muster::cli
