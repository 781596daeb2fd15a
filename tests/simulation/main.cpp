#include <cstdio>
#include <map>
#include <new>
#include <span>
#include <string_view>
#include <thread>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/crypto.hpp"
#include "base/numbers.hpp"
#include "simulation/scenario.hpp"

namespace muster::simulation {
namespace {

constexpr unsigned most_seconds_of_a_seed = 120;

/// Each in a process of its own, so that one which crashes or spins is named too.
std::size_t count_failures(std::uint64_t first, std::uint64_t last, Tally& tally) {
  std::map<pid_t, std::uint64_t> running;
  std::size_t failures = 0;
  for (std::uint64_t next = first; next <= last || !running.empty();) {
    if (next <= last && running.size() < std::max(std::thread::hardware_concurrency(), 1U)) {
      const pid_t child = fork();
      if (child < 0) return failures + 1;
      if (child == 0) {
        alarm(most_seconds_of_a_seed);
        play_seed(next, false, tally);
      }
      running[child] = next++;
      continue;
    }
    int status = 0;
    const std::uint64_t seed = running.extract(wait(&status)).mapped();
    if (status == 0) continue;
    ++failures;
    fmt::print("Seed {0} has failed. Replay it: muster-simulation {0}\n", seed);
    std::fflush(stdout);
  }
  return failures;
}

int run(std::span<char*> arguments) {
  const auto first = net::parse_number<std::uint64_t>(arguments.size() > 1 ? arguments[1] : "");
  const auto last = net::parse_number<std::uint64_t>(arguments.back());
  if (!first || !last || *first > *last || arguments.size() > 3) {
    fmt::print(stderr, "Usage: muster-simulation SEED, to tell its story, or FIRST LAST\n");
    return 2;
  }
  Tally& tally =
      *new (mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          Tally;
  if (arguments.size() == 2) play_seed(*first, true, tally);

  std::ignore = net::hmac_sha256({}, {});  // So that OpenSSL starts once, and not for each seed.
  const std::size_t failures = count_failures(*first, *last, tally);
  for (std::size_t at = 0; at < Tally::names.size(); ++at)
    fmt::print("{} {}\n", Tally::names.at(at), tally.counts.at(at).load());
  fmt::print("failures {}\n", failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace muster::simulation

int main(int count, char** arguments) try {
  return muster::simulation::run({arguments, static_cast<std::size_t>(count)});
} catch (const std::exception& fault) {
  std::fprintf(stderr, "%s\n", fault.what());
  return 1;
}
