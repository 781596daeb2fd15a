#include <filesystem>
#include <future>

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/channel.hpp"
#include "base/platform/socket.hpp"
#include "muster/client.hpp"
#include "server/background_server.hpp"

namespace muster::test {
namespace {

using namespace std::chrono_literals;

std::string free_address() {
  const net::Address loopback = net::resolve({"127.0.0.1", 0}).front();
  const net::Socket socket{loopback, SOCK_STREAM};
  return socket.bind(loopback) ? socket.address().numeric().text() : "";
}

std::string page_at(const std::string& address, const std::string& path) {
  net::Loop loop;
  net::Channel channel{loop.stream_to(net::HostPort::parse(address)), [] {}};
  std::string request = "GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n";
  channel.write(request);
  while (!channel.has_input_ended() && !channel.error() && loop.run_one(60s)) channel.read();
  return std::string{channel.input().bytes()};
}

std::size_t enqueue_solos(const std::string& address, std::uint64_t first, std::uint64_t count) {
  Client client = Client::connect({.address = address, .resume_time = 60s}).value();
  std::size_t accepted = 0;
  for (std::uint64_t player = first; player < first + count; ++player) {
    const wire::Enqueue request{{{new_key(), {"1v1"}, {{PlayerId{player}, 1500}}}}};
    accepted += client.call(request).value().outcomes.at(0).is_success() ? 1U : 0U;
  }
  return accepted;
}

// For ThreadSanitizer: the loop, the commit thread, the recorder's and those of HTTP all run,
// through a start, snapshots, a handover and a recovery.
TEST(ServerThreads, ShareNothingUnguarded) {
  const std::filesystem::path folder =
      std::filesystem::path{testing::TempDir()} / ("muster-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  for (const std::uint64_t first : {1000U, 2000U}) {
    const net::Settings settings{.http = free_address(),
                                 .controller = "127.0.0.1:0",
                                 .storage = {.folder = folder / "data", .log_bytes = 4096},
                                 .record_file = folder / "traffic.csv"};
    const net::BackgroundServer server{Rules::defaults(), settings};
    auto one = std::async(std::launch::async, enqueue_solos, server.address(), first, 150);
    auto other = std::async(std::launch::async, enqueue_solos, server.address(), first + 500, 150);
    do {
      EXPECT_THAT(page_at(settings.http, "/metrics"), testing::HasSubstr("muster_is_owner"));
      EXPECT_THAT(page_at(settings.http, "/"), testing::StartsWith("HTTP/1.1 200"));
    } while (one.wait_for(20ms) != std::future_status::ready);
    EXPECT_EQ(one.get() + other.get(), 300);
    Client client = Client::connect({server.address()}).value();
    EXPECT_NE(client.call(wire::Locate{PlayerId{1000}}).value().place, Whereabouts::Place::idle);
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace muster::test
