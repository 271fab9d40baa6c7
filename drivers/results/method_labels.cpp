#include "drivers/results/method_labels.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/methods/catalogue.h"

namespace cosift {

void record_covariate_names(Record& record, const Cohort& cohort) {
  for (const std::string& name : cohort.covariate_columns)
    record.table("covariate_names", {"covariate"}).add(name);
}

MethodLabels MethodLabels::of(const Tables& tables) {
  if (tables.contains("clustering")) return {{{"all", "all genes"}, {"random", "random genes"}}};
  if (tables.contains("sweep")) return {{{"nested", "tuned in each fold"}}};
  const Names methods =
      tables.contains("metrics") ? distinct(tables.at("metrics").texts("method")) : Names();
  const std::string& alone = covariates_alone().method->name;
  if (std::ranges::count(methods, alone) == 0) return {};
  Names names = tables.contains("covariate_names") ? tables.at("covariate_names").texts("covariate")
                                                   : Names();
  if (names.empty() || names.size() > 2 || list_names(names).size() > 24) names = {"covariates"};
  const bool is_one = names.size() == 1;
  const std::string subject = is_one ? names[0] : fmt::format("{} and {}", names[0], names[1]);
  const std::string both = (is_one ? "genes and " : "genes, ") + subject;
  MethodLabels found;
  for (const std::string& method : methods)
    found.labels[method] = methods.size() == 2 ? both : fmt::format("{} ({})", both, method);
  found.labels[alone] = subject + " alone";
  return found;
}

}  // namespace cosift
