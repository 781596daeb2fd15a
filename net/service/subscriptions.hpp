#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <string>
#include <unordered_map>

#include "monitoring/metrics.hpp"
#include "service/event_log.hpp"
#include "service/outcomes.hpp"
#include "service/session.hpp"

namespace muster::net {

/// Who gets which events.
///
/// Invariant: each event that a cursor has passed, and that its subscription wants, has been
/// acknowledged, is unacknowledged by one member, or has been returned to the cursor. If the log
/// drops one that is still owed, the next frame says so.
class Subscriptions {
 public:
  Subscriptions(const EventLog& log, std::uint64_t epoch, Metrics& metrics)
      : log_{log}, epoch_{epoch}, metrics_{metrics} {}

  /// The session must `leave` before it is destroyed.
  [[nodiscard]] Answer<wire::Subscribed> join(Session& session, const wire::Subscribe& request);
  void acknowledge(const Session& session, std::uint64_t sequence, Time now);
  void leave(const Session& session, Time now);

  /// Writes frames of events for all who have room.
  void deliver(Time now);
  /// Since when the session has owed an acknowledgement without giving any.
  [[nodiscard]] Time silent_since(const Session& session) const;
  /// The first event that a member is owed, or has not acknowledged. The log's end if there is
  /// none.
  [[nodiscard]] std::uint64_t oldest_needed() const;

 private:
  struct Cursor {
    std::uint64_t next = 0;
    std::deque<std::uint64_t> returned{};  // In rising order.

    [[nodiscard]] std::uint64_t oldest() const {
      return returned.empty() ? next : returned.front();
    }
  };

  struct Member {
    Session* session = nullptr;
    std::size_t window = 0;
    Cursor cursor{};  // Unless the subscription is shared.
    std::deque<std::uint64_t> unacknowledged{};
    Time heard_at{};
  };

  struct Subscription {
    bool is_shared = false;
    std::bitset<std::variant_size_v<wire::Event::Body>> kinds{};
    Cursor cursor{};  // If it is not shared, that of its last member.
    std::list<Member> members{};
    Time abandoned_at{};
    bool has_had_company = false;

    [[nodiscard]] Cursor& cursor_of(Member& member) { return is_shared ? cursor : member.cursor; }
    [[nodiscard]] std::uint64_t oldest_needed() const;
  };

  struct Membership {
    Subscription* subscription = nullptr;
    std::list<Member>::iterator member{};
  };

  [[nodiscard]] bool make_room();
  [[nodiscard]] bool skip_dropped(Cursor& cursor) const;
  [[nodiscard]] bool deliver_frame(Subscription& subscription, Member& member, Time now);

  const EventLog& log_;
  const std::uint64_t epoch_;
  Metrics& metrics_;
  std::map<std::string, Subscription> by_name_;
  std::unordered_map<const Session*, Membership> memberships_;
  std::string records_;  // Of the frame that is being written.
};

}  // namespace muster::net
