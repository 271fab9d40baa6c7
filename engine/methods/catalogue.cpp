#include "engine/methods/catalogue.h"

#include <algorithm>

#include "engine/base/error.h"

namespace cosift {

// In the order of the help. Each NAME_method is in the file of its name, or of the method that it
// is a variant of.
// clang-format off
#define COSIFT_METHODS(each) \
  each(sbl) each(sbl_plain) each(ladder) each(susie) each(ard) each(lasso) each(elastic_net) \
  each(ridge) each(t_test) each(ucmaufs) each(mds_aufs) each(urafs) each(udfs) each(ndfs) \
  each(jelsr) each(variance) each(laplacian) each(random)
// clang-format on
#define COSIFT_DECLARE(name) Method name##_method();
#define COSIFT_MAKE(name) name##_method(),

COSIFT_METHODS(COSIFT_DECLARE)

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods{COSIFT_METHODS(COSIFT_MAKE)};
  return methods;
}

const Method* find_method(std::string_view name) {
  const auto found = std::ranges::find(all_methods(), name, &Method::name);
  return found != all_methods().end() ? &*found : nullptr;
}

Setting default_setting(std::string_view method) {
  if (const Method* known = find_method(method)) return {known, Params(known->params)};
  const Names names = each(all_methods(), &Method::name);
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
                                  : fmt::format(" That one belongs to {}: add ⟦method={}⟧.",
                                                list_names(owners), owners[0]));
}

void require_outcome(const Method& method, OutcomeKind outcome) {
  if (method.takes(outcome)) return;
  Names able;
  for (const Method& other : all_methods()) {
    if (other.takes(outcome) && !other.is_unsupervised()) able.push_back(other.name);
  }
  throw input_error(
      "{} predicts classes, and cannot take a {} outcome. Use ⟦method⟧ with one of: {}.",
      method.name, outcome == OutcomeKind::survival ? "survival" : "continuous",
      list_names(able, std::ssize(able)));
}

}  // namespace cosift
