#include "monitoring/http_server.hpp"

#include <system_error>
#include <thread>

#include <httplib.h>

namespace muster::net {
namespace {

constexpr std::size_t http_threads = 4;
constexpr std::chrono::seconds longest_healthy_turn{10};

void answer_probe(httplib::Response& response, const char* fault) {
  response.status = fault == nullptr ? 200 : 503;
  response.set_content(std::string{fault == nullptr ? "ok" : fault} + "\n", "text/plain");
}

const char* illness_of(const Health& health) {
  return steady_now() - health.turned_at.load() > longest_healthy_turn ? "stuck" : nullptr;
}

}  // namespace

struct HttpServer::Parts {
  httplib::Server server;
  std::thread thread;
};

HttpServer::HttpServer(const Address& address, const Metrics& metrics, const Health& health)
    : address_{address.numeric()}, parts_{std::make_unique<Parts>()} {
  httplib::Server& server = parts_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool{http_threads}; };
  // A connection holds a thread, so none may stay long. The default would also share the port.
  server.set_keep_alive_max_count(1)
      .set_keep_alive_timeout(1)
      .set_read_timeout(1)
      .set_write_timeout(1)
      .set_payload_max_length(0);
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });

  using httplib::Request;
  using httplib::Response;
  server.Get("/metrics", [&metrics](const Request& /*request*/, Response& response) {
    response.set_content(metrics.text(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get("/healthz", [&health](const Request& /*request*/, Response& response) {
    answer_probe(response, illness_of(health));
  });
  server.Get("/readyz", [&health](const Request& /*request*/, Response& response) {
    if (!health.is_serving) return answer_probe(response, "not the owner of a store");
    answer_probe(response, health.is_draining ? "draining" : illness_of(health));
  });

  int port = address_.port;
  if (port == 0) {
    port = server.bind_to_any_port(address_.host);
  } else if (!server.bind_to_port(address_.host, port)) {
    port = -1;
  }
  if (port < 0)
    throw std::system_error{errno, std::system_category(), "cannot listen on " + address_.text()};
  address_.port = static_cast<std::uint16_t>(port);
  parts_->thread = std::thread{[&server] { server.listen_after_bind(); }};
  while (!server.is_running()) std::this_thread::yield();  // Or `stop` could come too early.
}

HttpServer::~HttpServer() {
  parts_->server.stop();
  parts_->thread.join();
}

}  // namespace muster::net
