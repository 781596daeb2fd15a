#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <stop_token>
#include <string>
#include <vector>

#include "load/load.hpp"
#include "load/pattern.hpp"
#include "load/tally.hpp"

namespace muster::cli {

/// One of a run's connections. It sends every fourth batch, and takes its share of the events.
class Sender {
 public:
  static constexpr std::size_t count = 4;

  Sender(const LoadArguments& arguments, const Pattern& pattern, const std::string& run_name,
         std::size_t number, Tally& tally);

  void run(Time start, const std::stop_token& stop);

  // Any thread may read these.
  std::atomic<std::uint64_t> accepted = 0;
  std::atomic<std::uint64_t> refused = 0;
  std::atomic<std::uint64_t> ended = 0;

  // These only after `run`.
  std::uint64_t matched = 0;
  Time last_acceptance{};
  Time last_match{};
  std::vector<Duration> latencies;  ///< One for each batch.
  wire::Outcome first_refusal;
  std::string first_timeout;  ///< Its reason.

 private:
  struct Batch {
    Pending<wire::Outcomes> reply{};
    std::size_t first = 0;
    Time due{};
  };

  /// `Time::max()` if there is none, or too many are unanswered.
  [[nodiscard]] Time next_due(Time start) const;
  void send(Time due);
  void collect();
  void hear(const wire::TicketEnded& ended_one, std::uint64_t& endings);
  void hear(const wire::Match& match, std::uint64_t& endings);

  const LoadArguments& arguments_;
  const Pattern& pattern_;
  Tally& tally_;
  Client client_;
  const wire::Key key_ = new_key();
  wire::Enqueue request_;
  std::size_t next_ticket_;
  std::deque<Batch> unanswered_;
  std::size_t request_begins_at_ = 0;  // In the pattern.
};

}  // namespace muster::cli
