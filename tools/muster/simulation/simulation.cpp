#include "simulation/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>

#include <fmt/format.h>

#include "files/input_error.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_estimates = 2048;

std::size_t players_at_the_start(const Traffic& traffic) {
  std::size_t players = 0;
  for (const Arrival& arrival : traffic.arrivals) {
    if (arrival.time != traffic.arrivals.front().time) break;
    players += arrival.party_size;
  }
  return std::min(players, Options{}.max_tickets);
}

}  // namespace

Simulation::Simulation(const Rules& rules, const Traffic& traffic, Director& director,
                       std::size_t threads, const Audience& audience)
    : traffic_{traffic},
      director_{director},
      events_{audience.events},
      study_{audience.study},
      thread_limit_{threads == 0 ? nullptr
                                 : std::make_unique<tbb::global_control>(
                                       tbb::global_control::max_allowed_parallelism, threads)},
      matchmaker_{rules,
                  {.threads = threads,
                   .submitting_threads = 1,
                   .expected_players = players_at_the_start(traffic)}},
      summary_{traffic.vocabulary},
      steps_{steps_of(traffic)},
      ticket_ids_(traffic.arrivals.size()),
      games_{traffic},
      estimate_stride_{1 + traffic.arrivals.size() / most_estimates},
      estimates_(most_estimates) {}

const Summary& Simulation::run(Progress& progress) {
  const auto describe = [this] {
    return fmt::format("{} s: {} of {} tickets have ended",
                       std::chrono::floor<std::chrono::seconds>(now_ - Time{}).count(),
                       summary_.ended(), traffic_.arrivals.size());
  };
  while (const std::optional<Time> tick = next_tick()) {
    now_ = *tick;
    progress.update(describe);
    director_.before_tick(now_, matchmaker_);
    games_.offer_seats(now_, matchmaker_);
    for (; next_step_ < steps_.size() && steps_[next_step_].time <= now_; ++next_step_) {
      const Step& step = steps_[next_step_];
      if (step.kind == Step::Kind::enqueue) enqueue(step.arrival);
      if (step.kind == Step::Kind::change) change(step);
      if (step.kind == Step::Kind::cancel) cancel(step.arrival);
    }
    const auto start = std::chrono::steady_clock::now();
    matchmaker_.tick(now_, *this);
    summary_.ticked(now_, std::chrono::steady_clock::now() - start);
    director_.after_tick(now_, matchmaker_);
    earliest_tick_ = now_ + Duration{1};
  }
  return summary_;
}

// At one instant, earlier tickets go first. So a player can cancel and queue again at once.
std::vector<Simulation::Step> Simulation::steps_of(const Traffic& traffic) {
  std::vector<Step> steps;
  steps.reserve(traffic.arrivals.size());
  for (std::size_t index = 0; const Arrival& arrival : traffic.arrivals) {
    steps.push_back({arrival.time, index, Step::Kind::enqueue});
    if (arrival.cancel) steps.push_back({*arrival.cancel, index, Step::Kind::cancel});
    ++index;
  }
  for (const auto& [time, arrival, version] : traffic.changes)
    steps.push_back({time, arrival, Step::Kind::change, &version});
  const auto order = [](const Step& step) { return std::tie(step.time, step.arrival, step.kind); };
  if (!std::ranges::is_sorted(steps, {}, order)) std::ranges::stable_sort(steps, {}, order);
  return steps;
}

std::optional<Time> Simulation::next_tick() const {
  if (summary_.ended() == traffic_.arrivals.size() && !director_.next_action()) return std::nullopt;
  Time due = next_step_ < steps_.size() ? steps_[next_step_].time : Time::max();
  for (const std::optional<Time> time :
       {matchmaker_.next_due(), director_.next_action(), games_.next_leaver()}) {
    due = std::min(due, time.value_or(due));
  }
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

// What keeps it from even being submitted.
std::optional<std::pair<Code, std::string>> Simulation::objection_to(const Arrival& arrival) const {
  if (arrival.mode >= traffic_.vocabulary.modes.size())
    return {{Code::unknown_mode, (traffic_.mode_names[arrival.mode].find('|') == std::string::npos
                                      ? "the rules have no mode "
                                      : "the rules lack one of the modes ") +
                                     in_quotes(traffic_.mode_names[arrival.mode])}};
  for (const Person& person : traffic_.players_of(arrival)) {
    const std::string& role = traffic_.extras[person.extras].unknown_role;
    if (!role.empty()) return {{Code::invalid_roles, "the rules have no role " + in_quotes(role)}};
  }
  return std::nullopt;
}

void Simulation::change(const Step& step) {
  const auto refuse_change = [&](std::string_view reason) {
    summary_.change_refused(traffic_.arrivals[step.arrival].mode, reason);
  };
  if (const auto objection = objection_to(*step.version)) return refuse_change(objection->second);
  const TicketRequest& request = submission_.of(traffic_, *step.version, step.arrival);
  const Result<RequestId> id =
      with_room([&] { return matchmaker_.update(ticket_ids_[step.arrival], request); });
  if (!id) return refuse_change(id.error().message);
  changes_[id.value()] = &step;
}

// As with a cancel, nothing is wrong with one that comes too late.
void Simulation::on_update_answered(const UpdateAnswered& event) {
  const Step& step = *changes_.extract(event.request).mapped();
  if (!event.refusal) return games_.changed(step.arrival, *step.version);
  if (event.refusal->code != Code::not_queued)
    summary_.change_refused(traffic_.arrivals[step.arrival].mode, event.refusal->message);
}

void Simulation::enqueue(std::size_t index) {
  const Arrival& arrival = traffic_.arrivals[index];
  summary_.arrived(arrival.mode);
  if (const auto objection = objection_to(arrival))
    return refuse(arrival, objection->first, objection->second);

  const TicketRequest& request = submission_.of(traffic_, arrival, index);
  if (index % estimate_stride_ == 0) estimate(request);
  const Result<TicketId> ticket = with_room([&] { return matchmaker_.enqueue(request); });
  if (!ticket) return refuse(arrival, ticket.error().code, ticket.error().message);
  ticket_ids_[index] = ticket.value();
}

void Simulation::estimate(const TicketRequest& request) {
  const std::span<const RoleId> roles = request.players.front().roles;
  const auto estimate = matchmaker_.estimate_wait(
      {.mode = request.mode,
       .rating = std::ranges::max(request.players, {}, &Player::rating).rating,
       .party_size = request.players.size(),
       .role = roles.empty() ? std::nullopt : std::optional{roles.front()}});
  if (estimate)
    estimates_[static_cast<std::size_t>(*request.trace) / estimate_stride_] = estimate->median;
}

void Simulation::check_estimate(const Ticket& ticket) {
  const auto index = static_cast<std::size_t>(ticket.trace());
  if (index % estimate_stride_ != 0) return;
  if (const std::optional<Duration> estimate = estimates_[index / estimate_stride_]) {
    summary_.estimated(traffic_.arrivals[index].mode, *estimate, now_ - ticket.queued_at());
  }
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
  const bool is_dropped = code == Code::unknown_mode &&
                          arrival.mode < traffic_.vocabulary.modes.size() &&
                          !matchmaker_.find_mode(traffic_.mode_names[arrival.mode]);
  const std::string words =
      is_dropped ? "the rules have no mode " + in_quotes(traffic_.mode_names[arrival.mode])
                 : std::string{reason};
  summary_.rejected(arrival.mode, code, words);
  if (events_ != nullptr) events_->rejected(now_, arrival, code, words);
}

const Arrival& Simulation::arrival_of(const Ticket& ticket) const {
  return traffic_.arrivals[static_cast<std::size_t>(ticket.trace())];
}

void Simulation::on_rejected(const Rejected& event) {
  reject(arrival_of(event.ticket), event.code, event.reason);
}

void Simulation::count_in_its_mode(const Match& match) {
  if (traffic_.vocabulary.modes.size() == 1) return;
  for (const Ticket& ticket : match.tickets)
    summary_.moved(arrival_of(ticket).mode, static_cast<std::size_t>(match.mode));
}

void Simulation::on_match_found(const Match& match) {
  count_in_its_mode(match);
  summary_.matched(match, matchmaker_);
  games_.started(match);
  if (study_ != nullptr) study_->seated(match, false);
  for (const Ticket& ticket : match.tickets) check_estimate(ticket);
  if (events_ != nullptr) events_->match(match, matchmaker_.rules(match.mode));
}

void Simulation::on_backfill_found(const BackfillFound& event) {
  count_in_its_mode(event.match);
  summary_.backfilled(event.match);
  games_.backfilled(event);
  if (study_ != nullptr) study_->seated(event.match, true);
  if (events_ != nullptr) events_->match(event.match, matchmaker_.rules(event.match.mode), true);
}

void Simulation::on_match_failed(const MatchFailed& event) {
  const Arrival& arrival = arrival_of(event.ticket);
  summary_.failed(arrival.mode, event.cause, now_ > traffic_.arrivals.back().time);
  if (event.cause == Code::match_timeout) check_estimate(event.ticket);
  std::optional<Explanation> why;
  if (event.explain && (events_ != nullptr || study_ != nullptr)) why = event.explain();
  if (events_ != nullptr) events_->failed(arrival, event, why);
  if (study_ != nullptr && why) study_->timed_out(event.ticket, *why);
}

void Simulation::on_queue_changed(const QueueChanged& event) {
  if (study_ != nullptr) study_->queue_changed(event);
}

void Simulation::on_plugin_failed(const PluginFailed& event) {
  if (!faulty_modes_.insert(event.mode).second) return;
  fmt::print(stderr, "muster: a plug-in of mode {} failed: {}\n",
             in_quotes(matchmaker_.name_of(event.mode)), printable(event.reason));
}

}  // namespace muster::cli
