#include "muster/client.hpp"

#include <stdexcept>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform/random.hpp"
#include "client/connection.hpp"

namespace muster {

wire::Key new_key() {
  return net::random_value<wire::Key>();
}

Reply<Client> Client::connect(const ClientOptions& options) {
  std::unique_ptr<Connection> connection;
  try {
    connection = std::make_unique<Connection>(options);
  } catch (const std::invalid_argument& error) {
    return ClientError{.code = Code::invalid_request, .message = error.what()};
  }
  if (!connection->find_server()) return *connection->ending;
  return Client{std::move(connection)};
}

Client::Client(std::unique_ptr<Connection> connection) : connection_{std::move(connection)} {}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

const wire::Welcome& Client::welcome() const {
  return connection_->welcome;
}

std::uint32_t Client::next_id() {
  return connection_->next_id();
}

void Client::send_request(std::uint32_t id, std::string_view frame) {
  auto& reply = connection_->replies[id];
  if (frame.size() - sizeof(std::uint32_t) <= wire::most_request_bytes)
    return connection_->send_request(id, frame);
  reply = ClientError{.code = Code::invalid_request, .message = "a request has at most 1 MiB"};
}

bool Client::has_body(std::uint32_t id) const {
  return connection_->replies.at(id) || connection_->ending;
}

Reply<std::string> Client::wait_for_body(std::uint32_t id) {
  connection_->insist_on([this, id] { return has_body(id); });
  if (!connection_->replies.at(id)) connection_->replies.at(id) = *connection_->ending;
  return std::move(*connection_->replies.extract(id).mapped());
}

ClientError Client::fail_as_malformed() {
  connection_->fail(Code::malformed_frame, "the server sent a malformed frame");
  return *connection_->ending;
}

Reply<wire::Events> Client::next_events(Duration wait) {
  Connection& connection = *connection_;
  const std::uint64_t before = connection.frames_received;
  connection.run_until(
      [&] { return !connection.events.empty() || connection.frames_received != before; }, wait);
  if (connection.bookmarks.take_gap()) return wire::Events{connection.welcome.epoch, true};
  if (connection.events.empty()) {
    if (connection.ending) return *connection.ending;
    return wire::Events{.epoch = connection.welcome.epoch};
  }
  std::optional<wire::Events> events = wire::decode<wire::Events>(connection.events.front());
  connection.events.pop_front();
  if (!events) return fail_as_malformed();
  connection.bookmarks.note_events(events->epoch);
  return std::move(*events);
}

void Client::ack(std::uint64_t sequence) {
  if (!connection_->bookmarks.note_ack(sequence)) return;
  std::string frame;
  wire::append_frame(frame, wire::Ack::type, 0, wire::Ack{sequence});
  connection_->send(frame);
}

template <class Item>
Reply<std::uint32_t> Client::follow(const wire::Watch& request, Replica<Item>& replica) {
  const Pending<wire::Nothing> pending = send(request);
  connection_->watches[pending.id] = [&replica](std::string_view body) {
    const auto delta = wire::decode<ListDelta<Item>>(body);
    if (delta) replica.apply(*delta);
    return delta.has_value();
  };
  const Reply<wire::Nothing> reply = wait(pending);
  if (reply) return pending.id;
  connection_->watches.erase(pending.id);
  return reply.error();
}

Reply<std::uint32_t> Client::watch_queues(Replica<wire::ModeCount>& replica) {
  return follow({wire::Watch::Of::queues}, replica);
}

Reply<std::uint32_t> Client::watch(PartyId party, Replica<wire::Member>& replica) {
  return follow({wire::Watch::Of::party, net::number_of(party)}, replica);
}

Reply<std::uint32_t> Client::watch(MatchId match, Replica<wire::Seat>& replica) {
  return follow({wire::Watch::Of::match, net::number_of(match)}, replica);
}

void Client::unwatch(std::uint32_t watch) {
  connection_->watches.erase(watch);
  connection_->bookmarks.forget_watch(watch);
  connection_->replies.erase(send(wire::Unwatch{watch}).id);
}

}  // namespace muster
