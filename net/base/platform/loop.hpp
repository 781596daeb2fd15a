#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/address.hpp"
#include "base/platform/clocks.hpp"

// All that the project uses of Asio. Its headers take longer to compile than the rest of the
// server, so only loop.cpp includes them.

namespace muster::net {

/// Settings for TLS 1.2 and later. Both throw `std::invalid_argument` if a file cannot be used.
class Tls;
[[nodiscard]] std::shared_ptr<Tls> tls_for_server(const std::string& certificate_file,
                                                  const std::string& key_file);
/// Without a file, it trusts the system's authorities.
[[nodiscard]] std::shared_ptr<Tls> tls_for_client(const std::string& ca_file);

/// A TCP connection, with or without TLS. It has at most one read and one write under way, and the
/// caller keeps it and their bytes alive until they are done.
class Stream {
 public:
  using Done = std::function<void(std::error_code error, std::size_t bytes)>;

  virtual ~Stream() = default;

  /// Connects, if it is to, and does the handshake.
  virtual void open(Done done) = 0;
  /// At the end of the input, it is done with no error and no bytes.
  virtual void read_some(std::span<char> buffer, Done done) = 0;
  virtual void write_some(std::string_view bytes, Done done) = 0;
  virtual void end_output() = 0;
  virtual void close() = 0;
};

/// Calls back on the thread that runs it. Only `post` and `stop` are for other threads.
class Loop {
 public:
  using Task = std::function<void()>;

  Loop();
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  void run();
  /// Waits up to `wait` for one callback. False if none came.
  bool run_one(Duration wait);
  void stop();

  void post(Task task);
  void at(Time time, Task task);
  /// The first call comes after one `period`.
  void every(Duration period, Task task) {
    at(steady_now() + period, [this, period, task = std::move(task)] {
      task();
      every(period, task);
    });
  }
  /// Once. The descriptor stays the caller's.
  void when_readable(int descriptor, Task task);
  void on_signals(std::initializer_list<int> signals, std::function<void(int)> handler);

  /// Accepts from now on, and returns the address that it got. `tls` is read for each connection,
  /// so the pointer itself must outlive the loop. It may be null. Throws `std::system_error`.
  Address listen(const Address& address, const std::shared_ptr<Tls>& tls,
                 std::function<void(std::unique_ptr<Stream>)> on_accepted);
  /// With `tls`, the certificate must be for the host. Throws `std::invalid_argument` if that is
  /// unknown.
  [[nodiscard]] std::unique_ptr<Stream> stream_to(const HostPort& where,
                                                  const std::shared_ptr<Tls>& tls = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
