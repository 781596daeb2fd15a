#include "muster/self_test.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <mutex>
#include <random>
#include <set>

#include "muster/matchmaker.hpp"

namespace muster {
namespace {

enum class Check : std::uint8_t { throws, bounds, overlap, validity, purity, threads, progress };

constexpr std::array<std::string_view, 7> check_names{
    "it does not throw",
    "it names only its candidates",
    "its groups do not overlap",
    "its groups are valid matches",
    "it answers the same question the same way",
    "it makes the same matches on one thread and on four",
    "it makes matches"};

/// The first failure of each check. Any thread.
class Findings {
 public:
  void require(bool holds, Check check, const std::string& mode, std::string_view failure) {
    if (holds) return;
    const std::scoped_lock lock{mutex_};
    std::string& first = failures_.at(static_cast<std::size_t>(check));
    if (first.empty()) first = "in " + mode + ", " + std::string{failure};
  }

  [[nodiscard]] std::vector<SelfTestCheck> report() const {
    std::vector<SelfTestCheck> all;
    for (std::size_t check = 0; check < check_names.size(); ++check)
      all.push_back({std::string{check_names.at(check)}, failures_.at(check)});
    return all;
  }

 private:
  std::mutex mutex_;
  std::array<std::string, check_names.size()> failures_;
};

/// Stands between the engine and the policy, and checks every answer.
class Examiner final : public Policy {
 public:
  Examiner(const Policy& policy, Findings& findings) : policy_{policy}, findings_{findings} {}

  [[nodiscard]] std::vector<Selection> choose(const Choice& choice) const override {
    const std::string& mode = choice.rules.name;
    try {
      std::vector<Selection> groups = policy_.choose(choice);
      findings_.require(groups == policy_.choose(choice), Check::purity, mode,
                        "a second call gave other groups");
      check(choice, groups);
      return groups;
    } catch (const std::exception& error) {
      findings_.require(false, Check::throws, mode, std::string{"it threw: "} + error.what());
    } catch (...) {
      findings_.require(false, Check::throws, mode, "it threw");
    }
    return {};
  }

 private:
  void check(const Choice& choice, const std::vector<Selection>& groups) const {
    const std::string& mode = choice.rules.name;
    std::set<std::size_t> seen;
    for (const Selection& group : groups) {
      for (const std::size_t at : group) {
        findings_.require(at < choice.candidates.size(), Check::bounds, mode,
                          "a position is past the candidates");
        findings_.require(seen.insert(at).second, Check::overlap, mode,
                          "a candidate is chosen twice");
      }
      findings_.require(choice.is_valid(group), Check::validity, mode,
                        "Choice::is_valid refuses a group");
    }
  }

  const Policy& policy_;
  Findings& findings_;
};

struct Transcript final : Listener {
  void on_match_found(const Match& match) override {
    for (const Ticket& ticket : match.tickets) tickets.push_back(ticket.id());
    tickets.emplace_back();
  }

  std::vector<TicketId> tickets;
};

// A rush, a trickle, and then some seconds in which the leftovers grow overdue.
std::vector<TicketId> play(const ModeRules& mode, std::size_t thread_count) {
  Matchmaker matchmaker{{.modes = {mode}}, {.threads = thread_count, .submitting_threads = 1}};
  std::mt19937_64 random{1};
  Transcript transcript;
  std::uint64_t last_player = 0;
  for (int second = 0; second < 20; ++second) {
    const int trickle = second < 10 ? 3 : 0;
    for (int arrivals = second == 0 ? 200 : trickle; arrivals > 0; --arrivals) {
      const auto rating = static_cast<double>(1000 + random() % 500 + random() % 500);
      std::vector<Player> party(
          random() % 3 == 0 ? 1 + random() % static_cast<unsigned>(mode.team_size) : 1);
      for (Player& player : party) player = {PlayerId{++last_player}, rating};
      std::ignore = matchmaker.enqueue({.players = party}).value();
    }
    matchmaker.tick(Time{std::chrono::seconds{second}}, transcript);
  }
  return transcript.tickets;
}

}  // namespace

std::vector<SelfTestCheck> self_test(const std::shared_ptr<const Policy>& policy) {
  Findings findings;
  for (ModeRules mode : std::initializer_list<ModeRules>{
           {"1v1", 1, 2}, {"2v2", 2, 2}, {"5v5", 5, 2}, {"FFA4", 1, 4}}) {
    if (policy) mode.plugins.policy = std::make_shared<Examiner>(*policy, findings);
    const std::vector<TicketId> matched = play(mode, 1);
    findings.require(matched == play(mode, 4), Check::threads, mode.name, "the matches differ");
    findings.require(!matched.empty(), Check::progress, mode.name,
                     "200 waiting tickets gave no match");
  }
  std::vector<SelfTestCheck> report = findings.report();
  // The built-in policy gives no answers that could be examined.
  if (!policy) report.erase(report.begin(), report.begin() + static_cast<int>(Check::threads));
  return report;
}

}  // namespace muster
