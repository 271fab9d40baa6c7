#include "drivers/commands/reading_options.h"

#include <utility>

#include "drivers/commands/options.h"

namespace cosift {

options::List options::input() {
  return under("Reading DATA",
               {{"samples", "TABLE", "A sample sheet, joined by ID; or a CLS file"},
                {"id-column", "COLUMN", "The sheet's IDs (default: the column that matches best)"},
                {"samples-in", "rows|columns", "The orientation, where nothing else settles it"},
                {"layer", "NAME", "A layer of AnnData or loom, or raw"},
                {"matrix", "PATH", "The dataset in a plain HDF5 file"},
                {"feature-column", "COLUMN", "The gene annotation that names the genes"},
                {"annotation", "A,B", "Rows or columns of a table that hold no expression values"},
                {"measured", "A,B", "Ones that do, though they look like annotations"},
                {"label-case", "merge|keep", "What to do with labels that differ only in case"}});
}

DataOptions data_options(const Arguments& arguments, ReadOptions hints) {
  ReadOptions read = std::move(hints);
  read.layer = arguments.text_or_empty("layer");
  read.matrix = arguments.text_or_empty("matrix");
  if (arguments.has("samples-in"))
    read.samples_in = arguments.choice<SamplesIn>("samples-in", {"rows", "columns"});
  read.annotations = arguments.list("annotation");
  read.measured = arguments.list("measured");
  for (const char* option :
       {"label", "time", "event", "response", "group-column", "fold-column", "weight-column"}) {
    if (arguments.has(option)) read.sample_columns.push_back(arguments.text(option));
  }
  read.sample_columns = concatenated(read.sample_columns, arguments.list("covariates"));
  return {arguments.text("DATA"),
          {read, arguments.text_or_empty("samples"), arguments.text_or_empty("id-column"),
           arguments.text_or_empty("feature-column")}};
}

LabelOptions label_options(const Arguments& arguments) {
  LabelOptions options{arguments.text_or_empty("label"), arguments.list("classes")};
  if (arguments.has("label"))
    options.letter_case =
        arguments.choice<LabelOptions::Case>("label-case", {"refuse", "merge", "keep"});
  return options;
}

}  // namespace cosift
