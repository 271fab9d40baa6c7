#include "io/output/task_version2.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

namespace cosift {
namespace {

NumberTable table_of_records(const nlohmann::json& records, const Names& header) {
  NumberTable table{header};
  for (const auto& record : records) {
    for (const std::string& name : header) table.values.push_back(record.at(name));
  }
  return table;
}

NumberTables tables_of_inclusion(const nlohmann::json& inclusion) {
  NumberTable features{{"feature", "pip", "set"}};
  NumberTable members{{"set", "feature"}};
  NumberTable sets{{"set", "coverage", "least_correlation", "support", "lead"}};
  std::map<double, double> first_set;
  for (const auto& set : inclusion.at("sets")) {
    const double number = real(sets.rows() + 1);
    sets.add({number, set.at("coverage"), set.at("least_correlation"), set.at("support"),
              set.at("features").at(0)});
    for (const double feature : set.at("features")) {
      members.add({number, feature});
      first_set.emplace(feature, number);
    }
  }
  for (std::size_t k = 0; k < inclusion.at("features").size(); ++k) {
    const double feature = inclusion.at("features").at(k);
    features.add({feature, inclusion.at("probabilities").at(k),
                  first_set.contains(feature) ? first_set.at(feature) : NAN});
  }
  return {{"features", features}, {"sets", sets}, {"set_members", members}};
}

}  // namespace

void add_details_of_version2(const nlohmann::json& details, Fit& fit) {
  for (Index part = 0; part < std::ssize(details); ++part) {
    const nlohmann::json& own = details.at(part);
    if (!own.at("inclusion").is_null()) {
      fit.add_tables(part, tables_of_inclusion(own.at("inclusion")));
      if (fit.order.empty()) fit.not_found = "credible set";
    }
    if (own.at("path").empty()) continue;
    fit.add_tables(
        part,
        {{"path", table_of_records(own.at("path"), {"lambda", "deviance", "std_error", "genes"})},
         {"path_weights",
          table_of_records(own.at("path_weights"), {"point", "feature", "std_weight"})}});
  }
}

}  // namespace cosift
