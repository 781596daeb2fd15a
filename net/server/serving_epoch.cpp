#include "server/serving_epoch.hpp"

#include <cassert>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

/// So that a restart finds the time nearly as it was, and a former owner soon learns that it is
/// one.
constexpr std::chrono::seconds longest_between_commits{1};
/// Clients give up on a silent server, so after a stall or a takeover they need time to find one.
constexpr std::chrono::seconds time_to_come_back{5};
constexpr std::chrono::seconds stall_worth_a_warning{1};

}  // namespace

ServingEpoch::Api::Api(State& state, const Waker& wake)
    : handler{state, wake.at},
      connections{handler,
                  {state.settings.limits.api_connections, api::most_body_bytes,
                   state.settings.limits.hello_time, state.settings.limits.stall_time},
                  wake.soon,
                  &state.metrics.api_responses} {}

ServingEpoch::ServingEpoch(std::shared_ptr<State> state, const Waker& wake)
    : state_{std::move(state)},
      clock_{state_->now, steady_now()},
      connections_{*state_, wake.soon} {
  if (!state_->settings.api.empty()) api_.emplace(*state_, wake);
}

ServingEpoch::ServingEpoch(const std::shared_ptr<StateJournal>& journal,
                           CommitThread& commit_thread, const Waker& wake)
    : state_{journal, &journal->state},
      journal_{journal.get()},
      commit_thread_{&commit_thread},
      clock_{state_->now, steady_now()},
      connections_{*state_, wake.soon} {
  if (!state_->settings.api.empty()) api_.emplace(*state_, wake);
  journal_->go_live();
  state_->hub.lobby().extend_deadlines(state_->now, time_to_come_back);
}

// While a commit is overdue, nobody hears what they are expected to answer.
void ServingEpoch::read_clocks() {
  state_->wall_us = wall_us();
  if (is_handing_over_) return;
  const Time now = steady_now();
  const Time stops_at =
      commits_begun_ > commits_.durable ? commit_began_at_ + EngineClock::longest_gap : Time::max();
  const Duration uncounted = clock_.advance(now, stops_at);
  if (uncounted > Duration{}) state_->metrics.stalled_seconds.Increment(seconds_of(uncounted));
  stalled_for_ += uncounted;
  if (stalled_for_ > Duration{} && now <= stops_at) end_stall();
  state_->now = clock_.now();
}

void ServingEpoch::end_stall() {
  const Duration length = std::exchange(stalled_for_, {}) + EngineClock::longest_gap;
  connections_.note_stall();
  if (length < stall_worth_a_warning) return;
  state_->log.warn("stalled",
                   {{"ms", std::chrono::floor<std::chrono::milliseconds>(length).count()}});
  // Or frequent stalls would put every deadline off for ever.
  if (state_->now < next_grace_at_) return;
  next_grace_at_ = state_->now + 3 * time_to_come_back;
  state_->hub.lobby().extend_deadlines(state_->now, time_to_come_back);
}

void ServingEpoch::hand_over() {
  is_handing_over_ = state_->is_draining = true;
  state_->absence = failure(Code::shutting_down, "the server is shutting down");
  end_all(*state_->absence);
  // Even if only the time and acknowledgements are new.
  if (is_stored()) commits_.needed = commits_begun_ + 1;
}

void ServingEpoch::turn() {
  connections_.serve_all();
  if (api_) api_->connections.serve_all();
  if (is_stored()) journal_->settle();
  const bool has_delivered = state_->subscriptions.deliver(state_->now);
  if (api_) api_->handler.advance(has_delivered);
  if (is_stored()) commit_if_due();
  connections_.transmit_all(commits_);
  if (api_) api_->connections.transmit_all(commits_);
}

bool ServingEpoch::tick(std::size_t most_tickets) {
  commit_of_tick_ = commits_begun_ + 1;
  return state_->absence || state_->tick(most_tickets);
}

void ServingEpoch::maintain() {
  if (is_stored() && !is_handing_over_)
    state_->erasures.note_wiped(commit_thread_->erasures_wiped());
  connections_.cut_the_slow();
  if (!api_) return;
  api_->handler.maintain();
  api_->connections.cut_the_slow();
  state_->metrics.api_connections.Set(static_cast<double>(api_->connections.size()));
}

void ServingEpoch::review_keys() {
  connections_.review_keys();
  if (api_) api_->handler.review_keys();
}

void ServingEpoch::end_all(const wire::Outcome& cause) {
  connections_.end_all(cause);
  if (api_) api_->handler.end_all(cause);
}

bool ServingEpoch::has_sent_all() const {
  return connections_.has_sent_all() && (!api_ || api_->connections.has_sent_all());
}

// While one commit is under way, all that changes gathers into the next. `needed` names that one
// before it is begun, so that whatever is said meanwhile waits for it.
void ServingEpoch::commit_if_due() {
  const Time now = steady_now();
  assert(commits_.durable <= commits_begun_ && commits_begun_ <= commits_.needed);
  const bool is_time = !is_handing_over_ && now >= commit_began_at_ + longest_between_commits;
  if (commits_.needed == commits_begun_ && !journal_->has_news() && !is_time) return;
  commits_.needed = commits_begun_ + 1;
  if (commits_begun_ > commits_.durable) return;
  ++commits_begun_;
  CommitThread::Commit commit{state_->epochs.present, journal_->seal(), journal_->take_history()};
  const auto [retired, wiped] = state_->erasures.counts;
  if (retired > wiped) commit.erasures = retired;
  if (commit_thread_->wants_snapshot() && !is_handing_over_)
    commit.snapshot = journal_->begin_snapshot();
  commit_began_at_ = steady_now();
  commit_thread_->commit(std::move(commit));
}

}  // namespace muster::net
