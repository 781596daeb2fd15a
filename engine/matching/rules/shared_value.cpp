#include "matching/rules/shared_value.hpp"

#include <cassert>
#include <iterator>

#include "matching/ticket/item_list.hpp"

namespace muster::matching {
namespace {

SharedValue::Value hash_of(std::string_view text) {
  return std::hash<std::string_view>{}(text);
}

/// Empty if the list has no such item.
std::string_view find_item(std::string_view list, SharedValue::Value value) {
  std::string_view found;
  for_each_item(list,
                [&](std::string_view item) { found = hash_of(item) == value ? item : found; });
  return found;
}

}  // namespace

void SharedValue::compile(const TicketRecord& ticket, CompiledValues& values) const {
  const std::size_t begin = values.size();
  if (kind_ == DimensionRule::Kind::equal) {
    values.push_back(hash_of(ticket.attribute(attribute(), 0)));
  } else if (kind_ == DimensionRule::Kind::solos_apart) {
    values.push_back(ticket.party_size == 1 ? 1 : 2);
  } else if (!append_common_items(ticket, values)) {
    return;
  }
  assert(begin > 0 && values.size() - begin < most_values);
  values[number()] = begin * most_values + (values.size() - begin);
}

// False if no player has a list.
bool SharedValue::append_common_items(const TicketRecord& ticket, CompiledValues& values) const {
  const std::ptrdiff_t begin = std::ssize(values);
  bool has_list = false;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    const std::string_view list = ticket.attribute(attribute(), player);
    if (list.empty()) continue;
    if (!std::exchange(has_list, true)) {
      for_each_item(list, [&](std::string_view item) { values.push_back(hash_of(item)); });
      continue;
    }
    const auto is_missing = [&](Value value) { return find_item(list, value).empty(); };
    values.erase(std::remove_if(values.begin() + begin, values.end(), is_missing), values.end());
  }
  return has_list;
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

  for (const TicketTerms* ticket : oldest_first) {
    for (std::size_t player = 0; player < ticket->kind.players; ++player) {
      const std::string_view list = ticket->record->attribute(attribute(), player);
      if (!list.empty()) return Attribute{attribute(), find_item(list, common.values.front())};
    }
  }
  return std::nullopt;
}

}  // namespace muster::matching
