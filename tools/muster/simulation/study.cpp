#include "simulation/study.hpp"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_join.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "simulation/distribution.hpp"

namespace muster::cli {
namespace {

constexpr double most_rating_steps = 30;

/// Such as "needs tank" or "needs more players": one for all tickets that timed out for one reason.
std::string cause_of(const Explanation& why) {
  switch (why.cause) {
    case Explanation::Cause::alone:
      return "nobody else in its pool";
    case Explanation::Cause::players:
      return "needs more players";
    case Explanation::Cause::rule:
      return why.needs.empty() ? why.summary : "the rule on " + why.rule + " kept the others away";
    case Explanation::Cause::roles: {
      if (why.needs.empty() || why.needs.front().any_of.empty()) return "needs other roles";
      return "needs " + absl::StrJoin(why.needs.front().any_of, " or ");
    }
    default:
      return why.summary;
  }
}

std::optional<RoleId> first_choice(const Ticket& ticket, std::size_t player) {
  const std::span roles = ticket.player(player).roles;
  return roles.empty() ? std::nullopt : std::optional{roles.front()};
}

}  // namespace

Study::Study(const Traffic& traffic)
    : modes_(traffic.vocabulary.modes.size()), roles_{traffic.vocabulary.roles} {
  for (const Vocabulary::Mode& mode : traffic.vocabulary.modes)
    has_roles_.push_back(!mode.roles.empty());
  std::vector<double> ratings;
  ratings.reserve(traffic.players.size());
  for (const Person& person : traffic.players)
    ratings.push_back(std::clamp(person.rating, -limits::rating, limits::rating));
  if (ratings.empty()) return;
  Distribution distribution{std::move(ratings)};
  const double low = distribution.percentile(0.05);
  const double high = distribution.percentile(0.95);
  const double reach = std::max(high - low, 100.0);
  lowest_rating_ = std::max(distribution.percentile(0.001), low - reach);
  highest_rating_ = std::min(distribution.percentile(0.999), high + reach);
  // 1, 2 and 5 times a power of ten, in turn.
  rating_step_ = 0.1;
  for (int round = 0; (highest_rating_ - lowest_rating_) / rating_step_ > most_rating_steps;
       ++round)
    rating_step_ *= round % 3 == 1 ? 2.5 : 2;
}

double Study::step_of(double rating) const {
  const double shown = std::clamp(rating, lowest_rating_, highest_rating_);
  return (std::floor(shown / rating_step_) + 0.5) * rating_step_;
}

void Study::seated(const Match& match, bool is_backfill) {
  Mode& mode = of(match.mode);
  const double spread = range_of(match.tickets, &Ticket::rating);
  for (const Team& team : match.teams) {
    for (const Ticket& ticket : team.tickets) {
      const auto add_to = [&](Group& group) {
        group.waits_s.push_back(net::seconds_of(match.time - ticket.queued_at()));
        if (!is_backfill) group.spreads.push_back(spread);
      };
      const std::size_t players = ticket.players().size();
      add_to(mode.by_rating[step_of(ticket.rating())]);
      add_to(mode.by_party_size[players]);
      for (std::size_t player = 0; player < players && !team.roles.empty(); ++player)
        add_to(mode.by_role[first_choice(ticket, player)]);
    }
  }
}

void Study::timed_out(const Ticket& ticket, const Explanation& why) {
  Mode& mode = of(ticket.mode());
  ++mode.timeouts_by_cause[cause_of(why)];
  ++mode.by_rating[step_of(ticket.rating())].timed_out;
  ++mode.by_party_size[ticket.players().size()].timed_out;
  for (std::size_t player = 0; player < ticket.players().size(); ++player) {
    if (has_roles_[static_cast<std::size_t>(ticket.mode())])
      ++mode.by_role[first_choice(ticket, player)].timed_out;
  }
}

void Study::queue_changed(const QueueChanged& event) {
  auto& depths = of(event.mode).depths;
  if (!depths.empty() && depths.back().first == event.time) depths.pop_back();
  depths.emplace_back(event.time, event.counts.tickets);
}

}  // namespace muster::cli
