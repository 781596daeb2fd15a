#include "server/fleet/processes.hpp"

#include <algorithm>
#include <csignal>
#include <system_error>

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/platform/socket.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::seconds from_sigterm_to_sigkill{2};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// In a process group of its own, with our output and none of our other descriptors or signal
/// settings. Returns an `errno`.
int spawn_process(pid_t& pid, std::vector<std::string>& arguments,
                  std::vector<std::string>& variables) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&pid, arguments.front().c_str(), &files, &attributes,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

bool is_free(std::uint16_t port) {
  const Address loopback = resolve({"127.0.0.1", port}).front();
  return Socket{loopback, SOCK_STREAM}.bind(loopback) &&
         Socket{loopback, SOCK_DGRAM}.bind(loopback);
}

bool has_exited(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

/// Until a child is reaped, its id cannot be another's. So its group is killed first.
int kill_and_reap(pid_t pid) {
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Processes::Processes(const SpawnSettings& settings, const Log& log)
    : settings_{settings}, log_{log}, last_port_{settings.last_port} {}

Processes::~Processes() {
  for (const auto& [instance, child] : children_) kill_and_reap(child.pid);
}

bool Processes::start(InstanceId instance, std::vector<std::string> variables) {
  if (settings_.command.empty() || is_stopping_) return false;
  if (children_.size() >= settings_.most_processes)
    return fail(instance, "the limit of processes is reached");
  const std::optional<std::uint16_t> port = free_port();
  if (!port) return fail(instance, "no port of the range is free");

  std::vector<std::string> arguments = settings_.command;
  for (std::string& argument : arguments)
    absl::StrReplaceAll({{"{port}", std::to_string(*port)}}, &argument);
  variables.push_back("MUSTER_PORT=" + std::to_string(*port));
  variables.push_back("MUSTER_ADDRESS=" + settings_.public_address);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view{*variable}.starts_with("MUSTER_")) variables.emplace_back(*variable);
  }
  pid_t pid = 0;
  if (const int error = spawn_process(pid, arguments, variables); error != 0)
    return fail(instance, arguments.front() + ": " + std::system_category().message(error));
  children_[instance] = {pid, *port};
  taken_ports_.insert(*port);
  log_.info("instance_spawned", {{"instance", instance}, {"pid", pid}, {"port", *port}});
  return true;
}

bool Processes::fail(InstanceId instance, std::string_view reason) const {
  log_.warn("spawn_failed", {{"instance", instance}, {"reason", reason}});
  return false;
}

// In turn, so that a player who comes late to an old game is unlikely to reach a new one.
std::optional<std::uint16_t> Processes::free_port() try {
  for (int tries = settings_.last_port - settings_.first_port; tries >= 0; --tries) {
    last_port_ = last_port_ == settings_.last_port ? settings_.first_port : last_port_ + 1;
    if (!taken_ports_.contains(last_port_) && is_free(last_port_)) return last_port_;
  }
  return std::nullopt;
} catch (const std::exception& /*out of descriptors*/) {
  return std::nullopt;
}

void Processes::stop(InstanceId instance, Time now, Duration grace) {
  const auto child = children_.find(instance);
  if (child != children_.end() && !child->second.has_had_sigterm)
    child->second.signal_at = std::min(child->second.signal_at, now + grace);
}

void Processes::stop_all(Time now) {
  is_stopping_ = true;
  for (const auto& [instance, child] : children_) stop(instance, now, {});
}

std::vector<InstanceId> Processes::reap(Time now) {
  std::vector<InstanceId> exited;
  for (auto& [instance, child] : children_) {
    if (has_exited(child.pid)) {
      exited.push_back(instance);
    } else if (child.signal_at <= now) {
      kill(-child.pid, std::exchange(child.has_had_sigterm, true) ? SIGKILL : SIGTERM);
      child.signal_at = now + from_sigterm_to_sigkill;
    }
  }
  for (const InstanceId instance : exited) {
    const Child child = children_.extract(instance).mapped();
    taken_ports_.erase(child.port);
    const int status = kill_and_reap(child.pid);
    const Log::Field ending = WIFSIGNALED(status) ? Log::Field{"signal", WTERMSIG(status)}
                                                  : Log::Field{"status", WEXITSTATUS(status)};
    log_.info("instance_exited", {{"instance", instance}, {"pid", child.pid}, ending});
  }
  return exited;
}

}  // namespace muster::net
