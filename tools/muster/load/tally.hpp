#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/numbers.hpp"
#include "base/platform/random.hpp"
#include "muster/wire/events.hpp"

namespace muster::cli {

/// What became of each ticket of a run, as its senders saw it. Tickets are numbered from 0, and
/// each has players of its own. Any thread.
class Tally {
 public:
  struct Faults {
    std::uint64_t lost = 0;        ///< Accepted, and never ended.
    std::uint64_t duplicated = 0;  ///< Ended twice, or as a ticket that was not the accepted one.
  };

  explicit Tally(std::size_t tickets) : fates_(tickets) {}

  [[nodiscard]] PlayerId player_of(std::size_t ticket, std::size_t seat = 0) const {
    return PlayerId{first_player_ + ticket + seat * fates_.size()};
  }

  void note_accepted(std::size_t ticket, std::uint64_t id) {
    fates_[ticket].accepted_as.store(id, std::memory_order_relaxed);
  }

  /// False if it is not of this run, or was heard of before. An event may come twice, but a ticket
  /// may not end in two. `match` is 0 for an ending without one.
  bool note_ended(const wire::TicketInfo& ticket, MatchId match) {
    if (ticket.players.empty()) return false;
    const std::uint64_t number = net::number_of(ticket.players.front().id) - first_player_;
    if (number >= fates_.size()) return false;
    const std::uint64_t ending = net::number_of(match) + 1;
    const std::uint64_t earlier =
        fates_[number].ended_in.exchange(ending, std::memory_order_relaxed);
    if (earlier != 0 && earlier != ending) ++ended_again_;
    fates_[number].ended_as.store(net::number_of(ticket.id), std::memory_order_relaxed);
    return earlier == 0;
  }

  [[nodiscard]] std::vector<PlayerId> waiting() const {
    std::vector<PlayerId> players;
    for (std::size_t ticket = 0; ticket < fates_.size(); ++ticket) {
      if (fates_[ticket].accepted_as != 0 && fates_[ticket].ended_as == 0)
        players.push_back(player_of(ticket));
    }
    return players;
  }

  [[nodiscard]] Faults faults() const {
    Faults faults{waiting().size(), ended_again_};
    for (const Fate& fate : fates_) {
      if (fate.ended_as != 0 && fate.ended_as != fate.accepted_as) ++faults.duplicated;
    }
    return faults;
  }

 private:
  struct Fate {
    std::atomic<std::uint64_t> accepted_as;
    std::atomic<std::uint64_t> ended_as;
    std::atomic<std::uint64_t> ended_in;
  };

  const std::uint64_t first_player_ = net::random_value<std::uint64_t>() / 2;
  std::vector<Fate> fates_;
  std::atomic<std::uint64_t> ended_again_ = 0;
};

}  // namespace muster::cli
