#include <algorithm>
#include <deque>
#include <future>
#include <span>
#include <stdexcept>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "files/input_error.hpp"
#include "load/sender.hpp"
#include "remote/figures.hpp"

namespace muster::cli {
namespace {

/// With nothing new for so long, no more is expected.
constexpr std::chrono::seconds load_patience{15};

Pattern pattern_for(const LoadArguments& arguments) {
  Client client = connect(arguments.remote);
  return find_pattern(client, arguments.mode);
}

class TicketRun {
 public:
  explicit TicketRun(const LoadArguments& arguments)
      : arguments_{arguments}, pattern_{pattern_for(arguments)}, tally_{arguments.tickets} {
    const std::string name = unique_name("load");
    if (pattern_.separator.empty())
      fmt::print(
          stderr,
          "muster: the mode has no `same` attribute, so these tickets can meet real players\n");
    for (wire::Ticket& ticket : pattern_.tickets) {
      if (!pattern_.separator.empty()) ticket.wish.attributes.push_back({pattern_.separator, name});
    }
    while (senders_.size() < Sender::count)
      senders_.emplace_back(arguments, pattern_, name, senders_.size(), tally_);
  }

  ~TicketRun() { stop_.request_stop(); }

  void run() {
    start_ = net::steady_now();
    for (Sender& sender : senders_)
      threads_.push_back(
          std::async(std::launch::async, [&] { sender.run(start_, stop_.get_token()); }));
    await_endings(arguments_.tickets % pattern_.tickets.size());
    if (sum(&Sender::ended) < sum(&Sender::accepted)) {
      cancel_the_rest();
      await_endings(0);
    }
    stop_.request_stop();
    for (std::future<void>& thread : threads_) thread.get();
  }

  void report() const {
    std::vector<Duration> latencies;
    Time last_acceptance = start_ + Duration{1};
    Time last_match = start_;
    for (const Sender& sender : senders_) {
      latencies.insert(latencies.end(), sender.latencies.begin(), sender.latencies.end());
      last_acceptance = std::max(last_acceptance, sender.last_acceptance);
      last_match = std::max(last_match, sender.last_match);
    }
    std::ranges::sort(latencies);
    const auto percentile_ms = [&](std::size_t percent) {
      return latencies.empty()
                 ? 0
                 : 1000 * net::seconds_of(latencies[latencies.size() * percent / 100]);
    };
    const std::uint64_t accepted = sum(&Sender::accepted);
    const auto [lost, duplicated] = tally_.faults();
    print_figures({{"tickets_per_second",
                    static_cast<std::uint64_t>(static_cast<double>(accepted) /
                                               net::seconds_of(last_acceptance - start_))},
                   {"seconds_to_last_match", net::seconds_of(last_match - start_)},
                   {"accepted", accepted},
                   {"refused", sum(&Sender::refused)},
                   {"matched", sum(&Sender::matched)},
                   {"lost", lost},
                   {"duplicated", duplicated},
                   {"ack_p50_ms", percentile_ms(50)},
                   {"ack_p99_ms", percentile_ms(99)}},
                  arguments_.as_json);
    if (const std::size_t left_over = arguments_.tickets % pattern_.tickets.size(); left_over > 0)
      fmt::print(stderr, "muster: {} of the tickets were left over, as a match takes {}\n",
                 left_over, pattern_.tickets.size());
    const auto told = std::ranges::max_element(senders_, {}, &Sender::first_timeout);
    if (!told->first_timeout.empty())
      fmt::print(stderr, "muster: some tickets timed out. One of them: {}\n",
                 printable(told->first_timeout));
    for (const Sender& sender : senders_) require_success(sender.first_refusal);
    if (accepted < arguments_.tickets)
      throw std::runtime_error{"the server left tickets unanswered"};
    if (lost + duplicated > 0) throw std::runtime_error{"tickets were lost or duplicated"};
  }

 private:
  template <class Count>
  [[nodiscard]] std::uint64_t sum(Count Sender::*count) const {
    std::uint64_t total = 0;
    for (const Sender& sender : senders_) total += sender.*count;
    return total;
  }

  /// Until all are answered and only `left_over` wait, nothing new comes, or a sender fails.
  void await_endings(std::uint64_t left_over) const {
    const double between_batches =
        arguments_.rate > 0 ? static_cast<double>(arguments_.batch) / arguments_.rate : 0;
    const Duration patience = load_patience + arguments_.remote.time_to_resume();
    std::uint64_t progress = 0;
    for (Time progressed_at = net::steady_now();
         net::seconds_of(net::steady_now() - progressed_at - patience) < between_batches;) {
      const std::uint64_t answered = sum(&Sender::accepted) + sum(&Sender::refused);
      const std::uint64_t ended = sum(&Sender::ended);
      if (answered >= arguments_.tickets && ended + left_over >= sum(&Sender::accepted)) return;
      if (std::exchange(progress, answered + ended) != answered + ended)
        progressed_at = net::steady_now();
      for (const std::future<void>& thread : threads_) {
        if (thread.wait_for(std::chrono::milliseconds{2}) == std::future_status::ready) return;
      }
    }
  }

  void cancel_the_rest() const {
    Client client = connect(arguments_.remote);
    const std::vector<PlayerId> waiting = tally_.waiting();
    if (waiting.size() >= pattern_.tickets.size()) print_why_waiting(client, waiting.front());
    cancel_all(client, waiting);
  }

  const LoadArguments& arguments_;
  Pattern pattern_;
  Tally tally_;
  std::deque<Sender> senders_;
  Time start_{};
  std::stop_source stop_;
  std::vector<std::future<void>> threads_;  // Last, so that they end first.
};

}  // namespace

void load_tickets(const LoadArguments& arguments) {
  TicketRun run{arguments};
  run.run();
  run.report();
}

}  // namespace muster::cli
