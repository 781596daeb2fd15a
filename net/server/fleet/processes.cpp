#include "server/fleet/processes.hpp"

#include <algorithm>
#include <csignal>
#include <system_error>

#include <absl/strings/str_replace.h>
#include <sys/wait.h>

#include "base/platform/process.hpp"
#include "base/platform/socket.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::seconds from_sigterm_to_sigkill{2};

bool is_free(std::uint16_t port) {
  const Address loopback = resolve({"127.0.0.1", port}).front();
  return Socket{loopback, SOCK_STREAM}.bind(loopback) &&
         Socket{loopback, SOCK_DGRAM}.bind(loopback);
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
  pid_t pid = 0;
  try {
    pid = start_process(std::move(arguments), std::move(variables));
  } catch (const std::system_error& error) {
    return fail(instance, error.what());
  }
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
      signal_group(child.pid, std::exchange(child.has_had_sigterm, true) ? SIGKILL : SIGTERM);
      child.signal_at = now + from_sigterm_to_sigkill;
    }
  }
  for (const InstanceId instance : exited) {
    const Child child = children_.extract(instance).mapped();
    taken_ports_.erase(child.port);
    const int status = kill_and_reap(child.pid);
    const Log::Field ending = WIFSIGNALED(status) ? Log::Field{"signal", WTERMSIG(status)}
                                                  : Log::Field{"status", WEXITSTATUS(status)};
    log_.write(status == 0 || child.has_had_sigterm ? Log::Level::info : Log::Level::warn,
               "instance_exited", {{"instance", instance}, {"pid", child.pid}, ending});
  }
  return exited;
}

}  // namespace muster::net
