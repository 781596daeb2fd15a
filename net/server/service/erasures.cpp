#include "server/service/erasures.hpp"

#include <algorithm>
#include <cassert>

#include "base/numbers.hpp"
#include "server/service/state.hpp"

namespace muster::net {
namespace {

// Each takes a few milliseconds.
constexpr std::size_t profiles_per_step = 32'768;
constexpr std::size_t matches_per_step = 4096;

}  // namespace

// A sweep that is under way may have passed their newest matches, so they await the next.
void Erasures::add(PlayerId player, const std::string& id) {
  pending[player] = {id, state_.now};
  report(player);
  may_need_sweep_ = true;
  if (!sweep_) return advance();
  sweep_->players.erase(player);
}

void Erasures::advance() {
  if (!sweep_ && std::exchange(may_need_sweep_, false)) begin_sweep();
  if (sweep_) {
    sweep_profiles(*sweep_);
    sweep_history(*sweep_);
    if (sweep_->next_table == Profiles::table_count && !sweep_->next_match)
      end_sweep(*std::exchange(sweep_, std::nullopt));
  }
  if (state_.now >= next_retirement_at_) retire();
}

void Erasures::begin_sweep() {
  Sweep sweep;
  for (const auto& [player, erasure] : pending) {
    if (erasure.is_swept) continue;
    sweep.players.insert(player);
    // A backend may have known them by the number that stands for their id.
    sweep.ids.insert({erasure.id, std::to_string(number_of(player))});
  }
  if (!sweep.players.empty()) sweep_ = std::move(sweep);
}

void Erasures::sweep_profiles(Sweep& sweep) {
  const auto is_erased = [&sweep](PlayerId player) { return sweep.players.contains(player); };
  std::vector<std::pair<PlayerId, Profile>> naming;
  for (std::size_t read = 0;
       read < profiles_per_step && sweep.next_table < Profiles::table_count;) {
    for (const auto& [player, profile] : state_.profiles.table(sweep.next_table++)) {
      ++read;
      if (std::ranges::any_of(profile.recent_opponents, is_erased))
        naming.emplace_back(player, profile);
    }
  }
  for (auto& [player, profile] : naming) {
    std::erase_if(profile.recent_opponents, is_erased);
    state_.profiles.set(player, profile);
  }
}

void Erasures::sweep_history(Sweep& sweep) {
  if (!sweep.next_match) return;
  std::vector<wire::PastMatch> naming;
  std::optional<MatchId> next;
  std::size_t read = 0;
  const auto erase_from = [&](MatchId id, std::string_view record) {
    if (read++ == matches_per_step) {
      next = id;
      return false;
    }
    wire::PastMatch match = wire::decode<wire::PastMatch>(record).value_or(wire::PastMatch{});
    bool names_one = false;
    for_each_player(match, [&](std::size_t /*team*/, auto& /*ticket*/, wire::PastPlayer& player) {
      if (!sweep.ids.contains(player.id)) return;
      player.id.clear();
      names_one = true;
    });
    if (names_one) naming.push_back(std::move(match));
    return true;
  };
  if (state_.history.visit_from(*sweep.next_match, erase_from)) sweep.next_match = next;
  for (const wire::PastMatch& match : naming) state_.history.put(match);
}

void Erasures::end_sweep(const Sweep& sweep) {
  for (const PlayerId player : sweep.players) {
    pending.at(player).is_swept = true;
    report(player);
  }
}

// Each retirement costs a snapshot, so those of one event time go together.
void Erasures::retire() {
  const Duration event_time = state_.settings.limits.event_time;
  std::vector<PlayerId> due;
  for (const auto& [player, erasure] : pending) {
    if (erasure.is_swept && !state_.events.has_any_from(erasure.asked_at)) due.push_back(player);
  }
  next_retirement_at_ = state_.now + (due.empty() ? event_time / 16 : event_time);
  if (due.empty()) return;
  counts.retired += due.size();
  for (const PlayerId player : due) {
    pending.erase(player);
    state_.player_ids.forget_if_unused(player);
    report(player);
  }
  if (state_.recorder == nullptr) note_wiped(counts.retired);
}

void Erasures::note_wiped(std::uint64_t retired) {
  assert(retired <= counts.retired);
  if (retired <= counts.wiped) return;
  state_.log.info("erased", {{"players", retired - std::exchange(counts.wiped, retired)}});
  if (state_.recorder != nullptr) state_.recorder->note_erasure(std::nullopt);
}

void Erasures::report(PlayerId player) const {
  if (state_.recorder != nullptr) state_.recorder->note_erasure(player);
}

}  // namespace muster::net
