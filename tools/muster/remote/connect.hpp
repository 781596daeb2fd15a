#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "muster/client.hpp"
#include "muster/rules.hpp"

namespace muster::cli {

/// How a command reaches a server.
struct Remote {
  ClientOptions options{};
  std::optional<std::string> key_file{};
  std::optional<Duration> resume_time{};

  [[nodiscard]] Duration time_to_resume() const;
};

/// Throws it, with its cause and its code.
[[noreturn]] void give_up(const ClientError& error);
/// Returns its id.
std::uint64_t require_success(const wire::Outcome& outcome);

template <class Value>
Value value_of(Reply<Value> reply) {
  if (!reply) give_up(reply.error());
  return std::move(reply).value();
}

[[nodiscard]] Client connect(const Remote& remote);
/// Those in force, without the server's plug-ins.
[[nodiscard]] Rules rules_of(Client& client);
/// A command that only asks must not have the server store the id, which may have been erased.
enum class Purpose : std::uint8_t { ask, change };
/// The numbers of up to 4,096 players.
[[nodiscard]] std::vector<PlayerId> identify(Client& client, std::span<const std::string> ids,
                                             Purpose purpose = Purpose::change);
[[nodiscard]] PlayerId number_for(const std::string& id, Client& client, Purpose purpose);
/// Those of `players` that wait.
void cancel_all(Client& client, std::span<const PlayerId> players);
/// A name for a subscription or a pool that no other run has.
[[nodiscard]] std::string unique_name(std::string_view prefix);
/// 0 if there is none.
[[nodiscard]] double metric_of(const wire::Status& status, std::string_view name);

/// Calls `handle` with the body of each event that comes within `wait`, and acknowledges them.
/// Returns the sequence of the latest so far. A frame comes again if `handle` loses the server, so
/// pass that back as `handled` to skip its events.
template <class Handle>
std::uint64_t handle_events(Client& client, Duration wait, const Handle& handle,
                            std::uint64_t handled = 0) {
  const wire::Events frame = value_of(client.next_events(wait));
  if (frame.follows_gap)
    throw std::runtime_error{"the server has dropped events before they were read"};
  for (const wire::Event& event : frame.events) {
    if (event.sequence > handled) std::visit(handle, event.body);
  }
  if (frame.events.empty()) return handled;
  client.ack(frame.events.back().sequence);
  return std::max(handled, frame.events.back().sequence);
}

}  // namespace muster::cli
