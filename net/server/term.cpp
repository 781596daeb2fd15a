#include "server/term.hpp"

#include <utility>

#include "system/clocks.hpp"

namespace muster::net {
namespace {

/// So that a restart finds the time nearly as it was, and a former owner soon learns that it is
/// one.
constexpr std::chrono::seconds longest_between_commits{1};

}  // namespace

Term::Term(std::shared_ptr<State> state, std::function<void()> wake)
    : state_{std::move(state)}, connections_{*state_, std::move(wake)} {}

Term::Term(const std::shared_ptr<Chronicle>& chronicle, Keeper& keeper, std::function<void()> wake)
    : state_{chronicle, &chronicle->state},
      chronicle_{chronicle.get()},
      keeper_{&keeper},
      downtime_{steady_now() - state_->now},
      connections_{*state_, std::move(wake)} {
  chronicle_->go_live();
}

void Term::read_clocks() {
  state_->now = steady_now() - downtime_;
  state_->wall_us = wall_us();
}

void Term::turn() {
  connections_.serve_all();
  if (is_stored()) chronicle_->settle();
  state_->subscriptions.deliver(state_->now);
  if (is_stored()) commit_if_due();
  connections_.transmit_all(commits_);
}

// While one commit is under way, all that changes gathers into the next. `needed` names that one
// before it is begun, so that whatever is said meanwhile waits for it.
void Term::commit_if_due() {
  const Time now = steady_now();
  if (commits_.needed == commits_begun_ && !chronicle_->has_news() && now < commit_by_) return;
  commits_.needed = commits_begun_ + 1;
  if (commits_begun_ > commits_.durable) return;
  ++commits_begun_;
  commit_by_ = now + longest_between_commits;
  Keeper::Commit commit{state_->epochs.present, chronicle_->seal()};
  if (keeper_->wants_snapshot()) commit.snapshot = chronicle_->snapshot();
  keeper_->commit(std::move(commit));
}

}  // namespace muster::net
