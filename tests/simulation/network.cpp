#include <algorithm>
#include <cerrno>
#include <utility>

#include <netinet/in.h>

#include "base/platform/loop.hpp"
#include "base/platform/socket.hpp"
#include "simulation/platform.hpp"

// Loops, TCP and UDP. Every address is one of loopback, so a port says where something is.
namespace muster::net {

using namespace simulation;

/// What a loop has to do. Others may still post to it when the loop has gone.
struct Tasks {
  void post(Time time, Loop::Task task) {
    by_time.emplace(time, std::move(task));
    if (waiter != nullptr) world().wake(*std::exchange(waiter, nullptr));
  }

  std::multimap<Time, Loop::Task> by_time;
  Fiber* waiter = nullptr;
  bool is_stopped = false;
};

namespace {

std::uint16_t port_in(const Address& address) {
  return ntohs(reinterpret_cast<const sockaddr_in*>(address.data())->sin_port);
}

Address loopback(std::uint16_t port) {
  Address address{.size = sizeof(sockaddr_in)};
  *reinterpret_cast<sockaddr_in*>(address.data()) = {
      AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  return address;
}

Duration latency() {
  return world().between(50us, world().one_in(50) ? 30ms : 1ms);
}

/// One end of a connection.
struct End {
  void complete(Stream::Done done, std::size_t bytes) const {
    tasks->post(world().now(),
                [done = std::move(done), failure = error, bytes] { done(failure, bytes); });
  }

  // Reads are often short.
  void serve_reader() {
    if (!reader || (input.empty() && !has_ended && !error)) return;
    std::size_t bytes = error ? 0 : std::min(input.size(), space.size());
    if (bytes > 1 && world().one_in(4)) bytes = 1 + world().below(bytes);
    input.copy(space.data(), bytes);
    input.erase(0, bytes);
    complete(std::exchange(reader, nullptr), bytes);
  }

  /// With no bytes, it is the end.
  void send(std::string bytes) {
    if (peer == nullptr) return;
    arrives_at = std::max(arrives_at, world().now() + latency());
    world().after(arrives_at - world().now(), [to = peer, bytes = std::move(bytes)] {
      to->has_ended = to->has_ended || bytes.empty();
      if (!to->has_ended) to->input += bytes;
      to->serve_reader();
    });
  }

  void fail(std::errc cause) {
    if (!error) error = std::make_error_code(cause);
    serve_reader();
  }

  void close() {
    if (!error) send({});
    fail(std::errc::operation_canceled);
  }

  std::shared_ptr<Tasks> tasks;
  End* peer = nullptr;
  std::string input{};
  bool has_ended = false;
  std::error_code error{};
  Time arrives_at{};
  std::span<char> space{};
  Stream::Done reader{};
};

struct Acceptor {
  std::shared_ptr<Tasks> tasks;
  Process* process = nullptr;
  std::function<void(std::unique_ptr<Stream>)> on_accepted;
};

struct Mailbox {
  void notify() {
    if (on_readable && !datagrams.empty()) std::exchange(on_readable, nullptr)();
  }

  std::uint16_t port = 0;
  std::deque<std::pair<std::uint16_t, std::string>> datagrams{};
  std::function<void()> on_readable{};
  bool has_just_lost_one = false;
  bool is_stream = false;  ///< Such a socket only asks whether a port is free.
};

std::deque<End> ends;
std::map<std::uint16_t, Acceptor> acceptors;
std::deque<Mailbox> mailboxes;  // By descriptor.
std::map<std::uint16_t, Mailbox*> bound;

End& new_end(std::shared_ptr<Tasks> tasks, Process& owner) {
  End& end = ends.emplace_back(End{std::move(tasks)});
  owner.on_exit.emplace_back([&end] { end.close(); });
  return end;
}

Mailbox& mailbox_of(int descriptor) {
  return mailboxes.at(static_cast<std::size_t>(descriptor));
}

void unbind(const Mailbox& mailbox) {
  const auto found = bound.find(mailbox.port);
  if (found != bound.end() && found->second == &mailbox) bound.erase(found);
}

class SimulatedStream final : public Stream {
 public:
  /// With no `port`, it has been accepted.
  explicit SimulatedStream(End& end, std::uint16_t port = 0) : end_{end}, port_{port} {}

  // As with a kernel, connecting succeeds also while the other process stands still.
  void open(Done done) override {
    if (port_ == 0) return done({}, 0);
    const auto acceptor = acceptors.find(port_);
    if (acceptor == acceptors.end() || !acceptor->second.process->is_alive) {
      end_.fail(std::errc::connection_refused);
    } else {
      const auto& [tasks, process, on_accepted] = acceptor->second;
      End& other = new_end(tasks, *process);
      other.peer = &end_;
      end_.peer = &other;
      tasks->post(world().now() + latency(), [&other, accept = on_accepted] {
        accept(std::make_unique<SimulatedStream>(other));
      });
    }
    end_.complete(std::move(done), 0);
  }

  void read_some(std::span<char> buffer, Done done) override {
    end_.space = buffer;
    end_.reader = std::move(done);
    end_.serve_reader();
  }

  void write_some(std::string_view bytes, Done done) override {
    if (world().one_in(4)) bytes = bytes.substr(0, 1 + world().below(bytes.size()));
    if (!end_.error) end_.send(std::string{bytes});
    end_.complete(std::move(done), bytes.size());
  }

  void end_output() override { end_.send({}); }
  void close() override { end_.close(); }

 private:
  End& end_;
  std::uint16_t port_;
};

}  // namespace

std::shared_ptr<Tls> tls_for_server(const std::string& /*certificate*/,
                                    const std::string& /*key*/) {
  world().fail("the simulation has no TLS");
}

std::shared_ptr<Tls> tls_for_client(const std::string& /*authority*/) {
  world().fail("the simulation has no TLS");
}

struct Loop::Parts {
  std::shared_ptr<Tasks> tasks = std::make_shared<Tasks>();
};

Loop::Loop() : parts_{std::make_unique<Parts>()} {}

Loop::~Loop() = default;

void Loop::run() {
  while (!parts_->tasks->is_stopped) run_one(1h);
}

bool Loop::run_one(Duration wait) {
  Tasks& tasks = *parts_->tasks;
  const Time deadline = world().now() + wait;
  const auto next = [&] {
    return tasks.by_time.empty() ? Time::max() : tasks.by_time.begin()->first;
  };
  while (next() > world().now()) {
    if (world().now() >= deadline) return false;
    tasks.waiter = &world().fiber();
    world().wait_until(std::min(deadline, next()));
    tasks.waiter = nullptr;
  }
  world().spend(1us);
  tasks.by_time.extract(tasks.by_time.begin()).mapped()();
  return true;
}

void Loop::stop() {
  parts_->tasks->is_stopped = true;
}

void Loop::post(Task task) {
  at(world().now(), std::move(task));
}

void Loop::at(Time time, Task task) {
  parts_->tasks->post(time, std::move(task));
}

void Loop::when_readable(int descriptor, Task task) {
  Mailbox& mailbox = mailbox_of(descriptor);
  mailbox.on_readable = [tasks = parts_->tasks, task = std::move(task)] {
    tasks->post(world().now(), task);
  };
  mailbox.notify();
}

Address Loop::listen(const Address& address, const std::shared_ptr<Tls>& /*tls*/,
                     std::function<void(std::unique_ptr<Stream>)> on_accepted) {
  acceptors[port_in(address)] = {parts_->tasks, &world().process(), std::move(on_accepted)};
  return address;
}

std::unique_ptr<Stream> Loop::stream_to(const HostPort& where,
                                        const std::shared_ptr<Tls>& /*tls*/) {
  return std::make_unique<SimulatedStream>(new_end(parts_->tasks, world().process()), where.port);
}

Socket::Socket(const Address& /*family_of*/, int type)
    : descriptor_{static_cast<int>(mailboxes.size())} {
  Mailbox& mailbox =
      mailboxes.emplace_back(Mailbox{static_cast<std::uint16_t>(30'000 + descriptor_)});
  mailbox.is_stream = type == SOCK_STREAM;
  bound[mailbox.port] = &mailbox;
  world().process().on_exit.emplace_back([&mailbox] { unbind(mailbox); });
}

Socket::~Socket() {
  unbind(mailbox_of(descriptor_));
}

bool Socket::bind(const Address& address) const {
  errno = EADDRINUSE;
  Mailbox& mailbox = mailbox_of(descriptor_);
  if (mailbox.is_stream) return !acceptors.contains(port_in(address));
  if (!bound.try_emplace(port_in(address), &mailbox).second) return false;
  unbind(mailbox);
  mailbox.port = port_in(address);
  return true;
}

Address Socket::address() const {
  return loopback(mailbox_of(descriptor_).port);
}

// Outside a lossy spell, few are lost and never two in a row, so no healthy game falls silent.
void Socket::send_to(const Address& to, std::string_view datagram) const {
  constexpr std::size_t most_waiting = 256;
  Mailbox& own = mailbox_of(descriptor_);
  const bool is_lossy = world().now() < faults.lossy_until;
  own.has_just_lost_one =
      is_lossy ? world().one_in(2) : !own.has_just_lost_one && world().one_in(50);
  if (own.has_just_lost_one) return;
  for (int copies = is_lossy && world().one_in(4) ? 2 : 1; copies > 0; --copies) {
    world().after(is_lossy ? world().between(0s, 1s) : latency(),
                  [from = own.port, port = port_in(to), bytes = std::string{datagram}] {
                    const auto mailbox = bound.find(port);
                    if (mailbox == bound.end() || mailbox->second->datagrams.size() == most_waiting)
                      return;
                    mailbox->second->datagrams.emplace_back(from, bytes);
                    mailbox->second->notify();
                  });
  }
}

std::optional<std::string_view> Socket::receive(std::span<char> buffer, Address& from) const {
  auto& datagrams = mailbox_of(descriptor_).datagrams;
  if (datagrams.empty()) return std::nullopt;
  from = loopback(datagrams.front().first);
  const std::size_t size = datagrams.front().second.copy(buffer.data(), buffer.size());
  datagrams.pop_front();
  return std::string_view{buffer.data(), size};
}

void Socket::wait_until_readable(Duration most) const {
  Mailbox& mailbox = mailbox_of(descriptor_);
  if (!mailbox.datagrams.empty()) return;
  mailbox.on_readable = [&fiber = world().fiber()] { world().wake(fiber); };
  world().wait_until(world().now() + most);
  mailbox.on_readable = nullptr;
}

}  // namespace muster::net

void muster::simulation::reset_connections() {
  for (net::End& end : net::ends) end.fail(std::errc::connection_reset);
}
