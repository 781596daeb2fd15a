#include "support/rule_model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "muster/plugins.hpp"
#include "support/host.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

constexpr std::size_t places = 3;

/// An arbitrary and one-sided dislike.
bool gets_on_with(TicketId ours, TicketId theirs) {
  return (3 * static_cast<std::uint64_t>(ours) + 5 * static_cast<std::uint64_t>(theirs)) % 11 != 0;
}

struct Fussy final : Dimension {
  [[nodiscard]] std::string_view name() const override { return "fussy"; }
  [[nodiscard]] Selection accept(const Candidate& ticket,
                                 std::span<const Candidate> candidates) const override {
    Selection accepted;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (gets_on_with(ticket.ticket.id(), candidates[at].ticket.id())) accepted.push_back(at);
    }
    return accepted;
  }
};

std::optional<Duration> any_relaxation() {
  return one_of<std::optional<Duration>>({std::nullopt, 3s, 8s});
}

void choose_teams(ModeRules& rules) {
  std::tie(rules.team_size, rules.team_count) =
      one_of<std::pair<int, int>>({{1, 2}, {2, 2}, {3, 2}, {5, 2}, {1, 4}, {2, 3}, {7, 2}});
  if (one_in(10)) {
    rules.factions = {{"monster", 1}, {"hunters", 4}};
    rules.team_size = 4;
    return;
  }
  if (rules.team_size <= 3 && one_in(5)) rules.factions = {{"red", {}, between(1, 2)}, {"blue"}};
  rules.allow_no_fill = one_in(5);
  rules.full_party_only_vs_full_party = one_in(10);
  if (rules.team_size == 2 && one_in(2)) rules.roles = {{"a", 1}, {"b", 1}};
  if (rules.team_size > 2 && one_in(2))
    rules.roles = {{"a", 1}, {"b", 1}, {"c", rules.team_size - 2}};
  if (rules.team_size == 3 && rules.factions.empty() && one_in(3)) {
    rules.shapes = {{{{3}, {3}}},
                    {{{3}, {2, 1}}, 4s},
                    {{{2, 1}, {2, 1}}},
                    {{{1, 1, 1}, {1, 1, 1}}, one_of({0s, 6s})}};
  }
}

// Ratings, windows and times are multiples of a power of two, so the model's doubles are exact.
ModeRules any_mix_of_rules() {
  using enum DimensionRule::Kind;
  ModeRules rules{.name = "mix", .recent_opponent_time = 6s};
  choose_teams(rules);
  rules.base_window = one_of({100, 20});
  rules.window_growth_per_second = one_of({20, 0, 4});
  rules.window_rule = one_in(5) ? WindowRule::oldest : WindowRule::mutual;
  rules.allow_window_override = one_in(5);
  rules.priority_after = one_of<Duration>({10s, 2s, 1000s});
  rules.max_wait = one_of<Duration>({180s, 14s});
  if (one_in(3)) {
    rules.base_ping = 60;
    rules.ping_growth_per_second = one_of({0, 4});
    if (one_in(2)) rules.max_ping = 80;
  }
  if (one_in(6)) rules.dimensions.push_back({equal, "input", 0, 0, any_relaxation()});
  if (one_in(6)) rules.dimensions.push_back({shared_item, "maps", 0, 0, any_relaxation()});
  if (one_in(6))
    rules.dimensions.push_back({distance, "level", 3, one_of({0.0, 0.5}), any_relaxation()});
  if (one_in(8)) rules.dimensions.push_back({solos_apart, "", 0, 0, any_relaxation()});
  if (one_in(8)) rules.plugins.dimensions.push_back(std::make_shared<Fussy>());
  if (one_in(6)) rules.streak_shift = 40;
  if (one_in(6)) rules.balance_on = BalanceOn::players;
  if (one_in(8)) rules.team_mix = "input";
  if (one_in(4)) rules.bot_fill_after = one_of({5s, 12s});
  rules.bot_fill_require_human_each_side = !one_in(4);
  if (one_in(6)) rules.min_players = std::max(2, rules.team_size);
  rules.short_handed_after = 7s;
  return rules;
}

/// Plays random traffic through a matchmaker, and holds each tick against the model.
class RuleTrial {
 public:
  explicit RuleTrial(const ModeRules& rules)
      : rules_{rules},
        model_{rules, places,
               [&rules](Party ours, Party theirs) {
                 return rules.plugins.dimensions.empty() || gets_on_with(ours->id, theirs->id);
               }},
        host_{Rules{.modes = {rules}, .datacenters = {"x", "y", "z"}}} {}

  void run() {
    for (int ticks = between(1, 8); ticks > 0; --ticks) {
      now_ += one_of<Duration>({1s, 500ms, 4s});
      const bool is_quiet = one_in(2) && !waiting_.empty();
      for (auto count = is_quiet ? 0 : between<std::size_t>(0, 14 - waiting_.size()); count > 0;
           --count)
        submit();
      const bool was_due = !is_quiet || host_.matchmaker.next_due() <= now_;
      host_.transcript.clear();
      host_.matchmaker.tick(now_, host_);
      RC_ASSERT(was_due || host_.transcript.empty());
      check_tick();
    }
    if (!waiting_.empty() && rules_.plugins.dimensions.empty()) check_forecast(waiting_.back());
  }

 private:
  ModelPlayer any_player(double centre) {
    ModelPlayer player{.id = PlayerId{host_.next_player++},
                       .rating = centre - between(0, 8),
                       .streak = between(-3, 3)};
    for (int wishes = rules_.roles.empty() ? 0 : between(0, 2); wishes > 0; --wishes) {
      const auto role = static_cast<RoleId>(between<std::size_t>(0, rules_.roles.size() - 1));
      if (std::ranges::count(player.roles, role) == 0) player.roles.push_back(role);
    }
    for (std::size_t place = 0; place < places && rules_.base_ping; ++place) {
      if (!one_in(12))
        player.pings.push_back({static_cast<DatacenterId>(place),
                                std::chrono::milliseconds{one_of({20, 40, 60, 61, 50, 90})}});
    }
    return player;
  }

  FullTicket any_ticket() {
    FullTicket ticket{
        .queued_at = now_ - (one_in(3) ? between(0, 12) * 1s : 0s),
        .input = one_in(4) ? "pad" : "keys",
        .maps = one_of<std::set<std::string>>({{}, {"a", "b"}, {"b", "c"}, {"a", "c"}, {"a"}}),
        .level = between(0, 6),
        .ignores_window = rules_.allow_window_override && one_in(5),
        .no_fill = rules_.allow_no_fill && one_in(5)};
    if (!rules_.factions.empty() && one_in(2))
      ticket.faction = rules_.factions[between<std::size_t>(0, 1)].name;
    for (auto* list : {&ticket.recent, &ticket.blocked}) {
      while (has_grudges_ && one_in(list == &ticket.recent ? 3 : 6))
        list->push_back(PlayerId{between<std::uint64_t>(0, host_.next_player - 1)});
    }
    const double centre = between(0, scatter_) / 4.0;
    for (int size = between(1, largest_party_); size > 0; --size)
      ticket.players.push_back(any_player(centre));
    return ticket;
  }

  void submit() {
    FullTicket& ticket = tickets_.emplace_back(any_ticket());
    std::vector<Player> players;
    players.reserve(ticket.players.size());
    for (const ModelPlayer& player : ticket.players) {
      players.push_back({.id = player.id,
                         .rating = player.rating,
                         .roles = player.roles,
                         .pings = player.pings,
                         .streak = player.streak});
    }
    std::string maps;
    for (const std::string& map : ticket.maps) maps += map + "|";
    const std::string level = std::to_string(ticket.level);
    const std::vector<Attribute> attributes{
        {"input", ticket.input}, {"maps", maps}, {"level", level}, {"faction", ticket.faction}};
    ticket.id = host_.matchmaker
                    .enqueue({.players = players,
                              .attributes = attributes,
                              .ignore_window = ticket.ignores_window,
                              .queued_at = ticket.queued_at,
                              .recent = ticket.recent,
                              .blocked = ticket.blocked,
                              .no_fill = ticket.no_fill})
                    .value();
    waiting_.push_back(&ticket);
  }

  void check_tick() {
    for (const auto& rejection : std::exchange(host_.rejected, {})) {
      // Only a ticket that could never play is turned away.
      RC_ASSERT(model_.most_seats(waiting_, now_ + 100s, find(rejection.ticket)) == 0U);
      remove(rejection.ticket);
    }
    std::ranges::stable_sort(waiting_, {}, &FullTicket::queued_at);
    check_oldest_overdue();
    for (const Recorder::Game& game : std::exchange(host_.games, {})) check_game(game);
    RC_ASSERT(model_.most_seats(waiting_, now_) == 0U);

    const auto timed_out = std::erase_if(
        waiting_, [this](Party ticket) { return now_ - ticket->queued_at >= rules_.max_wait; });
    RC_ASSERT(std::exchange(host_.failed, {}).size() == timed_out);
    RC_ASSERT(host_.matchmaker.counts().tickets == waiting_.size());
    RC_ASSERT(host_.plugin_faults.empty());
  }

  // The oldest ticket that can be matched is, with as many humans as can be had.
  void check_oldest_overdue() {
    for (const Party ticket : waiting_) {
      if (now_ - ticket->queued_at < rules_.priority_after) return;
      const std::size_t seats = model_.most_seats(waiting_, now_, ticket);
      if (seats == 0) continue;
      const auto game = std::ranges::find_if(host_.games, [&](const auto& each) {
        return each.team_of(ticket->id) < each.teams.size();
      });
      RC_ASSERT(game != host_.games.end());
      std::vector<Party> group;
      for (const TicketId id : game->tickets()) group.push_back(find(id));
      // Bots come before a short-handed match, even one with more humans.
      RC_ASSERT(model_.seats_of(group) == seats || (rules_.bot_fill_after && rules_.min_players));
      return;
    }
  }

  void check_game(const Recorder::Game& game) {
    Teams teams;
    std::vector<Party> group;
    for (const auto& seats : game.teams) {
      teams.emplace_back();
      for (const Recorder::Seat& seat : seats)
        group.push_back(teams.back().emplace_back(find(seat.ticket)));
    }
    const std::optional<RuleModel::Fill> fill = model_.judge(teams, now_);
    RC_ASSERT(fill.has_value());
    for (std::size_t team = 0; team < teams.size(); ++team) {
      const std::size_t empty_seats = model_.size_of_team(team) - model_.seats_of(teams[team]);
      RC_ASSERT(game.bots[team].size() == (fill == RuleModel::Fill::bots ? empty_seats : 0));
      if (!teams[team].empty())
        RC_ASSERT(std::abs(game.ratings[team] - model_.rating_of(teams[team])) < 1e-6);
      if (!rules_.roles.empty()) check_roles(game, team, teams[team]);
    }
    RC_ASSERT(game.datacenter.has_value() == rules_.base_ping.has_value());
    if (game.datacenter)
      RC_ASSERT(std::ranges::count(model_.best_datacenters(group, now_), *game.datacenter) == 1);
    if (fill == RuleModel::Fill::complete && teams.size() == 2 && model_.seats_of(group) <= 12 &&
        rules_.team_mix.empty()) {
      RC_ASSERT(std::abs(game.ratings[0] - game.ratings[1]) <=
                model_.least_gap(teams, now_) + 1 + 1e-9);
    }
    for (const Party ticket : group) remove(ticket->id);
  }

  void check_roles(const Recorder::Game& game, std::size_t team,
                   const std::vector<Party>& parties) {
    std::vector<Role> seats = rules_.roles;
    int first_choices = 0;
    for (const Recorder::Seat& seat : game.teams[team]) {
      for (std::size_t at = 0; const ModelPlayer& player : find(seat.ticket)->players) {
        const RoleId role = seat.roles.at(at++);
        RC_ASSERT(player.roles.empty() || std::ranges::count(player.roles, role) == 1);
        RC_ASSERT(seats.at(static_cast<std::size_t>(role)).seats-- > 0);
        first_choices += player.roles.empty() || player.roles.front() == role ? 1 : 0;
      }
    }
    for (const Bot& bot : game.bots[team])
      RC_ASSERT(seats.at(static_cast<std::size_t>(bot.role.value())).seats-- > 0);
    RC_ASSERT(first_choices == model_.most_first_choices(parties));
  }

  void check_forecast(Party ticket) {
    const auto has_match_at = [&](Time time) {
      std::vector<Party> left = waiting_;
      std::erase_if(left, [&](Party other) { return other->queued_at + rules_.max_wait < time; });
      return model_.most_seats(left, time, ticket) > 0;
    };
    const std::optional<Duration> matches_in =
        host_.matchmaker.explain(ticket->players.front().id).value().matches_in;
    if (!matches_in) {
      RC_ASSERT_FALSE(has_match_at(ticket->queued_at + rules_.max_wait));
      return;
    }
    // Windows are kept to a thousandth of a point, and the model's are not.
    RC_ASSERT(has_match_at(now_ + *matches_in) || has_match_at(now_ + *matches_in + 1ms));
    RC_ASSERT_FALSE(has_match_at(now_ + *matches_in - 1ms));
  }

  [[nodiscard]] Party find(TicketId id) const {
    const auto ticket = std::ranges::find(waiting_, id, &FullTicket::id);
    RC_ASSERT(ticket != waiting_.end());
    return *ticket;
  }
  void remove(TicketId id) { std::erase(waiting_, find(id)); }

  const ModeRules& rules_;
  const int scatter_ = one_of({40, 0, 200, 800});
  const int largest_party_ = between(1, rules_.team_size);
  const bool has_grudges_ = !one_in(3);
  RuleModel model_;
  Host host_;
  Time now_;
  std::deque<FullTicket> tickets_;
  std::vector<Party> waiting_;
};

RC_GTEST_PROP(RuleMix, NeverMakesAnInvalidMatchAndMissesNoneInSmallPools, ()) {
  const ModeRules rules = any_mix_of_rules();
  RuleTrial{rules}.run();
}

}  // namespace

}  // namespace muster::test
