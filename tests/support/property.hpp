#pragma once

#include <cstddef>
#include <initializer_list>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

namespace muster::test {

/// Any number from `least` to `most`, at every RapidCheck size. It shrinks towards `least`.
template <class Number>
Number between(Number least, Number most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(least, most + 1));
}

template <class Value>
Value one_of(std::initializer_list<Value> values) {
  return std::data(values)[between<std::size_t>(0, values.size() - 1)];
}

inline bool one_in(int chances) {
  return between(1, chances) == chances;
}

}  // namespace muster::test
