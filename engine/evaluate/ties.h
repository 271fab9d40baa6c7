#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// Some samples by rising value, in runs of tied ones.
class Ties {
 public:
  Ties(std::span<const double> values, const Indices& samples, double rounding) {
    std::vector<std::pair<double, Index>> pairs;
    for (const Index i : samples) pairs.emplace_back(values[i], i);
    std::ranges::sort(pairs);
    for (Index k = 0; k < std::ssize(pairs); ++k) {
      if (k == 0 || pairs[k].first - pairs[k - 1].first > rounding) starts_.push_back(k);
      order_.push_back(pairs[k].second);
    }
    starts_.push_back(std::ssize(pairs));
  }

  Index runs() const { return std::ssize(starts_) - 1; }
  Index samples_before(Index run) const { return starts_[run]; }
  std::span<const Index> operator[](Index run) const {
    return std::span(order_).subspan(starts_[run], starts_[run + 1] - starts_[run]);
  }

 private:
  Indices order_;
  Indices starts_;
};

}  // namespace cosift
