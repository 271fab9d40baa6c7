#include "engine/matrix/convoy.h"

#include <algorithm>
#include <array>
#include <deque>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/fiber.h"

namespace cosift {
namespace {

using kernels::Pass;
using kernels::PassKind;

// Unwinds a fit past every handler, since those may communicate and the failure may be one rank's.
struct Abandoned {};

struct Member {
  explicit Member(std::function<void()> work) : fiber(std::move(work)) {}

  Fiber fiber;
  bool has_begun = false;
  Pass* wanted = nullptr;
  std::optional<double> reported = {};
  double share_done = 0;
  std::weak_ptr<void> absence = {};
};

void run_in_turn(Index count, const Progress& progress, const Convoy::Work& work) {
  for (Index number = 0; number < count; ++number) work(number, progress.step(number, count));
}

}  // namespace

class Convoy::Group {
 public:
  Group(Range numbers, Progress progress, const Work& work) : progress_(std::move(progress)) {
    for (Index number = numbers.begin; number < numbers.end; ++number) {
      members_.emplace_back([this, &work, number] {
        // A listener may be an interpreter's, which has to be on its own stack.
        work(number, Progress([this](double share) {
               current_->reported = share;
               pause();
             }));
      });
    }
  }

  void run() {
    std::exception_ptr failure;
    try {
      for (Member& member : members_) give_turn(member);
      while (serve_passes() || release_waiting()) {
      }
      return;
    } catch (const Error&) {
      failure = std::current_exception();
      ending_ = std::make_exception_ptr(Error(Error::Kind::stopped, "stopped on request."));
    } catch (...) {
      failure = std::current_exception();
      ending_ = std::make_exception_ptr(Abandoned());
    }
    for (Member& member : members_) unwind(member);
    std::rethrow_exception(failure);
  }

  // For the member whose turn it is, as are the next two.
  bool is_aside() const { return !current_->absence.expired(); }

  // With no pass, until nobody wants one.
  void wait_for(Pass* pass) {
    current_->wanted = pass;
    pause();
  }

  // Waiting first lets the others end their solves, and free that memory.
  std::shared_ptr<void> step_aside() {
    if (is_aside()) return current_->absence.lock();
    wait_for(nullptr);
    auto absence = std::make_shared<bool>();
    current_->absence = absence;
    return absence;
  }

 private:
  void pause() {
    if (!ending_) current_->fiber.pause();
    if (ending_) std::rethrow_exception(ending_);
  }

  void give_turn(Member& member) {
    current_ = &member;
    member.has_begun = true;
    member.wanted = nullptr;
    do {
      member.reported.reset();
      member.fiber.resume();
      if (member.reported) report(member, *member.reported);
    } while (member.reported);
    if (member.fiber.is_done()) report(member, 1);
  }

  void report(Member& member, double share) {
    member.share_done = share;
    double total = 0;
    for (const Member& each : members_) total += each.share_done;
    progress_.report(total / real(members_.size()));
  }

  std::vector<Member*> wanting(PassKind kind) {
    std::vector<Member*> found;
    for (Member& member : members_) {
      if (member.wanted != nullptr && member.wanted->kind == kind) found.push_back(&member);
    }
    return found;
  }

  // The kinds go in the order of a solve's ending. So fits that converge early wait for the others,
  // and all make their dearer passes together.
  bool serve_passes() {
    for (const PassKind kind : {PassKind::step, PassKind::fused, PassKind::product,
                                PassKind::squares, PassKind::transposed}) {
      const std::vector<Member*> served = wanting(kind);
      if (served.empty()) continue;
      std::vector<Pass*> passes(served.size());
      std::ranges::transform(served, passes.begin(), &Member::wanted);
      kernels::run_jointly(passes);
      for (Member* member : served) give_turn(*member);
      return true;
    }
    return false;
  }

  // All that stand waiting go on, since some are aside for a moment only.
  bool release_waiting() {
    bool has_any = false;
    for (Member& member : members_) {
      if (member.fiber.is_done()) continue;
      has_any = true;
      give_turn(member);
    }
    return has_any;
  }

  void unwind(Member& member) {
    current_ = &member;
    while (member.has_begun && !member.fiber.is_done()) {
      try {
        member.fiber.resume();
      } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is the one to tell.
      }
    }
  }

  Progress progress_;
  std::deque<Member> members_;
  Member* current_ = nullptr;
  std::exception_ptr ending_;  // What the members throw once one has failed.
};

Convoy::Convoy(RowMatrix matrix, Index seats, Index few_features)
    : matrix_(std::move(matrix)), seats_(seats), few_features_(few_features) {}

bool Convoy::reads(const RowMatrix& matrix) const {
  const kernels::Rows own = matrix_.view({});
  const kernels::Rows other = matrix.view({});
  return own.values == other.values && own.columns == other.columns && own.fill == other.fill &&
         kernels::can_join(own);
}

void Convoy::run(Index count, const Progress& progress, const Work& work) {
  if (group_ != nullptr) return run_in_turn(count, progress, work);
  for (const Range numbers : even_groups(count, seats_)) {
    Group group(
        numbers,
        progress.between(real(numbers.begin) / real(count), real(numbers.end) / real(count)), work);
    group_ = &group;
    try {
      group.run();
    } catch (...) {
      group_ = nullptr;
      throw;
    }
    group_ = nullptr;
  }
}

void Convoy::share(Pass& pass) {
  if (group_ == nullptr || group_->is_aside()) return kernels::run_jointly(std::array{&pass});
  group_->wait_for(&pass);
}

void Convoy::regroup() {
  if (group_ != nullptr && !group_->is_aside()) group_->wait_for(nullptr);
}

std::shared_ptr<void> Convoy::step_aside() {
  return group_ != nullptr ? group_->step_aside() : nullptr;
}

std::vector<Range> even_groups(Index count, Index seats) {
  std::vector<Range> groups((count + seats - 1) / seats);
  for (Index k = 0; k < std::ssize(groups); ++k) groups[k] = block_of(count, std::ssize(groups), k);
  return groups;
}

void run_each(Convoy* convoy, Index count, const Control& control,
              const std::function<void(Index, const Control&)>& work) {
  const Convoy::Work one = [&](Index number, const Progress& progress) {
    work(number, {progress, control.step(number, count).checkpoint, control.stop});
  };
  if (convoy == nullptr) return run_in_turn(count, control.progress, one);
  convoy->run(count, control.progress, one);
}

}  // namespace cosift
