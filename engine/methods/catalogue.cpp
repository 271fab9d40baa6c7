#include "engine/methods/catalogue.h"

#include <algorithm>

#include "engine/base/error.h"

namespace cosift {

// Each is defined in the file of its name, or of the method that it is a variant of.
Method sbl_method(), sbl_plain_method(), ladder_method(), susie_method(), ard_method(),
    lasso_method(), elastic_net_method(), ridge_method(), t_test_method(), ucmaufs_method(),
    mds_aufs_method(), urafs_method(), udfs_method(), ndfs_method(), jelsr_method(),
    variance_method(), laplacian_method(), random_method();

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods{
      sbl_method(),      sbl_plain_method(),   ladder_method(), susie_method(),  ard_method(),
      lasso_method(),    elastic_net_method(), ridge_method(),  t_test_method(), ucmaufs_method(),
      mds_aufs_method(), urafs_method(),       udfs_method(),   ndfs_method(),   jelsr_method(),
      variance_method(), laplacian_method(),   random_method(),
  };
  return methods;
}

Setting default_setting(std::string_view method) {
  Names names;
  for (const Method& known : all_methods()) {
    if (known.name == method) return {&known, Params(known.params)};
    names.push_back(known.name);
  }
  throw input_error("unknown method '{}'.{} The methods are: {}.", method,
                    did_you_mean(method, names), list_names(names, std::ssize(names)));
}

void refuse_parameter_of(std::span<const Setting> settings, const std::string& name) {
  Names known;
  for (const Setting& setting : settings) {
    for (const std::string& other : setting.params.names()) {
      if (std::ranges::count(known, other) == 0) known.push_back(other);
    }
  }
  // A method without labels cannot stand in for one that predicts, nor the other way round.
  const bool is_unsupervised = !settings.empty() && settings[0].method->is_unsupervised();
  Names owners;
  for (const Method& method : all_methods()) {
    if (method.is_unsupervised() == is_unsupervised && Params(method.params).has(name))
      owners.push_back(method.name);
  }
  refuse_parameter(name, known,
                   owners.empty() ? ""
                                  : fmt::format(" That one belongs to {}: add ⟦method⟧ {}.",
                                                list_names(owners), owners[0]));
}

void require_outcome(const Method& method, Outcome outcome) {
  if (method.takes(outcome)) return;
  Names able;
  for (const Method& other : all_methods()) {
    if (other.takes(outcome) && !other.is_unsupervised()) able.push_back(other.name);
  }
  throw input_error(
      "{} predicts classes, and cannot take a {} outcome. Use ⟦method⟧ with one of: {}.",
      method.name, outcome == Outcome::survival ? "survival" : "continuous",
      list_names(able, std::ssize(able)));
}

}  // namespace cosift
