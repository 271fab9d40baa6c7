#include "drivers/run/footprint.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/methods/catalogue.h"
#include "engine/solvers/solve_plan.h"
#include "engine/study/kept_results.h"

// The figures count the arrays that each stage of a run holds at its peak.

namespace cosift {
namespace {

// What the process holds before any data: the program, its libraries and BLAS's buffers.
constexpr double base_bytes = 30e6;
constexpr auto factored = static_cast<double>(largest_automatic_factor);

double matrix_bytes_of(const CohortFile& input) {
  const Index samples = input.cohort().samples;
  const Source& source = input.file().source();
  const Loading& loading = input.genes().loading;
  const double share = real(samples) / real(source.samples()) * real(loading.sources.size()) /
                       real(source.features());
  const double value_bytes = is_widened(loading, samples) ? 8 : real(source.matrix.value_bytes);
  const double stored = source.matrix.sparse_values
                            ? real(*source.matrix.sparse_values) * (value_bytes + 4)
                            : real(source.samples()) * real(source.features()) * value_bytes;
  const double merged =
      loading.targets.empty() ? 0 : real(loading.columns()) / real(loading.sources.size());
  return share * stored * (1 + merged);
}

bool is_used_in_place(const CohortFile& input) {
  const Source& source = input.file().source();
  const Loading& loading = input.genes().loading;
  return source.matrix.is_lent && input.cohort().samples == source.samples() &&
         loading.columns() == source.features() && loading.transform == Transform::none;
}

Memory memory_of(const Setting& setting, const Shape& shape) {
  return setting.method->memory(setting.params, shape);
}

}  // namespace

Footprint::Footprint(const CohortFile& input, std::vector<Setting> settings, Workload workload)
    : settings_(std::move(settings)),
      workload_(workload),
      shape_{.samples = real(input.cohort().samples),
             .genes = real(input.genes().loading.columns()),
             .parts = input.cohort().outcome.classes.size() > 2
                          ? real(input.cohort().outcome.classes.size())
                          : 1,
             .matrix_bytes = matrix_bytes_of(input),
             .is_sparse = input.file().source().matrix.sparse_values.has_value()},
      classes_(real(input.cohort().outcome.classes.size())),
      name_bytes_(100 * real(input.file().source().samples()) +
                  300 * real(input.file().source().features())),
      is_borrowed_(is_used_in_place(input)) {}

double Footprint::saved_by_threads(double threads, double teams) const {
  return (threads - 1) * base_bytes + (teams - 1) * shape_.matrix_bytes;
}

// Twenty runs of k-means go together, and `select` tries all genes and its controls too.
double Footprint::scoring_clusters(const Shape& shape) const {
  if (workload_.repeats > 0 || !std::ranges::all_of(settings_, [](const Setting& setting) {
        return setting.method->is_unsupervised();
      }))
    return 0;
  const double centres = 8 * 20 * classes_;
  const double among_samples = 3 * centres * std::min(shape_.samples, 5000.0);
  if (!workload_.has_controls) return among_samples;
  double most = among_samples + 5 * centres * shape_.genes;
  for (const std::string_view name : control_methods)
    most = std::max(most, memory_of(default_setting(name), shape).solving);
  return most;
}

// What a team's root holds of the tasks' results: those that are kept, and the copies of one that
// is being saved.
double Footprint::results() const {
  double largest = 0;
  for (const Setting& setting : settings_) {
    const double predicted = 16 * shape_.samples * std::max(classes_, 1.0);
    largest = std::max(largest, sizeof(Term) * memory_of(setting, shape_).terms +
                                    (workload_.repeats > 0 ? predicted / 2 : 0));
  }
  return std::min(real(KeptResults::allowance), largest * real(workload_.tasks - 1)) + 4 * largest;
}

// The root's tables, which are made once the solvers' arrays are free.
double Footprint::writing() const {
  double terms = 0;
  for (const Setting& setting : settings_) terms += memory_of(setting, shape_).terms;
  if (workload_.repeats > 0) return 600 * terms / shape_.parts;
  const double correlations = 8 * 5 * std::pow(std::min(terms / shape_.parts, factored), 2);
  return 100 * shape_.genes * shape_.parts + std::max(600 * terms, correlations);
}

double Footprint::of_rank(double team_size, bool is_root) const {
  Shape shape = shape_;
  shape.ranks = team_size;
  const double matrix = shape.local_bytes();
  double working = 0;
  double on_root = 0;
  for (const Setting& setting : settings_) {
    const Memory memory = memory_of(setting, shape);
    working = std::max(working, memory.copied + std::max(scoring_clusters(shape), memory.solving));
    on_root = std::max(on_root, memory.on_root);
  }
  working += results() / (is_root ? 1 : team_size);
  if (!is_root) return base_bytes + matrix + working;

  const double columns = std::max(classes_, 1.0);
  double held = on_root + name_bytes_ + 8 * real(workload_.leaders);
  // A prediction is held with its fold and with its repeat, and has its influence on each metric.
  held += real(workload_.predictions) * (24 * columns + 60);
  if (workload_.repeats > 0) held += 24 * shape_.genes * shape_.parts;  // The FeatureTally.
  return base_bytes + matrix + held + std::max(working, writing());
}

}  // namespace cosift
