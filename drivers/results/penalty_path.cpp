#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// A chart has room for so many rows, shared by the classes.
constexpr Index most_drawn = 8000;

void draw_path(Record& record, const PartDetails& details, double chosen, const std::string& target,
               Index parts, const Cohort& cohort) {
  const Index stride = 1 + std::ssize(details.path) * parts / most_drawn;
  for (Index k = 0; k < std::ssize(details.path); ++k) {
    const auto [lambda, deviance, std_error, genes] = details.path[k];
    if (k % stride == 0 || lambda == chosen)
      record.table("path_curve", {"class", "lambda", "deviance", "std_error", "genes", "chosen"})
          .add(target, lambda, deviance, std_error, genes, lambda == chosen);
  }
  const Index weight_stride = 1 + std::ssize(details.path_weights) * parts / (3 * most_drawn);
  for (const auto [point, feature, std_weight] : details.path_weights) {
    if (point % weight_stride == 0)
      record.table("path_weights", {"class", "feature", "lambda", "std_weight", "chosen"})
          .add(target, cohort.gene_name(feature), details.path[point].lambda, std_weight, chosen);
  }
}

}  // namespace

std::string write_path(Record& record, Json& details, const Fit& fit, const Cohort& cohort) {
  const std::vector<LogOdds>& parts = fit.model.parts;
  if (std::isnan(parts[0].lambda)) return "";
  Table table({"class", "lambda", "deviance", "std_error", "genes", "chosen"});
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const double chosen = parts[k].lambda;
    const std::string target = cohort.class_name(parts[k].target);
    (parts.size() > 1 ? details["lambda"][target] : details["lambda"]) = chosen;
    for (const auto [lambda, deviance, std_error, genes] : fit.details.at(k).path)
      table.add(target, lambda, deviance, std_error, genes, lambda == chosen ? "true" : "false");
    draw_path(record, fit.details[k], chosen, target, std::ssize(parts), cohort);
  }
  if (!table.empty()) table.write_tsv(record.folder.file("path.tsv"));
  if (parts.size() > 1) return "";
  record.choices.push_back(fmt::format("The penalty was λ = {:.4g}.", parts[0].lambda));
  return fmt::format(" Its penalty is λ = {:.3g}.", parts[0].lambda);
}

}  // namespace cosift
