#include "matching/tick/reconfiguration.hpp"

#include <stdexcept>
#include <tuple>
#include <utility>

namespace muster::matching {

template <class Id>
void Reconfiguration::change_availability(Id id, const Availability& availability) {
  if (availability.status > Availability::Status::closed)
    throw std::out_of_range{"there is no such status"};
  const Availability before = rules_.availability().set(id, availability);
  has_closure_ = has_closure_ || (availability.status == Availability::Status::closed &&
                                  before.status != availability.status);
  has_opening_ = has_opening_ || (AvailabilityTable::cap_of(before) == 0 &&
                                  AvailabilityTable::cap_of(availability) > 0);
  if (store_.journal() && before != availability)
    store_.journal()(AvailabilitySet{id, availability});
}

void Reconfiguration::require_known(ModeId mode) const {
  if (static_cast<std::size_t>(mode) >= rules_.catalog().modes.size())
    throw std::out_of_range{"no rules have had that mode"};
}

void Reconfiguration::require_known(DatacenterId datacenter) const {
  if (static_cast<std::size_t>(datacenter) >= rules_.catalog().datacenters.size())
    throw std::out_of_range{"no rules have had that data centre"};
}

void Reconfiguration::set_availability(ModeId mode, const Availability& availability) {
  require_known(mode);
  change_availability(mode, availability);
}

void Reconfiguration::set_availability(DatacenterId datacenter, const Availability& availability) {
  require_known(datacenter);
  change_availability(datacenter, availability);
}

void Reconfiguration::set_outages(std::span<const Outage> outages) {
  for (const auto& [mode, datacenter] : outages) {
    require_known(mode);
    if (datacenter) require_known(*datacenter);
  }
  rules_.availability().set_outages(outages);
  has_opening_ = true;
}

void Reconfiguration::apply(Time now, Reporter& reporter) {
  const bool has_new_rules = rules_.has_proposal();
  if (has_new_rules) {
    enact_rules();
    if (store_.journal()) report_rules(rules_, store_.journal());
  }
  if (std::exchange(has_closure_, false) || has_new_rules) {
    reviewed_ = TicketId{};
    reviewed_at_ = Time::min();
    offers_.review(now, reporter);
  }
  if (is_reviewing() && std::exchange(reviewed_at_, now) < now) review_some(now, reporter);
  if (std::exchange(has_opening_, false) || has_new_rules) store_.pools().mark_all_changed();
}

void Reconfiguration::enact_rules() {
  const std::vector<bool> changes = rules_.modes_to_change();
  store_.unfile(changes);
  rules_.enact();
  for (std::size_t mode = 0; mode < changes.size(); ++mode) {
    if (changes[mode]) rules_.availability().set_refiling(static_cast<ModeId>(mode), true);
  }
}

void Reconfiguration::follow_new_rules() {
  enact_rules();
  store_.for_each_after({}, [this](Slot slot) {
    if (!TicketStore::is_filed(store_[slot])) std::ignore = admission_.refile(slot);
    return true;
  });
  end_review();
  has_closure_ = true;
}

void Reconfiguration::review_some(Time now, Reporter& reporter) {
  // A ticket that stays as it is takes a small part of the time of any other.
  constexpr std::size_t cost_of_a_change = 16;
  std::size_t cost = 0;
  std::vector<std::pair<RecordCopy, Objection>> withdrawn;
  const bool is_done = store_.for_each_after(*reviewed_, [&](Slot slot) {
    reviewed_ = store_[slot].id;
    const bool was_filed = TicketStore::is_filed(store_[slot]);
    std::optional<Objection> objection = review(slot);
    cost += was_filed && !objection ? 1 : cost_of_a_change;
    if (objection) {
      withdrawn.emplace_back(store_[slot], std::move(*objection));
      store_.withdraw(slot);
    }
    return tickets_per_step_ == 0 || cost / cost_of_a_change < tickets_per_step_;
  });
  if (is_done) end_review();
  for (const auto& [ticket, objection] : withdrawn) {
    reporter.report(&Listener::on_match_failed,
                    {now, (*ticket).view(), objection.code, objection.reason});
  }
}

std::optional<Objection> Reconfiguration::review(Slot slot) {
  const Code code =
      TicketStore::is_filed(store_[slot]) ? admission_.closure_of(slot) : admission_.refile(slot);
  if (code == Admission::accepted) return std::nullopt;
  const bool is_closure = code == Code::mode_closed || code == Code::datacenter_closed;
  return Objection{is_closure ? code : Code::rules_changed, admission_.reason()};
}

void Reconfiguration::end_review() {
  reviewed_.reset();
  for (std::size_t number = 0; number < rules_.modes().size(); ++number) {
    const auto mode = static_cast<ModeId>(number);
    has_opening_ = has_opening_ || rules_.availability().is_refiling(mode);
    rules_.availability().set_refiling(mode, false);
  }
}

}  // namespace muster::matching
