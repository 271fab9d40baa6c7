#include "drivers/commands/reading_options.h"

#include <algorithm>
#include <utility>

#include "drivers/commands/options.h"

namespace cosift {

namespace {

LetterCase letter_case(const Arguments& arguments) {
  return arguments.choice<LetterCase>("label-case", {"refuse", "merge", "keep"});
}

MissingMarks missing_marks(const Arguments& arguments) {
  MissingMarks marks{arguments.list("missing"), arguments.list("not-missing")};
  for (const std::string& value : marks.added) {
    if (std::ranges::count(marks.kept, value) > 0)
      throw input_error("⟦missing⟧ and ⟦not-missing⟧ both list '{}'. Leave it out of one.", value);
  }
  // What is asked for by name is a real value.
  marks.kept = concatenated(marks.kept, arguments.list("classes"));
  for (const char* option : {"positive", "event-value"}) {
    if (arguments.has(option)) marks.kept.push_back(arguments.text(option));
  }
  return marks;
}

}  // namespace

options::List options::input() {
  return under(
      "Reading DATA",
      {{"samples", "TABLE", "A sample sheet or GEO series, joined by ID; or a CLS file"},
       {"id-column", "COLUMN", "The sheet's IDs (default: the column that matches best)"},
       {"samples-in", "rows|columns", "The orientation, where nothing else settles it"},
       {"layer", "NAME", "A layer of AnnData or loom, or raw; or a table's block of columns"},
       {"matrix", "PATH", "The dataset in a plain HDF5 file, or the worksheet"},
       {"feature-column", "COLUMN", "The gene annotation that names the genes"},
       {"annotation", "A,B", "Rows or columns of a table that hold no expression values"},
       {"measured", "A,B", "Ones that do, though they look like annotations or like the outcome"},
       {"missing", "A,B", "More values that mean a sample's annotation is missing"},
       {"not-missing", "A,B",
        "Real values that look like marks for missing, such as unknown or 999"},
       {"label-case", "merge|keep", "For labels, levels and groups that differ only in case"}});
}

DataOptions data_options(const Arguments& arguments, ReadOptions hints) {
  ReadOptions read = std::move(hints);
  read.layer = arguments.text_or_empty("layer");
  read.matrix = arguments.text_or_empty("matrix");
  if (arguments.has("samples-in"))
    read.samples_in = arguments.choice<SamplesIn>("samples-in", {"rows", "columns"});
  read.annotations = arguments.list("annotation");
  read.measured = arguments.list("measured");
  for (const char* option : {"label", "time", "event", "response", "group-column", "fold-column",
                             "weight-column", "strata", "study-column", "offset"}) {
    if (arguments.has(option)) read.sample_columns.push_back(arguments.text(option));
  }
  read.sample_columns = concatenated(read.sample_columns, arguments.list("covariates"));
  Names not_data;
  for (const char* option : {"samples", "features", "feature-map", "penalty-factor", "config"})
    not_data = concatenated(not_data, arguments.all(option));
  return {
      arguments.all("DATA"),
      {read, arguments.text_or_empty("samples"), arguments.text_or_empty("id-column"),
       arguments.text_or_empty("feature-column"), missing_marks(arguments), letter_case(arguments),
       arguments.syntax().command == "import", not_data, arguments.list("pseudobulk")}};
}

LabelOptions label_options(const Arguments& arguments) {
  return {arguments.text_or_empty("label"), arguments.list("classes"), letter_case(arguments)};
}

}  // namespace cosift
