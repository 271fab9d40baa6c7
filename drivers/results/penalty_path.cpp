#include <algorithm>
#include <cmath>

#include "drivers/results/fit_tables.h"

namespace cosift {
namespace {

// A chart has room for so many rows, shared by the classes.
constexpr Index most_path_rows = 8000;

// Adds a part's points to `table` too.
void draw_path(Record& record, Table& table, const Fit& fit, Index part, const Cohort& cohort) {
  const Index parts = std::ssize(fit.model.parts);
  const double chosen = fit.model.parts[part].lambda;
  const std::string target = cohort.class_name(fit.model.parts[part].target);
  const auto own = [&](const char* name, const char* column) {
    return pick(fit.column(name, column), rows_of_part(fit, name, part));
  };
  const std::vector<double> lambdas = own("path", "lambda");
  const std::vector<double> deviances = own("path", "deviance");
  const std::vector<double> errors = own("path", "std_error");
  const std::vector<double> genes = own("path", "genes");
  const Index stride = 1 + std::ssize(lambdas) * parts / most_path_rows;
  for (Index k = 0; k < std::ssize(lambdas); ++k) {
    const bool is_chosen = lambdas[k] == chosen;
    table.add(target, lambdas[k], deviances[k], errors[k], genes[k], is_chosen ? "true" : "false");
    if (k % stride == 0 || is_chosen)
      record.table("path_curve", table.header())
          .add(target, lambdas[k], deviances[k], errors[k], genes[k], is_chosen);
  }
  const Indices points = converted<Index>(own("path_weights", "point"));
  const Indices features = converted<Index>(own("path_weights", "feature"));
  const std::vector<double> weights = own("path_weights", "std_weight");
  const Index weight_stride = 1 + std::ssize(points) * parts / (3 * most_path_rows);
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (points[k] % weight_stride == 0)
      record.table("path_weights", {"class", "feature", "lambda", "std_weight", "chosen"})
          .add(target, cohort.gene_name(features[k]), lambdas[points[k]], weights[k], chosen);
  }
}

}  // namespace

std::string write_path(Record& record, Json& details, const Fit& fit, const Cohort& cohort) {
  const std::vector<LinearPredictor>& parts = fit.model.parts;
  if (std::isnan(parts[0].lambda)) return "";
  Table table({"class", "lambda", "deviance", "std_error", "genes", "chosen"});
  for (Index k = 0; k < std::ssize(parts); ++k) {
    const std::string target = cohort.class_name(parts[k].target);
    (parts.size() > 1 ? details["lambda"][target] : details["lambda"]) = parts[k].lambda;
    draw_path(record, table, fit, k, cohort);
  }
  if (!table.empty()) table.write_tsv(record.folder.file("path.tsv"));
  if (parts.size() > 1) return "";
  record.choices.push_back(fmt::format("The penalty was λ = {:.4g}.", parts[0].lambda));
  return fmt::format(" Its penalty is λ = {:.3g}.", parts[0].lambda);
}

}  // namespace cosift
