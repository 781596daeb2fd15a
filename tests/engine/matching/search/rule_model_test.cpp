#include "support/rule_model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "support/host.hpp"
#include "support/property.hpp"
#include "support/random_rules.hpp"

namespace muster::test {
namespace {

constexpr std::size_t place_count = 3;
/// The model tries every subset, so it is shown at most so many tickets at a time.
constexpr std::size_t most_modelled = 14;

/// Plays random traffic through a matchmaker, and holds each tick against the model.
class RuleTrial {
 public:
  explicit RuleTrial(const ModeRules& rules, bool has_demands = false)
      : rules_{rules},
        has_demands_{has_demands},
        model_{rules, place_count,
               [&rules](Party ours, Party theirs) {
                 return rules.plugins.dimensions.empty() || gets_on_with(ours->id, theirs->id);
               }},
        host_{Rules{.modes = {rules}, .datacenters = {"x", "y", "z"}}} {}

  void run_small(std::size_t small_pool = most_modelled) {
    for (int ticks = between(1, 8); ticks > 0; --ticks) {
      now_ += one_of<Duration>({1s, 500ms, 4s});
      const bool is_quiet = one_in(2) && !waiting_.empty();
      for (auto count = is_quiet ? 0 : between<std::size_t>(0, small_pool - waiting_.size());
           count > 0; --count)
        submit(any_ticket());
      tick(is_quiet);
    }
    if (!waiting_.empty() && rules_.plugins.dimensions.empty() && is_eager())
      check_forecast(waiting_.back());
  }

  /// The tickets of a match arrive one by one, between crowds who suit nobody, at least for now.
  void run_crowded() {
    std::vector<FullTicket> planted = plant_match();
    for (int ticks_left = between(1, 6); ticks_left > 0; ticks_left -= planted.empty() ? 1 : 0) {
      now_ += one_of<Duration>({1s, 500ms, 4s});
      const std::size_t before = tickets_.size();
      if (before == 0 || one_in(6)) submit_crowd(between(20, 120));
      for (int count = between(0, 3); count > 0 && !planted.empty(); --count) {
        planted.back().queued_at = now_;
        watched_.push_back(submit(std::move(planted.back())));
        planted.pop_back();
      }
      if (one_in(4)) submit(any_ticket());
      tick(tickets_.size() == before);
    }
  }

 private:
  [[nodiscard]] bool is_eager() const { return rules_.strategy == Strategy::eager; }

  void tick(bool is_quiet) {
    const bool was_due = !is_quiet || host_.matchmaker.next_due() <= now_;
    host_.transcript.clear();
    if (one_in(4)) {
      const auto tickets = between<std::size_t>(1, 30);
      for (int parts = 0; !host_.matchmaker.tick_some(now_, host_, tickets); ++parts)
        RC_ASSERT(parts < 1000);
    } else {
      host_.matchmaker.tick(now_, host_);
    }
    RC_ASSERT(was_due || host_.transcript.empty());
    check_tick();
  }

  /// Tickets that fill the teams. Windows and ping limits may keep them apart until they relax.
  std::vector<FullTicket> plant_match() {
    std::vector<FullTicket> planted;
    const auto place = between<std::size_t>(0, place_count - 1);
    for (std::size_t team = 0; team < model_.team_count(); ++team) {
      std::vector<RoleId> seats;
      for (std::size_t role = 0; role < rules_.roles.size(); ++role)
        seats.insert(seats.end(), static_cast<std::size_t>(rules_.roles[role].seats),
                     static_cast<RoleId>(role));
      for (std::size_t free = model_.size_of_team(team); free > 0;) {
        FullTicket& ticket =
            planted.emplace_back(FullTicket{.input = "keys", .maps = {"a", one_of({"b", "c"})}});
        const double centre = between(0, scatter_) / 4.0;
        for (auto size = std::min(free, between<std::size_t>(1, 3)); size > 0; --size) {
          ModelPlayer& player = ticket.players.emplace_back(any_player(centre));
          player.pings = {{static_cast<DatacenterId>(place), one_of({20ms, 60ms, 64ms})}};
          --free;
          if (!seats.empty()) player.roles = {seats[free]};
        }
      }
    }
    return planted;
  }

  /// Solos who differ from any other ticket in one respect, which the rules may or may not mind.
  void submit_crowd(int count) {
    const FullTicket model = any_ticket();
    for (const int flaw = between(0, 4); count > 0; --count) {
      FullTicket ticket = model;
      const std::uint64_t number = host_.next_player++;
      ticket.players.resize(1);
      ModelPlayer& player = ticket.players.front();
      player.id = PlayerId{number};
      player.rating += static_cast<double>(number * 37 % 64) - 32;
      if (flaw == 0) ticket.input = std::to_string(number);
      if (flaw == 1) ticket.maps = {std::to_string(number)};
      if (flaw == 2) ticket.level = 100 * static_cast<int>(number);
      if (flaw == 3) player.pings = {{DatacenterId{0}, 5s}};
      if (flaw == 4 && !rules_.roles.empty()) player.roles = {RoleId{0}};
      submit(std::move(ticket));
    }
  }

  /// Those that the model can search: the watched ones first, and then some of the rest.
  [[nodiscard]] std::vector<Party> sample_of(std::vector<Party> tickets) const {
    if (tickets.size() <= most_modelled) return tickets;
    std::ranges::rotate(tickets, tickets.begin() + between<std::ptrdiff_t>(0, std::ssize(tickets)));
    std::ranges::stable_partition(
        tickets, [this](Party ticket) { return std::ranges::count(watched_, ticket) > 0; });
    tickets.resize(most_modelled);
    return tickets;
  }

  ModelPlayer any_player(double centre) {
    ModelPlayer player{.id = PlayerId{host_.next_player++},
                       .rating = centre - between(0, 8),
                       .streak = between(-3, 3),
                       .skill = one_in(8) ? std::nullopt : std::optional{between(1, 5)},
                       .kit = one_of<std::set<std::string>>(
                           {{"gun"}, {"medic"}, {"gun", "rope"}, {}, {"medic", "gun"}})};
    for (int wishes = rules_.roles.empty() ? 0 : between(0, 2); wishes > 0; --wishes) {
      const auto role = static_cast<RoleId>(between<std::size_t>(0, rules_.roles.size() - 1));
      if (std::ranges::count(player.roles, role) == 0) player.roles.push_back(role);
    }
    for (std::size_t place = 0; place < place_count && rules_.base_ping; ++place) {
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
    if (has_demands_ && one_in(4)) ticket.min_rating = between(-8, scatter_ / 8);
    if (has_demands_ && one_in(3)) ticket.max_level = between(2, 6);
    if (has_demands_ && one_in(3)) ticket.accept_input = "keys";
    const double centre = between(0, scatter_) / 4.0;
    for (int size = between(1, largest_party_); size > 0; --size)
      ticket.players.push_back(any_player(centre));
    return ticket;
  }

  Party submit(FullTicket new_ticket) {
    FullTicket& ticket = tickets_.emplace_back(std::move(new_ticket));
    ticket.id = host_.matchmaker.enqueue(ModelRequest{ticket}.request()).value();
    return waiting_.emplace_back(&ticket);
  }

  void check_tick() {
    for (const auto& rejection : std::exchange(host_.rejected, {})) {
      // Only a ticket that could never play is turned away.
      RC_ASSERT(model_.most_seats(sample_of(waiting_), now_ + 100s, find(rejection.ticket)) == 0U);
      remove(rejection.ticket);
    }
    std::ranges::stable_sort(waiting_, {}, &FullTicket::queued_at);
    if (is_eager() && waiting_.size() <= most_modelled) check_oldest_overdue();
    if (is_eager()) check_none_passed_over();
    for (const Recorder::Game& game : std::exchange(host_.games, {})) check_game(game);
    if (is_eager()) RC_ASSERT(model_.most_seats(sample_of(waiting_), now_) == 0U);
    for (const Party ticket : is_eager() ? std::vector<Party>{} : waiting_) {
      if (now_ - ticket->queued_at >= std::min(20 * *rules_.target_wait, rules_.max_wait))
        RC_ASSERT(model_.most_seats(waiting_, now_, ticket) == 0U);
    }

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
      RC_ASSERT(model_.seats_of(group) == seats || has_several_partial_matches());
      return;
    }
  }

  // Bots come before a short-handed match, and so do stricter sizes, even with fewer humans.
  [[nodiscard]] bool has_several_partial_matches() const {
    std::vector sizes{rules_.min_team_size};
    for (const Faction& faction : rules_.factions) sizes.push_back(faction.min_team_size);
    if (rules_.min_players) sizes.emplace_back(Limit{0, rules_.min_players_relaxation});
    std::erase(sizes, std::nullopt);
    return !sizes.empty() &&
           (rules_.bot_fill_after || sizes.front()->relaxation.by == WaitRule::shortest);
  }

  // An overdue ticket that still waits had no match among those whom no older ticket took.
  void check_none_passed_over() const {
    std::map<TicketId, std::size_t> place_in_line;
    for (const Party ticket : waiting_) place_in_line.emplace(ticket->id, place_in_line.size());
    std::map<TicketId, std::size_t> taken_by;
    for (const Recorder::Game& game : host_.games) {
      const std::vector<TicketId> tickets = game.tickets();
      const TicketId oldest =
          std::ranges::min(tickets, {}, [&](TicketId id) { return place_in_line.at(id); });
      for (const TicketId id : tickets) taken_by[id] = place_in_line.at(oldest);
    }
    for (const Party ticket : taken_by.empty() ? std::vector<Party>{} : sample_of(waiting_)) {
      if (now_ - ticket->queued_at < rules_.priority_after || taken_by.contains(ticket->id))
        continue;
      std::vector<Party> left = waiting_;
      std::erase_if(left, [&](Party other) {
        return taken_by.contains(other->id) && taken_by[other->id] < place_in_line[ticket->id];
      });
      RC_ASSERT(model_.most_seats(sample_of(left), now_, ticket) == 0U);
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
      RC_ASSERT(std::ranges::count(model_.best_datacenters(teams, now_), *game.datacenter) == 1);
    if (fill == RuleModel::Fill::complete && teams.size() == 2 && model_.seats_of(group) <= 12 &&
        rules_.team_mix.empty() && rules_.preferences.empty()) {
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
  const bool has_demands_;
  const int scatter_ = one_of({40, 0, 200, 800});
  const int largest_party_ = between(1, rules_.team_size);
  const bool has_grudges_ = !one_in(3);
  RuleModel model_;
  Host host_;
  Time now_;
  std::deque<FullTicket> tickets_;
  std::vector<Party> waiting_;
  std::vector<Party> watched_;
};

RC_GTEST_PROP(RuleMix, NeverMakesAnInvalidMatchAndMissesNoneInSmallPools, ()) {
  const ModeRules rules = any_mix_of_rules();
  RuleTrial{rules}.run_small();
}

RC_GTEST_PROP(RuleMix, DoesSoWithStepsTeamSizesBoundsAndDemandsToo, ()) {
  ModeRules rules = any_mix_of_rules();
  if (!one_in(3)) add_any_limits(rules);
  const bool has_bounds = !one_in(4);
  if (has_bounds) add_any_bounds(rules);
  RuleTrial{rules, one_in(2)}.run_small(has_bounds ? 10 : most_modelled);
}

RC_GTEST_PROP(RuleMix, APatientModeKeepsThemAllAndHoldsNoTicketPastItsLimit, ()) {
  ModeRules rules = any_mix_of_rules();
  if (one_in(2)) add_any_limits(rules);
  if (one_in(3)) add_any_bounds(rules);
  rules.strategy = Strategy::patient;
  rules.target_wait = one_of<Duration>({300ms, 2s, 30s});
  RuleTrial{rules, one_in(2)}.run_small(10);
}

RC_GTEST_PROP(RuleMix, MissesNoPlantedMatchInACrowdedRunningQueue, ()) {
  if (!one_in(3)) return;  // A case takes far longer than those above.
  ModeRules rules = any_mix_of_rules();
  if (one_in(2)) add_any_limits(rules);
  RC_PRE(rules.team_size * rules.team_count <= 12);
  rules.plugins = {};
  RuleTrial{rules}.run_crowded();
}

}  // namespace

}  // namespace muster::test
