#include "base/platform/process.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace muster::net {
namespace {

constexpr unsigned most_seconds_of_a_fork = 600;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// A child that writes its result to a file in memory.
class Fork {
 public:
  explicit Fork(const std::function<std::string()>& function)
      : file_{memfd_create("muster", MFD_CLOEXEC)}, child_{file_ < 0 ? -1 : fork()} {
    if (child_ == 0) run(function);
    if (child_ > 0) return;
    const int error = errno;
    close(file_);
    throw std::system_error{error, std::system_category(), "cannot fork"};
  }
  ~Fork() {
    if (child_ > 0) kill_and_reap(child_);
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
    close(file_);
  }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  std::optional<std::string_view> result() {
    if (child_ == 0) return bytes_;
    if (!has_exited(child_)) return std::nullopt;
    if (const int status = kill_and_reap(std::exchange(child_, 0)); status != 0)
      throw std::runtime_error{"the forked process ended with status " + std::to_string(status)};
    const auto size = static_cast<std::size_t>(lseek(file_, 0, SEEK_END));
    void* const bytes = mmap(nullptr, size, PROT_READ, MAP_SHARED, file_, 0);
    if (bytes == MAP_FAILED) throw std::system_error{errno, std::system_category(), "cannot map"};
    return bytes_ = {static_cast<const char*>(bytes), size};
  }

 private:
  // It must not keep our ports or locks, which the next server needs if this one is killed.
  [[noreturn]] void run(const std::function<std::string()>& function) const noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(file_, STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
    alarm(most_seconds_of_a_fork);
    const std::string bytes = function();
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t written = write(STDIN_FILENO, rest.data(), rest.size());
      if (written <= 0) _exit(1);
      rest.remove_prefix(static_cast<std::size_t>(written));
    }
    _exit(0);
  }

  int file_;
  pid_t child_;  // 0 once it is reaped.
  std::string_view bytes_;
};

}  // namespace

pid_t start_process(std::vector<std::string> arguments, std::vector<std::string> variables) {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view{*variable}.starts_with("MUSTER_")) variables.emplace_back(*variable);
  }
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

  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front().c_str(), &files, &attributes,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error{error, std::system_category(), arguments.front()};
  return child;
}

bool has_exited(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

void signal_group(pid_t child, int signal) {
  kill(-child, signal);
}

// Until a child is reaped, its id cannot be another's. So its group is killed first.
int kill_and_reap(pid_t child) {
  signal_group(child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

ForkedResult run_forked(const std::function<std::string()>& function) {
  return [child = std::make_shared<Fork>(function)] { return child->result(); };
}

}  // namespace muster::net
