#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"

namespace muster::test {

using namespace std::chrono_literals;

/// One mode, with the default rules but for its size.
[[nodiscard]] ModeRules mode(int team_size, int team_count);

/// The smallest ingress, so that a matchmaker is cheap to make.
[[nodiscard]] Options small_options();

/// Keeps a copy of every event.
class Recorder : public Listener {
 public:
  struct Seat {
    TicketId ticket{};
    std::size_t size = 0;
    double rating = 0;
  };

  struct Game {
    Time time;
    std::vector<std::vector<Seat>> teams;

    /// In ascending order.
    [[nodiscard]] std::vector<TicketId> tickets() const;
    /// Such as "4+1 v 3+2": parties and teams biggest first.
    [[nodiscard]] std::string shape() const;
  };

  struct Failure {
    TicketId ticket{};
    Code code{};
    std::string reason;
  };

  std::vector<TicketId> accepted;
  std::vector<Failure> rejected;
  std::vector<Game> games;
  std::vector<Failure> failed;
  std::vector<CancelAnswered> answers;
  std::vector<QueueChanged> changes;
  /// All of the above, in order, as text.
  std::string transcript;

  void on_accepted(const Accepted& event) override;
  void on_rejected(const Rejected& event) override;
  void on_match_found(const Match& match) override;
  void on_match_failed(const MatchFailed& event) override;
  void on_cancel_answered(const CancelAnswered& event) override;
  void on_queue_changed(const QueueChanged& event) override;

 private:
  void note(const char* what, Time time, std::uint64_t number);
};

/// A matchmaker with a recorder, and players made up as they are needed.
class Host : public Recorder {
 public:
  explicit Host(const Rules& rules, const Options& options = small_options());
  explicit Host(const ModeRules& only, const Options& options = small_options());

  /// Enqueues new players with these ratings as one ticket, with the other fields of `request`.
  TicketId party(const std::vector<double>& ratings, TicketRequest request = {});
  TicketId solo(double rating, const TicketRequest& request = {}) {
    return party({rating}, request);
  }
  /// A party for each size, all of one rating.
  std::vector<TicketId> parties(const std::vector<std::size_t>& sizes, double rating = 1500,
                                const TicketRequest& request = {});

  void tick(Duration now) { matchmaker.tick(Time{now}, *this); }
  void admit(Duration now) { matchmaker.admit(Time{now}, *this); }
  [[nodiscard]] std::vector<std::string> shapes() const;

  Matchmaker matchmaker;
  std::uint64_t next_player = 1;
};

}  // namespace muster::test
