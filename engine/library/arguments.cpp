#include "engine/library/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/methods/catalogue.h"
#include "engine/study/study.h"

namespace cosift {
namespace {

void require_agreement(const Communicator& comm, const std::string& text, std::string_view what) {
  if (comm.min(comm.from_root(text) == text ? 1 : 0) == 0)
    throw input_error("all ranks must give the same {}.", what);
}

template <class T>
std::vector<T> gathered(const Samples& samples, const std::vector<T>& mine, std::string_view what) {
  samples.comm.agree([&] {
    if (std::ssize(mine) != samples.local_count())
      throw input_error("rank {} has {} {} for {} rows.", samples.comm.rank(), mine.size(), what,
                        samples.local_count());
  });
  return samples.comm.gather(std::span(mine));
}

}  // namespace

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
  return Samples::all_of(comm, matrix);
}

Setting setting_of(const Communicator& comm, const MethodChoice& method) {
  require_agreement(comm, fmt::format("{} {} {}", method.name, method.params, method.seed),
                    "method, parameters and seed");
  Setting setting = method.name.empty() ? default_setting() : default_setting(method.name);
  for (const auto& [name, value] : method.params) {
    if (name == "top") continue;
    if (!setting.params.has(name)) refuse_parameter_of({&setting, 1}, name);
    setting.params.set(name, value);
  }
  return setting;
}

Recipe recipe_of(const MethodChoice& method) {
  if (!method.params.contains("top")) return {};
  return {.top = std::get<Index>(parse_value(gene_counts, method.params.at("top"), "top"))};
}

LinearModel linear_model_of(const Communicator& comm, const Model& model,
                            const std::vector<double>& horizons) {
  std::string text = fmt::format("{} {} {} {}", static_cast<int>(model.kind), model.event_times,
                                 model.cumulative_hazard, horizons);
  for (const ClassModel& part : model.models)
    text += fmt::format("{} {} {} {}", part.label, part.intercept, part.genes, part.weights);
  for (const auto [gene, low, high] : model.limits)
    text += fmt::format(" {} {} {}", gene, low, high);
  require_agreement(comm, text, "model and horizons");
  const auto parts = static_cast<int>(model.models.size());
  // Kind and Link have their enumerators in one order.
  LinearModel linear{
      0, {}, static_cast<Link>(model.kind), {model.event_times, model.cumulative_hazard}};
  const bool has_classes = linear.outcome() == OutcomeKind::classes;
  if (has_classes) linear.classes = std::max(parts, 2);
  bool is_sound = (parts == 1 || (parts > 2 && has_classes)) &&
                  model.event_times.size() == model.cumulative_hazard.size();
  for (const ClassModel& part : model.models) {
    const auto place = static_cast<int>(linear.parts.size());
    is_sound = is_sound && part.genes.size() == part.weights.size() &&
               distinct(part.genes).size() == part.genes.size() &&
               part.label == (linear.classes == 2 ? 1 : place);
    LinearPredictor& odds =
        linear.parts.emplace_back(LinearPredictor{part.label, part.intercept, {}});
    for (std::size_t k = 0; is_sound && k < part.genes.size(); ++k)
      odds.terms.push_back({part.genes[k], part.weights[k]});
  }
  for (const auto [gene, low, high] : model.limits) {
    is_sound = is_sound && gene >= 0 && gene < model.columns && low <= high;
    linear.limits.push_back({gene, low, high});
  }
  if (!is_sound) throw input_error("the model is not whole. Give one that fit returned.");
  return linear;
}

Cohort cohort_of(const Samples& samples) {
  return {.samples = samples.comm.sum(samples.local_count()), .genes = samples.matrix.columns()};
}

Cohort cohort_of(const Samples& samples, const Outcomes& outcomes) {
  require_agreement(samples.comm, by_number(Index(outcomes.index())), "kind of outcome");
  Cohort cohort = cohort_of(samples);
  if (const auto* survival = std::get_if<Survival>(&outcomes)) {
    cohort.outcome.kind = OutcomeKind::survival;
    cohort.outcome.times = gathered(samples, survival->times, "times");
    cohort.outcome.events = gathered(samples, survival->events, "events");
  } else if (const auto* response = std::get_if<Response>(&outcomes)) {
    cohort.outcome.kind = OutcomeKind::continuous;
    cohort.outcome.responses = gathered(samples, response->values, "responses");
  } else {
    const std::vector<int> labels =
        gathered(samples, std::get<std::vector<int>>(outcomes), "labels");
    cohort.outcome = Outcome::of_labels(labels, static_cast<int>(distinct(labels).size()));
  }
  return cohort;
}

std::vector<int> groups_of(const Samples& samples, const FoldChoice& folds) {
  require_agreement(samples.comm, fmt::format("{} {}", folds.folds, folds.repeats),
                    "folds and repeats");
  if (samples.comm.sum(std::ssize(folds.groups)) == 0) return {};
  return gathered(samples, folds.groups, "groups");
}

}  // namespace cosift
