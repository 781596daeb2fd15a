#include "server/observe/http_server.hpp"

#include <algorithm>
#include <array>
#include <system_error>
#include <thread>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <httplib.h>

namespace muster::net {
namespace {

using httplib::Request;
using httplib::Response;

constexpr std::size_t http_threads = 4;
constexpr std::chrono::seconds longest_healthy_turn{10};
constexpr std::chrono::seconds patience_with_the_loop{2};

void answer_probe(Response& response, const char* fault) {
  response.status = fault == nullptr ? 200 : 503;
  response.set_content(std::string{fault == nullptr ? "ok" : fault} + "\n", "text/plain");
}

const char* illness_of(const Health& health) {
  return steady_now() - health.turned_at.load() > longest_healthy_turn ? "stuck" : nullptr;
}

/// A bearer token, or the password that a browser has asked for.
std::string key_in(const Request& request) {
  const std::string header = request.get_header_value("Authorization");
  std::string value = header.substr(header.find(' ') + 1);
  if (absl::StartsWithIgnoreCase(header, "Bearer ")) return value;
  std::string pair;
  const bool is_basic =
      absl::StartsWithIgnoreCase(header, "Basic ") && absl::Base64Unescape(value, &pair);
  return is_basic ? pair.substr(pair.find(':') + 1) : "";
}

// Any site can point a name of its own at loopback, and a proxy passes strangers on. Both show
// here.
bool names_this_machine(const Request& request, const std::string& own_host) {
  std::string host = request.get_header_value("Host");
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  constexpr std::array of_proxies{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host",
                                  "X-Real-IP"};
  const bool is_forwarded =
      std::ranges::any_of(of_proxies, [&](const char* name) { return request.has_header(name); });
  return !is_forwarded &&
         (host == "localhost" || host == "127.0.0.1" || host == "[::1]" || host == own_host);
}

void send(PageReply reply, const Request& request, Response& response) {
  // This httplib does not check a range against the length, and has no other way to ignore one.
  const_cast<Request&>(request).ranges.clear();
  response.status = reply.status;
  if (reply.status == 401) response.set_header("WWW-Authenticate", R"(Basic realm="Muster")");
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("X-Frame-Options", "DENY");
  // Given the text itself, httplib would spend a core on compressing it.
  const auto body = std::make_shared<std::string>(std::move(reply.body));
  response.set_content_provider(
      body->size(), reply.type,
      [body](std::size_t from, std::size_t size, httplib::DataSink& sink) {
        return sink.write(&(*body)[from], size);
      });
}

int load_certificate(SSL* connection, void* files) {
  const auto& [file, key_file] = *static_cast<const HttpServer::Certificate*>(files);
  return static_cast<int>(SSL_use_certificate_chain_file(connection, file.c_str()) == 1 &&
                          SSL_use_PrivateKey_file(connection, key_file.c_str(), SSL_FILETYPE_PEM) ==
                              1);
}

std::unique_ptr<httplib::Server> server_with(HttpServer::Certificate& certificate) {
  std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>();
  if (!certificate.file.empty()) {
    server = std::make_unique<httplib::SSLServer>([&certificate](SSL_CTX& context) {
      SSL_CTX_set_cert_cb(&context, load_certificate, &certificate);
      return SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION) == 1;
    });
  }
  server->new_task_queue = [] { return new httplib::ThreadPool{http_threads}; };
  // A connection holds a thread, so none may stay long. The default would also share the port.
  server->set_keep_alive_max_count(1)
      .set_keep_alive_timeout(1)
      .set_read_timeout(1)
      .set_write_timeout(1)
      .set_payload_max_length(0);
  server->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  return server;
}

void add_routes(httplib::Server& server, const HttpServer::Sources& sources,
                const Address& address) {
  server.Get("/metrics", [&sources](const Request& /*request*/, Response& response) {
    response.set_content(sources.metrics.text(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get("/healthz", [&sources](const Request& /*request*/, Response& response) {
    answer_probe(response, illness_of(sources.health));
  });
  server.Get("/readyz", [&health = sources.health](const Request& /*request*/, Response& response) {
    if (!health.is_serving) return answer_probe(response, "not the owner of a store");
    answer_probe(response, health.is_draining ? "draining" : illness_of(health));
  });
  server.Get("/|/dashboard/(overview|explain)", [&sources, address](const Request& request,
                                                                    Response& response) {
    std::future<PageReply> reply = sources.dashboard(
        {request.path, request.get_param_value("player"), key_in(request),
         address.is_loopback() && names_this_machine(request, address.numeric().host)});
    const bool is_ready = reply.wait_for(patience_with_the_loop) == std::future_status::ready;
    send(is_ready ? reply.get() : PageReply{503, "the server is busy\n"}, request, response);
  });
}

}  // namespace

struct HttpServer::Parts {
  Certificate certificate;
  Sources sources;
  std::unique_ptr<httplib::Server> server = server_with(certificate);
  std::thread thread{};
};

HttpServer::HttpServer(const Address& address, Certificate certificate, Sources sources)
    : address_{address.numeric()}, parts_{new Parts{std::move(certificate), std::move(sources)}} {
  httplib::Server& server = *parts_->server;
  add_routes(server, parts_->sources, address);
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
  parts_->server->stop();
  parts_->thread.join();
}

}  // namespace muster::net
