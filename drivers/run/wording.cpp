#include "drivers/run/wording.h"

#include "engine/base/wording.h"

namespace cosift {

std::string in_command_words(std::string_view message) {
  static const Vocabulary vocabulary{{{"parameter", "--param"},
                                      {"labels", "--label"},
                                      {"groups", "--group-column"},
                                      {"own_folds", "--fold-column"},
                                      {"weights", "--weight-column"},
                                      {"output", "-o"},
                                      {"output_folder", "folder with -o"},
                                      {"fit", "'cosift fit'"},
                                      {"select", "select"},
                                      {"cv", "'cosift cv'"},
                                      {"methods", "'cosift methods'"},
                                      {"summary", "summary.json"},
                                      {"trials", "sweep.tsv"}},
                                     "--"};
  return vocabulary.respell(message);
}

}  // namespace cosift
