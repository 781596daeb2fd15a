#include "matching/engine.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "matching/ticket/encoded_ticket.hpp"

namespace muster::matching {
namespace {

constexpr Refusal busy{Code::busy, "the queue is full: try again after the next tick"};

}  // namespace

Engine::Engine(Rules rules, const Options& options)
    : active_rules_{std::move(rules)},
      ingress_{options.queue_bytes, options.submitting_threads},
      tasks_{options},
      store_{active_rules_, options, tasks_},
      admission_{store_, active_rules_, options},
      matcher_{tasks_, store_, price_setter_},
      offers_{store_, active_rules_, tasks_, options.max_offers},
      reconfiguration_{active_rules_, store_, admission_, offers_, options.tickets_per_step},
      explainer_{store_},
      delivery_{store_, active_rules_, explainer_},
      gatekeeper_{options.gatekeeper},
      on_phase_{options.on_phase} {
  delivery_.set_next_match(std::max(options.first_match, MatchId{1}));
}

Result<TicketId> Engine::submit(const TicketRequest& request, CommandKind kind) {
  if (const auto refusal = check_request(request)) return *refusal;
  using enum Ingress::Access;
  const auto stamp = ingress_.push(EncodedTicket{request, kind}.bytes(),
                                   kind == CommandKind::requeue ? exempt : ordinary);
  if (!stamp) return busy;
  return TicketId{*stamp};
}

Result<RequestId> Engine::submit(const Request& request) {
  using enum Ingress::Access;
  const Ingress::Access of_an_ending = request.kind == CommandKind::withdraw ? exempt : reserve;
  const auto stamp = ingress_.push(std::as_bytes(std::span{&request, 1}),
                                   request.kind == CommandKind::ask ? ordinary : of_an_ending);
  if (!stamp) return busy;
  return RequestId{*stamp};
}

void Engine::run(Step step, Time now, Listener& listener) {
  if (running_) throw std::logic_error{"a listener must not call tick or admit"};
  if (now < Time{-max_time_offset} || now > Time{max_time_offset}) {
    throw std::out_of_range{"the time is further than max_time_offset from Time{}"};
  }
  running_ = true;
  now_ = std::max(now_, now);
  Reporter reporter{listener};

  if (step == Step::tick) begin(Phase::admission);
  reconfiguration_.apply(now_, reporter);
  offers_.keep_time(now_, reporter);
  admission_.forget_last_accepted();
  store_.expect(ingress_.frontier(), ingress_.next_stamp());
  ingress_.drain([&](std::span<std::byte* const> commands) { apply(commands, reporter); });
  store_.flush_queues();
  if (step == Step::tick) match(reporter);
  store_.tidy();
  store_.counter().take_changed([&](ModeId mode) {
    reporter.report(&Listener::on_queue_changed, {now_, mode, store_.counter().of(mode)});
  });
  if (store_.journal()) store_.journal()(progress());
  if (step == Step::tick) begin(Phase::done);

  running_ = false;
  reporter.rethrow_first_exception();
}

// Looking a player up misses the cache and the TLB. Prepared some way ahead, the misses overlap.
void Engine::apply(std::span<std::byte* const> commands, Reporter& reporter) {
  admission_.prefetch_pools(commands);
  constexpr std::size_t lead = 24;
  for (std::size_t at = 0; at < commands.size() + lead; ++at) {
    if (at < commands.size()) {
      if (is_ticket(kind_of(commands[at]))) {
        admission_.prepare(TicketRecord::at(commands[at]), now_);
      } else if (kind_of(commands[at]) != CommandKind::update) {
        prepare(Request::at(commands[at]));
      }
    }
    if (at < lead) continue;
    if (std::byte* const command = commands[at - lead]; is_ticket(kind_of(command))) {
      apply(TicketRecord::at(command), reporter);
    } else if (kind_of(command) == CommandKind::update) {
      update(TicketRecord::at(command), reporter);
    } else {
      if (at - lead / 2 < commands.size()) look_ahead(commands[at - lead / 2]);
      apply(Request::at(command), reporter);
    }
  }
}

[[gnu::always_inline]] inline void Engine::apply(TicketRecord& ticket, Reporter& reporter) {
  if (gatekeeper_ && !passes_gatekeeper(ticket, reporter)) return;
  if (const Code objection = admission_.admit(ticket); objection != Admission::accepted)
      [[unlikely]] {
    reject(ticket, objection, reporter);
  } else {
    reporter.report(&Listener::on_accepted, {now_, ticket.view()});
  }
}

// A cancel misses in an index, and then in the record that it finds there.
void Engine::prepare(const Request& request) const {
  if (request.kind == CommandKind::cancel_player) return store_.prefetch(PlayerId{request.subject});
  if (request.kind == CommandKind::cancel_ticket) store_.prefetch(TicketId{request.subject});
}

void Engine::look_ahead(const std::byte* command) const {
  if (is_ticket(kind_of(command)) || kind_of(command) == CommandKind::update) return;
  const std::uint64_t subject = Request::at(command).subject;
  if (kind_of(command) == CommandKind::cancel_player) store_.prefetch_record(PlayerId{subject});
  if (kind_of(command) == CommandKind::cancel_ticket) store_.prefetch_record(TicketId{subject});
}

bool Engine::passes_gatekeeper(const TicketRecord& ticket, Reporter& reporter) {
  const Verdict refusal = gatekeeper_(now_, ticket.view());
  if (refusal)
    reporter.report(&Listener::on_rejected,
                    {now_, ticket.view(), refusal->code, refusal->message, refusal->retry_after});
  return !refusal;
}

void Engine::reject(const TicketRecord& ticket, Code objection, Reporter& reporter) {
  reporter.report(&Listener::on_rejected, {now_, ticket.view(), objection, admission_.reason()});
}

void Engine::apply(const Request& request, Reporter& reporter) {
  const RequestId id{request.id};
  if (request.kind == CommandKind::cancel_ticket) {
    cancel(store_.find(TicketId{request.subject}), id, reporter);
  } else if (request.kind == CommandKind::cancel_player) {
    cancel(store_.find(PlayerId{request.subject}), id, reporter);
  } else if (request.kind == CommandKind::withdraw) {
    withdraw(store_.find(TicketId{request.subject}), request.cause, reporter);
  } else {
    reporter.report(&Listener::on_question, {now_, id, request.subject});
  }
}

void Engine::update(TicketRecord& ticket, Reporter& reporter) {
  UpdateAnswered answer{.time = now_,
                        .request = static_cast<RequestId>(ticket.id),
                        .id = static_cast<TicketId>(ticket.trace)};
  if (const Slot slot = store_.find(answer.id); slot == no_slot) {
    answer.refusal = {Code::not_queued, "no such ticket is waiting"};
  } else if (const Code objection = admission_.replace(slot, ticket);
             objection != Admission::accepted) {
    answer.refusal = {objection, admission_.reason()};
  } else {
    answer.ticket = ticket.view();
  }
  reporter.report(&Listener::on_update_answered, answer);
}

void Engine::cancel(Slot slot, RequestId request, Reporter& reporter) {
  CancelAnswered answer{.time = now_, .request = request, .cancelled = std::nullopt};
  if (slot != no_slot) answer.cancelled = store_[slot].id;
  withdraw(slot, Code::cancelled, reporter);
  reporter.report(&Listener::on_cancel_answered, answer);
}

void Engine::withdraw(Slot slot, Code cause, Reporter& reporter) {
  if (slot == no_slot) return;
  MatchFailed failure{now_, store_[slot].view(), cause};
  if (cause == Code::cooldown) failure.reason = "a player is on cooldown";
  if (cause == Code::match_timeout) {
    failure.explain = [why = Explanation{.summary = "its matches kept falling through",
                                         .wait = now_ - store_[slot].queued_at}] { return why; };
  }
  store_.withdraw(slot);
  admission_.forget_last_accepted();
  reporter.report(&Listener::on_match_failed, failure);
}

void Engine::match(Reporter& reporter) {
  active_rules_.availability().begin_tick(now_);
  std::vector<Outcome::Fault> faults;
  begin(Phase::backfill);
  const std::span<const Offers::Filled> backfills = offers_.fill(now_, faults);
  store_.flush_queues();
  const Outcome& outcome =
      matcher_.run(now_, std::move(faults), [this](Phase phase) { begin(phase); });
  begin(Phase::release);
  store_.end_tick(outcome.ended, outcome.pools);
  begin(Phase::delivery);
  waits_.observe(outcome.ended, store_, now_);
  delivery_.deliver(backfills, now_, reporter);
  delivery_.deliver(outcome, now_, reporter);
}

std::optional<Time> Engine::next_due() const {
  if (offers_.has_work() || reconfiguration_.is_pending()) return now_;
  if (reconfiguration_.is_reviewing()) return now_ + Duration{1};
  const auto alarm_ns = store_.pools().next_alarm_ns();
  if (!alarm_ns) return std::nullopt;
  return std::max(from_ns(*alarm_ns), now_);
}

}  // namespace muster::matching
