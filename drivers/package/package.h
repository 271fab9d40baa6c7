#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

/// cosift's commands on what Python or R holds in memory. The packages see no other header, and
/// are built with it, so it is no public interface.
namespace cosift::package {

using Texts = std::vector<std::string>;
using Numbers = std::vector<double>;
/// The bytes of a run's files, by name.
using Files = std::map<std::string, std::string>;

/// All that is thrown here. The message is in the caller's `Words`.
struct Failure : std::runtime_error {
  enum class Kind : std::uint8_t { runtime, input, stopped };

  Failure(Kind why, const std::string& message) : std::runtime_error(message), kind(why) {}

  Kind kind;
};

/// A value for each sample or gene. NaN is missing.
struct Annotation {
  /// A category is no quantity even if its levels are numbers. A single was a float.
  enum class Kind : std::uint8_t { text, category, real, single };

  std::string name;
  Kind kind;
  Numbers numbers;  ///< For text and categories, positions among the levels, from 0.
  Texts levels = {};
};

/// Of a result. It has texts or numbers; an empty text and NaN are missing.
struct Column {
  enum class Kind : std::uint8_t { text, real, whole };

  std::string name;
  Kind kind = Kind::text;
  Texts texts = {};
  Numbers numbers = {};
};

using Frame = std::vector<Column>;

/// Samples by genes. The caller keeps the arrays alive and unchanged until its call has ended.
struct Matrix {
  enum class Layout : std::uint8_t { by_rows, by_columns, csr };

  const void* values = nullptr;
  bool is_double = true;
  Layout layout = Layout::by_rows;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  const std::int32_t* places = nullptr;    ///< For CSR: each value's column,
  std::int64_t stored = 0;                 ///< how many values there are,
  std::vector<std::int64_t> offsets = {};  ///< and where each row starts and the last ends.
};

/// A cohort. With ranks each has its own rows, and the root the names and annotations of all.
struct Data {
  std::string kind;  ///< "AnnData", "matrix": for messages.
  Matrix matrix;
  Texts samples = {};  ///< Numbered if there are none.
  Texts genes = {};
  std::vector<Annotation> sample_columns = {};
  std::vector<Annotation> gene_columns = {};
  Texts text_columns = {};  ///< Of a frame: those taken for annotations only as they hold text.
};

/// The caller's names for options ("threads") and commands ("cosift cv"), where they are not the
/// command line's with underscores.
using Words = std::map<std::string, std::string>;

struct Request {
  enum class Progress : std::uint8_t { none, lines, bar };

  std::string command;
  /// By the caller's names or the command line's, where _ and . may stand for a dash; operands by
  /// their upper-case ones. A flag is TRUE or FALSE, and a list has a text for each item.
  std::map<std::string, Texts> options = {};
  Words words = {};
  std::optional<Data> data = {};  ///< In place of the file that DATA names.
  /// In place of the folder that MODEL or GENES names.
  Files earlier = {};
  /// Genes in place of a file, for GENES, features, background or shared-with.
  std::map<std::string, Texts> lists = {};
  bool wants_predictions_only = false;  ///< Then `predict` gives no files or tables.
  Progress progress = Progress::none;
  std::optional<int> communicator = {};  ///< As MPI_Comm_c2f returns it.
  std::string class_type = {};  ///< Kept in the model, so that classes need not come back as text.
};

/// All but the root's are empty.
struct Reply {
  Files files;
  std::map<std::string, Frame> tables;  ///< "features" for features.tsv.
  std::string printed;
  Texts warnings;
  Numbers predictions;     ///< Sample after sample: log probabilities, risks or values.
  Numbers survival;        ///< The same, with a value for each horizon.
  std::vector<int> calls;  ///< Positions among the model's classes, or −1.
};

/// A request on a thread of its own, so that the interpreter stays free to be interrupted.
class Call {
 public:
  /// With `at_once` it runs to its end here, on the caller's thread.
  explicit Call(Request request, bool at_once = false);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  /// Stops it, and waits.
  ~Call();

  /// Whether it has ended.
  bool wait_for(double seconds);
  void stop();
  /// Progress since the last asking, to print as it is.
  std::string news();
  /// Waits, and gives the result or throws its Failure. Only once.
  Reply reply();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A stored model as a linear predictor. It has a part for each class if there are over two.
struct Model {
  std::string outcome;  ///< classes, survival or continuous.
  std::string method;
  std::string params;  ///< JSON.
  std::map<std::string, std::string> reading;
  std::string class_type;
  std::int64_t columns = 0;    ///< How many genes the training data had; zero if that is unknown.
  bool has_own_names = false;  ///< Then x1 or V1 is a name, and tells no position.
  Texts classes;
  Texts genes;              ///< Those that it uses, in the training data's order.
  Texts covariate_columns;  ///< The annotations that it needs.
  Texts covariate_terms;
  /// Its other annotations, by option: strata, study-column and offset.
  std::map<std::string, std::string> sample_columns;
  std::vector<int> targets;  ///< For each part, its class.
  Numbers intercepts;
  Numbers weights;  ///< Part after part, for each of the genes that were asked for.
  Numbers low;      ///< The limits of each of those genes; infinite where there are none.
  Numbers high;
  Numbers covariate_weights;  ///< Part after part, for each term.
  Frame terms;                ///< What it holds of features.tsv.
};

/// The weights are on `columns`, the training data's genes; or if there are none, on the model's.
/// They include any calibration. Messages call the file `name`.
Model describe_model(const std::string& bytes, const std::string& name, const Texts& columns);

std::string report(const Files& files);

/// Writes the folder that the command line would have. Refuses one with results, unless `force`.
void save(const Files& files, const std::string& folder, bool force);

/// Call it once, as the package loads.
void initialise();

std::string version();
/// The method of `fit` and `cv` unless another is named.
std::string default_method();

}  // namespace cosift::package

#pragma GCC visibility pop
