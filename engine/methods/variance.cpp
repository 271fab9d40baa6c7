#include "engine/models/projection.h"

namespace cosift {
namespace {

Ranking by_variance(const Samples& samples, const Params& /*params*/, std::uint64_t /*seed*/,
                    const Control& /*control*/) {
  const ColumnMoments moments = column_moments(samples);
  const Indices varying = require_varying(moments);
  return Ranking::of(samples, varying, to_list(Vector(moments.deviation(varying).cwiseAbs2())));
}

}  // namespace

Method variance_method() {
  return {"variance", "Control: the most variable genes", "the genes' variance", {}, by_variance};
}

}  // namespace cosift
