#include "matching/rules/shared_value.hpp"

#include <cassert>
#include <iterator>

#include "matching/ticket/item_list.hpp"

namespace muster::matching {

SharedValue::SharedValue(const DimensionRule& rule, std::size_t number)
    : BuiltInDimension{rule,
                       number,
                       AttributeReader::Type::list,
                       {PartyValue::common_items, rule.kind == DimensionRule::Kind::shared_item
                                                      ? IfMissing::any
                                                      : IfMissing::empty}},
      kind_{rule.kind},
      reads_lists_{rule.kind == DimensionRule::Kind::shared_item || rule.reading.party},
      has_vote_{rule.vote} {}

void SharedValue::compile(const TicketRecord& ticket, CompiledValues& values) const {
  const std::size_t begin = values.size();
  if (kind_ == DimensionRule::Kind::solos_apart) {
    values.push_back(ticket.party_size == 1 ? 1 : 2);
  } else if (!reads_lists_) {
    const std::string_view text = reader().text_of(ticket, 0);
    if (text.empty() && reader().if_missing() == IfMissing::any) return;
    values.push_back(hash_of_item(text));
  } else if (!reader().append_items(ticket, 0, values)) {
    return;
  }
  end_section(values, number(), begin);
}

void SharedValue::add(State& state, const TicketTerms& ticket) const {
  if (insists(ticket)) state.insistence = State::Insistence::some;
  const std::optional<Values> accepted = values_of(ticket);
  if (!accepted) return;
  if (!state.accepts_any) {
    std::erase_if(state.values, [&](Value value) { return !has(*accepted, value); });
    return;
  }
  const std::ptrdiff_t covered = std::ssize(state.values);
  for (const Value value : *accepted) {
    if (!has(state.values, value)) state.values.push_back(value);
  }
  state.values.erase(state.values.begin(), state.values.begin() + covered);
  state.accepts_any = false;
}

// First on whether anybody insists, and then on the value.
void SharedValue::split(const State& state, Group group, const TicketTerms& /*anchor*/,
                        const std::function<void(const State&)>& emit) const {
  using enum State::Insistence;
  assert(state.insistence != none);
  if (state.insistence == undecided) {
    for (const State::Insistence insistence : {some, none})
      emit({insistence, state.values, state.accepts_any});
    return;
  }

  State choices = state;
  for (auto ticket = group.begin(); choices.accepts_any; ++ticket) add(choices, **ticket);
  // Those that suit the group's first tickets come first.
  State preferred = choices;
  for (const TicketTerms* ticket : group) {
    if (admits(preferred, *ticket)) add(preferred, *ticket);
  }
  std::ranges::stable_partition(choices.values,
                                [&](Value value) { return has(preferred.values, value); });
  for (const Value value : choices.values) emit({some, {value}, false});
  if (!state.accepts_any) return;
  State others = state;
  std::ranges::copy(choices.values, std::back_inserter(others.values));
  emit(others);
}

std::optional<Attribute> SharedValue::item_for(Group oldest_first) const {
  if (kind_ != DimensionRule::Kind::shared_item) return std::nullopt;
  State common;
  for (const TicketTerms* ticket : oldest_first) add(common, *ticket);
  if (common.values.empty()) return std::nullopt;

  struct Option {
    std::string_view text;
    std::size_t votes = 0;
  };
  std::vector<Option> options(common.values.size());
  for (const TicketTerms* ticket : oldest_first) {
    for (std::size_t player = 0; player < ticket->kind.players; ++player) {
      bool has_voted = !has_vote_;
      for_each_item(reader().text_of(*ticket->record, player), [&](std::string_view item) {
        const auto value = std::ranges::find(common.values, hash_of_item(item));
        if (value == common.values.end()) return;
        Option& option = options.begin()[value - common.values.begin()];
        option = {item, option.votes + (std::exchange(has_voted, true) ? 0 : 1)};
      });
      if (!has_vote_ && !options.front().text.empty())
        return Attribute{attribute(), options.front().text};
    }
  }
  return Attribute{attribute(), std::ranges::max(options, {}, &Option::votes).text};
}

}  // namespace muster::matching
