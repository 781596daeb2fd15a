#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>

namespace muster {

/// Why a ticket was turned away or ended unmatched. Numbers never change, and more may be added.
enum class Code : std::uint16_t {
  match_timeout = 6001,
  party_too_large = 6002,
  already_queued = 6003,
  unknown_mode = 6004,
  invalid_rating = 6005,
  // 6006 is kept for penalty cooldowns.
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
};

/// A submission that was turned away at once. It changed nothing, and no event follows.
struct Refusal {
  Code code{};
  std::string_view message{};  ///< Static text.
};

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
  [[nodiscard]] const Error& error() const& { return std::get<1>(state_); }
  [[nodiscard]] Error error() && { return std::get<1>(std::move(state_)); }

 private:
  std::variant<Value, Error> state_;
};

}  // namespace muster
