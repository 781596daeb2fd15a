#include "traffic/slips.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "traffic/columns.hpp"

namespace muster::cli {
namespace {

bool is_among(std::span<const std::string_view> words, const std::string& text) {
  std::string word = column_name(text);
  if (word.ends_with(':')) word.pop_back();
  return std::ranges::count(words, word) > 0;
}

// A spreadsheet's last rows may sum the others up, and would pass for players.
void look_for_totals(const std::string& path, TicketRows& table) {
  constexpr std::size_t last_rows = 3;
  constexpr auto words =
      std::to_array<std::string_view>({"total", "totals", "grand_total", "sum", "average", "mean"});
  double sum = 0;
  for (std::size_t above = 0; above < table.rows.size(); sum += table.rows[above++].rating) {
    if (above < 2 || above + last_rows < table.rows.size()) continue;
    const TicketRow& row = table.rows[above];
    const std::string& name = table.players[static_cast<std::size_t>(row.player)];
    const auto is_near = [&row](double value) { return std::abs(row.rating - value) <= 0.5; };
    if (is_among(words, name) && (is_near(sum) || is_near(sum / static_cast<double>(above))))
      throw InputError{path, row.line, in_quotes(name) + " sums up the other rows: remove it"};
    if (above > 2 && is_near(sum) && sum > 0 && row.rating > table.rows[above - 1].rating) {
      table.notices.push_back(
          fmt::format("{} on line {} is read as a player, but has the sum of the ratings above",
                      in_quotes(name), row.line));
    }
  }
}

void look_for_blank_times(TicketRows& table) {
  const auto has_time = [](const TicketRow& row) { return row.time.has_value(); };
  const auto blank = std::ranges::find_if_not(table.rows, has_time);
  if (blank != table.rows.end() && std::ranges::any_of(table.rows, has_time))
    table.notices.push_back(
        fmt::format("rows without a time, as on line {}, arrive at 0", blank->line));
}

// A spreadsheet saves a date as days since 1900, and a long id as 7.65612E+16.
void look_for_spreadsheet_numbers(TicketRows& table) {
  const auto is_like_a_date = [](const TicketRow& row) {
    return row.time > std::chrono::seconds{43'000} && row.time < std::chrono::seconds{50'000};
  };
  if (!table.rows.empty() && std::ranges::all_of(table.rows, is_like_a_date))
    table.notices.emplace_back(
        "the times look like a spreadsheet's dates, but are read as seconds");
  const auto rounded = std::ranges::find_if(table.players, [](const std::string& name) {
    return name.size() > 5 && name.compare(name.size() - 4, 2, "E+") == 0 &&
           read_number(name).is_number();
  });
  if (rounded != table.players.end())
    table.notices.push_back("the player " + in_quotes(*rounded) +
                            " looks like an id that a spreadsheet has rounded");
}

void look_at_parties(TicketRows& table) {
  struct Use {
    const TicketRow* last = nullptr;
    bool has_company = false;
    bool has_several_times = false;
  };
  const std::vector<std::string>& names = table.parties.values();
  std::vector<Use> uses(names.size());
  for (const TicketRow& row : table.rows) {
    if (!row.party) continue;
    Use& use = uses[*row.party];
    if (use.last != nullptr)
      (use.last->time == row.time ? use.has_company : use.has_several_times) = true;
    use.last = &row;
  }

  constexpr auto blanks =
      std::to_array<std::string_view>({"0", "-", "-1", "null", "none", "n/a", "na", "nan"});
  for (std::size_t party = 0; party < uses.size(); ++party) {
    if (!uses[party].has_several_times) continue;
    const bool is_blank = is_among(blanks, names[party]);
    if (uses[party].has_company != is_blank) continue;
    table.notices.push_back(fmt::format(
        "party {} {}", in_quotes(names[party]),
        is_blank ? "counts as a name, and joins players of one time: leave it empty for solos"
                 : "has rows with different times, and each time is a ticket of its own"));
    return;
  }
}

}  // namespace

void look_for_slips(const std::string& path, TicketRows& table) {
  look_for_totals(path, table);
  look_for_blank_times(table);
  look_for_spreadsheet_numbers(table);
  look_at_parties(table);
}

}  // namespace muster::cli
