#include "server/service/subscriptions.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "muster/limits.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_subscriptions = 1024;
constexpr std::size_t usual_window = 4096;
constexpr std::size_t widest_window = 1'000'000;
constexpr std::size_t events_per_frame = 1024;
constexpr std::size_t bytes_per_frame = std::size_t{128} << 10U;  // And then one more event.

/// The layout of `wire::Events`, around records that are encoded already.
void write_events_frame(std::string& out, const wire::Events& head, std::uint32_t count,
                        std::string_view records) {
  wire::detail::Writer writer{out};
  const std::size_t frame = writer.open();
  writer.put(wire::events_type);
  writer.put(std::uint32_t{0});
  writer.put(head.epoch);
  writer.put(head.follows_gap);
  if (count > 0) writer.put(count);
  writer.append(records);
  writer.close(frame);
}

}  // namespace

Answer<wire::Subscribed> Subscriptions::join(Session& session, const wire::Subscribe& request) {
  if (memberships_.contains(&session)) return invalid("a connection can subscribe only once");
  if (const auto objection = objection_to(request)) return *objection;
  Subscription wanted{.is_shared = request.is_shared, .cursor = {log_.end()}};
  if (request.kinds.empty()) wanted.kinds.set();
  for (const std::uint16_t kind : request.kinds) {
    if (kind < wanted.kinds.size()) wanted.kinds.set(kind);
  }
  if (!by_name_.contains(request.name) && !make_room())
    return failure(Code::busy, "there are 1024 subscriptions, each with a member",
                   std::chrono::seconds{1});
  const auto [named, is_new] = by_name_.try_emplace(request.name, wanted);
  Subscription& subscription = named->second;
  if (subscription.is_shared != wanted.is_shared || subscription.kinds != wanted.kinds)
    return invalid("that subscription exists, with another is_shared or other kinds");

  Member member{&session,
                request.window == 0 ? usual_window : request.window,
                {subscription.oldest_needed()}};
  Cursor& cursor = subscription.cursor_of(member);
  if (request.epoch != 0 && (is_new || !subscription.is_shared))
    cursor.next = epochs_.has(request.epoch) ? request.after + 1 : log_.first();
  const bool has_gap = skip_dropped(cursor);
  if (has_gap) metrics_.event_gaps.Increment();
  subscription.has_had_company = subscription.has_had_company || !subscription.members.empty();
  has_new_members_ = true;
  delivered_to_ = 0;
  // Of several who each get everything, it cannot know which one has come back.
  const bool knows_its_place = !is_new && (subscription.is_shared || !subscription.has_had_company);
  memberships_[&session] = {
      &subscription, subscription.members.insert(subscription.members.end(), std::move(member))};
  return wire::Subscribed{!has_gap &&
                          (request.epoch == 0 ? knows_its_place : epochs_.has(request.epoch))};
}

std::optional<wire::Outcome> Subscriptions::objection_to(const wire::Subscribe& request) const {
  if (request.name.empty() || request.name.size() > limits::name_bytes)
    return invalid("a subscription's name has 1 to 64 bytes");
  if (request.window > widest_window) return invalid("a window is at most 1000000");
  if (epochs_.has(request.epoch) && request.after >= log_.end())
    return invalid("there has been no event with the sequence in after");
  return std::nullopt;
}

bool Subscriptions::make_room() {
  if (by_name_.size() < most_subscriptions) return true;
  const auto idlest = std::ranges::min_element(by_name_, {}, [](const auto& named) {
    return named.second.members.empty() ? named.second.abandoned_at : Time::max();
  });
  if (!idlest->second.members.empty()) return false;
  by_name_.erase(idlest);
  return true;
}

void Subscriptions::acknowledge(const Session& session, std::uint64_t sequence, Time now) {
  const auto membership = memberships_.find(&session);
  if (membership == memberships_.end()) return;
  Member& member = *membership->second.member;
  const auto last = std::ranges::find(member.unacknowledged, sequence);
  if (last == member.unacknowledged.end()) return;
  if (member.unacknowledged.size() == member.window) delivered_to_ = 0;
  member.unacknowledged.erase(member.unacknowledged.begin(), std::next(last));
  member.heard_at = now;
}

bool Subscriptions::acknowledge(const std::string& name, std::vector<std::uint64_t> sequences,
                                Time now) {
  const auto named = by_name_.find(name);
  if (named == by_name_.end()) return false;
  std::ranges::sort(sequences);
  const auto is_named = [&](std::uint64_t sequence) {
    return std::ranges::binary_search(sequences, sequence);
  };
  std::erase_if(named->second.cursor.returned, is_named);
  for (Member& member : named->second.members) {
    const bool was_full = member.unacknowledged.size() == member.window;
    if (std::erase_if(member.unacknowledged, is_named) == 0) continue;
    if (was_full) delivered_to_ = 0;
    member.heard_at = now;
  }
  return true;
}

void Subscriptions::leave(const Session& session, Time now) {
  const auto membership = memberships_.extract(&session);
  if (membership.empty()) return;
  const auto [subscription, member] = membership.mapped();
  if (subscription->is_shared) {
    std::deque<std::uint64_t>& returned = subscription->cursor.returned;
    returned.insert(returned.end(), member->unacknowledged.begin(), member->unacknowledged.end());
    std::ranges::sort(returned);
    metrics_.events_redelivered.Increment(static_cast<double>(member->unacknowledged.size()));
  } else {
    subscription->cursor.next = subscription->oldest_needed();
  }
  subscription->members.erase(member);
  subscription->abandoned_at = now;
  delivered_to_ = 0;
}

// Most turns bring nothing for anybody, and must not cost a look at each member.
bool Subscriptions::deliver(Time now) {
  if (std::exchange(delivered_to_, log_.end()) == log_.end() &&
      std::ranges::all_of(behind_, &Session::is_behind))
    return false;
  behind_.clear();
  for (auto& [name, subscription] : by_name_) {
    std::list<Member>& members = subscription.members;
    // Members take turns, until each has had one in vain. The last to be served ends up last.
    for (std::size_t in_vain = 0; in_vain < members.size();) {
      in_vain = deliver_frame(subscription, members.front(), now) ? 0 : in_vain + 1;
      members.splice(members.end(), members, members.begin());
    }
  }
  return true;
}

bool Subscriptions::skip_dropped(Cursor& cursor) const {
  if (cursor.oldest() >= log_.first()) return false;
  cursor.returned.erase(cursor.returned.begin(),
                        std::ranges::lower_bound(cursor.returned, log_.first()));
  cursor.next = std::max(cursor.next, log_.first());
  return true;
}

bool Subscriptions::deliver_frame(Subscription& subscription, Member& member, Time now) {
  Session& session = *member.session;
  Cursor& cursor = subscription.cursor_of(member);
  assert(member.unacknowledged.size() <= member.window && cursor.next <= log_.end());
  const std::size_t room = std::min(events_per_frame, member.window - member.unacknowledged.size());
  if (room == 0 || session.ending || cursor.oldest() == log_.end()) return false;
  if (session.is_behind()) {
    behind_.push_back(&session);
    return false;
  }
  if (member.unacknowledged.empty()) member.heard_at = now;

  const bool follows_gap = skip_dropped(cursor);
  records_.clear();
  std::uint32_t count = 0;
  while (count < room && cursor.oldest() < log_.end() && records_.size() < bytes_per_frame) {
    const std::uint64_t sequence = cursor.oldest();
    if (cursor.returned.empty())
      ++cursor.next;
    else
      cursor.returned.pop_front();
    const EventLog::Entry event = log_[sequence];
    if (!subscription.kinds[event.kind]) continue;
    records_ += event.record;
    member.unacknowledged.push_back(sequence);
    ++count;
  }
  if (count == 0 && !follows_gap) return false;
  const std::size_t start = session.output.size();
  write_events_frame(session.output, {epochs_.present, follows_gap}, count, records_);
  if (session.text_ids != nullptr) session.translate_frame(start, schema::type_of<wire::Events>());
  if (follows_gap) metrics_.event_gaps.Increment();
  return true;
}

void Subscriptions::report_moved(const Report& report) {
  has_new_members_ = false;
  std::erase_if(reported_, [&](const auto& named) {
    if (!by_name_.contains(named.first)) report(named.first, std::nullopt);
    return !by_name_.contains(named.first);
  });
  for (const auto& [name, subscription] : by_name_) {
    const Place place{subscription.is_shared, subscription.has_had_company,
                      subscription.kinds.to_ullong(), subscription.oldest_needed()};
    if (std::exchange(reported_[name], place) != place) report(name, place);
  }
}

void Subscriptions::report_all(const Report& report) const {
  for (const auto& [name, place] : reported_) report(name, place);
}

void Subscriptions::restore(const std::string& name, const std::optional<Place>& place, Time now) {
  by_name_.erase(name);
  reported_.erase(name);
  if (!place) return;
  reported_[name] = *place;
  by_name_[name] = {.is_shared = place->is_shared,
                    .kinds = place->kinds,
                    .cursor = {place->next},
                    .abandoned_at = now,
                    .has_had_company = place->has_had_company};
}

std::uint64_t Subscriptions::oldest_owed() const {
  std::uint64_t oldest = log_.end();
  for (const auto& [name, place] : reported_) {
    // Of several who each get everything, one that is away may name any place.
    oldest =
        std::min(oldest, !place.is_shared && place.has_had_company ? log_.first() : place.next);
  }
  return oldest;
}

Time Subscriptions::silent_since(const Session& session) const {
  const auto membership = memberships_.find(&session);
  if (membership == memberships_.end() || membership->second.member->unacknowledged.empty())
    return Time::max();
  return membership->second.member->heard_at;
}

std::uint64_t Subscriptions::Subscription::oldest_needed() const {
  std::uint64_t oldest =
      is_shared || members.empty() ? cursor.oldest() : members.front().cursor.next;
  for (const Member& member : members) {
    if (!is_shared) oldest = std::min(oldest, member.cursor.next);
    if (!member.unacknowledged.empty())
      oldest = std::min(oldest, std::ranges::min(member.unacknowledged));
  }
  return oldest;
}

std::uint64_t Subscriptions::oldest_needed() const {
  std::uint64_t oldest = log_.end();
  for (const auto& [name, subscription] : by_name_) {
    if (!subscription.members.empty()) oldest = std::min(oldest, subscription.oldest_needed());
  }
  return oldest;
}

}  // namespace muster::net
