#include "drivers/run/footprint.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/folds.h"
#include "engine/methods/catalogue.h"
#include "engine/solvers/solve_plan.h"
#include "engine/study/kept_results.h"

// The figures count the arrays that each stage of a run holds at its peak.

namespace cosift {
namespace {

// What the process holds before any data: the program, its libraries and BLAS's buffers.
constexpr double program_bytes = 30e6;
constexpr auto factored = static_cast<double>(largest_automatic_factor);

// A reader holds some more than it gives: a piece of each file, or a buffer.
constexpr double reading_copies = 4;
constexpr double least_block = 4e6;

// Collective. The share of the values that are stored. Genes that are chosen are seldom average
// ones, so where it matters each rank counts in its first rows.
double density_of(const Communicator& comm, const Source& source, const Indices& genes) {
  constexpr Index many_values = 4'000'000;
  constexpr Index counted_rows = 200;
  const std::optional<Index>& stored = source.matrix.sparse_values;
  if (!stored) return 1;
  if (comm.from_root(*stored < many_values || 10 * std::ssize(genes) > 9 * source.features()))
    return real(*stored) / real(source.samples()) / real(source.features());
  const Range mine = source.own_samples.value_or(comm.share_of(source.samples()));
  const Indices rows = first_of(sequence(mine), counted_rows);
  Index found = 0;
  comm.agree([&] { found = source.read(rows, genes).stored_count({0, std::ssize(rows)}); });
  return real(comm.sum(found)) / real(comm.sum(std::ssize(rows)) * std::ssize(genes) + 1);
}

// A class in only a few groups makes as many inner folds run as few groups do.
Index groups_to_plan_for(const Outcome& outcome) {
  constexpr Index few = 5;
  if (outcome.groups.empty()) return 0;
  for (const Indices& members : members_of(outcome.sampling_strata())) {
    if (std::ssize(distinct(pick(outcome.groups, members))) < few) return few;
  }
  return std::ssize(distinct(outcome.groups));
}

bool is_used_in_place(const Source& source, const Loading& loading, Index samples) {
  return source.matrix.is_lent && samples == source.samples() &&
         loading.columns() == source.features() && loading.transform == Transform::none;
}

Memory memory_of(const Setting& setting, const Shape& shape) {
  return setting.method->memory(setting.params, shape);
}

}  // namespace

Footprint::Footprint(const Communicator& comm, const Source& source, const Loading& loading,
                     const Cohort& cohort, std::vector<Setting> settings, Workload workload)
    : settings_(std::move(settings)),
      workload_(workload),
      shape_{.samples = real(cohort.samples),
             .genes = real(loading.columns()),
             .parts = cohort.outcome.classes.size() > 2 ? real(cohort.outcome.classes.size()) : 1,
             .matrix_bytes = 0,
             .is_sparse = source.matrix.sparse_values.has_value(),
             .groups = real(comm.from_root(groups_to_plan_for(cohort.outcome)))},
      classes_(real(cohort.outcome.classes.size())),
      name_bytes_(100 * real(source.samples()) + 300 * real(source.features())),
      base_bytes_(program_bytes + real(source.matrix.held_bytes)),
      is_borrowed_(is_used_in_place(source, loading, cohort.samples)) {
  const double values_a_gene = shape_.samples * density_of(comm, source, loading.sources);
  const auto bytes_of = [&](Index genes, bool is_double) {
    return values_a_gene *
           real(genes * RowMatrix::bytes_a_value(is_double || source.matrix.value_bytes > 4,
                                                 shape_.is_sparse, genes));
  };
  shape_.matrix_bytes = bytes_of(loading.columns(), is_widened(loading, cohort.samples));
  if (!loading.targets.empty()) raw_bytes_ = bytes_of(std::ssize(loading.sources), false);
  if (comm.from_root(cohort.outcome.studies.empty())) return;
  // The methods get a dense, standardised copy.
  raw_bytes_ += shape_.matrix_bytes;
  const bool is_wide = is_widened(loading, cohort.samples) || source.matrix.value_bytes > 4;
  shape_.matrix_bytes = shape_.samples * shape_.genes * (is_wide ? 8 : 4);
  shape_.is_sparse = is_borrowed_ = false;
}

double Footprint::on_scratch(double team_size) const {
  Shape shape = shape_;
  shape.ranks = team_size;
  double copied = 0;
  for (const Setting& setting : settings_)
    copied = std::max(copied, memory_of(setting, shape).copied);
  return shape.local_bytes() + raw_bytes_ / team_size + (shape.is_sparse ? copied : 0);
}

// Some formats are read from end to end for each block, so a large one is quicker.
double Footprint::reading_block(double spare) const {
  constexpr double ample = 1e9;
  return std::min(least_block + spare / reading_copies, ample);
}

double Footprint::saved_by_threads(double threads, double teams) const {
  return (threads - 1) * program_bytes + (teams - 1) * shape_.matrix_bytes;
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

double Footprint::largest_result() const {
  double largest = 0;
  for (const Setting& setting : settings_) {
    const double predicted = 16 * shape_.samples * std::max(classes_, 1.0);
    largest = std::max(largest, sizeof(Term) * memory_of(setting, shape_).terms +
                                    (workload_.repeats > 0 ? predicted / 2 : 0));
  }
  return largest;
}

// The root's tables, which are made once the solvers' arrays are free.
double Footprint::writing() const {
  double terms = 0;
  for (const Setting& setting : settings_) terms += memory_of(setting, shape_).terms;
  if (workload_.repeats > 0) return 600 * terms / shape_.parts;
  const double correlations = 8 * 5 * std::pow(std::min(terms / shape_.parts, factored), 2);
  return 100 * shape_.genes * shape_.parts + std::max(600 * terms, correlations);
}

double Footprint::of_rank(double team_size, bool is_root, Holding holding) const {
  Shape shape = shape_;
  shape.ranks = team_size;
  const double row_bytes = shape.matrix_bytes / shape.samples;
  const bool is_held = holding == Holding::in_memory;
  const double matrix =
      is_held ? (is_borrowed_ ? 0 : shape.local_bytes()) + raw_bytes_ / team_size
              : real(RowMatrix::resident_bytes(shape.is_sparse, static_cast<Index>(row_bytes))) +
                    reading_copies * (least_block + row_bytes);
  // Predictions are made from margins.
  double working = settings_.empty() ? 16 * shape.local_samples() * std::max(classes_, 1.0) : 0;
  double on_root = 0;
  for (const Setting& setting : settings_) {
    const Memory memory = memory_of(setting, shape);
    working = std::max(working, (is_held ? memory.copied : memory.streaming) +
                                    std::max(scoring_clusters(shape), memory.solving));
    on_root = std::max(on_root, memory.on_root);
  }
  // A team's root keeps some results. It copies one to save it, once the solvers' arrays are free.
  const double result = largest_result() / (is_root ? 1 : team_size);
  working = std::max(working + result, 4 * result) +
            std::min(real(KeptResults::allowance), result * real(workload_.tasks - 1));
  if (!is_root) return base_bytes_ + matrix + working;

  const double columns = std::max(classes_, 1.0);
  double held = on_root + name_bytes_ + 8 * real(workload_.leaders);
  // A prediction is held with its fold and with its repeat, and has its influence on each metric.
  held += real(workload_.predictions) * (24 * columns + 60);
  if (workload_.repeats > 0) held += 24 * shape_.genes * shape_.parts;  // The FeatureTally.
  return base_bytes_ + matrix + held + std::max(working, writing());
}

}  // namespace cosift
