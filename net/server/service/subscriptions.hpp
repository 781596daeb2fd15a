#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <unordered_map>

#include "server/service/event_log.hpp"
#include "server/service/outcomes.hpp"
#include "server/service/session.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

struct Epochs {
  std::uint64_t present = 0;
  /// Ids and sequence numbers run on from this one, through all that had the same store.
  std::uint64_t first = 0;

  [[nodiscard]] bool has(std::uint64_t epoch) const { return first <= epoch && epoch <= present; }
};

/// Who gets which events.
///
/// Invariant: each event that a cursor has passed, and that its subscription wants, has been
/// acknowledged, is unacknowledged by one member, or has been returned to the cursor. If the log
/// drops one that is still owed, the next frame says so.
class Subscriptions {
 public:
  Subscriptions(const EventLog& log, const Epochs& epochs, Metrics& metrics)
      : log_{log}, epochs_{epochs}, metrics_{metrics} {}

  /// The session must `leave` before it is destroyed.
  [[nodiscard]] Answer<wire::Subscribed> join(Session& session, const wire::Subscribe& request);
  void acknowledge(const Session& session, std::uint64_t sequence, Time now);
  /// Only these, whoever holds them by now. False if there is no such subscription.
  bool acknowledge(const std::string& name, std::vector<std::uint64_t> sequences, Time now);
  void leave(const Session& session, Time now);

  /// Writes frames of events for all who have room. False if it has certainly written none.
  bool deliver(Time now);
  /// Since when the session has owed an acknowledgement without giving any.
  [[nodiscard]] Time silent_since(const Session& session) const;
  /// The first event that a member is owed, or has not acknowledged. The log's end if there is
  /// none.
  [[nodiscard]] std::uint64_t oldest_needed() const;

  /// What is stored of a subscription.
  struct Place {
    bool is_shared = false;
    bool has_had_company = false;
    std::uint64_t kinds = 0;
    std::uint64_t next = 0;  ///< Its first event that has not been acknowledged.

    bool operator==(const Place&) const = default;
  };
  /// Without a place, it is gone.
  using Report = std::function<void(const std::string& name, const std::optional<Place>& place)>;

  /// Whether a member has joined since `report_moved`.
  [[nodiscard]] bool has_new_members() const { return has_new_members_; }
  void report_moved(const Report& report);
  void report_all(const Report& report) const;
  /// It must have no member.
  void restore(const std::string& name, const std::optional<Place>& place, Time now);
  /// As of `report_moved`, the first event that any is owed, members or not.
  [[nodiscard]] std::uint64_t oldest_owed() const;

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
    std::bitset<64> kinds{};  // It is stored, so "all" covers those of later releases too.
    Cursor cursor{};          // If it is not shared, that of its last member.
    std::list<Member> members{};
    Time abandoned_at{};
    bool has_had_company = false;  // Two members at a time.

    [[nodiscard]] Cursor& cursor_of(Member& member) { return is_shared ? cursor : member.cursor; }
    [[nodiscard]] std::uint64_t oldest_needed() const;
  };

  struct Membership {
    Subscription* subscription = nullptr;
    std::list<Member>::iterator member{};
  };

  [[nodiscard]] std::optional<wire::Outcome> objection_to(const wire::Subscribe& request) const;
  [[nodiscard]] bool make_room();
  [[nodiscard]] bool skip_dropped(Cursor& cursor) const;
  [[nodiscard]] bool deliver_frame(Subscription& subscription, Member& member, Time now);

  const EventLog& log_;
  const Epochs& epochs_;
  Metrics& metrics_;
  std::map<std::string, Subscription> by_name_;
  std::map<std::string, Place> reported_;
  bool has_new_members_ = false;
  std::unordered_map<const Session*, Membership> memberships_;
  // As of the last delivery. Whatever else could bring on another sets the first to 0.
  std::uint64_t delivered_to_ = 0;
  std::vector<const Session*> behind_;
  std::string records_;  // Of the frame that is being written.
};

}  // namespace muster::net
