// The C library's matchmaker.

#include "c/boundary.hpp"
#include "c/event_queue.hpp"
#include "c/ticket_reader.hpp"
#include "muster/rules_toml.hpp"

namespace c = muster::c;

struct muster_matchmaker {
  muster_matchmaker(muster::Rules rules, const muster::Options& options)
      : engine{std::move(rules), options} {}

  muster::Matchmaker engine;
  c::EventQueue events{engine};
  std::string explanation;
};

namespace {

muster_code fail_for(const muster::RulesError& error) {
  const std::string where = error.line == 0 ? "" : "line " + std::to_string(error.line) + ": ";
  return c::fail({muster::Code::invalid_rules, where + error.message});
}

template <class Id>
muster_code cancel(muster_matchmaker* matchmaker, Id id) {
  return c::without_exceptions([&]() -> muster_code {
    const auto submitted = c::required(matchmaker).engine.cancel(id);
    return submitted ? MUSTER_OK : c::fail(submitted.error());
  });
}

}  // namespace

muster_code muster_create(const muster_options* options, muster_matchmaker** matchmaker) {
  return c::without_exceptions([&]() -> muster_code {
    c::required(matchmaker) = nullptr;
    const muster_options given = options != nullptr ? c::read(options) : muster_options{};
    auto rules =
        given.rules != nullptr ? muster::parse_rules(given.rules) : muster::Rules::defaults();
    if (!rules) return fail_for(rules.error());
    muster::Options resources{.threads = given.threads,
                              .first_match = muster::MatchId{given.first_match}};
    if (given.max_tickets > 0) resources.max_tickets = given.max_tickets;
    *matchmaker = new muster_matchmaker{std::move(rules).value(), resources};
    return MUSTER_OK;
  });
}

void muster_destroy(muster_matchmaker* matchmaker) {
  delete matchmaker;
}

muster_code muster_enqueue(muster_matchmaker* matchmaker, const muster_ticket* ticket,
                           uint64_t* id) {
  return c::without_exceptions([&]() -> muster_code {
    muster::Matchmaker& engine = c::required(matchmaker).engine;
    c::TicketReader reader{engine};
    const muster::Result<muster::TicketRequest> request = reader.read(c::read(ticket));
    if (!request) return c::fail(request.error());
    const muster::Result<muster::TicketId> submitted = engine.enqueue(request.value());
    if (!submitted) return c::fail(submitted.error());
    if (id != nullptr) *id = static_cast<std::uint64_t>(submitted.value());
    return MUSTER_OK;
  });
}

muster_code muster_cancel_ticket(muster_matchmaker* matchmaker, uint64_t ticket) {
  return cancel(matchmaker, muster::TicketId{ticket});
}

muster_code muster_cancel_player(muster_matchmaker* matchmaker, uint64_t player) {
  return cancel(matchmaker, muster::PlayerId{player});
}

muster_code muster_tick(muster_matchmaker* matchmaker, int64_t now_ms) {
  return c::without_exceptions([&]() -> muster_code {
    constexpr std::int64_t most_ms = muster::max_time_offset / std::chrono::milliseconds{1};
    if (now_ms < -most_ms || now_ms > most_ms)
      return c::fail(MUSTER_INVALID_ARGUMENT, "now_ms is over 126 years from 0");
    c::EventQueue& events = c::required(matchmaker).events;
    if (events.has_untaken())
      return c::fail({muster::Code::busy, "the last tick's events have not all been taken"});
    events.clear();
    matchmaker->engine.tick(muster::Time{std::chrono::milliseconds{now_ms}}, events);
    return MUSTER_OK;
  });
}

muster_code muster_next_event(muster_matchmaker* matchmaker, muster_event* event) {
  return c::without_exceptions([&]() -> muster_code {
    c::EventQueue& events = c::required(matchmaker).events;
    if (!events.has_untaken()) return MUSTER_NONE;
    c::write(events.next(), event);
    events.take();
    return MUSTER_OK;
  });
}

muster_code muster_event_seat(muster_matchmaker* matchmaker, size_t index, muster_seat* seat) {
  return c::without_exceptions([&]() -> muster_code {
    const muster_seat* const found = c::required(matchmaker).events.seat(index);
    return found != nullptr ? c::write(*found, seat) : MUSTER_NONE;
  });
}

muster_code muster_explain(muster_matchmaker* matchmaker, uint64_t player, const char** summary) {
  return c::without_exceptions([&]() -> muster_code {
    const auto why = c::required(matchmaker).engine.explain(muster::PlayerId{player});
    if (!why) return c::fail({muster::Code::not_queued, "the player has no waiting ticket"});
    matchmaker->explanation = why->summary;
    c::required(summary) = matchmaker->explanation.c_str();
    return MUSTER_OK;
  });
}

muster_code muster_replace_rules(muster_matchmaker* matchmaker, const char* rules) {
  return c::without_exceptions([&]() -> muster_code {
    auto parsed = muster::parse_rules(c::text_of(rules));
    if (!parsed) return fail_for(parsed.error());
    const auto error = c::required(matchmaker).engine.replace_rules(std::move(parsed).value());
    return error ? fail_for(*error) : MUSTER_OK;
  });
}
