#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/matrix/joint_pass.h"
#include "engine/matrix/row_matrix.h"
#include "engine/parallel/control.h"

namespace cosift {

/// Fits that read one matrix together, such as the folds of a cross-validation. Each is ordinary
/// code that runs until it needs a pass, and waits there; one reading then serves them all. They
/// learn nothing from each other: a fit gets the same bits in any company, and in none.
///
/// The fits take turns in the same order on all ranks, so their collectives match. For that, all
/// ranks must make the same calls of run, share, regroup and step_aside.
class Convoy {
 public:
  using Work = std::function<void(Index number, const Progress& progress)>;

  /// At most `seats` fits go together. One with `few_features` or fewer does better on its own.
  Convoy(RowMatrix matrix, Index seats, Index few_features);

  Index seats() const { return seats_; }
  Index few_features() const { return few_features_; }
  /// Whether passes over that matrix can be shared.
  bool reads(const RowMatrix& matrix) const;

  /// Does the work for each number below `count`. If one throws, those beside it are stopped, and
  /// then the same is thrown here.
  void run(Index count, const Progress& progress, const Work& work);

  /// Does a pass, with those of the other fits if there are any.
  void share(kernels::Pass& pass);

  /// For a fit between two solves: waits until the others have ended theirs. Fits that drift apart
  /// would want different kinds of pass, and share few.
  void regroup();

  /// For a fit that is about to pack its own columns. While it holds the result no other fit has a
  /// turn, so only one such copy is ever in memory.
  std::shared_ptr<void> step_aside();

 private:
  class Group;

  RowMatrix matrix_;
  Index seats_;
  Index few_features_;
  Group* group_ = nullptr;  // The fits under way.
};

/// The fewest groups of at most `seats`, of nearly equal size.
std::vector<Range> even_groups(Index count, Index seats);

/// Does `count` equal steps of some work: in a convoy, or with none in turn.
void run_each(Convoy* convoy, Index count, const Control& control,
              const std::function<void(Index number, const Control& step)>& work);

}  // namespace cosift
