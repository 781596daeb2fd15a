// The input is a list of datagrams. Each is tried as it is, and then signed, so that it gets past
// the HMAC to the parts, receipts and messages.

#include <cstdlib>
#include <cstring>

#include "base/datagrams/link.hpp"
#include "base/datagrams/messages.hpp"
#include "base/datagrams/token.hpp"

namespace muster::net {
namespace {

constexpr std::string_view fuzz_secret = "secret";

void receive(std::string_view bytes, Sender sender, Link& link) {
  const std::optional<Datagram> datagram = Datagram::read(bytes, sender);
  if (!datagram) return;
  const Link::Arrival arrival = link.receive(*datagram, 0);
  for (const std::string& answer : arrival.answers) {
    if (answer.size() > most_datagram_bytes) std::abort();
  }
  if (!arrival.message) return;
  std::ignore =
      decode_message<Register, Ready, Heartbeat, CommandAck, PlayerEvents, GameOver, Stopped, Heard,
                     wire::SetMatch, wire::RegisterPlayers, wire::ShutDown>(
          *arrival.message, []<class Message>(const Message& message) {
            if (!decode_message<Message>(encode_message(message), [](const Message&) {}))
              std::abort();
          });
}

void listen(std::string_view input, Sender side, Sender sender) {
  Link link{side, InstanceId{1}, std::string{fuzz_secret}, 1, 1};
  std::ignore = link.send(std::string(3 * part_bytes, 'x'), 0);  // For receipts to answer.
  wire::detail::Reader reader{input};
  for (std::string bytes; reader.get(bytes);) {
    if (Token::read(bytes, fuzz_secret)) std::abort();
    receive(bytes, sender, link);
    Header header;
    if (bytes.size() < sizeof header) continue;
    std::memcpy(&header, bytes.data(), sizeof header);
    receive(seal(header, bytes.substr(sizeof header), fuzz_secret), sender, link);
  }
}

}  // namespace
}  // namespace muster::net

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using enum muster::net::Sender;
  muster::net::listen({data, size}, server, instance);
  muster::net::listen({data, size}, instance, server);
  return 0;
}
