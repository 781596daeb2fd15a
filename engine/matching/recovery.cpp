#include <algorithm>
#include <stdexcept>
#include <string>

#include "matching/engine.hpp"
#include "matching/ticket/encoded_ticket.hpp"

namespace muster::matching {
namespace {

[[noreturn]] void cannot_restore(TicketId id, std::string_view reason) {
  throw std::invalid_argument{"cannot restore ticket " +
                              std::to_string(static_cast<std::uint64_t>(id)) + ": " +
                              std::string{reason}};
}

}  // namespace

void Engine::snapshot(const Journal& journal) const {
  report_rules(journal);
  store_.snapshot(journal);
  offers_.snapshot(journal);
  // After the tickets, some of which a closure may have yet to withdraw.
  const auto report = [&](auto id) {
    if (const Availability& state = active_rules_.availability().of(id); state != Availability{})
      journal(AvailabilitySet{id, state});
  };
  for (std::size_t mode = 0; mode < active_rules_.modes().size(); ++mode)
    report(static_cast<ModeId>(mode));
  for (std::size_t place = 0; place < limits::datacenters; ++place)
    report(static_cast<DatacenterId>(place));
  journal(progress());
}

void Engine::report_rules(const Journal& journal) const {
  const Catalog& names = active_rules_.catalog();
  journal(RulesReplaced{&active_rules_.rules(), names.modes.all(), names.roles.all(),
                        names.datacenters.all()});
}

void Engine::restore(const Change& change) {
  std::visit([this](const auto& one) { restore_one(one); }, change);
}

void Engine::restore_one(const TicketAdded& added) {
  if (const auto refusal = check_request(added.request)) cannot_restore(added.id, refusal->message);
  if (store_.find(added.id) != no_slot) cannot_restore(added.id, "it is already waiting");

  EncodedTicket ticket{added.request, CommandKind::requeue};
  ticket.record().id = added.id;
  if (const auto objection =
          admission_.readmit(ticket.record(), added.request.queued_at.value_or(now_))) {
    cannot_restore(added.id, admission_.explain(*objection, ticket.record()));
  }
}

void Engine::restore_one(const TicketRemoved& removed) {
  const Slot slot = store_.find(removed.id);
  if (slot == no_slot) cannot_restore(removed.id, "it is removed but was never added");
  store_.withdraw(slot);
}

void Engine::restore_one(const RulesReplaced& replaced) {
  const auto renumber = [](NameTable& table, std::span<const std::string_view> names) {
    const std::vector<std::string_view> known = table.all();
    if (known.size() > names.size() || !std::ranges::equal(known, names.first(known.size())) ||
        !table.has_room_for(names)) {
      throw std::invalid_argument{
          "cannot restore rules: this engine did not start with the original's"};
    }
    table.use(names);
  };
  store_.flush_queues();
  // An engine that has never run takes the original's numbers, whatever rules it started with.
  if (now_ == Time{-max_time_offset} && store_.size() == 0) active_rules_.forget_names();
  renumber(active_rules_.catalog().modes, replaced.modes);
  renumber(active_rules_.catalog().roles, replaced.roles);
  renumber(active_rules_.catalog().datacenters, replaced.datacenters);
  if (const auto error = active_rules_.propose(*replaced.rules))
    throw std::invalid_argument{error->message};
  active_rules_.enact();
  has_closure_ = true;  // So that the next review holds offers and tickets against these rules.
}

void Engine::restore_one(const AvailabilitySet& set) {
  std::visit([&](auto id) { this->set_availability(id, set.availability); }, set.subject);
}

void Engine::restore_one(const Progress& progress) {
  store_.flush_queues();
  now_ = progress.now;
  ingress_.skip_to(progress.next_stamp);
  delivery_.set_next_match(progress.next_match);
  store_.tidy();
  store_.counter().take_changed([](ModeId /*reported before*/) {});
}

Progress Engine::progress() const {
  return {.now = now_, .next_stamp = ingress_.next_stamp(), .next_match = delivery_.next_match()};
}

}  // namespace muster::matching
