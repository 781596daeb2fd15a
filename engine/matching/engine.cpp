#include "matching/engine.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "matching/ticket/encoded_ticket.hpp"

namespace muster::matching {
namespace {

constexpr Refusal busy{Code::busy, "the queue is full: try again after the next tick"};

/// Fewer stay in the cache, where a copy costs less than a move after the tick would.
constexpr std::size_t least_lines_to_borrow = 16384;
/// A look-up misses the cache and the TLB. Fetched so far ahead, the misses overlap.
constexpr std::size_t lookups_ahead = 24;

}  // namespace

Engine::Engine(Rules rules, const Options& options)
    : active_rules_{std::move(rules)},
      ingress_{options.queue_bytes, options.submitting_threads},
      tasks_{options},
      store_{active_rules_, options, tasks_, ingress_.prepared_pages()},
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
  const Result<RecordShape> shape = shape_of(request);
  if (!shape) return shape.error();
  using enum Ingress::Access;
  const auto stamp = ingress_.push(shape->bytes, kind == CommandKind::requeue ? exempt : ordinary,
                                   [&](std::byte* place, Ingress::Stamp id) {
                                     write_record(request, *shape, kind, place).id = TicketId{id};
                                   });
  if (!stamp) return busy;
  return TicketId{*stamp};
}

Result<RequestId> Engine::submit(const Request& request) {
  using enum Ingress::Access;
  const Ingress::Access of_an_ending = request.kind == CommandKind::withdraw ? exempt : reserve;
  const auto stamp = ingress_.push(
      sizeof request, request.kind == CommandKind::ask ? ordinary : of_an_ending,
      [&](std::byte* place, Ingress::Stamp id) { (new (place) Request{request})->id = id; });
  if (!stamp) return busy;
  return RequestId{*stamp};
}

bool Engine::run(Step step, Time now, Listener& listener, std::size_t most_arrivals) {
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
  const bool has_borrowed =
      drain(step == Step::tick && most_arrivals == Matcher::unlimited, reporter);
  const bool is_whole = step != Step::tick || match(grown(most_arrivals), reporter);
  if (has_borrowed) ingress_.recycle();
  store_.tidy();
  store_.counter().take_changed([&](ModeId mode) {
    reporter.report(&Listener::on_queue_changed, {now_, mode, store_.counter().of(mode)});
  });
  if (store_.journal()) store_.journal()(progress());
  if (step == Step::tick) begin(Phase::done);

  running_ = false;
  reporter.rethrow_first_exception();
  return is_whole;
}

// A part doubles in each half of an interval, so that a tick ends however fast tickets come.
std::size_t Engine::grown(std::size_t most_arrivals) const {
  const Duration under_way = now_ - unfinished_since_.value_or(now_);
  const auto doublings = under_way / (active_rules_.rules().tick_interval / 2);
  return doublings < std::countl_zero(most_arrivals) ? most_arrivals << doublings
                                                     : Matcher::unlimited;
}

bool Engine::drain(bool may_borrow, Reporter& reporter) {
  ingress_.begin_drain();
  store_.expect(ingress_.frontier(), ingress_.horizon());
  const bool borrows =
      may_borrow && ingress_.horizon() - ingress_.frontier() >= least_lines_to_borrow;
  if (borrows) {
    const auto [first, pages] = ingress_.backlog();
    store_.borrow(first, pages);
  }
  screener_.run(now_, [&](Screening& screening) { apply(screening, reporter); });
  if (!borrows) ingress_.recycle();
  ingress_.end_drain();
  return borrows;
}

void Engine::apply(Screening& screening, Reporter& reporter) {
  const std::span<std::byte* const> commands = screening.batch().commands;
  const std::span<const Ingress::Stamp> stamps = screening.batch().stamps;
  const std::span<const Screening::Result> results = screening.results();
  TicketStore::PlayerEntries players = screening.players();
  Placement* placement = screening.placements().data();
  store_.announce({screening.placements(), screening.stripes()});
  const auto prefetch_players = [&, looks_up = screening.has_copies()](std::size_t first,
                                                                       std::size_t count) {
    for (std::size_t at = first; looks_up && at < std::min(players.size(), first + count); ++at)
      store_.prefetch_player(players[at].hash);
  };
  prefetch_players(0, lookups_ahead);
  if (store_.pools().is_large()) {
    for (const Screening::Destination& destination : screening.destinations())
      buckets::prefetch_ahead_of<0>(destination.pool);
  }

  for (std::size_t at = 0; at < commands.size(); ++at) {
    const Screening::Result result = results[at];
    if (result.players > 0) [[likely]] {
      const Arrival arrival{&TicketRecord::at(commands[at]), TicketId{stamps[at]},
                            players.first(result.players), placement++};
      prefetch_players(lookups_ahead, result.players);
      players = players.subspan(result.players);
      if (!admit(*arrival.ticket, reporter,
                 [&] { return admission_.admit(arrival, screening, result.destination); }))
        store_.turn_away(arrival);
    } else if (is_ticket(result.kind)) {
      TicketRecord& ticket = TicketRecord::at(commands[at]);
      admit(ticket, reporter, [&] { return admission_.admit(ticket); });
    } else if (result.kind == CommandKind::update) {
      update(TicketRecord::at(commands[at]), reporter);
    } else {
      prefetch_for(screening.batch(), at);
      apply(Request::at(commands[at]), reporter);
    }
  }
}

template <class Admit>
[[gnu::always_inline]] inline bool Engine::admit(const TicketRecord& ticket, Reporter& reporter,
                                                 const Admit& admit) {
  if (gatekeeper_ && !passes_gatekeeper(ticket, reporter)) return false;
  if (const Code objection = admit(); objection != Admission::accepted) [[unlikely]] {
    reject(ticket, objection, reporter);
    return false;
  }
  reporter.report(&Listener::on_accepted, {now_, ticket.view()});
  return true;
}

// For the commands that follow the one `at`. A cancel misses in an index, and then in the record
// that it finds there.
void Engine::prefetch_for(const Ingress::Batch& batch, std::size_t at) const {
  const auto with_subject = [&](std::size_t lead, const auto& fetch) {
    if (at + lead >= batch.commands.size()) return;
    const std::byte* const command = batch.commands[at + lead];
    if (kind_of(command) == CommandKind::cancel_player)
      fetch(PlayerId{Request::at(command).subject});
    if (kind_of(command) == CommandKind::cancel_ticket)
      fetch(TicketId{Request::at(command).subject});
  };
  with_subject(lookups_ahead, [this](auto subject) { store_.prefetch(subject); });
  with_subject(lookups_ahead / 2, [this](auto subject) { store_.prefetch_record(subject); });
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
  reporter.report(&Listener::on_match_failed, failure);
}

bool Engine::match(std::size_t most_arrivals, Reporter& reporter) {
  active_rules_.availability().begin_tick(now_);
  std::vector<Outcome::Fault> faults;
  begin(Phase::backfill);
  const std::span<const Offers::Filled> backfills = offers_.fill(now_, faults);
  store_.flush_queues();
  const Outcome& outcome =
      matcher_.run(now_, most_arrivals, std::move(faults), [this](Phase phase) { begin(phase); });
  unfinished_since_ = unfinished_since_.value_or(now_);
  if (outcome.is_whole_tick) unfinished_since_.reset();
  begin(Phase::release);
  if (store_.has_borrowed()) store_.end_loan(outcome.borrowed, outcome.pools);
  store_.end_tick(outcome.ended, outcome.pools);
  begin(Phase::delivery);
  waits_.observe(outcome.ended, store_, now_);
  delivery_.deliver(backfills, now_, reporter);
  delivery_.deliver(outcome, now_, reporter);
  return outcome.is_whole_tick;
}

std::optional<Time> Engine::next_due() const {
  if (offers_.has_work() || reconfiguration_.is_pending()) return now_;
  if (reconfiguration_.is_reviewing()) return now_ + Duration{1};
  const auto alarm_ns = store_.pools().next_alarm_ns();
  if (!alarm_ns) return std::nullopt;
  return std::max(from_ns(*alarm_ns), now_);
}

}  // namespace muster::matching
