#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::buckets {

/// Unlike `std::vector<bool>`, this can skip 64 clear bits at a step.
class Bitmap {
 public:
  /// Makes room for at least `bits`. New ones are clear.
  void grow(std::size_t bits) { words_.resize(bits / word_bits + 1); }
  /// Makes room for more than `bits`, and sets all.
  void fill(std::size_t bits) { words_.assign(bits / word_bits + 1, ~Word{0}); }

  void clear_all() { words_.assign(words_.size(), 0); }

  void set(std::size_t bit) { words_[bit / word_bits] |= mask_of(bit); }
  void clear(std::size_t bit) { words_[bit / word_bits] &= ~mask_of(bit); }
  [[nodiscard]] bool test(std::size_t bit) const {
    return (words_[bit / word_bits] & mask_of(bit)) != 0;
  }

  /// The first set bit from `bit` on. There must be one.
  [[nodiscard]] std::size_t next(std::size_t bit) const {
    std::size_t word = bit / word_bits;
    Word bits = words_[word] & ~(mask_of(bit) - 1);
    while (bits == 0) bits = words_[++word];
    return word * word_bits + static_cast<std::size_t>(std::countr_zero(bits));
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t word_bits = 64;

  static Word mask_of(std::size_t bit) { return Word{1} << bit % word_bits; }

  std::vector<Word> words_;
};

}  // namespace muster::buckets
