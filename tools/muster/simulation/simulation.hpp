#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include <oneapi/tbb/global_control.h>

#include "muster/matchmaker.hpp"
#include "simulation/director.hpp"
#include "simulation/event_writer.hpp"
#include "simulation/games.hpp"
#include "simulation/study.hpp"
#include "simulation/summary.hpp"
#include "traffic/progress.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// Plays traffic through a matchmaker on virtual time, skipping the ticks in which nothing is due.
class Simulation : private Listener {
 public:
  /// Each may be null.
  struct Audience {
    EventWriter* events = nullptr;
    Study* study = nullptr;
  };

  Simulation(const Rules& rules, const Traffic& traffic, Director& director, std::size_t threads,
             const Audience& audience);

  /// Returns when every ticket has ended, and every action has been taken.
  [[nodiscard]] const Summary& run(Progress& progress);

 private:
  struct Step {
    enum class Kind : std::uint8_t { enqueue, change, cancel };

    Time time;
    std::size_t arrival;
    Kind kind;
    const Arrival* version = nullptr;  // For a change.
  };

  [[nodiscard]] static std::vector<Step> steps_of(const Traffic& traffic);
  [[nodiscard]] std::optional<Time> next_tick() const;
  void enqueue(std::size_t index);
  void change(const Step& step);
  [[nodiscard]] std::optional<std::pair<Code, std::string>> objection_to(
      const Arrival& arrival) const;
  void cancel(std::size_t index);
  void estimate(const TicketRequest& request);
  void count_in_its_mode(const Match& match);
  void check_estimate(const Ticket& ticket);
  template <class Submit>
  auto with_room(const Submit& submit);
  void refuse(const Arrival& arrival, Code code, std::string_view reason);
  void reject(const Arrival& arrival, Code code, std::string_view reason);
  [[nodiscard]] const Arrival& arrival_of(const Ticket& ticket) const;

  void on_rejected(const Rejected& event) override;
  void on_update_answered(const UpdateAnswered& event) override;
  void on_match_found(const Match& match) override;
  void on_match_failed(const MatchFailed& event) override;
  void on_backfill_found(const BackfillFound& event) override;
  void on_queue_changed(const QueueChanged& event) override;
  void on_plugin_failed(const PluginFailed& event) override;

  const Traffic& traffic_;
  Director& director_;
  EventWriter* const events_;
  Study* const study_;
  // The process is ours, so `threads` may go past oneTBB's limit of one for each core.
  const std::unique_ptr<tbb::global_control> thread_limit_;
  Matchmaker matchmaker_;
  Summary summary_;
  const std::vector<Step> steps_;
  std::size_t next_step_ = 0;
  std::vector<TicketId> ticket_ids_;          // By arrival. 0 if it was refused.
  std::map<RequestId, const Step*> changes_;  // Those that have no answer yet.
  Submission submission_;
  Games games_;
  const std::size_t estimate_stride_;
  std::vector<std::optional<Duration>> estimates_;  // For every so many arrivals.
  std::set<ModeId> faulty_modes_;
  Time now_;
  Time earliest_tick_;
};

}  // namespace muster::cli
