#pragma once

#include <span>

#include "server/api/records.hpp"
#include "server/http/message.hpp"

namespace muster::net::api {

/// Both the server and the OpenAPI document follow these.
struct Route {
  /// All but `frame` do more than pass a request to the service and its reply back.
  enum class Action : std::uint8_t {
    frame,
    create_ticket,
    get_ticket,
    cancel_ticket,
    stream_events,
    acknowledge,
    watch
  };

  std::string_view method;
  std::string_view path;  ///< A part such as {player} is that field of the request.
  std::string_view name;
  std::string_view summary;
  const schema::Type* request = nullptr;
  const schema::Type* reply = nullptr;  ///< Null for a stream.
  std::uint16_t frame_type = 0;
  Action action = Action::frame;
  std::pair<std::string_view, std::string_view>
      fixed{};  ///< A field that the route sets, and its value.

  /// Otherwise the request's other fields are in the query.
  [[nodiscard]] bool has_body() const { return method != "GET" && method != "DELETE"; }
  [[nodiscard]] bool has_in_path(std::string_view field) const;
  /// The fields that are in the path, if it is this route's.
  [[nodiscard]] std::optional<NamedTexts> match(std::string_view requested) const;
};

[[nodiscard]] std::span<const Route> routes();

/// The header that can give each of these fields.
struct FieldHeader {
  std::string_view field;
  std::string_view header;
};
inline constexpr auto field_headers =
    std::to_array<FieldHeader>({{"key", "idempotency-key"},
                                {"traceparent", "traceparent"},
                                {"last_event_id", "last-event-id"}});

[[nodiscard]] const schema::Type& delta_of(wire::Watch::Of list);

}  // namespace muster::net::api
