#include "server/connections.hpp"

#include <algorithm>
#include <cassert>

#include "base/platform/clocks.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_backlog_bytes = std::size_t{1} << 20U;
/// So many can be on their way out, beyond the limit. Further ones are closed without a word.
constexpr std::size_t most_turned_away = 256;
constexpr std::chrono::seconds time_to_read_the_ending{1};
/// Some questions take milliseconds, and a buffer can hold thousands.
constexpr std::chrono::milliseconds longest_serving{5};

std::optional<Metrics::Cut> cut_for(Code code) {
  switch (code) {
    case Code::shutting_down:
    case Code::unavailable:
    case Code::not_owner:
      return std::nullopt;
    case Code::unauthorised:
      return Metrics::Cut::unauthorised;
    case Code::too_slow:
      return Metrics::Cut::too_slow;
    case Code::busy:
      return Metrics::Cut::busy;
    default:
      return Metrics::Cut::malformed;
  }
}

}  // namespace

void Connections::add(std::unique_ptr<Stream> stream) {
  const std::size_t most = state_.settings.limits.connections;
  if (connections_.size() >= most + most_turned_away)
    return state_.metrics.connections_cut.add(Metrics::Cut::busy);
  const auto open = std::ranges::count_if(
      connections_, [](const Connection& other) { return !other.session.ending; });
  Connection& connection = connections_.emplace_back();
  connection.opened_at = state_.now;
  connection.channel.emplace(std::move(stream), wake_);
  if (std::cmp_greater_equal(open, most))
    connection.session.end(
        failure(Code::busy, "the limit of connections is reached", std::chrono::seconds{1}));
  wake_();
}

void Connections::serve_all() {
  state_.hub.admit(state_.now);  // Requests must find the tickets that the lobby has returned.
  for (Connection& connection : connections_) serve(connection);
}

void Connections::transmit_all(Commits commits) {
  connections_.remove_if([&](Connection& connection) { return transmit(connection, commits); });
  state_.metrics.connections.Set(static_cast<double>(connections_.size()));
}

void Connections::serve(Connection& connection) {
  Session& session = connection.session;
  Channel& channel = *connection.channel;
  session.bytes_in_flight = channel.unsent_bytes() + connection.held.size();
  connection.is_held_back = false;
  const Time ends_at =
      channel.input().bytes().empty() ? Time::max() : steady_now() + longest_serving;
  while (!session.ending) {
    connection.is_held_back = session.backlog() >= most_backlog_bytes;
    if (connection.is_held_back) return;  // Its next write brings another turn.
    const auto frame = channel.input().take_frame(session.scope ? wire::most_request_bytes
                                                                : wire::most_hello_bytes);
    if (!frame) session.end(failure(Code::malformed_frame, frame.error()));
    if (!frame || !frame.value()) break;
    handle(state_, session, *frame.value());
    connection.is_held_back = steady_now() > ends_at;
    if (connection.is_held_back) return wake_();
  }
  if (session.ending) channel.input().drop(channel.input().bytes().size());
  channel.read();
}

bool Connections::transmit(Connection& connection, Commits commits) {
  Session& session = connection.session;
  Channel& channel = *connection.channel;
  assert(commits.durable <= commits.needed);
  if (session.ending && !connection.closes_at) note_ending(connection);
  if (!session.output.empty()) {
    std::string& output = connection.held.until(commits.needed);
    output = output.empty() ? std::move(session.output) : std::move(output) + session.output;
    session.output.clear();
  }
  connection.held.release(commits.durable, [&](std::string& output) { channel.write(output); });
  session.bytes_in_flight = channel.unsent_bytes() + connection.held.size();
  const bool has_sent_all = session.backlog() == 0;
  if (session.ending && has_sent_all) channel.end_output();
  const bool is_finished = channel.has_input_ended() && has_sent_all && !connection.is_held_back;
  if (!is_finished && !channel.error() && state_.now < connection.closes_at.value_or(Time::max()))
    return false;
  forget(state_, session);
  wake_();  // Its events go to others.
  return true;
}

void Connections::note_ending(Connection& connection) {
  const wire::Outcome& ending = *connection.session.ending;
  connection.closes_at = state_.now + time_to_read_the_ending;
  forget(state_, connection.session);
  wake_();
  const std::optional<Metrics::Cut> cut = cut_for(ending.code);
  if (!cut) return;
  state_.metrics.connections_cut.add(*cut);
  state_.log.warn("connection_cut", {{"code", ending.code}, {"reason", ending.message}});
}

void Connections::cut_the_slow() {
  const Limits& limits = state_.settings.limits;
  for (auto& [session, channel, held, opened_at, is_held_back, closes_at] : connections_) {
    if (!session.scope && state_.now - opened_at > limits.hello_time) {
      session.end(failure(Code::too_slow, "no hello came in time"));
    } else if (channel->unsent_bytes() > 0 &&
               steady_now() - std::max(channel->written_at(), stall_ended_at_) >
                   limits.stall_time) {
      session.end(failure(Code::too_slow, "the connection has stopped reading"));
    } else if (state_.subscriptions.silent_since(session) < state_.now - limits.stall_time) {
      session.end(failure(Code::too_slow, "the connection has stopped acknowledging events"));
    }
  }
}

void Connections::note_stall() {
  stall_ended_at_ = steady_now();
}

void Connections::review_keys() {
  for (Connection& connection : connections_) {
    Session& session = connection.session;
    if (!session.scope) continue;
    session.scope = state_.settings.keys.scope_of_backend(session.access_key);
    if (!session.scope)
      session.end(failure(Code::unauthorised, "the access key has been withdrawn"));
  }
  wake_();
}

void Connections::end_all(const wire::Outcome& cause) {
  for (Connection& connection : connections_) connection.session.end(cause);
  wake_();
}

bool Connections::has_sent_all() const {
  return std::ranges::all_of(connections_, [](const Connection& connection) {
    return connection.session.output.empty() && connection.held.size() == 0 &&
           connection.channel->unsent_bytes() == 0;
  });
}

}  // namespace muster::net
