#include "engine/base/random.h"
#include "engine/models/projection.h"

namespace cosift {
namespace {

Ranking at_random(const Samples& samples, const Params& /*params*/, std::uint64_t seed,
                  const Control& /*control*/) {
  const Indices varying = require_varying(column_moments(samples));
  std::vector<double> scores;
  for (const Index j : varying)
    scores.push_back(RandomTable(seed, Stream::random_scores).uniform(j));
  return Ranking::of(samples, varying, scores);
}

}  // namespace

Method random_method() {
  return {"random", "Control: genes in random order", "a random order of the genes", {}, at_random};
}

}  // namespace cosift
