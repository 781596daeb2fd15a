#include <algorithm>
#include <map>
#include <vector>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "load/load.hpp"
#include "load/pattern.hpp"
#include "remote/figures.hpp"
#include "remote/players.hpp"

namespace muster::cli {
namespace {

/// Players 1 to N, who behave as a game's clients would.
class Crowd {
 public:
  explicit Crowd(const LoadArguments& arguments)
      : arguments_{arguments}, client_{connect(arguments.remote)} {
    value_of(client_.call(wire::Subscribe{unique_name("players")}));
    for (wire::Ticket& ticket : find_pattern(client_, arguments.mode).tickets) {
      for (wire::Player& player : ticket.players) {
        player.rating.reset();  // Their profiles have it.
        kinds_.push_back({.wish = ticket.wish, .players = {std::move(player)}});
      }
    }
    for (std::uint64_t number = 1; number <= arguments.players; ++number)
      rest(PlayerId{number}, {});
  }

  void run() {
    const Time end = net::steady_now() + arguments_.time;
    std::uint64_t handled = 0;
    while (net::steady_now() < end && !players_.is_interrupted()) {
      queue_the_rested();
      handled = handle_events(
          client_, std::chrono::milliseconds{10}, [this](const auto& event) { this->hear(event); },
          handled);
      players_.poll();
    }
    std::vector<PlayerId> all;
    while (arguments_.auto_queue && all.size() < arguments_.players)
      all.push_back(PlayerId{all.size() + 1});
    if (matched_ == 0 && !all.empty()) print_why_waiting(client_, all.front());
    cancel_all(client_, all);
    print_figures({{"queued", queued_},
                   {"matched", matched_},
                   {"asked", asked_},
                   {"accepted", accepted_},
                   {"assigned", assigned_},
                   {"joined", joined_},
                   {"played", played_},
                   {"penalised", penalised_}},
                  arguments_.as_json);
  }

 private:
  [[nodiscard]] bool has(PlayerId player) const {
    return net::number_of(player) - 1 < arguments_.players;
  }

  void rest(PlayerId player, Duration time) {
    if (arguments_.auto_queue && has(player)) resting_.emplace(net::steady_now() + time, player);
  }

  [[nodiscard]] wire::Ticket ticket_of(PlayerId player) const {
    wire::Ticket ticket = kinds_[net::number_of(player) % kinds_.size()];
    ticket.key = new_key();
    ticket.players.front().id = player;
    return ticket;
  }

  void queue_the_rested() {
    wire::Enqueue request;
    const Time now = net::steady_now();
    while (!resting_.empty() && resting_.begin()->first <= now &&
           request.tickets.size() < wire::most_batch_items)
      request.tickets.push_back(ticket_of(resting_.extract(resting_.begin()).mapped()));
    if (request.tickets.empty()) return;
    for (std::size_t at = 0;
         const wire::Outcome& outcome : value_of(client_.call(request)).outcomes) {
      const PlayerId player = request.tickets.at(at++).players.front().id;
      if (outcome.retry_ms > 0) {
        rest(player, std::chrono::milliseconds{outcome.retry_ms});
      } else if (outcome.code != Code::already_queued && outcome.code != Code::in_match) {
        require_success(outcome);
        ++queued_;
      }
    }
  }

  void hear(const wire::Match& match) {
    for (const wire::Team& team : match.teams) {
      for (const wire::TicketInfo& ticket : team.tickets) {
        for (const wire::PlayerInfo& player : ticket.players) {
          if (has(player.id)) ++matched_;
          if (!client_.welcome().runs_games) rest(player.id, std::chrono::seconds{1});
        }
      }
    }
  }

  void hear(const wire::Backfill& backfill) { hear(backfill.match); }

  void hear(const wire::TicketEnded& ended) {
    for (const wire::PlayerInfo& player : ended.ticket.players)
      rest(player.id, std::chrono::seconds{1});
  }

  void hear(const wire::ReadyCheck& check) {
    for (const PlayerId player : check.players) {
      if (!has(player)) continue;
      ++asked_;
      if (arguments_.auto_accept &&
          value_of(client_.call(
                       wire::Answer{new_key(), wire::Answer::Action::accept, player, check.match}))
              .is_success())
        ++accepted_;
    }
  }

  void hear(const wire::Assignment& assignment) {
    if (!has(assignment.player)) return;
    ++assigned_;
    players_.join(assignment);
  }

  void hear(const wire::Released& released) {
    if (has(released.player) && released.has_played) ++played_;
    players_.leave(released.player);
    rest(released.player, {});
  }

  void hear(const wire::Penalised& penalty) {
    if (has(penalty.player)) ++penalised_;
  }

  void hear(const auto& /*another kind*/) {}

  const LoadArguments& arguments_;
  Client client_;
  Players players_{[this](PlayerId /*player*/, bool is_welcome, std::string_view /*answer*/) {
    if (is_welcome) ++joined_;
  }};
  std::vector<wire::Ticket> kinds_;  // Solo tickets, which the players take in turn.
  std::multimap<Time, PlayerId> resting_;
  // Each counts players.
  std::uint64_t queued_ = 0;
  std::uint64_t matched_ = 0;
  std::uint64_t asked_ = 0;
  std::uint64_t accepted_ = 0;
  std::uint64_t assigned_ = 0;
  std::uint64_t joined_ = 0;
  std::uint64_t played_ = 0;
  std::uint64_t penalised_ = 0;
};

}  // namespace

void load_players(const LoadArguments& arguments) {
  Crowd{arguments}.run();
}

}  // namespace muster::cli
