#pragma once

#include <string>
#include <vector>

#include "engine/base/text.h"
#include "engine/parallel/communicator.h"
#include "io/cohort/missing_marks.h"
#include "io/cohort/stacked_files.h"
#include "io/source/source.h"
#include "io/text/spelling.h"

namespace cosift {

struct InputOptions {
  ReadOptions read = {};
  std::string sheet = {};
  std::string id_column = {};
  std::string feature_column = {};  ///< The annotation that names the features, if not the usual.
  MissingMarks missing = {};
  LetterCase letter_case = LetterCase::refuse;
  bool copies_all_columns = false;  ///< Whether the run passes on even those not in use.
  Names not_data = {};              ///< Other inputs of the run, which may lie in a folder of data.
  Names sheet_keys = {};  ///< Annotations whose values a sheet may list, in place of the samples.
};

/// An expression file, or several as one, that all ranks can read. Only the root holds the names
/// and the sheet.
class InputFile {
 public:
  /// Collective.
  InputFile(const Communicator& comm, const Names& paths, InputOptions options);

  /// For messages.
  const std::string& path() const { return path_; }
  /// On the root.
  const Names& files() const { return files_; }
  const Source& source() const { return source_; }
  const Names& sample_names() const { return sample_names_; }
  const Names& feature_names() const { return feature_names_; }
  /// "AnnData, dense float32".
  std::string format() const;

  LetterCase letter_case() const { return letter_case_; }
  /// What the file writes in a sample annotation where its values are given as empty.
  Names missing_marks(const std::string& name) const;

  /// A sample annotation, by its name in any letter case. Refuses an unknown one. A missing value
  /// is empty.
  const Annotation& annotation(const std::string& name) const;
  /// Its values without stray spaces.
  Names column(const std::string& name) const;

  /// Hides all but some rising samples and features. All ranks must give the same. In subset.cpp.
  void narrow(const Indices& samples, const Indices& features);

  /// Puts other samples of the same features in the file's place. Their missing values are empty.
  void replace_samples(Source source);

 private:
  // Returns the parts, if there are several files.
  std::vector<FilePart> open_on_root(const Names& paths, InputOptions& options);
  Index position_of(const std::string& name) const;
  // Blanks the missing values, and says what is doubtful in the columns that matter.
  void judge_columns(const Names& in_use, bool copies_all);

  std::string path_;
  Names files_;
  std::string sheet_;
  Source source_;
  Names sample_names_;
  Names feature_names_;
  std::vector<Annotation> written_columns_;  // With their marks for missing.
  MissingMarks missing_;
  LetterCase letter_case_;
};

}  // namespace cosift
