#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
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
    std::vector<RoleId> roles{};
  };

  struct Game {
    Time time;
    MatchId id{};
    std::uint64_t rules_version = 0;
    std::vector<std::vector<Seat>> teams;
    // By team.
    std::vector<std::vector<Bot>> bots;
    std::vector<double> ratings;
    std::vector<std::size_t> factions;
    std::optional<DatacenterId> datacenter;
    std::vector<std::string> shared_items;
    // Of a backfill.
    std::uint64_t revision = 0;
    std::size_t open_seats = 0;

    [[nodiscard]] std::size_t team_of(TicketId ticket) const;
    [[nodiscard]] RoleId role_of(TicketId solo) const;
    /// By team.
    [[nodiscard]] std::vector<std::size_t> humans() const;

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

  bool explains_timeouts = true;

  std::vector<TicketId> accepted;
  std::vector<Failure> rejected;
  std::vector<Game> games;
  std::vector<Game> backfills;
  std::vector<Failure> failed;  ///< A timeout's reason is the summary of its explanation.
  std::vector<OfferEnded> ended_offers;
  std::vector<std::string> plugin_faults;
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
  void on_backfill_found(const BackfillFound& event) override;
  void on_offer_ended(const OfferEnded& event) override;
  void on_plugin_failed(const PluginFailed& event) override;

 private:
  [[nodiscard]] Game copy_of(const Match& match);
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
  /// The same for players who are given whole, but for their ids.
  TicketId join(std::vector<Player> players, TicketRequest request = {});
  /// A party for each size, all of one rating.
  std::vector<TicketId> parties(const std::vector<std::size_t>& sizes, double rating = 1500,
                                const TicketRequest& request = {});

  void tick(Duration now) { matchmaker.tick(Time{now}, *this); }
  void admit(Duration now) { matchmaker.admit(Time{now}, *this); }
  [[nodiscard]] std::vector<std::string> shapes() const;
  /// The code with which the ticket is refused, or rejected at the last tick's time.
  [[nodiscard]] std::optional<Code> objection_to(std::vector<Player> players,
                                                 TicketRequest request = {});

  Matchmaker matchmaker;
  std::uint64_t next_player = 1;
};

}  // namespace muster::test
