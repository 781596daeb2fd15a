#include "support/model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <utility>

#include "support/host.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

// Ratings, windows and times are multiples of a power of two, so the model's doubles are exact.
ModeRules random_rules(std::pair<int, int> teams) {
  ModeRules rules = mode(teams.first, teams.second);
  rules.band_width = one_of({10, 25, 500});
  rules.base_window = one_of({100, 20, 0});
  rules.window_growth_per_second = one_of({20, 0, 4});
  if (one_in(3)) rules.max_window = rules.base_window + between(0, 60);
  rules.window_rule = one_in(3) ? WindowRule::oldest : WindowRule::mutual;
  rules.allow_window_override = one_in(3);
  rules.full_party_only_vs_full_party = one_in(5);
  rules.priority_after = one_of<Duration>({10s, 2s, 0s, 1000s});
  rules.max_wait = one_of<Duration>({180s, 12s});
  return rules;
}

/// Plays random traffic through a matchmaker, and holds each tick against the model.
class Trial {
 public:
  Trial(const ModeRules& rules, std::size_t most_waiting, std::function<std::size_t()> party_size)
      : rules_{rules},
        most_waiting_{most_waiting},
        party_size_{std::move(party_size)},
        model_{rules},
        host_{rules} {}

  void run() {
    for (int ticks = between(1, 10); ticks > 0; --ticks) {
      now_ += one_of<Duration>({1s, 500ms, 4s});
      const bool is_quiet = one_in(2) && !waiting_.empty();
      if (!is_quiet) submit();
      const bool was_due = !is_quiet || host_.matchmaker.next_due() <= now_;
      host_.transcript.clear();
      host_.matchmaker.tick(now_, host_);
      RC_ASSERT(was_due || host_.transcript.empty());
      check_tick();
    }
  }

 private:
  void submit() {
    if (!waiting_.empty() && one_in(3)) {
      const TicketId ticket = waiting_[between<std::size_t>(0, waiting_.size() - 1)].id;
      RC_ASSERT(host_.matchmaker.cancel(ticket).has_value());
      remove(ticket);
      cancelled_.push_back(ticket);
    }
    for (auto count = between<std::size_t>(0, most_waiting_ - waiting_.size()); count > 0;
         --count) {
      ModelTicket ticket{
          .queued_at = now_ - (one_in(3) ? between(0, 12) * 1s : 0s),
          .size = party_size_(),
          .rating = one_of({centres_.first, centres_.second}) + between(0, scatter_) / 4.0,
          .ranked = !one_in(12),
          .ignores_window = rules_.allow_window_override && one_in(5)};
      ticket.id = host_.party(std::vector(ticket.size, ticket.rating),
                              {.ranked = ticket.ranked,
                               .ignore_window = ticket.ignores_window,
                               .queued_at = ticket.queued_at});
      waiting_.push_back(ticket);
    }
    std::ranges::stable_sort(waiting_, {}, &ModelTicket::queued_at);
  }

  void check_tick() {
    games_.assign(host_.games.begin(), host_.games.end());
    host_.games.clear();
    check_overdue();
    check_within_bands();
    check_across_bands();
    check_failures();
  }

  // The pools of a mode are served one after the other, so a ticket's game is its pool's next.
  void check_overdue() {
    for (const ModelTicket& ticket : Group{waiting_}) {
      if (now_ - ticket.queued_at < rules_.priority_after || !is_waiting(ticket.id)) continue;
      const auto best = model_.best_match(waiting_, now_, ticket);
      if (!best) continue;
      bring_forward([&](const ModelTicket& other) { return pool_of(other) == pool_of(ticket); });
      RC_ASSERT(take_game().first == *best);
      RC_ASSERT_FALSE(is_waiting(ticket.id));
    }
  }

  void check_within_bands() {
    std::map<decltype(model_.band_of({})), Group> bands;
    for (const ModelTicket& ticket : waiting_) bands[model_.band_of(ticket)].push_back(ticket);
    for (auto& [key, band] : bands) {
      const auto is_in_band = [this, &key = key](const ModelTicket& ticket) {
        return model_.band_of(ticket) == key;
      };
      for (auto best = model_.best_match(band, now_); best && !std::get<bool>(*best);
           best = model_.best_match(band, now_)) {
        bring_forward(is_in_band);
        const auto [rank, group] = take_game();
        RC_ASSERT(rank == *best);
        RC_ASSERT(std::ranges::all_of(group, is_in_band));
        std::erase_if(band, [this](const ModelTicket& ticket) { return !is_waiting(ticket.id); });
      }
    }
  }

  void check_across_bands() {
    while (!games_.empty()) {
      const auto pool = pool_of(find(games_.front().teams.front().front().ticket));
      Group tickets = waiting_;
      std::erase_if(tickets, [&](const ModelTicket& ticket) { return pool_of(ticket) != pool; });
      const auto best = model_.best_match(tickets, now_);
      RC_ASSERT(best == take_game().first);
    }
    RC_ASSERT_FALSE(model_.best_match(waiting_, now_).has_value());
  }

  void check_failures() {
    std::map<TicketId, Code> expected;
    for (const TicketId ticket : std::exchange(cancelled_, {})) expected[ticket] = Code::cancelled;
    for (const ModelTicket& ticket : Group{waiting_}) {
      if (now_ - ticket.queued_at < rules_.max_wait) continue;
      expected[ticket.id] = Code::match_timeout;
      remove(ticket.id);
    }
    RC_ASSERT(host_.failed.size() == expected.size());
    for (const auto& failure : std::exchange(host_.failed, {})) {
      RC_ASSERT(expected.at(failure.ticket) == failure.code);
    }
    RC_ASSERT(host_.rejected.empty());
    RC_ASSERT(host_.matchmaker.counts().tickets == waiting_.size());
  }

  /// Makes the first game with such a ticket the next.
  void bring_forward(const std::function<bool(const ModelTicket&)>& matches) {
    const auto game = std::ranges::find_if(games_, [&](const Recorder::Game& each) {
      return matches(find(each.teams.front().front().ticket));
    });
    RC_ASSERT(game != games_.end());
    std::rotate(games_.begin(), game, game + 1);
  }

  /// Checks that the next game is valid and even, and takes its tickets out of the queue.
  std::pair<Model::Rank, Group> take_game() {
    RC_ASSERT_FALSE(games_.empty());
    std::vector<Group> teams;
    Model::Split split;
    Group all;
    for (const std::vector<Recorder::Seat>& seats : games_.front().teams) {
      teams.emplace_back();
      split.emplace_back();
      for (const Recorder::Seat& seat : seats) {
        all.push_back(teams.back().emplace_back(find(seat.ticket)));
        split.back().push_back(all.back().size);
        remove(seat.ticket);
      }
      RC_ASSERT(
          std::cmp_equal(std::reduce(split.back().begin(), split.back().end()), rules_.team_size));
    }
    games_.pop_front();

    RC_ASSERT(std::cmp_equal(teams.size(), rules_.team_count));
    RC_ASSERT(model_.may_meet(all, now_));
    if (teams.size() == 2 && rules_.team_size <= 6) {
      const double gap = std::abs(Model::rating_of(teams[0]) - Model::rating_of(teams[1]));
      RC_ASSERT(gap <= Model::least_gap(teams[0], teams[1]) + 1 + 1e-9);
    }
    return {model_.rank_of(split), all};
  }

  [[nodiscard]] std::pair<bool, bool> pool_of(const ModelTicket& ticket) const {
    return {ticket.ranked, std::get<3>(model_.band_of(ticket))};
  }
  [[nodiscard]] bool is_waiting(TicketId id) const {
    return std::ranges::count(waiting_, id, &ModelTicket::id) == 1;
  }
  [[nodiscard]] ModelTicket find(TicketId id) const {
    RC_ASSERT(is_waiting(id));
    return *std::ranges::find(waiting_, id, &ModelTicket::id);
  }
  void remove(TicketId id) {
    std::erase_if(waiting_, [id](const ModelTicket& ticket) { return ticket.id == id; });
  }

  const ModeRules rules_;
  const std::size_t most_waiting_;
  const std::function<std::size_t()> party_size_;
  const std::pair<int, int> centres_{between(-40, 0), between(0, 140)};
  const int scatter_ = one_of({40, 0, 200, 1600});
  Model model_;
  Host host_;
  Time now_;
  Group waiting_;  // Oldest first.
  std::vector<TicketId> cancelled_;
  std::deque<Recorder::Game> games_;
};

void run_with_any_parties(std::pair<int, int> teams) {
  const auto largest = between<std::size_t>(1, static_cast<std::size_t>(teams.first));
  Trial{random_rules(teams), 14, [&] { return between<std::size_t>(1, largest); }}.run();
}

RC_GTEST_PROP(Model, AgreesInModesWithAShapeTable, ()) {
  run_with_any_parties(one_of<std::pair<int, int>>(
      {{1, 2}, {2, 2}, {3, 2}, {4, 2}, {5, 2}, {6, 2}, {1, 4}, {2, 3}, {3, 3}, {4, 3}, {4, 1}}));
}

RC_GTEST_PROP(Model, AgreesInLargeModesWithSmallPools, ()) {
  run_with_any_parties(
      one_of<std::pair<int, int>>({{1, 13}, {4, 4}, {5, 3}, {7, 2}, {9, 3}, {12, 2}}));
}

// Sizes that cannot play by themselves pile up, in queues longer than a search looks at first.
RC_GTEST_PROP(Model, AgreesWhenQueuesGrowLong, ()) {
  const auto [common, rare] = one_of<std::pair<std::size_t, std::size_t>>({{3, 2}, {4, 1}, {2, 3}});
  const int rarity = between(3, 12);
  const auto size = [&, common = common, rare = rare] { return one_in(rarity) ? rare : common; };
  Trial{random_rules({5, 2}), common == 2 ? 18U : 32U, size}.run();
}

}  // namespace
}  // namespace muster::test
