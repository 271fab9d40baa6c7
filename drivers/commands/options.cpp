#include "drivers/commands/options.h"

namespace cosift::options {

using Use = OptionSpec::Use;

List join(std::initializer_list<List> lists) {
  List all;
  for (const List& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

List training_labels() {
  return {{"label", "COLUMN", "The sample annotation that holds the classes", "", Use::required},
          {"positive", "CLASS",
           "Of two classes, the one whose log-odds the weights raise (default: the last in sorted "
           "order)"},
          classes()};
}

OptionSpec classes() {
  return {"classes", "A,B", "Use only the samples of these classes"};
}

OptionSpec param() {
  return {"param", "[METHOD.]NAME=VALUE", "A parameter, as 'cosift methods' lists them; repeatable",
          "", Use::repeatable};
}

OptionSpec seed() {
  return {"seed", "N", "Seed of everything random", "1"};
}

List result_folder() {
  return {{"output", "DIR", "The folder for the results", "", Use::required, 'o'},
          {"force", "", "Replace the results that DIR holds"}};
}

List general() {
  return {{"config", "FILE", "Read options from an INI file; the command line wins"},
          {"quiet", "", "Print only warnings and errors", "", Use::optional, 'q'},
          {"help", "", "Show this help", "", Use::optional, 'h'}};
}

std::uint64_t seed_of(const Arguments& arguments) {
  constexpr Index largest_exact_in_json = (Index{1} << 53) - 1;
  return arguments.integer("seed", {0, largest_exact_in_json});
}

}  // namespace cosift::options
