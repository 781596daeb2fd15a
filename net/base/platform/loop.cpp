#include "base/platform/loop.hpp"

#include <cstring>
#include <list>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <asio/connect.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/ssl.hpp>
#include <asio/steady_timer.hpp>

namespace muster::net {

using asio::ip::tcp;

class Tls : public asio::ssl::context {
 public:
  Tls() : context{tls} { SSL_CTX_set_min_proto_version(native_handle(), TLS1_2_VERSION); }
};

namespace {

/// Out of descriptors, `accept` fails at once, and would spin.
constexpr std::chrono::milliseconds pause_after_failed_accept{100};

void require_file(std::error_code error, const std::string& file) {
  if (error) throw std::invalid_argument{file + ": cannot be used for TLS: " + error.message()};
}

tcp::endpoint endpoint_of(const Address& address) {
  tcp::endpoint endpoint;
  std::memcpy(endpoint.data(), address.data(), address.size);
  endpoint.resize(address.size);
  return endpoint;
}

class TcpStream final : public Stream {
 public:
  /// With no `targets`, the socket has been accepted.
  TcpStream(tcp::socket socket, std::shared_ptr<Tls> tls, std::vector<tcp::endpoint> targets = {})
      : socket_{std::move(socket)}, targets_{std::move(targets)}, tls_{std::move(tls)} {
    if (tls_) secured_.emplace(socket_, *tls_);
  }

  void expect_host(const std::string& host) {
    secured_->set_verify_mode(asio::ssl::verify_peer);
    secured_->set_verify_callback(asio::ssl::host_name_verification{host});
    std::string name = host;
    SSL_ctrl(secured_->native_handle(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
             name.data());
  }

  void open(Done done) override {
    if (targets_.empty()) return shake_hands(asio::ssl::stream_base::server, std::move(done));
    asio::async_connect(
        socket_, targets_, [this, done](std::error_code error, const tcp::endpoint& /*to*/) {
          error ? done(error, 0) : shake_hands(asio::ssl::stream_base::client, done);
        });
  }

  void read_some(std::span<char> buffer, Done done) override {
    // Frames have lengths, so a TLS stream that is cut short can hide nothing.
    Done finish = [done = std::move(done)](std::error_code error, std::size_t bytes) {
      const bool is_end = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      done(is_end ? std::error_code{} : error, bytes);
    };
    const asio::mutable_buffer space{buffer.data(), buffer.size()};
    secured_ ? secured_->async_read_some(space, std::move(finish))
             : socket_.async_read_some(space, std::move(finish));
  }

  void write_some(std::string_view bytes, Done done) override {
    const asio::const_buffer data{bytes.data(), bytes.size()};
    secured_ ? secured_->async_write_some(data, std::move(done))
             : socket_.async_write_some(data, std::move(done));
  }

  void end_output() override { socket_.shutdown(tcp::socket::shutdown_send, ignored_); }
  void close() override { socket_.close(ignored_); }

 private:
  void shake_hands(asio::ssl::stream_base::handshake_type side, Done done) {
    socket_.set_option(tcp::no_delay{true}, ignored_);
    socket_.set_option(tcp::socket::keep_alive{true}, ignored_);
    if (!secured_) return done({}, 0);
    secured_->async_handshake(side,
                              [done = std::move(done)](std::error_code error) { done(error, 0); });
  }

  tcp::socket socket_;
  std::vector<tcp::endpoint> targets_;
  std::shared_ptr<Tls> tls_;
  std::optional<asio::ssl::stream<tcp::socket&>> secured_;
  std::error_code ignored_;
};

}  // namespace

std::shared_ptr<Tls> tls_for_server(const std::string& certificate_file,
                                    const std::string& key_file) {
  auto tls = std::make_shared<Tls>();
  std::error_code error;
  // Or OpenSSL would ask the terminal for a password.
  tls->set_password_callback(
      [](std::size_t /*most*/, Tls::password_purpose /*why*/) { return std::string{}; });
  tls->use_certificate_chain_file(certificate_file, error);
  require_file(error, certificate_file);
  tls->use_private_key_file(key_file, Tls::pem, error);
  require_file(error, key_file);
  if (SSL_CTX_check_private_key(tls->native_handle()) != 1)
    throw std::invalid_argument{key_file + ": it is not the key of " + certificate_file};
  return tls;
}

std::shared_ptr<Tls> tls_for_client(const std::string& ca_file) {
  auto tls = std::make_shared<Tls>();
  std::error_code error;
  ca_file.empty() ? tls->set_default_verify_paths(error) : tls->load_verify_file(ca_file, error);
  require_file(error, ca_file);
  return tls;
}

struct Loop::Parts {
  struct Listener {
    tcp::acceptor acceptor;
    const std::shared_ptr<Tls>& tls;
    std::function<void(std::unique_ptr<Stream>)> on_accepted;
  };

  ~Parts() {
    for (auto& [number, descriptor] : descriptors) descriptor.release();
  }

  void accept(Loop& loop, Listener& listener) {
    listener.acceptor.async_accept([&, this](std::error_code error, tcp::socket socket) {
      if (error)
        return loop.at(steady_now() + pause_after_failed_accept,
                       [&, this] { accept(loop, listener); });
      listener.on_accepted(std::make_unique<TcpStream>(std::move(socket), listener.tls));
      accept(loop, listener);
    });
  }

  void await_signal(std::function<void(int)> handler) {
    signals->async_wait([this, handler = std::move(handler)](std::error_code error, int signal) {
      if (error) return;
      handler(signal);
      await_signal(handler);
    });
  }

  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  asio::steady_timer alarm{context};
  std::list<Listener> listeners;
  std::map<int, asio::posix::stream_descriptor> descriptors;
  std::optional<asio::signal_set> signals;
};

Loop::Loop() : parts_{std::make_unique<Parts>()} {}

Loop::~Loop() = default;

void Loop::run() {
  parts_->context.run();
}

bool Loop::run_one(Duration wait) {
  if (parts_->context.poll_one() > 0) return true;
  if (wait <= Duration{}) return false;
  // A timer, as `run_one_for` rounds up to milliseconds.
  parts_->alarm.expires_after(wait);
  parts_->alarm.async_wait([](std::error_code /*rang or not*/) {});
  parts_->context.run_one();
  return parts_->alarm.cancel() > 0;
}

void Loop::stop() {
  parts_->context.stop();
}

void Loop::post(Task task) {
  asio::post(parts_->context, std::move(task));
}

void Loop::at(Time time, Task task) {
  const auto timer = std::make_shared<asio::steady_timer>(parts_->context, time);
  timer->async_wait(
      [timer, task = std::move(task)](std::error_code /*never cancelled*/) { task(); });
}

void Loop::when_readable(int descriptor, Task task) {
  auto& watched =
      parts_->descriptors.try_emplace(descriptor, parts_->context, descriptor).first->second;
  watched.async_wait(asio::posix::descriptor_base::wait_read,
                     [task = std::move(task)](std::error_code error) {
                       if (!error) task();
                     });
}

void Loop::on_signals(std::initializer_list<int> signals, std::function<void(int)> handler) {
  parts_->signals.emplace(parts_->context);
  for (const int signal : signals) parts_->signals->add(signal);
  parts_->await_signal(std::move(handler));
}

Address Loop::listen(const Address& address, const std::shared_ptr<Tls>& tls,
                     std::function<void(std::unique_ptr<Stream>)> on_accepted) {
  try {
    parts_->listeners.push_back(
        {{parts_->context, endpoint_of(address)}, tls, std::move(on_accepted)});
  } catch (const std::system_error& error) {
    throw std::system_error{error.code(), "cannot listen on " + address.numeric().text()};
  }
  Parts::Listener& listener = parts_->listeners.back();
  parts_->accept(*this, listener);
  Address own;
  getsockname(listener.acceptor.native_handle(), own.data(), &own.size);
  return own;
}

std::unique_ptr<Stream> Loop::stream_to(const HostPort& where, const std::shared_ptr<Tls>& tls) {
  std::vector<tcp::endpoint> targets;
  for (const Address& address : resolve(where)) targets.push_back(endpoint_of(address));
  auto stream = std::make_unique<TcpStream>(tcp::socket{parts_->context}, tls, std::move(targets));
  if (tls) stream->expect_host(where.host);
  return stream;
}

}  // namespace muster::net
