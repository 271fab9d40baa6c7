#include "engine/library/cosift.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <span>
#include <stdexcept>

#include "engine/methods/catalogue.h"
#include "engine/models/pipeline.h"

namespace cosift {
inline namespace v1 {
namespace {

Samples samples_of(const Communicator& comm, const RowBlock& rows) {
  const Index columns = comm.from_root(rows.columns);
  RowMatrix matrix;
  comm.agree([&] {
    const bool is_null =
        std::visit([](const auto* values) { return values == nullptr; }, rows.values);
    if (rows.columns != columns || columns < 1 || rows.rows < 0 || (is_null && rows.rows > 0)) {
      throw input_error("rank {} has no valid block of {} columns.", comm.rank(), columns);
    }
    matrix = std::visit(
        [&](const auto* values) { return RowMatrix::borrow(values, rows.rows, columns); },
        rows.values);
    for (Index i = 0; i < rows.rows; ++i) {
      matrix.for_each_stored(i, [&](Index j, double value) {
        if (!(std::abs(value) < largest_value))
          throw input_error("row {}, column {} of rank {} is {}. Impute or remove it.", i, j,
                            comm.rank(), value);
      });
    }
  });
  if (comm.sum(rows.rows) < 2) throw input_error("at least two samples are needed.");
  return Samples::all_of(comm, matrix);
}

Setting setting_of(const Communicator& comm, const MethodChoice& method) {
  const std::string text = fmt::format("{} {} {}", method.name, method.params, method.seed);
  if (comm.min(comm.from_root(text) == text ? 1 : 0) == 0)
    throw input_error("all ranks must give the same method, parameters and seed.");
  Setting setting = default_setting(method.name);
  for (const auto& [name, value] : method.params) setting.params.set(name, value);
  if (setting.method->review != nullptr) setting.method->review(setting.params);
  return setting;
}

int class_count(const Samples& samples, const std::vector<int>& labels) {
  samples.comm.agree([&] {
    if (std::ssize(labels) != samples.local_count())
      throw input_error("rank {} has {} labels for {} rows.", samples.comm.rank(), labels.size(),
                        samples.local_count());
  });
  const std::vector<int> mine = distinct(labels);
  const std::vector<int> classes = distinct(samples.comm.all_gather(std::span(mine)));
  if (classes.size() < 2 || classes.front() != 0 || classes.back() + 1 != std::ssize(classes)) {
    throw input_error("the labels must be 0, 1, … with at least two classes and no gap.");
  }
  return classes.back() + 1;
}

// Error is not exported, so callers get the standard's types.
template <class Work>
auto with_standard_errors(MPI_Comm comm, Work work) {
  try {
    return work(Communicator::duplicate(MPI_Comm_c2f(comm)));
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::input) throw std::invalid_argument(error.what());
    throw std::runtime_error(error.what());
  }
}

}  // namespace

ClassifierResult fit_classifier(MPI_Comm comm, const RowBlock& rows, const std::vector<int>& labels,
                                const MethodChoice& method) {
  return with_standard_errors(comm, [&](const Communicator& ranks) {
    const Samples samples = samples_of(ranks, rows);
    const Fit fit = fit_model({.samples = samples,
                               .labels = labels,
                               .classes = class_count(samples, labels),
                               .seed = method.seed},
                              setting_of(ranks, method));
    ClassifierResult result{{}, fit.converged};
    for (const LogOdds& part : fit.model.parts) {
      result.models.push_back({part.target, part.intercept, each(part.terms, &Term::feature),
                               each(part.terms, &Term::weight)});
    }
    return result;
  });
}

RankingResult rank_genes(MPI_Comm comm, const RowBlock& rows, const MethodChoice& method) {
  return with_standard_errors(comm, [&](const Communicator& ranks) {
    const Setting setting = setting_of(ranks, method);
    if (!setting.method->is_unsupervised())
      throw input_error("{} needs labels: use fit_classifier.", method.name);
    const Ranking ranking = rank_features(samples_of(ranks, rows), setting, {}, method.seed);
    return RankingResult{ranking.order, pick(ranking.scores, ranking.order), ranking.converged};
  });
}

}  // namespace v1
}  // namespace cosift
