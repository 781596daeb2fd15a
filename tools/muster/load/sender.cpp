#include "load/sender.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "base/platform/clocks.hpp"

namespace muster::cli {

Sender::Sender(const LoadArguments& arguments, const std::string& run_name, std::size_t number,
               Tally& tally)
    : arguments_{arguments},
      tally_{tally},
      client_{connect(arguments.remote)},
      template_{new_key(), {arguments.mode, {{"region", run_name}}}, {wire::Player{}}},
      next_ticket_{number * arguments.batch},
      random_{number} {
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
                    if constexpr (std::is_same_v<Body, wire::TicketEnded>)
                      endings += tally_.note_ended(event.ticket, {}) ? 1U : 0U;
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
  request_.tickets.resize(std::min(arguments_.batch, arguments_.tickets - next_ticket_), template_);
  double rating = 0;
  for (std::uint64_t number = next_ticket_; wire::Ticket & ticket : request_.tickets) {
    if (number % 2 == 0) rating = std::round(ratings_(random_));
    std::memcpy(ticket.key.data(), &number, sizeof number);
    ticket.players.front().id = tally_.player_of(number++);
    ticket.players.front().rating = rating;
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
