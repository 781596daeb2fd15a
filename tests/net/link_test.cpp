#include "base/datagrams/link.hpp"

#include <deque>
#include <string>

#include "support/property.hpp"

namespace muster::test {
namespace {

using net::Link;
using net::Sender;

constexpr std::uint64_t link_time_ms = 1'000'000;

Link link_of(Sender side, std::uint64_t epoch) {
  return {side, InstanceId{1}, "secret", epoch, 1};
}

Link::Arrival deliver(const std::string& bytes, Sender from, Link& to) {
  return to.receive(net::Datagram::read(bytes, from).value(), link_time_ms);
}

RC_GTEST_PROP(Link, ALongMessageArrivesWholeOverABadNetwork, ()) {
  Link server = link_of(Sender::server, 5);
  Link instance = link_of(Sender::instance, 5);
  std::string message(between<std::size_t>(1, 40) * net::part_bytes - between<std::size_t>(0, 1),
                      0);
  for (std::size_t at = 0; at < message.size(); at += 97) message[at] = static_cast<char>(at / 97);

  std::deque<std::pair<Sender, std::string>> in_flight;
  const auto post = [&in_flight](Sender from, const Link::Datagrams& datagrams) {
    for (const std::string& datagram : datagrams) {
      RC_ASSERT(datagram.size() <= net::most_datagram_bytes);
      for (int copies = one_of({1, 1, 1, 0, 2}); copies > 0; --copies)
        in_flight.emplace(one_in(5) ? in_flight.begin() : in_flight.end(), from, datagram);
    }
  };
  for (int step = 0; step < 10'000; ++step) {
    if (in_flight.empty()) post(Sender::server, server.send(message, link_time_ms));
    if (in_flight.empty()) continue;
    const auto [from, bytes] = in_flight.front();
    in_flight.pop_front();
    const bool is_from_server = from == Sender::server;
    const Link::Arrival arrival = deliver(bytes, from, is_from_server ? instance : server);
    post(is_from_server ? Sender::instance : Sender::server, arrival.answers);
    if (!arrival.message) continue;
    RC_ASSERT(*arrival.message == message);
    return;
  }
  RC_FAIL("it never arrived");
}

TEST(Link, AnyChangedByteIsRefused) {
  Link instance = link_of(Sender::instance, 5);
  const std::string good = link_of(Sender::server, 5).send("hello", link_time_ms).front();
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string bytes = good;
    bytes[at] ^= 1;
    const auto datagram = net::Datagram::read(bytes, Sender::server);
    EXPECT_TRUE(!datagram || instance.receive(*datagram, link_time_ms).drop == net::Drop::forged);
  }
  EXPECT_EQ(deliver(good, Sender::server, instance).message, "hello");
}

TEST(Link, AnInstanceFollowsTheNewestServer) {
  Link instance = link_of(Sender::instance, 0);
  Link old_server = link_of(Sender::server, 5);
  const auto drop_from = [&instance](Link& server) {
    return deliver(server.send("x", link_time_ms).front(), Sender::server, instance).drop;
  };
  EXPECT_EQ(drop_from(old_server), std::nullopt);
  Link new_server = link_of(Sender::server, 6);
  EXPECT_EQ(drop_from(new_server), std::nullopt);
  EXPECT_EQ(drop_from(old_server), net::Drop::old_epoch);
}

TEST(ReplayWindow, EachCounterPassesOnceUnlessItIsFarBehind) {
  net::ReplayWindow window;
  EXPECT_TRUE(window.admit(2000) && window.admit(977) && window.admit(1999));
  EXPECT_FALSE(window.admit(2000) || window.admit(977) || window.admit(976));
  EXPECT_TRUE(window.admit(2001));
  EXPECT_FALSE(window.admit(1999));
}

}  // namespace
}  // namespace muster::test
