#include "engine/models/ladder/held_out_folds.h"

#include <algorithm>
#include <utility>

#include "engine/models/ladder/inner_folds.h"
#include "engine/models/parts.h"

namespace cosift {
namespace {

// Of a slope times its margins, in the response's deviations. The slope itself has no bound, since
// the strong levels have tiny margins.
constexpr double most_deviation = 64;

// Collective.
std::vector<Split> scored_part(const TrainingSet& training, std::vector<Split> splits,
                               Index columns) {
  const Indices scored = stratified_part(training, held_out_rows(splits), most_scored(columns));
  for (Split& split : splits)
    std::erase_if(split.held_out, [&](Index i) { return !std::ranges::binary_search(scored, i); });
  return splits;
}

}  // namespace

// `margins` gives those of a fit at some rows.
template <class Margins>
Matrix HeldOutFolds::pooled(Margins margins) const {
  Matrix found(std::ssize(rows_), descents_.fit(0).family.columns());
  for (Index fold = 0; fold < std::ssize(splits_); ++fold) {
    const Indices& held_out = splits_[fold].held_out;
    found(positions_in(rows_, held_out), Eigen::indexing::all) =
        response_.scale * margins(descents_.fit(fold), held_out);
  }
  return found;
}

HeldOutFolds::HeldOutFolds(const TrainingSet& training, ResponseScale response,
                           const std::vector<Split>& splits, const Descents& descents)
    : descents_(descents),
      response_(response),
      splits_(scored_part(training, splits, descents.fit(0).family.columns())),
      rows_(held_out_rows(splits_)),
      samples_(training.subset(rows_)),
      null_margins_(response.centre + pooled([&](const RidgeFit& fit, const Indices& rows) {
                                        return fixed_margins(
                                            descents.fixed_terms()(rows, Eigen::indexing::all),
                                            {0, std::ssize(rows)}, fit.null_terms);
                                      }).array()),
      loss_(samples_, null_margins_) {}

Rung HeldOutFolds::score(double level) const {
  const Communicator& comm = samples_.samples.comm;
  const Matrix margins =
      pooled([](const RidgeFit& fit, const Indices& rows) { return fit.margins.pick(rows); });
  const double slope = loss_.best_slope(margins, most_deviation * response_.scale);
  LinearModel shape{samples_.outcome.class_count(), {}, joint_link(samples_)};
  const Vector offsets = to_vector(samples_.offsets());
  std::vector<std::vector<double>> by_part;
  for (int k = 0; k < margins.cols(); ++k) {
    shape.parts.push_back(
        {.target = samples_.outcome.class_count() == 2 ? samples_.outcome.positive : k,
         .terms = {}});
    Vector predictor = null_margins_.col(k) + slope * margins.col(k);
    if (offsets.size() > 0) predictor += offsets;
    by_part.push_back(to_list(predictor));
  }
  return {.size = descents_.fit(0).genes.size(),
          .loss = comm.from_root(loss_.at(slope, margins)),
          .slope = slope,
          .level = level,
          .held_out = predictions_from(shape, by_part).gathered(comm)};
}

Ladder HeldOutFolds::curve_of(std::vector<Rung> rungs) const {
  const Communicator& comm = samples_.samples.comm;
  const double least = std::ranges::min(each(rungs, &Rung::loss));
  Ladder ladder{std::move(rungs), comm.from_root(loss_.of_null_model()) - least};
  for (const Rung& rung : ladder.rungs) {
    if (rung.loss <= least + telling_loss) ladder.suggested_size = rung.size;
  }
  std::vector<int> fold_of(rows_.size());
  for (int fold = 0; fold < std::ssize(splits_); ++fold) {
    for (const Index i : positions_in(rows_, splits_[fold].held_out)) fold_of[i] = fold;
  }
  ladder.held_out = samples_.outcome.gathered(comm);
  ladder.fold_of = comm.gather(std::span(fold_of));
  return ladder;
}

}  // namespace cosift
