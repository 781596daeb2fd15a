#include "matching/tick/recovery.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "matching/ticket/encoded_ticket.hpp"

namespace muster::matching {
namespace {

[[noreturn]] void cannot_restore(TicketId id, std::string_view reason) {
  throw std::invalid_argument{"cannot restore ticket " +
                              std::to_string(static_cast<std::uint64_t>(id)) + ": " +
                              std::string{reason}};
}

}  // namespace

void Recovery::snapshot(const Journal& journal) const {
  report_rules(rules, journal);
  store.snapshot(journal);
  offers.snapshot(journal);
  price_setter.snapshot(journal);
  // After the tickets, some of which a closure may have yet to withdraw.
  const auto report = [&](auto id) {
    if (const Availability& state = rules.availability().of(id); state != Availability{})
      journal(AvailabilitySet{id, state});
  };
  for (std::size_t mode = 0; mode < rules.modes().size(); ++mode) report(static_cast<ModeId>(mode));
  for (std::size_t place = 0; place < limits::datacenters; ++place)
    report(static_cast<DatacenterId>(place));
  journal(progress());
}

void Recovery::restore(const TicketAdded& added) const {
  if (const auto refusal = check_request(added.request)) cannot_restore(added.id, refusal->message);
  if (store.find(added.id) != no_slot) cannot_restore(added.id, "it is already waiting");

  EncodedTicket ticket{added.request, CommandKind::requeue};
  ticket.record().id = added.id;
  if (admission.restore(ticket.record(), added.request.queued_at.value_or(now)) !=
      Admission::accepted)
    cannot_restore(added.id, admission.reason());
}

void Recovery::restore(const TicketRemoved& removed) const {
  const Slot slot = store.find(removed.id);
  if (slot == no_slot) cannot_restore(removed.id, "it is removed but was never added");
  store.withdraw(slot);
}

void Recovery::restore(const RulesReplaced& replaced) const {
  const auto renumber = [](NameTable& table, std::span<const std::string_view> names) {
    const std::vector<std::string_view> known = table.all();
    if (known.size() > names.size() || !std::ranges::equal(known, names.first(known.size())) ||
        !table.has_room_for(names)) {
      throw std::invalid_argument{
          "cannot restore rules: this engine did not start with the original's"};
    }
    table.use(names);
  };
  store.flush_queues();
  // An engine that has never run takes the original's numbers, whatever rules it started with.
  if (now == Time{-max_time_offset} && store.size() == 0) rules.forget_names();
  renumber(rules.catalog().modes, replaced.modes);
  renumber(rules.catalog().roles, replaced.roles);
  renumber(rules.catalog().datacenters, replaced.datacenters);
  if (const auto error = rules.propose(*replaced.rules))
    throw std::invalid_argument{error->message};
  reconfiguration.follow_new_rules();
}

void Recovery::restore(const AvailabilitySet& set) const {
  std::visit([&](auto id) { reconfiguration.set_availability(id, set.availability); }, set.subject);
}

void Recovery::restore(const Progress& progress) const {
  store.flush_queues();
  now = progress.now;
  ingress.skip_to(progress.next_stamp);
  delivery.set_next_match(progress.next_match);
  store.tidy();
  store.counter().take_changed([](ModeId /*reported before*/) {});
}

Progress Recovery::progress() const {
  return {.now = now, .next_stamp = ingress.next_stamp(), .next_match = delivery.next_match()};
}

}  // namespace muster::matching
