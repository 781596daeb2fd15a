#include "simulation/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>

#include <fmt/format.h>

#include "input/input_error.hpp"

namespace muster::cli {

Simulation::Simulation(const Rules& rules, const Traffic& traffic, std::size_t threads,
                       EventWriter* events)
    : traffic_{traffic},
      events_{events},
      matchmaker_{rules, {.threads = threads, .submitting_threads = 1}},
      summary_{rules},
      steps_{steps_of(traffic)},
      ticket_ids_(traffic.arrivals.size()) {}

const Summary& Simulation::run(Progress& progress) {
  const auto describe = [this] {
    return fmt::format("{} s: {} of {} tickets have ended",
                       std::chrono::floor<std::chrono::seconds>(now_ - Time{}).count(),
                       summary_.ended(), traffic_.arrivals.size());
  };
  while (const std::optional<Time> tick = next_tick()) {
    now_ = *tick;
    progress.update(describe);
    for (; next_step_ < steps_.size() && steps_[next_step_].time <= now_; ++next_step_) {
      const Step& step = steps_[next_step_];
      step.is_cancel ? cancel(step.arrival) : enqueue(step.arrival);
    }
    const auto start = std::chrono::steady_clock::now();
    matchmaker_.tick(now_, *this);
    summary_.ticked(now_, std::chrono::steady_clock::now() - start);
    earliest_tick_ = now_ + matchmaker_.rules().tick_interval;
  }
  return summary_;
}

// At one instant, earlier tickets go first. So a player can cancel and queue again at once.
std::vector<Simulation::Step> Simulation::steps_of(const Traffic& traffic) {
  std::vector<Step> steps;
  for (std::size_t index = 0; const Arrival& arrival : traffic.arrivals) {
    steps.push_back({arrival.time, index, false});
    if (arrival.cancel) steps.push_back({*arrival.cancel, index, true});
    ++index;
  }
  std::ranges::sort(steps, {}, [](const Step& step) {
    return std::tie(step.time, step.arrival, step.is_cancel);
  });
  return steps;
}

std::optional<Time> Simulation::next_tick() const {
  if (summary_.ended() == traffic_.arrivals.size()) return std::nullopt;
  Time due = matchmaker_.next_due().value_or(Time::max());
  if (next_step_ < steps_.size()) due = std::min(due, steps_[next_step_].time);
  const Duration interval = matchmaker_.rules().tick_interval;
  const Duration offset = std::max(due, earliest_tick_) - Time{};
  return Time{(offset + interval - Duration{1}) / interval * interval};
}

// A full queue is no outcome of the traffic: it is emptied, and the command submitted again.
template <class Submit>
auto Simulation::with_room(const Submit& submit) {
  if (auto result = submit(); result || result.error().code != Code::busy) return result;
  matchmaker_.admit(now_, *this);
  return submit();
}

void Simulation::enqueue(std::size_t index) {
  const Arrival& arrival = traffic_.arrivals[index];
  const std::vector<ModeRules>& modes = matchmaker_.rules().modes;
  summary_.arrived(arrival.mode);
  if (arrival.mode >= modes.size()) {
    return refuse(arrival, Code::unknown_mode,
                  "the rules have no mode " + in_quotes(traffic_.mode_names[arrival.mode]));
  }

  attributes_.clear();
  for (std::size_t at = 0; const std::string& name : modes[arrival.mode].same) {
    attributes_.push_back({name, traffic_.attribute_values[arrival.attributes][at++]});
  }
  const Result<TicketId> ticket = with_room([&] {
    return matchmaker_.enqueue({.mode = static_cast<ModeId>(arrival.mode),
                                .players = traffic_.players_of(arrival),
                                .attributes = attributes_,
                                .ranked = arrival.ranked,
                                .ignore_window = arrival.ignore_window,
                                .queued_at = arrival.time,
                                .trace = TraceId{index}});
  });
  if (!ticket) return refuse(arrival, ticket.error().code, ticket.error().message);
  ticket_ids_[index] = ticket.value();
}

void Simulation::cancel(std::size_t index) {
  // The ticket's own ending is the event. A cancel that comes too late has none.
  std::ignore = with_room([&] { return matchmaker_.cancel(ticket_ids_[index]); }).value();
}

// For a ticket that never reaches the queue. Those before it go first, to keep events in order.
void Simulation::refuse(const Arrival& arrival, Code code, std::string_view reason) {
  matchmaker_.admit(now_, *this);
  reject(arrival, code, reason);
}

void Simulation::reject(const Arrival& arrival, Code code, std::string_view reason) {
  summary_.rejected(arrival.mode);
  if (events_ != nullptr) events_->rejected(now_, arrival, code, reason);
}

const Arrival& Simulation::arrival_of(const Ticket& ticket) const {
  return traffic_.arrivals[static_cast<std::size_t>(ticket.trace())];
}

void Simulation::on_rejected(const Rejected& event) {
  reject(arrival_of(event.ticket), event.code, event.reason);
}

void Simulation::on_match_found(const Match& match) {
  summary_.matched(match);
  if (events_ != nullptr) events_->match(match);
}

void Simulation::on_match_failed(const MatchFailed& event) {
  const Arrival& arrival = arrival_of(event.ticket);
  summary_.failed(arrival.mode, event.cause);
  if (events_ != nullptr) events_->failed(now_, arrival, event.cause);
}

}  // namespace muster::cli
