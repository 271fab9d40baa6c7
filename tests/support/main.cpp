#include <gtest/gtest.h>

#include <iostream>

#include "drivers/run/blas.h"
#include "engine/parallel/communicator.h"
#include "engine/parallel/mpi_runtime.h"

namespace {

// The root prints the usual report; the other ranks print only their failures.
class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << rank_ << ": " << result << '\n';
  }

 private:
  int rank_;
};

}  // namespace

int main(int argc, char** argv) {
  cosift::configure_blas();
  testing::InitGoogleTest(&argc, argv);
  const cosift::MpiRuntime runtime;
  const auto comm = cosift::Communicator::world();
  if (!comm.is_root()) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(comm.rank()));
  }
  return comm.sum(cosift::Index{RUN_ALL_TESTS()}) == 0 ? 0 : 1;
}
