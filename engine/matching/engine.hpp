#pragma once

#include <cstdint>
#include <span>

#include "matching/admission.hpp"
#include "matching/delivery.hpp"
#include "matching/ingress.hpp"
#include "matching/journal.hpp"
#include "matching/reporter.hpp"
#include "matching/search/matcher.hpp"
#include "matching/waiting_room.hpp"
#include "muster/matchmaker.hpp"

namespace muster::matching {

/// What stands behind a Matchmaker. Its threading rules are the Matchmaker's.
class Engine {
 public:
  enum class Step : std::uint8_t { admit, tick };

  /// Rules and options must be valid.
  Engine(Rules rules, const Options& options);

  /// The way in for code that is shipped with the engine, such as its storage.
  [[nodiscard]] static Engine& of(Matchmaker& matchmaker) { return *matchmaker.engine_; }

  [[nodiscard]] Result<TicketId> submit(const TicketRequest& request, CommandKind kind);
  [[nodiscard]] Result<RequestId> submit(const Request& request);
  void run(Step step, Time now, Listener& listener);

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const WaitingRoom& room() const { return room_; }

  /// From now on, `journal` gets every change. An empty one stops that.
  void set_journal(Journal journal) { room_.set_journal(std::move(journal)); }
  /// Reports the changes that lead from nothing to the present state.
  void snapshot(const Journal& journal) const;
  /// Repeats a change that an engine with the same rules reported, before anything is submitted to
  /// this one. Throws `std::invalid_argument` if it does not fit the state.
  void restore(const Change& change);

 private:
  void apply(std::span<std::byte* const> commands, Reporter& reporter);
  void apply_prepared(std::span<std::byte* const> commands, Reporter& reporter);
  void reject(const TicketRecord& ticket, Code objection, Reporter& reporter);
  void apply(const Request& request, Reporter& reporter);
  void cancel(Slot slot, RequestId request, Reporter& reporter);
  void match(Reporter& reporter);

  void restore_one(const TicketAdded& added);
  void restore_one(const TicketRemoved& removed);
  void restore_one(const Progress& progress);
  [[nodiscard]] Progress progress() const;

  Ingress ingress_;
  const Rules rules_;
  const Tasks tasks_;
  WaitingRoom room_;
  Admission admission_;
  Matcher matcher_;
  Delivery delivery_;
  Time now_{-max_time_offset};
  bool running_ = false;
};

}  // namespace muster::matching
