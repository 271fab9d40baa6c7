#include "drivers/run/footprint.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "engine/matrix/integer_matrix.h"
#include "engine/models/projection.h"
#include "engine/solvers/convoy_plan.h"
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

bool is_ladder(const Setting& setting) {
  return std::holds_alternative<PanelFitter>(setting.method->run);
}

// The Laplacian score holds five matrices over a subsample.
double laplacian_bytes(double samples) {
  return 8 * 5 * std::pow(std::min(samples, 2048.0), 2);
}

}  // namespace

Footprint::Footprint(const CohortFile& input, std::vector<Setting> settings, Workload workload)
    : settings_(std::move(settings)),
      workload_(workload),
      samples_(real(input.cohort().samples)),
      genes_(real(input.genes().loading.columns())),
      classes_(real(input.cohort().classes.size())),
      parts_(classes_ > 2 ? classes_ : 1),
      matrix_bytes_(matrix_bytes_of(input)),
      name_bytes_(100 * real(input.file().source().samples()) +
                  300 * real(input.file().source().features())),
      is_sparse_(input.file().source().matrix.sparse_values.has_value()),
      is_borrowed_(is_used_in_place(input)) {}

double Footprint::saved_by_threads(double threads, double teams) const {
  return (threads - 1) * base_bytes + (teams - 1) * matrix_bytes_;
}

// So many matrices of the size that is factored.
double Footprint::squares(double count) const {
  return 8 * count * std::pow(std::min({samples_, genes_, factored}), 2);
}

// A ladder runs fewer inner folds of more samples.
double Footprint::ladder_folds() const {
  return std::min(5.0, std::ceil(5000 / samples_));
}

// The root keeps held-out margins for every rung: so many for each sample of the cohort.
double Footprint::held_out_rungs() const {
  return (3 * std::log10(genes_) + 5) * ladder_folds() / 5;
}

// Each descent keeps its candidates, about six times its first rung, and saves them too. The
// searches of up to 32 columns run at once.
double Footprint::descents(double team_size) const {
  const double count = ladder_folds() + 1;
  const double columns = count * parts_;
  const double searching = std::min(columns, std::max(32.0, parts_));
  return 8 * genes_ * (13 * columns + 19 * searching + 20 * count + 30) +
         8 * samples_ / team_size * (2 * columns + 8 * searching + 4 * count + 10);
}

// What a method copies of this rank's matrix.
double Footprint::copied(const Setting& setting, double team_size) const {
  const double matrix = matrix_bytes_ / team_size;
  if (is_ladder(setting))
    return is_sparse_
               ? matrix / 2
               : std::min(2 * samples_ * genes_ / team_size, IntegerMatrix::allowance(matrix));
  // ColumnStore's allowance, which a copy of over half the columns does not get.
  return std::min(matrix / 2, matrix / 5 + 64e6);
}

// Two methods can keep every gene. The others keep about as many as the samples support.
double Footprint::terms_of(const Setting& setting) const {
  const bool is_dense = is_ladder(setting) || setting.method->name == "ridge";
  return parts_ * (is_dense ? genes_ : std::min({genes_, samples_, factored}));
}

// The other fits of a convoy: those of the classes, or else of the folds.
double Footprint::companions(const Setting& setting, double team_size) const {
  const Names sharing{"sbl", "sbl-plain", "ard", "ridge"};
  const Sizes sizes{static_cast<Index>(samples_), static_cast<Index>(genes_)};
  const double fits = parts_ > 1 ? parts_ : workload_.repeats > 0 ? real(workload_.tasks) : 1;
  if (std::ranges::count(sharing, setting.method->name) == 0 || !repays_convoy(sizes, fits))
    return 0;
  const double seats = std::clamp(real(seats_for(sizes, matrix_bytes_, team_size)), 1.0, fits);
  return (seats - 1) * seat_bytes(sizes, team_size);
}

double Footprint::solving(const Setting& setting, double team_size) const {
  const double local = samples_ / team_size;
  const double history = samples_ > factored ? 128 / team_size : 0;
  if (is_ladder(setting)) return descents(team_size);
  if (setting.method->name == "laplacian") return laplacian_bytes(samples_) + 8 * 20 * genes_;
  if (setting.params.has("dimensions")) {
    const double dimensions = real(dimensions_for(setting.params, static_cast<Index>(samples_)));
    // ndfs starts from ten runs of k-means, with a cluster for each dimension.
    const double of_gene = (setting.method->name == "ndfs" ? 10 * 5 : 12) * dimensions + 50;
    return (samples_ <= factored ? 8 * 8 * samples_ * samples_ : 0) +
           8 * ((12 * dimensions + 70) * local + of_gene * genes_);
  }
  // Each inner fold of a penalty's path has a design and a place on it; each effect has its shares.
  const double own =
      setting.params.has("inner_folds") ? real(setting.params.integer("inner_folds")) : 0;
  const double effects =
      setting.params.has("effects") ? real(setting.params.integer("effects")) : 0;
  return squares(4) + companions(setting, team_size) + 8 * (25 + 5 * own) * local +
         8 * genes_ * (30 + 10 * own + 3 * effects + (history > 0 ? history + 90 : 0));
}

// Twenty runs of k-means go together, and `select` tries all genes and its controls too.
double Footprint::scoring_clusters() const {
  if (workload_.repeats > 0 || !std::ranges::all_of(settings_, [](const Setting& setting) {
        return setting.method->is_unsupervised();
      }))
    return 0;
  const double centres = 8 * 20 * classes_;
  const double among_samples = 3 * centres * std::min(samples_, 5000.0);
  if (!workload_.has_controls) return among_samples;
  return std::max(among_samples + 5 * centres * genes_, laplacian_bytes(samples_));
}

// What a team's root holds of the tasks' results: those that are kept, and the copies of one that
// is being saved.
double Footprint::results() const {
  double largest = 0;
  for (const Setting& setting : settings_) {
    const double predicted = 16 * samples_ * std::max(classes_, 1.0);
    largest = std::max(
        largest, sizeof(Term) * terms_of(setting) + (workload_.repeats > 0 ? predicted / 2 : 0));
  }
  return std::min(real(KeptResults::allowance), largest * real(workload_.tasks - 1)) + 4 * largest;
}

// The root's tables, which are made once the solvers' arrays are free.
double Footprint::writing() const {
  double terms = 0;
  for (const Setting& setting : settings_) terms += terms_of(setting);
  if (workload_.repeats > 0) return 600 * terms / parts_;
  const double correlations = 8 * 5 * std::pow(std::min(terms / parts_, factored), 2);
  return 100 * genes_ * parts_ + std::max(600 * terms, correlations);
}

double Footprint::of_rank(double team_size, bool is_root) const {
  const double matrix = matrix_bytes_ / team_size;
  double working = 0;
  for (const Setting& setting : settings_) {
    working = std::max(working, copied(setting, team_size) +
                                    std::max(scoring_clusters(), solving(setting, team_size)));
  }
  working += results() / (is_root ? 1 : team_size);
  if (!is_root) return base_bytes + matrix + working;

  const double columns = std::max(classes_, 1.0);
  double held = name_bytes_ + 8 * real(workload_.leaders);
  // A prediction is held with its fold and with its repeat, and has its influence on each metric.
  held += real(workload_.predictions) * (24 * columns + 60);
  if (workload_.repeats > 0) held += 24 * genes_ * parts_;  // The FeatureTally.
  if (std::ranges::any_of(settings_, is_ladder)) held += 8 * samples_ * columns * held_out_rungs();
  return base_bytes + matrix + held + std::max(working, writing());
}

}  // namespace cosift
