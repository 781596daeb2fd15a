#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "muster/types.hpp"

namespace muster {

/// Why something was turned away, or ended unfinished. Numbers never change, and more may be added.
enum class Code : std::uint16_t {
  ok = 0,  ///< In a `wire::Outcome`. No refusal has it.

  match_timeout = 6001,
  party_too_large = 6002,
  already_queued = 6003,
  unknown_mode = 6004,
  invalid_rating = 6005,
  cooldown = 6006,
  empty_party = 6007,
  duplicate_player = 6008,
  party_spread_too_wide = 6009,
  window_override_not_allowed = 6010,
  payload_too_large = 6011,
  invalid_attribute = 6012,
  busy = 6013,
  too_many_tickets = 6014,
  too_many_pools = 6015,
  cancelled = 6016,
  invalid_roles = 6017,
  invalid_ping = 6018,
  member_blocked = 6019,
  ticket_too_large = 6020,
  no_fill_not_allowed = 6021,
  party_does_not_fit = 6022,
  mode_closed = 6023,
  datacenter_closed = 6024,
  rules_changed = 6025,
  stale_offer = 6026,
  invalid_offer = 6027,
  too_many_offers = 6028,
  offer_expired = 6029,

  // The lobby's.
  in_match = 6100,
  not_in_match = 6101,
  wrong_stage = 6102,
  ready_check_failed = 6103,
  no_instance = 6104,
  invalid_result = 6105,
  lobby_full = 6106,

  // Parties'.
  already_in_party = 6200,
  not_in_party = 6201,
  no_such_party = 6202,
  not_leader = 6203,
  party_full = 6204,
  not_all_ready = 6205,
  party_busy = 6206,
  no_invitation = 6207,
  no_rematch = 6208,
  too_many_parties = 6209,
  too_many_invitations = 6210,
  not_queued = 6211,

  // The server's.
  malformed_frame = 6300,
  unsupported_version = 6301,
  unauthorised = 6302,
  forbidden = 6303,
  unknown_request = 6304,
  invalid_request = 6305,
  too_slow = 6306,
  shutting_down = 6307,
  other_ticket = 6308,
  invalid_rules = 6309,
  unknown_name = 6310,
  unavailable = 6311,
  not_owner = 6312,
  no_such_ticket = 6313,
  no_such_match = 6314,

  // A client's or a game server's own.
  disconnected = 6400,
  forged_token = 6401,
  expired_token = 6402,
  used_token = 6403,
  no_seat = 6404,
};

/// A submission that was turned away at once. It changed nothing, and no event follows.
struct Refusal {
  Code code{};
  std::string_view message{};  ///< Static text.
  Duration retry_after{};      ///< For `cooldown`, the time that is left.
};

/// The result of a call that has no value to give. It is empty if the call succeeded, and otherwise
/// holds the refusal. Ask `is_success` or `is_refused`, and then read `verdict->code`.
using Verdict = std::optional<Refusal>;

[[nodiscard]] constexpr bool is_success(const Verdict& verdict) {
  return !verdict.has_value();
}
[[nodiscard]] constexpr bool is_refused(const Verdict& verdict) {
  return verdict.has_value();
}

/// A value, or why there is none. Reading the wrong one throws `std::bad_variant_access`.
template <class Value, class Error = Refusal>
class [[nodiscard]] Result {
 public:
  Result(Value value) : state_{std::in_place_index<0>, std::move(value)} {}
  Result(Error error) : state_{std::in_place_index<1>, std::move(error)} {}

  [[nodiscard]] bool has_value() const { return state_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  [[nodiscard]] const Value& value() const& { return std::get<0>(state_); }
  [[nodiscard]] Value value() && { return std::get<0>(std::move(state_)); }
  [[nodiscard]] const Value& operator*() const& { return std::get<0>(state_); }
  [[nodiscard]] Value& operator*() & { return std::get<0>(state_); }
  [[nodiscard]] Value operator*() && { return std::get<0>(std::move(state_)); }
  [[nodiscard]] const Value* operator->() const { return &std::get<0>(state_); }
  [[nodiscard]] Value* operator->() { return &std::get<0>(state_); }
  [[nodiscard]] const Error& error() const& { return std::get<1>(state_); }
  [[nodiscard]] Error error() && { return std::get<1>(std::move(state_)); }

 private:
  std::variant<Value, Error> state_;
};

}  // namespace muster
