#pragma once

#include <cstddef>
#include <span>

#include "matching/draft/evenness.hpp"
#include "matching/draft/team_sheet.hpp"

namespace muster::matching {

/// Evens out the teams of a drafted match, and keeps it valid. A complete match keeps its shapes.
///
/// It makes up to 8 passes of exchanges. If two teams of up to 12 tickets may then still be uneven,
/// it tries every split.
class Arranger {
 public:
  void arrange(const Mode& mode, const Formation& formation, std::span<Seat> seats);

 private:
  [[nodiscard]] bool exchange();
  [[nodiscard]] bool try_exchange(std::size_t ours, std::size_t theirs);
  [[nodiscard]] bool try_move(std::size_t seat, std::size_t team);
  void try_every_split();
  void move(std::size_t seat, std::size_t team);
  [[nodiscard]] bool is_new_best();
  [[nodiscard]] bool is_even() const;

  const Mode* mode_ = nullptr;
  const Formation* formation_ = nullptr;
  std::span<Seat> seats_;
  Evenness evenness_;
  Evenness::Score best_;
  TeamSheet sheet_;
};

}  // namespace muster::matching
