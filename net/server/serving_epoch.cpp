#include "server/serving_epoch.hpp"

#include <utility>

#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

/// So that a restart finds the time nearly as it was, and a former owner soon learns that it is
/// one.
constexpr std::chrono::seconds longest_between_commits{1};

}  // namespace

ServingEpoch::ServingEpoch(std::shared_ptr<State> state, std::function<void()> wake)
    : state_{std::move(state)}, connections_{*state_, std::move(wake)} {}

ServingEpoch::ServingEpoch(const std::shared_ptr<StateJournal>& journal,
                           CommitThread& commit_thread, std::function<void()> wake)
    : state_{journal, &journal->state},
      journal_{journal.get()},
      commit_thread_{&commit_thread},
      downtime_{steady_now() - state_->now},
      connections_{*state_, std::move(wake)} {
  journal_->go_live();
}

void ServingEpoch::read_clocks() {
  state_->now = steady_now() - downtime_;
  state_->wall_us = wall_us();
}

void ServingEpoch::turn() {
  connections_.serve_all();
  if (is_stored()) journal_->settle();
  state_->subscriptions.deliver(state_->now);
  if (is_stored()) commit_if_due();
  connections_.transmit_all(commits_);
}

// While one commit is under way, all that changes gathers into the next. `needed` names that one
// before it is begun, so that whatever is said meanwhile waits for it.
void ServingEpoch::commit_if_due() {
  const Time now = steady_now();
  if (commits_.needed == commits_begun_ && !journal_->has_news() && now < commit_by_) return;
  commits_.needed = commits_begun_ + 1;
  if (commits_begun_ > commits_.durable) return;
  ++commits_begun_;
  commit_by_ = now + longest_between_commits;
  CommitThread::Commit commit{state_->epochs.present, journal_->seal()};
  if (commit_thread_->wants_snapshot()) commit.snapshot = journal_->snapshot();
  commit_thread_->commit(std::move(commit));
}

}  // namespace muster::net
