#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "matching/rules/mode.hpp"
#include "muster/plugins.hpp"

namespace muster::matching {

/// The first fault of a mode's plug-ins, in words.
class PluginFault {
 public:
  void note(std::string_view plugin, std::string_view what) {
    if (text_.empty()) text_.append(plugin).append(": ").append(what);
  }
  void merge(PluginFault& later) {
    if (text_.empty()) text_ = later.text_;
    later.text_.clear();
  }
  [[nodiscard]] std::string take() { return std::exchange(text_, {}); }

  /// Calls into a plug-in. If that throws, the answer is empty.
  template <class Call>
  [[nodiscard]] auto guard(std::string_view plugin, const Call& call) -> decltype(call()) {
    try {
      return call();
    } catch (const std::exception& error) {
      note(plugin, std::string{"it threw: "} + error.what());
    } catch (...) {
      note(plugin, "it threw");
    }
    return {};
  }

 private:
  std::string text_;
};

[[nodiscard]] inline Candidate candidate_of(const TicketTerms& ticket) {
  return {ticket.record->view(), ticket.wait};
}

/// The most candidates that a plug-in is shown.
[[nodiscard]] inline std::size_t most_candidates(const Mode& mode) {
  return std::max<std::size_t>(256, 4 * mode.seats());
}

/// The host's own dimensions, on some tickets: a rule about pairs, like the avoid lists. Each
/// ticket is asked once, when it first matters.
class PluginRule {
 public:
  using Dimensions = std::span<const std::shared_ptr<const Dimension>>;

  explicit PluginRule(PluginFault& fault) : fault_{fault} {}

  /// `tickets` must outlive the questions. They are named by their positions there.
  void start(Dimensions dimensions, Group tickets);
  [[nodiscard]] bool matter() const { return !dimensions_.empty(); }
  [[nodiscard]] bool accepts(std::size_t ticket, std::size_t other);

 private:
  void narrow(const Dimension& dimension, const TicketTerms& ticket);

  PluginFault& fault_;
  Dimensions dimensions_;
  Group tickets_;
  std::vector<std::vector<bool>> accepted_;  // By ticket, then by the other. Empty until asked.
  // Those that have passed so far, and where each came from.
  std::vector<Candidate> candidates_;
  std::vector<std::size_t> origins_;
};

}  // namespace muster::matching
