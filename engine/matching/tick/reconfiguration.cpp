#include "matching/tick/reconfiguration.hpp"

#include <stdexcept>
#include <utility>

namespace muster::matching {

template <class Id>
void Reconfiguration::change_availability(Id id, const Availability& availability) {
  if (availability.status > Availability::Status::closed)
    throw std::out_of_range{"there is no such status"};
  const Availability before = rules_.availability().set(id, availability);
  admission_.forget_last_accepted();
  has_closure_ = has_closure_ || (availability.status == Availability::Status::closed &&
                                  before.status != availability.status);
  has_opening_ = has_opening_ || (AvailabilityTable::cap_of(before) == 0 &&
                                  AvailabilityTable::cap_of(availability) > 0);
  if (store_.journal() && before != availability)
    store_.journal()(AvailabilitySet{id, availability});
}

void Reconfiguration::set_availability(ModeId mode, const Availability& availability) {
  if (static_cast<std::size_t>(mode) >= rules_.catalog().modes.size())
    throw std::out_of_range{"no rules have had that mode"};
  change_availability(mode, availability);
}

void Reconfiguration::set_availability(DatacenterId datacenter, const Availability& availability) {
  if (static_cast<std::size_t>(datacenter) >= rules_.catalog().datacenters.size()) {
    throw std::out_of_range{"no rules have had that data centre"};
  }
  change_availability(datacenter, availability);
}

void Reconfiguration::apply(Time now, Reporter& reporter) {
  const bool has_new_rules = rules_.has_proposal();
  if (has_new_rules) enact_rules(now, reporter);
  if (std::exchange(has_closure_, false) || has_new_rules) {
    offers_.review(now, reporter);
    withdraw_stranded(now, reporter);
  }
  if (std::exchange(has_opening_, false) || has_new_rules) store_.pools().mark_all_changed();
}

// The tickets of the modes that change are lifted out, and admitted anew with their ids and ages.
void Reconfiguration::enact_rules(Time now, Reporter& reporter) {
  const std::vector<bool> changes = rules_.modes_to_change();
  std::vector<RecordCopy> lifted;
  store_.for_each([&](Slot slot) {
    if (!changes[static_cast<std::size_t>(store_[slot].mode)]) return;
    lifted.emplace_back(store_[slot]);
    store_.withdraw(slot);
  });
  rules_.enact();
  if (store_.journal()) report_rules(rules_, store_.journal());

  std::vector<std::pair<const TicketRecord*, Objection>> misfits;
  for (RecordCopy& copy : lifted) {
    TicketRecord& ticket = *copy;
    if (const Code code = admission_.readmit(ticket, now); code != Admission::accepted)
      misfits.emplace_back(&ticket, Objection{code, admission_.reason()});
  }
  for (const auto& [ticket, objection] : misfits) {
    const bool is_closure =
        objection.code == Code::mode_closed || objection.code == Code::datacenter_closed;
    reporter.report(
        &Listener::on_match_failed,
        {now, ticket->view(), is_closure ? objection.code : Code::rules_changed, objection.reason});
  }
}

void Reconfiguration::withdraw_stranded(Time now, Reporter& reporter) {
  const AvailabilityTable& availability = rules_.availability();
  std::vector<std::pair<Slot, Code>> stranded;
  store_.for_each([&](Slot slot) {
    const TicketRecord& ticket = store_[slot];
    const bool is_closed = availability.of(ticket.mode).status == Availability::Status::closed;
    if (!is_closed && !availability.strands(store_.mode_of(ticket), ticket)) return;
    stranded.emplace_back(slot, is_closed ? Code::mode_closed : Code::datacenter_closed);
    store_.withdraw(slot);
  });
  for (const auto& [slot, cause] : stranded) {
    reporter.report(&Listener::on_match_failed,
                    {now, store_[slot].view(), cause, reason_for_closure(cause)});
  }
}

}  // namespace muster::matching
