#include "drivers/commands/options.h"

#include "drivers/commands/resource_options.h"

#include <string>

#include "engine/methods/catalogue.h"

namespace cosift::options {

using Use = OptionSpec::Use;

List under(const std::string& section, List list) {
  for (OptionSpec& option : list) option.section = section;
  return list;
}

List join(std::initializer_list<List> lists) {
  List all;
  for (const List& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

List training_labels() {
  OptionSpec label{"label", "COLUMN", "The sample annotation that holds the classes", "",
                   Use::required};
  label.alternatives = {"time", "event", "response"};
  return join(
      {{label,
        {"positive", "CLASS",
         "Of two classes, the one whose log-odds the weights raise (default: the last in sorted "
         "order)"},
        classes()},
       outcomes()});
}

List outcomes() {
  return {{"time", "COLUMN", "For survival, in place of --label: the length of follow-up"},
          {"event", "COLUMN", "Whether follow-up ended in the event"},
          {"event-value", "TEXT", "Which value is the event, where that is not plain"},
          {"response", "COLUMN", "A continuous outcome, in place of --label"}};
}

OptionSpec horizon() {
  return {"horizon", "T1,T2", "Give the probability of surviving past these times"};
}

OptionSpec classes() {
  return {"classes", "A,B", "Use only the samples of these classes"};
}

OptionSpec method(const std::string& value_name, const std::string& help) {
  return {"method", value_name, help, std::string(default_method)};
}

OptionSpec param() {
  return {"param", "[METHOD.]NAME=VALUE", "A parameter, as 'cosift methods' lists them; repeatable",
          "", Use::repeatable};
}

OptionSpec seed() {
  return {"seed", "N", "Seed of everything random", "1"};
}

OptionSpec top() {
  return {"top", "N",
          "The most genes for ladder, which has no cap without it; or those that a ranking method "
          "passes on",
          "50"};
}

OptionSpec feature_map() {
  return {"feature-map", "FILE",
          "A table from the file's IDs to gene symbols; other IDs are dropped"};
}

List folds() {
  return under(
      "Folds",
      {{"folds", "N", "Stratified folds, loo, or study to leave out each study in turn", "10"},
       {"leave-one-out", "", "A fold for each sample or group; the same as --folds loo"},
       {"fold-column", "COLUMN", "Your own folds"},
       {"repeats", "N", "Repeats, each with new folds", "1"}});
}

List clinical() {
  return under("The model",
               {{"covariates", "A,B", "Annotations that enter every model unpenalised"},
                {"categorical", "A,B", "Covariates whose numbers are categories"},
                {"complete-cases", "", "Leave out the samples that lack a covariate"},
                {"offset", "COLUMN", "A number that is added to each sample's linear predictor"},
                {"strata", "COLUMN", "For survival: a baseline hazard for each level"},
                {"study-column", "COLUMN",
                 "Standardise the genes within each study, and give it its own baseline"},
                {"penalty-factor", "FILE",
                 "A table of genes and factors on their penalties; a smaller one favours its gene"},
                {"group-column", "COLUMN", "Samples, such as a patient's, that no fold may part"},
                {"independent", "", "Take all samples as unrelated, whatever the data suggest"},
                {"weight-column", "COLUMN", "Sample weights"},
                {"balance", "", "Predict as if the classes were equally common"},
                {"calibrate", "", "Recalibrate the probabilities by an inner cross-validation"}});
}

List panel(bool with_totals) {
  List list{{"include", "LIST", "Genes that the panel must have: A,B or a file that lists them"},
            {"exclude", "PATTERN", "A regular expression for names that may not be chosen"}};
  if (with_totals)
    list.push_back({"totals", "all|panel",
                    "With --top, panel normalises by the panel's own genes, for an assay that "
                    "measures no others"});
  return under("The panel", list);
}

List subset() {
  return under(
      "Part of DATA",
      {{"where", "COLUMN=A,B", "Use only the samples with these values; repeatable", "",
        Use::repeatable},
       {"genes-where", "COLUMN[=A,B]",
        "Use only the genes that this gene annotation marks; repeatable", "", Use::repeatable},
       {"pseudobulk", "A,B", "Sum the counts of the cells that share these annotations; or none"}});
}

List genes() {
  return under("Preprocessing",
               {{"features", "FILE", "Use only the genes in this list or panel.tsv"},
                feature_map(),
                {"shared-with", "DATA", "Use only the genes that this other cohort has too"},
                {"duplicates", "max-mean|mean|sum", "How genes that share a name are collapsed"}});
}

List preprocessing() {
  return join(
      {subset(), genes(),
       under("Preprocessing",
             {{"checks", "all|none",
               "Look for copies, leaks, codes for gaps and empty samples in the values", "all"},
              {"transform", "auto|none|log2|log-cpm|log-norm",
               "log2(x + 1) of the values, of counts per million, or of counts scaled to a total "
               "near their own; auto goes by the values",
               "auto"},
              {"impute", "mean", "Fill missing values with the training samples' mean"},
              {"min-samples", "N",
               "Keep the genes that are above --min-value in so many training samples"},
              {"min-value", "VALUE",
               "That bar, after any scaling of counts and before the logarithm (default: 0)"},
              {"top-variance", "N", "Keep so many of the most variable genes"}})});
}

List result_folder() {
  return under("Running", {{"output", "DIR", "The folder for the results", "", Use::required, 'o'},
                           {"force", "", "Replace the results that DIR holds"}});
}

List anndata_file() {
  return {{"output", "FILE.h5ad", "The file to write", "", Use::required, 'o'},
          {"force", "", "Replace the file if it exists"}};
}

List running() {
  return join({result_folder(),
               under("Running",
                     {{"resume", "", "Go on with the run in DIR, if there is one"},
                      {"threads", "N", "Use N cores with no launcher, and one copy of the data"},
                      {"teams", "N",
                       "Teams of ranks, each with a copy of the data (default: as many as fit)"}}),
               resources()});
}

List general() {
  return under("Running",
               {{"config", "FILE", "Read options from an INI file; the command line wins"},
                {"quiet", "", "Print only warnings and errors", "", Use::optional, 'q'},
                {"help", "", "Show this help", "", Use::optional, 'h'}});
}

}  // namespace cosift::options
