#include "load/sender.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <type_traits>

#include "base/platform/clocks.hpp"

namespace muster::cli {
namespace {

/// What is added to the ratings of one copy of the pattern. Any sender finds the same.
double move_of_copy(std::uint64_t copy) {
  static const std::vector<double> moves = [] {
    std::mt19937_64 random;
    std::normal_distribution<double> normal{0, 300};
    std::vector<double> all(std::size_t{1} << 14U);
    for (double& move : all) move = std::round(normal(random));
    return all;
  }();
  return moves[copy % moves.size()];
}

}  // namespace

Sender::Sender(const LoadArguments& arguments, const Pattern& pattern, const std::string& run_name,
               std::size_t number, Tally& tally)
    : arguments_{arguments},
      pattern_{pattern},
      tally_{tally},
      client_{connect(arguments.remote)},
      next_ticket_{number * arguments.batch} {
  value_of(client_.call(wire::Subscribe{
      .name = run_name,
      .is_shared = true,
      .kinds = {wire::kind_of<wire::Match>(), wire::kind_of<wire::TicketEnded>()}}));
}

void Sender::run(Time start, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds longest_wait{10};
  while (!stop.stop_requested()) {
    const Time now = net::steady_now();
    if (const Time due = next_due(start); due <= now) send(arguments_.rate > 0 ? due : now);
    std::uint64_t endings = 0;
    handle_events(client_, std::min<Duration>(next_due(start) - now, longest_wait),
                  [&]<class Body>(const Body& event) {
                    if constexpr (std::is_same_v<Body, wire::Match>) hear(event, endings);
                    if constexpr (std::is_same_v<Body, wire::TicketEnded>) hear(event, endings);
                  });
    ended += endings;
    collect();
  }
}

Time Sender::next_due(Time start) const {
  const std::size_t most_unanswered = arguments_.rate > 0 ? 65536 : 32;
  if (next_ticket_ >= arguments_.tickets || unanswered_.size() == most_unanswered)
    return Time::max();
  if (arguments_.rate == 0) return start;
  const std::chrono::duration<double> after{static_cast<double>(next_ticket_) / arguments_.rate};
  return start + std::chrono::duration_cast<Duration>(after);
}

void Sender::send(Time due) {
  const std::vector<wire::Ticket>& pattern = pattern_.tickets;
  const std::size_t size = std::min(arguments_.batch, arguments_.tickets - next_ticket_);
  if (std::exchange(request_begins_at_, next_ticket_ % pattern.size()) !=
      next_ticket_ % pattern.size())
    request_.tickets.clear();
  while (request_.tickets.size() < size)
    request_.tickets
        .emplace_back(pattern[(next_ticket_ + request_.tickets.size()) % pattern.size()])
        .key = key_;
  request_.tickets.resize(size);
  for (std::uint64_t number = next_ticket_; wire::Ticket & ticket : request_.tickets) {
    const double move = pattern_.may_move_ratings ? move_of_copy(number / pattern.size()) : 0;
    std::memcpy(ticket.key.data(), &number, sizeof number);
    for (std::size_t seat = 0; seat < ticket.players.size(); ++seat) {
      ticket.players[seat].id = tally_.player_of(number, seat);
      ticket.players[seat].rating =
          pattern[number % pattern.size()].players[seat].rating.value_or(0) + move;
    }
    ++number;
  }
  unanswered_.push_back({client_.send(request_), next_ticket_, due});
  next_ticket_ += count * arguments_.batch;
}

void Sender::collect() {
  for (; !unanswered_.empty() && client_.is_answered(unanswered_.front().reply);
       unanswered_.pop_front()) {
    const Batch& batch = unanswered_.front();
    const std::vector<wire::Outcome> outcomes = value_of(client_.wait(batch.reply)).outcomes;
    std::uint64_t successes = 0;
    for (std::size_t at = 0; at < std::min(outcomes.size(), arguments_.tickets - batch.first);
         ++at) {
      if (outcomes[at].is_success()) {
        tally_.note_accepted(batch.first + at, outcomes[at].id);
        ++successes;
      } else if (first_refusal.is_success()) {
        first_refusal = outcomes[at];
      }
    }
    last_acceptance = net::steady_now();
    latencies.push_back(last_acceptance - batch.due);
    accepted += successes;
    refused += outcomes.size() - successes;
  }
}

void Sender::hear(const wire::TicketEnded& ended_one, std::uint64_t& endings) {
  if (!tally_.note_ended(ended_one.ticket, {})) return;
  ++endings;
  if (first_timeout.empty() && ended_one.code == Code::match_timeout)
    first_timeout = ended_one.reason;
}

void Sender::hear(const wire::Match& match, std::uint64_t& endings) {
  for (const wire::Team& team : match.teams) {
    for (const wire::TicketInfo& ticket : team.tickets) {
      if (!tally_.note_ended(ticket, match.id)) continue;
      ++matched;
      if (endings++ == 0) last_match = net::steady_now();
    }
  }
}

}  // namespace muster::cli
