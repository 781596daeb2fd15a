#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "muster/wire/core.hpp"
#include "muster/wire/frame.hpp"
#include "server/config/access_keys.hpp"
#include "server/schema/type.hpp"

namespace muster::net {

class PlayerIds;

/// A connection, as the service sees it.
struct Session {
  std::optional<Scope> scope{};  ///< From its hello on.
  std::string access_key{};
  std::string output{};
  std::size_t bytes_in_flight = 0;        ///< Taken from `output`, and not yet sent.
  std::optional<wire::Outcome> ending{};  ///< Its last frame has been written.

  const PlayerIds* text_ids = nullptr;  ///< Set if its frames have players as text.

  template <class Body>
  void send(std::uint16_t type, std::uint32_t id, const Body& body) {
    const std::size_t start = output.size();
    wire::append_frame(output, type, id, body);
    if (text_ids != nullptr) translate_frame(start, schema::type_of<Body>());
  }
  /// Writes the players in the last frame of `output` as text.
  void translate_frame(std::size_t start, const schema::Type& body);

  [[nodiscard]] std::size_t backlog() const { return output.size() + bytes_in_flight; }
  /// Events and deltas wait while it is, so that they leave room for replies.
  [[nodiscard]] bool is_behind() const { return backlog() >= std::size_t{256} << 10U; }

  void end(const wire::Outcome& cause, std::uint32_t request = 0) {
    if (ending) return;
    ending = cause;
    wire::append_frame(output, wire::error_type, request, cause);
  }
};

}  // namespace muster::net
