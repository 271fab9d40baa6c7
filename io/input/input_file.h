#pragma once

#include <string>

#include "engine/base/text.h"
#include "engine/parallel/communicator.h"
#include "io/input/source.h"

namespace cosift {

struct InputOptions {
  ReadOptions read = {};
  std::string sheet = {};
  std::string id_column = {};
  std::string feature_column = {};  ///< The annotation that names the features, if not the usual.
};

/// An expression file that all ranks have open. Only the root holds the names and the sheet.
class InputFile {
 public:
  /// Collective.
  InputFile(const Communicator& comm, std::string path, InputOptions options);

  const std::string& path() const { return path_; }
  const Source& source() const { return source_; }
  const Names& sample_names() const { return sample_names_; }
  const Names& feature_names() const { return feature_names_; }
  /// "AnnData, dense float32".
  std::string format() const;

  /// A sample annotation, by its name in any letter case. Refuses an unknown one.
  const Annotation& annotation(const std::string& name) const;
  /// Its values without stray spaces.
  Names column(const std::string& name) const;

  /// Hides all but some rising samples and features. All ranks must give the same. In subset.cpp.
  void narrow(const Indices& samples, const Indices& features);

 private:
  std::string path_;
  Source source_;
  Names sample_names_;
  Names feature_names_;
};

}  // namespace cosift
