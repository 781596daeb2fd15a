#pragma once

#include <cstdint>
#include <span>

#include "matching/answers/explainer.hpp"
#include "matching/answers/rating_counts.hpp"
#include "matching/answers/wait_estimator.hpp"
#include "matching/intake/admission.hpp"
#include "matching/intake/ingress.hpp"
#include "matching/intake/journal.hpp"
#include "matching/intake/screener.hpp"
#include "matching/intake/ticket_store.hpp"
#include "matching/tick/delivery.hpp"
#include "matching/tick/matcher.hpp"
#include "matching/tick/recovery.hpp"
#include "matching/tick/reporter.hpp"
#include "muster/matchmaker.hpp"

namespace muster::matching {

/// What stands behind a Matchmaker. Its threading rules are the Matchmaker's.
class Engine {
 public:
  enum class Step : std::uint8_t { admit, tick };

  /// The options must be valid. Throws `std::invalid_argument` unless the rules are.
  Engine(Rules rules, const Options& options);

  /// The way in for code that is shipped with the engine, such as its storage.
  [[nodiscard]] static Engine& of(Matchmaker& matchmaker) { return *matchmaker.engine_; }

  [[nodiscard]] Result<TicketId> submit(const TicketRequest& request, CommandKind kind);
  [[nodiscard]] Result<RequestId> submit(const Request& request);
  /// False if it has done only a part of a tick, as there were over `most_arrivals`.
  bool run(Step step, Time now, Listener& listener, std::size_t most_arrivals = Matcher::unlimited);

  [[nodiscard]] Result<std::uint64_t> offer(const Offer& offer) { return offers_.accept(offer); }
  [[nodiscard]] std::optional<RulesError> replace_rules(Rules rules) {
    return active_rules_.propose(std::move(rules));
  }
  template <class Id>
  void set_availability(Id id, const Availability& availability) {
    reconfiguration_.set_availability(id, availability);
  }
  void set_outages(std::span<const Outage> outages) { reconfiguration_.set_outages(outages); }

  [[nodiscard]] std::optional<Time> next_due() const;
  [[nodiscard]] Explanation explain(Slot slot) { return explainer_.explain(slot, now_); }
  [[nodiscard]] std::vector<RatingCount> counts_by_rating(Points step) {
    return count_by_rating(store_, step);
  }
  [[nodiscard]] const WaitEstimator& waits() const { return waits_; }
  [[nodiscard]] const ActiveRules& active_rules() const { return active_rules_; }
  [[nodiscard]] const TicketStore& store() const { return store_; }

  /// From now on, `journal` gets every change. An empty one stops that.
  void set_journal(Journal journal) { store_.set_journal(std::move(journal)); }
  /// Reports the changes that lead from nothing to the present state.
  void snapshot(const Journal& journal) const { recovery_.snapshot(journal); }
  [[nodiscard]] Progress progress() const { return recovery_.progress(); }
  /// Whether the journal has heard of all that was submitted. Only while no other thread submits.
  [[nodiscard]] bool is_settled() const {
    return ingress_.frontier() == ingress_.next_stamp() && !active_rules_.has_proposal() &&
           !offers_.has_unstarted();
  }
  /// Repeats a change that another engine reported, before anything is submitted to this one. That
  /// started with the same rules, or else the first change is from its snapshot. Throws
  /// `std::invalid_argument` if it does not fit the state.
  void restore(const Change& change) {
    std::visit([this](const auto& one) { recovery_.restore(one); }, change);
  }

 private:
  [[nodiscard]] std::size_t grown(std::size_t most_arrivals) const;
  /// Returns whether the store has borrowed from the ingress.
  [[nodiscard]] bool drain(bool may_borrow, Reporter& reporter);
  void apply(Screening& screening, Reporter& reporter);
  void prefetch_for(const Ingress::Batch& batch, std::size_t at) const;
  /// Returns whether it was accepted.
  template <class Admit>
  bool admit(const TicketRecord& ticket, Reporter& reporter, const Admit& admit);
  [[nodiscard]] bool passes_gatekeeper(const TicketRecord& ticket, Reporter& reporter);
  void reject(const TicketRecord& ticket, Code objection, Reporter& reporter);
  void apply(const Request& request, Reporter& reporter);
  void update(TicketRecord& ticket, Reporter& reporter);
  void cancel(Slot slot, RequestId request, Reporter& reporter);
  void withdraw(Slot slot, Code cause, Reporter& reporter);
  [[nodiscard]] bool match(std::size_t most_arrivals, Reporter& reporter);
  void begin(Phase phase) const {
    if (on_phase_) on_phase_(phase);
  }

  ActiveRules active_rules_;
  Ingress ingress_;
  const Tasks tasks_;
  TicketStore store_;
  Screener screener_{ingress_, store_, tasks_};
  Admission admission_;
  PriceSetter price_setter_;
  Matcher matcher_;
  Offers offers_;
  Reconfiguration reconfiguration_;
  Explainer explainer_;
  WaitEstimator waits_;
  Delivery delivery_;
  const decltype(Options::gatekeeper) gatekeeper_;
  const decltype(Options::on_phase) on_phase_;
  Time now_{-max_time_offset};
  std::optional<Time> unfinished_since_;  // Of a tick that is done in parts.
  bool running_ = false;
  const Recovery recovery_{active_rules_,    ingress_,  store_,        admission_, offers_,
                           reconfiguration_, delivery_, price_setter_, now_};
};

}  // namespace muster::matching
